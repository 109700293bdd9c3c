# A seeded mix of large and small GPU jobs under a cap of 8, on a cluster with slurmdbd and a movable
# clock. Each step is ten minutes. mix.py judges it from sacct.
# shellcheck shell=bash

MIX_JUDGE=$(dirname "${BASH_SOURCE[0]}")/mix.py
MIX_BACKLOG=24

# mix_draw LEAST MOST: sets `drawn`, from the generator in the variable that `generator` names.
mix_draw() {
    local -n state=$generator
    state=$(((state * 1103515245 + 12345) % 2147483648))
    drawn=$(($1 + (state >> 16) % ($2 - $1 + 1)))
}

# mix_submit GPUS STEPS [SBATCH-OPTION...]: its name says how many steps it runs. Its time limit is up
# to twice that, and is never a whole number of steps, so that the driver ends it before Slurm does.
mix_submit() {
    mix_draw 0 "$2"
    submit alice -p gpu -G "$1" --job-name "$2" -t $((($2 + drawn) * 10 + 5)) "${@:3}" >/dev/null
}

mix_submit_large() {
    local generator=mix_large
    mix_draw 2 4
    mix_submit 8 "$drawn"
}

# Small jobs rank below large ones, and there are always some in the queue.
mix_top_up() {
    local generator=mix_small gpus queued
    queued=$(squeue --noheader --states pending --format %y | grep -c '^1000$') || true
    for (( ; queued < MIX_BACKLOG; queued++)); do
        mix_draw 2 4
        gpus=$((drawn / 2))
        mix_draw 1 6
        mix_submit "$gpus" "$drawn" --nice=1000
    done
}

mix_end_due_jobs() {
    SLURM_TIME_FORMAT=%s squeue --noheader --states running --format '%i %j %S' |
        awk -v now="$(date +%s)" '$3 + $2 * 600 - 300 < now { print $1 }' | xargs --no-run-if-empty scancel
}

# Under stock Slurm's limit, a step is over when no queued job fits.
mix_nothing_fits() {
    squeue --noheader --states pending,running --Format StateCompact,tres-per-job | awk '
        { gpus = $2; sub(/.*[:=]/, "", gpus) }
        $1 == "R" { held += gpus }
        $1 == "PD" && (!least || gpus + 0 < least) { least = gpus + 0 }
        END { exit least && held + least <= 8 }'
}

# Under the gate, it is over when each queued job is parked, and still has to be.
mix_all_wait() {
    local queue
    queue=$(squeue --noheader --states pending --format '%i %r')
    ! grep -qv ' gpus:' <<<"$queue" &&
        sitepolicy why --json "$(cut -d ' ' -f 1 <<<"$queue")" | jq -e 'all(.waiting_for)' >/dev/null
}

# mix_run SEED STEPS EVERY SETTLED: a large job comes once in EVERY steps. SETTLED is one of the two
# functions above. Prints the judge's JSON.
mix_run() {
    # shellcheck disable=SC2034 # mix_draw uses them by name
    local mix_small=$1 mix_large=$(($1 + 1000)) drawn step start end
    start=$(date +%s)
    for ((step = 0; step < $2; step++)); do
        ((step % $3 != 1)) || mix_submit_large
        mix_top_up
        wait_for "$4"
        mix_end_due_jobs
        wait_for "$4"
        clock_advance 10m
    done >&2
    end=$(date +%s)
    clock_advance 1m
    scancel --state pending --user alice
    cancel_all >&2
    wait_for mix_is_recorded "$start" >&2
    mix_records "$start" | /usr/bin/python3 "$MIX_JUDGE" "$start" "$end"
}

mix_records() {
    SLURM_TIME_FORMAT=%s sacct --allusers --allocations --noheader --parsable2 \
        --starttime "$(date -d "@$1" +%FT%T)" --endtime now+1day \
        --format JobIDRaw,Submit,Start,End,TimelimitRaw,ReqTRES,State
}

# Whether sacct has the end of each job.
mix_is_recorded() {
    local ended submitted
    ended=$(mix_records "$1" | awk -F '|' -v start="$1" '$2 >= start && $7 ~ /^CANCELLED/' | wc -l)
    submitted=$(SLURM_TIME_FORMAT=%s squeue --noheader --states all --format %V | awk -v start="$1" '$1 >= start' | wc -l)
    ((ended == submitted))
}
