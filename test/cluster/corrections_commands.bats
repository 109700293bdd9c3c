#!/usr/bin/env bats
# refund, transfer, charge and reprice, and grant and import in a site's units, with the controller down.

load helpers

HEADER='JobID|JobIDRaw|User|Account|Partition|State|Start|End|AllocTRES|NodeList'

setup_file() {
    cluster_configure --clock '2027-02-15 12:00'
}

# Job 1 costs 32 SU, half in January. The array 2 costs 4 and 1. Job 5 failed with its node, ran again
# for 2 SU, and job 6 was given to two users.
setup() {
    test_setup
    LEDGER=$STATE_DIR/sitepolicy.db
    rm -f "$LEDGER"*
    cat >"$POLICY" <<'END'
{"version": 1, "timezone": "UTC", "refund_states": ["NODE_FAIL"],
 "units": {"su": {"label": "SU", "charge": [{"per_hour": "max(cores, ceil(memory_gb / 2))", "minimum_time": "15:00"}]}},
 "accounts": {"science": {}, "physics": {"parent": "science", "groups": ["phys"]}, "biology": {"groups": ["bio"]},
              "art": {"users": ["erin"]}},
 "allocations": [
  {"name": "projects", "was": ["awards"], "period": "award", "when": {"account": ["physics", "science"]}, "accounts": {
    "science": {"awards": [{"start": "2026-06-01", "end": "2027-01-31", "su": 500},
                           {"start": "2027-02-01", "end": "2027-12-31", "su": 1000}]}}},
  {"name": "faculty", "period": "year", "year_starts": "09-01", "when": {"account": ["biology"]},
   "accounts": {"biology": {"su": 300}}}]}
END
    cat >past.txt <<END
$HEADER
1|1|alice|physics|cpu|COMPLETED|2027-01-31T22:00:00|2027-02-01T02:00:00|cpu=8,mem=8G,node=1|cpu1
2_1|3|bob|physics|cpu|COMPLETED|2027-02-02T00:00:00|2027-02-02T01:00:00|cpu=1,mem=8G,node=1|cpu1
2_2|2|bob|physics|cpu|FAILED|2027-02-02T00:00:00|2027-02-02T00:01:00|cpu=1,mem=8G,node=1|cpu1
5|5|carol|biology|cpu|NODE_FAIL|2027-02-03T00:00:00|2027-02-03T03:00:00|cpu=2,mem=1G,node=1|cpu1
5|5|carol|biology|cpu|COMPLETED|2027-02-03T04:00:00|2027-02-03T05:00:00|cpu=2,mem=1G,node=1|cpu2
6|6|erin|art|cpu|COMPLETED|2026-03-01T00:00:00|2026-03-01T01:00:00|cpu=1,mem=1G,node=1|cpu1
6|6|dave|biology|cpu|COMPLETED|2026-12-01T00:00:00|2026-12-01T01:00:00|cpu=1,mem=1G,node=1|cpu1
END
    sitepolicy import past.txt >imported.txt 2>&1
}

# su_used [USAGE-OPTION...]: each account's SU, by default in February.
su_used() {
    (($#)) || set -- --period 2027-02
    sitepolicy usage --json "$@" | jq -r '[.rows[] | "\(.account) \(.su * 1000 | round / 1000 + 0)"] | join(", ")'
}

# changes_nothing COMMAND...: it succeeds, and leaves the ledger's bytes as they were.
changes_nothing() {
    cp "$LEDGER" before.db
    run -0 sitepolicy "$@"
    cmp before.db "$LEDGER"
}

# has_correction REASON
has_correction() {
    [[ $(sqlite3 -cmd '.timeout 20000' "$LEDGER" "SELECT 1 FROM corrections WHERE reason = '$1'") ]]
}

# refused STATUS TEXT COMMAND...
refused() {
    run sitepolicy "${@:3}"
    assert_failure "$1" && assert_contains "$output" "$2"
}

@test "import charges a site's units with their minimum, and refunds the states that the policy names" {
    assert_contains "$(<imported.txt)" 'Added 7 records: 37.0 core-hours and 41.0 SU.' \
        "Refunded 1 of them, for the policy's refund_states"
    assert_equal "$(grep warning imported.txt)" 'sitepolicy import: warning: with no Elapsed column, suspended time counts.'
    assert_equal "$(su_used)" 'biology 2, physics 21'
    changes_nothing import past.txt
    rm "$LEDGER"
    assert_equal "$(sitepolicy import --dry-run --json past.txt | jq -c '[.added, .refunded, .su == 41]')" '[7,1,true]'
    [[ ! -e $LEDGER ]]
}

@test "import warns of what the formulas, conditions, refunds, awards and carry-over cannot see" {
    run -0 sitepolicy import --dry-run - <<<$'JobID|User|Start|End|NCPUS\n9|bob|1700000000|1700000060|1'
    assert_contains "$output" '1 record has no memory' 'no State column' 'no run has a GPU' \
        "1 record started outside any award of the account in 'projects'"
    cat >"$POLICY" <<'END'
{"units": {"su": {"charge": [{"when": {"gpu_type": ["a100"], "qos": ["high"]}, "per_hour": "nodes"}, {"per_hour": "nodes"}]}},
 "allocations": [{"name": "monthly", "carry_over": 1, "default": {"su": 10}}]}
END
    run -0 sitepolicy import --dry-run - <<<$'JobID|User|Partition|Start|End|AllocTRES\n9|bob|gpu|1700000000|1700000060|cpu=1,gres/gpu=1'
    assert_contains "$output" '"qos", which needs the column QOS' '1 record has GPUs whose type' \
        '1 record has no number of nodes' "'monthly' carries hours and debts over only from 2027-02-01"
    assert_lacks "$output" memory State
    run -0 sitepolicy import --dry-run - <<<$'JobID|User|Start|End|NCPUS\n9|bob|1802000000|1802000060|1'
    assert_contains "$output" '"gpu_type", which needs the column AllocTRES'
    assert_lacks "$output" carries
}

@test "import gives a resized run one minimum charge, and refunds all its sizes" {
    cat >resized.txt <<END
$HEADER
7|7|erin|art|cpu|RESIZING|2027-02-04T00:00:00|2027-02-04T00:06:00|cpu=20,mem=2G,node=2|cpu[1-2]
7|7|erin|art|cpu|CANCELLED by 0|2027-02-04T00:06:00|2027-02-04T00:12:00|cpu=10,mem=1G,node=1|cpu1
8|8|erin|art|cpu|RESIZING|2027-02-04T00:00:00|2027-02-04T01:00:00|cpu=20,mem=2G,node=2|cpu[1-2]
8|8|erin|art|cpu|NODE_FAIL|2027-02-04T01:00:00|2027-02-04T02:00:00|cpu=10,mem=1G,node=1|cpu1
9|9|erin|art|cpu|BROKEN|2027-02-04T01:00:00|2027-02-04T02:00:00|cpu=1,mem=1G,node=1|cpu1
END
    run -0 sitepolicy import resized.txt
    assert_contains "$output" '4.5 SU' '1 record has a State in which no run ends'
    assert_equal "$(su_used)" 'art 4.5, biology 2, physics 21'
}

@test "a refund counts in the periods in which the job ran, is on record, and is made only once" {
    changes_nothing refund 1 --reason Slow --percent 25 --dry-run
    assert_contains "$output" 'Would refund 1 run: 8.0 core-hours and 8.0 SU.'
    run -0 env SUDO_USER=oper sitepolicy refund 1 --reason "Slow'); --" --percent 25 --json
    assert_equal "$(jq -c '[.changed, .by, .amounts.su == 8, .jobs[].outcome]' <<<"$output")" '[true,"oper (as root)",true,"refunded"]'
    assert_equal "$(su_used --period 2027-01), $(su_used)" 'physics 12, biology 2, physics 17'
    assert_equal "$(sqlite3 "$LEDGER" 'SELECT made_by, reason, jobs FROM corrections ORDER BY id DESC LIMIT 1')" \
        "oper (as root)|Slow'); --|1"
    changes_nothing refund 1 --reason Again --percent 25
    assert_contains "$output" '25% was refunded already' 'Nothing to change.'
    assert_contains "$(sitepolicy refund 1 --reason 'All of it')" 'Refunded 1 run: 24.0 core-hours and 24.0 SU.'
}

@test "an id stands for a task, a whole array or all runs of a requeued job, but never for two jobs" {
    assert_contains "$(sitepolicy refund 2_2 --reason x)" 'Refunded 1 run' '1.0 SU'
    assert_equal "$(sitepolicy refund 2,5 --reason x --json | jq -r '[.jobs[] | "\(.job) \(.outcome)"] | join(", ")')" \
        '2_2 unchanged, 2_1 refunded, 5 unchanged, 5 refunded'
    assert_equal "$(su_used)" 'biology 0, physics 16'
    refused 1 'more than one job: one of erin' refund 6 --reason x
    assert_matches "$(sitepolicy refund 6 --end 2026-04-01 --reason 'It has no limit')" '6 +erin +art .*1.0 SU'
}

@test "a transfer moves the charge in each period, also to an account with no limit, and can be undone" {
    changes_nothing transfer 1 2 --to art --reason x --dry-run
    run -0 sitepolicy transfer 1 2 --to Art --reason 'The wrong project'
    assert_contains "$output" 'Moved 3 runs to art' '37.0 SU'
    assert_equal "$(su_used --period 2027-01)" 'art 16'
    assert_equal "$(su_used)" 'art 21, biology 2'
    changes_nothing transfer 1 2 --to art --reason x --json
    assert_equal "$(jq -c '[.changed, .runs]' <<<"$output")" '[false,0]'
    sitepolicy transfer 1 2 --to physics --reason Back
    assert_equal "$(su_used)" 'biology 2, physics 21'
}

@test "a transfer says when the new account has no award for the run" {
    run -0 sitepolicy transfer 6 --end 2026-04-01 --to physics --reason x
    assert_contains "$output" "warning: the allocation 'projects' gives physics nothing for the time"
}

@test "a charge with an id is made once, and says what it counts against" {
    booking=(charge physics --amount su=100 --id res-42 --reason Booked)
    changes_nothing "${booking[@]}" --dry-run
    assert_equal "$(sitepolicy "${booking[@]}")" $'Charged 100.0 SU to physics, on 2027-02-15.\nIt counts against the allocation: projects.'
    changes_nothing "${booking[@]}" --json
    assert_equal "$(jq -c '[.changed, .id]' <<<"$output")" '[false,"res-42"]'
    refused 1 'belongs to another charge, of 100.0 SU to physics' charge physics --amount su=1 --id res-42 --reason x
    assert_contains "$(sitepolicy charge art --amount su=7 --at 2027-01-05 --reason x)" 'counts against no allocation'
    assert_equal "$(su_used --period 2027-01), $(su_used)" 'art 7, physics 16, biology 2, physics 121'
}

@test "a charge's id is refused for another time, user, partition or QOS" {
    booking=(charge physics --amount su=100 --id res-42 --reason Booked)
    sitepolicy "${booking[@]}" --at 2027-01-05 --user alice --partition cpu
    changes_nothing "${booking[@]}" --at 2027-01-05 --user alice --partition cpu
    changes_nothing "${booking[@]}" --user alice --partition cpu --json
    assert_contains "$(jq -r .at <<<"$output")" 2027-01-05
    earlier='another charge, of 100.0 SU to physics, with --at 2027-01-05T00:00:00+00:00 --user alice --partition cpu.'
    refused 1 "$earlier" "${booking[@]}" --at 2027-02-05 --user alice --partition cpu
    refused 1 "$earlier" "${booking[@]}" --user bob --partition cpu
    refused 1 "$earlier" "${booking[@]}" --user alice
    refused 1 "$earlier" "${booking[@]}" --user alice --partition cpu --qos high
}

@test "a charge counts against a member's limit, and not against a figure that a parent has from the default" {
    jq '.allocations = [{name: "monthly", default: {su: 10}, accounts: {science: {},
        physics: {su: "unlimited", members: {alice: {su: 5}}}}}]' "$POLICY" >edited.json
    cp edited.json "$POLICY"
    assert_contains "$(sitepolicy charge physics --amount su=1 --reason x)" 'counts against no allocation'
    assert_contains "$(sitepolicy charge physics --amount su=1 --user bob --reason x)" 'counts against no allocation'
    assert_contains "$(sitepolicy charge physics --amount su=1 --user alice --reason x)" 'the allocation: monthly'
}

@test "only reprice changes the price of the past, within its dates, and refunds stay" {
    sed -i 's/"refund_states"/"rates": [{"factor": 2}], &/' "$POLICY"
    changes_nothing import past.txt
    changes_nothing reprice --start 2027-02-01 --reason x --dry-run
    assert_contains "$output" 'Would reprice 5 runs' '23.0 SU'
    assert_equal "$(sitepolicy reprice --start 2027-02-01 --reason 'A wrong rate' --json | jq -c '[.runs, [.accounts[].account]]')" \
        '[5,["biology","physics"]]'
    assert_equal "$(su_used --period 2027-01), $(su_used)" 'physics 16, biology 4, physics 42'
    changes_nothing reprice --start 2027-02-01 --reason x
}

@test "a grant supplements an award or a year, once for its id, also under the allocation's old name" {
    supplement=(grant science --amount su=50 --id ticket-7 --reason Supplement)
    changes_nothing "${supplement[@]}" --dry-run
    assert_contains "$output" 'Would add 50.0 SU'
    assert_equal "$(sitepolicy "${supplement[@]}")" \
        "Added 50.0 SU to science. Its allocation 'projects' is now 1,050.0 SU, from 2027-02-01 to 2027-12-31."
    sed -i 's/"projects", "was": \["awards"\]/"national", "was": ["projects"]/' "$POLICY"
    changes_nothing "${supplement[@]}" --allocation projects --json
    assert_equal "$(jq -c '[.changed, .id, .su == 50, .granted.su == 1050]' <<<"$output")" '[false,"ticket-7",true,true]'
    assert_contains "$(sitepolicy grant science --amount su=-5 --period 2026-07 --reason x)" '495.0 SU, from 2026-06-01 to 2027-01-31'
    assert_contains "$(sitepolicy grant biology --amount su=5 --period 2027 --reason x)" '305.0 SU, from 2027-09-01 to 2028-08-31'
    refused 1 'belongs to another grant' grant science --amount su=51 --id ticket-7 --reason x
    refused 1 "spends that of 'science'" grant physics --amount su=5 --reason x
    refused 1 'several awards' grant science --amount su=5 --period 2027 --reason x
    refused 1 'no award' grant science --amount su=5 --period 2028-01 --reason x
}

@test "a correction that is wrong is refused with the fix, and nothing is recorded" {
    cp "$LEDGER" before.db
    refused 2 --reason refund 1
    refused 2 'or 123_4' refund 1.batch --reason x
    refused 2 'up to 100' refund 1 --percent 150 --reason x
    refused 2 NODE_FAIL refund 1 --state broken --reason x
    refused 1 'no run of job 99' refund 1 99 --reason x
    refused 2 --to transfer 1 --reason x
    refused 1 "Did you mean 'biology'?" transfer 1 --to biolgy --reason x
    refused 2 'It has: core_hours, gpu_hours, su' charge art --amount eur=5 --reason x
    refused 2 'su=500' charge art --amount 5 --reason x
    refused 2 --start reprice --reason x
    run -1 as alice sitepolicy refund 1 --reason Mine
    assert_contains "$output" 'only root and SlurmUser'
    cmp before.db "$LEDGER"
}

@test "with no room on the disk a correction changes nothing, and works once there is some" {
    fill_state_disk
    run sitepolicy refund 1 --reason x
    free_state_disk
    assert_failure 1
    assert_contains "$output" 'the disk is full' 'repeat this command'
    assert_contains "$(sitepolicy refund 1 --reason x)" '32.0 SU'
}

@test "a transfer that is killed leaves each run in one account, and repeating it moves the rest" {
    {
        echo "$HEADER"
        seq 10000 | awk '{ print "100_" $1 "|" 100 + $1 "|bob|physics|cpu|COMPLETED|1801699200|1801702800|cpu=1,mem=1G,node=1|cpu1" }'
    } | sitepolicy import -
    sitepolicy transfer 100 --to art --reason Killed >/dev/null 3>&- &
    transfer=$!
    wait_for has_correction Killed
    kill -KILL "$transfer" || true
    wait "$transfer" || true
    read -r left moved < <(sitepolicy usage --json | jq -r 'INDEX(.rows[]; .account) | "\(.physics.su | round) \(.art.su | round)"')
    assert_equal $((left + moved)) 10021
    assert_equal "$(sitepolicy transfer 100 --to art --reason Again --json | jq .runs)" $((10000 - moved))
    assert_equal "$(su_used)" 'art 10000, biology 2, physics 21'
}
