# The arithmetic of test/oracle/compare. Waits are in seconds, and errors and shares in percent.

def mean: add / length;

def percentile($share):
  sort | ($share * (length - 1)) as $place
  | .[$place | floor] as $below | $below + (.[$place | ceil] - $below) * ($place - ($place | floor));

def error_in($model; $oracle): 100 * ($model - $oracle) / $oracle;

# A golden file, as an object of each job's wait. That is null if the job did not run.
def golden_waits:
  split("\n") | map(select(test("^[0-9]")) | split(" ") | {key: .[0], value: (.[1] | tonumber? // null)})
  | from_entries;

# What the oracle says of one user's jobs: the change in how many do not run, and the mean waits of the others.
def oracle_change:
  map(select(.before and .oracle)) as $both
  | {not_run: ((map(select(.oracle == null)) | length) - (map(select(.before == null)) | length)),
     before: ($both | map(.before) | mean? // 0), after: ($both | map(.oracle) | mean? // 0)};

def direction: if .not_run != 0 then .not_run else .after - .before end;

# By the threshold that the report uses, but from the oracle's one run.
def is_large: .not_run != 0 or (.after - .before | fabs) > ([900, 0.2 * .before, 0.2 * .after] | max);

# The input is simulate's report.
def measure($model; $oracle; $before):
  ($oracle | golden_waits) as $waits | ($before | golden_waits) as $waits_before
  | ($model | split("\n")[1:-1] | map(split(",")
      | {user: .[1], model: (.[5] | tonumber? // null), oracle: $waits[.[0]], before: $waits_before[.[0]]})) as $jobs
  | ($jobs | map(.oracle | values)) as $real
  | ($jobs | group_by(.user) | map({key: .[0].user, value: oracle_change}) | from_entries) as $changes
  | (.winners + .losers | map($changes[.user])) as $named
  | {jobs: ($jobs | length),
     oracle_mean: ($real | mean),
     mean_error: error_in(.candidate.mean_wait; $real | mean),
     jitter_errors: (.candidate.mean_wait_range | map(error_in(.; $real | mean))),
     p90_error: error_in(.candidate.p90_wait; $real | percentile(0.9)),
     close: (100 * ($jobs | map(select(.model and .oracle and (.model - .oracle | fabs) <= 600)) | length) / ($real | length)),
     other_fate: ($jobs | map(select((.model == null) != (.oracle == null))) | length),
     named: ($named | length),
     right: ((.winners | map(select($changes[.user] | direction < 0)))
             + (.losers | map(select($changes[.user] | direction > 0))) | length),
     large: (if .against then $changes | map(select(is_large)) | length else 0 end),
     large_named: ($named | map(select(is_large)) | length)};

# The oracle on its stepped clock against the same in real time, for a window that has both.
def control($oracle; $real_time):
  ($oracle | golden_waits) as $stepped | ($real_time | golden_waits) as $real
  | if $real == {} then {} else
      {real_time: {mean_error: error_in([$stepped[]] | mean; [$real[]] | mean),
                   differences: ($real | to_entries | map(.value - $stepped[.key] | fabs)
                                 | {median: percentile(0.5), worst: max})}}
    end;

def meets_targets: (.mean_error | fabs) <= 10 and (.p90_error | fabs) <= 10 and .close >= 75;

def summary:
  {set: .[0].set, windows: length, meeting_targets: (map(select(meets_targets)) | length),
   median_mean_error: (map(.mean_error | fabs) | percentile(0.5)), worst_mean_error: (map(.mean_error | fabs) | max),
   median_p90_error: (map(.p90_error | fabs) | percentile(0.5)), worst_p90_error: (map(.p90_error | fabs) | max),
   least_close: (map(.close) | min), other_fate: (map(.other_fate) | add),
   named: (map(.named) | add), right: (map(.right) | add),
   large: (map(.large) | add), large_named: (map(.large_named) | add)};

def figures: {windows: ., sets: (group_by(.set) | map(summary))};

def percent: "\(. * 10 | round / 10 + 0)%";

def table:
  "| Window | Jobs | Oracle's mean wait | Error in the mean | ... with jitter | In the 90th percentile | Jobs within 10 minutes | Winners and losers right |",
  "|---|---|---|---|---|---|---|---|",
  (.[] | "| \(.window) | \(.jobs) | \(.oracle_mean / 60 | round) min | \(.mean_error | percent)"
     + " | \(.jitter_errors | map(percent) | unique_by(rtrimstr("%") | tonumber) | join(" to ")) | \(.p90_error | percent)"
     + " | \(.close | round)% | \(if .named > 0 then "\(.right) of \(.named) " else "" end)|"),
  (figures.sets[] | "\n\(.set), \(.windows) windows, of which \(.meeting_targets) meet all three targets for a window:",
     "  error in the mean: median \(.median_mean_error | percent), worst \(.worst_mean_error | percent)",
     "  error in the 90th percentile: median \(.median_p90_error | percent), worst \(.worst_p90_error | percent)",
     "  jobs within 10 minutes: at least \(.least_close | round)%; jobs that run on one side only: \(.other_fate)",
     "  winners and losers: \(.right) right of \(.named) named; \(.large_named) named of the oracle's \(.large) large changes"),
  (.[] | .window as $window | .real_time // empty
   | "\n\($window), on the stepped clock against real time:",
     "  error in the mean: \(.mean_error | percent)",
     "  a job's wait differs by: median \(.differences.median) s, worst \(.differences.worst) s");
