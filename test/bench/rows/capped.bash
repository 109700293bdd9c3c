# How soon a job starts behind 10,000 that wait for another user's cap, and in an empty queue.
# shellcheck shell=bash disable=SC2119 source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=10000 TRIALS=8
ALICE=$(id -u alice) BOB=$(id -u bob)

# Prints the seconds from submission to start of a job that ranks below all of alice's.
wait_of_bob() {
    submit_all --await <<<"$BOB 60 1 1 1024 1 500000"
    scancel --user bob
}

# trials NAME: prints each wait. Before every other one, a job of alice's ends, so that the gate
# has her queue to go through. The pauses spread the trials over Slurm's one-second tick.
trials() {
    local trial
    for ((trial = 0; trial < TRIALS; trial++)); do
        ((trial % 2 == 0)) || squeue --noheader --user alice --states running --format %i |
            sed 1q | xargs --no-run-if-empty scancel
        sleep "$(calc "$trial / $TRIALS")"
        wait_of_bob
    done
}

alice_holds() {
    (($(squeue --noheader --user alice --states running | wc -l) == $1))
}

bench_configure
slurm_conf SchedulerParameters=batch_sched_delay=0
cluster_start
wait_of_bob >/dev/null # Slurm schedules nothing in its first seconds
trials >empty
seq $JOBS | sed "s/.*/$ALICE 60 1 1 1024 1 0/" | submit_all >/dev/null
trials >behind
wait_for alice_holds 8
wait_for "((\$(metric waiting_jobs) == $JOBS - 8 - $TRIALS / 2))"

mapfile -t empty <empty
mapfile -t behind <behind
echo "Empty queue: ${empty[*]}. Behind: ${behind[*]}"
ours=$(median "${behind[@]}") plain=$(median "${empty[@]}") worst=$(largest "${behind[@]}")
result "Another user's job, behind 10,000 capped ones" \
    "as soon as with an empty queue (within 0.25 s), and within 2 s" \
    "$(calc "$ours" 2) s, at worst $(calc "$worst" 2) s" \
    "$(calc "$plain" 2) s, at worst $(calc "$(largest "${empty[@]}")" 2) s" \
    "$worst <= 2 && $ours <= $plain + 0.25"
cluster_stop
