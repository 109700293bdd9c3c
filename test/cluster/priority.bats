#!/usr/bin/env bats
# Priority, judged by the order in which jobs start, and `sitepolicy why`. Each test has a month to
# itself.

load helpers
load figures

setup_file() {
    cluster_configure --clock '2027-01-02 00:00'
    # Any two jobs that want this node's memory run one after the other.
    slurm_conf 'PartitionName=lane Nodes=mig1 DefMemPerNode=200000' SchedulerType=sched/builtin
    cluster_start
}

setup() {
    test_setup
    next_month
    scontrol update PartitionName=lane State=DOWN
}

# set_priority WEIGHTS [MORE-OF-THE-SECTION] [MORE-OF-THE-POLICY]
set_priority() {
    set_policy <<<"{\"version\": 1, ${3-} \"priority\": {\"interval\": 1, ${2-} \"weights\": {$1}}}"
}

# enqueue NAME USER [SBATCH-OPTION...]
enqueue() {
    submit "$2" -p lane -t 10 -o /dev/null --wrap "echo $1 >>order" "${@:3}"
}

# starts_in_order NAME...
starts_in_order() {
    install -m 666 /dev/null order
    scontrol update PartitionName=lane State=UP
    wait_for "[[ \$(wc -l <order) == $# ]]"
    assert_equal "$(xargs <order)" "$*"
}

@test "all-zero weights give first in, first out" {
    set_priority ''
    run_for 5h alice -n 16 -t 6:00:00
    enqueue 1 alice -n 16 -t 100
    enqueue 2 bob
    enqueue 3 alice -n 2
    enqueue 4 carol -t 1
    starts_in_order 1 2 3 4
}

@test "fairshare puts the lighter user first, by shares and with GPU-hours counted" {
    set_priority '"fairshare": 10000' '"half_usage": 100, "cores_per_gpu": 10, "shares": {"carol": 10},'
    submit alice -n 10 -t 11:00:00
    submit bob -p gpu -G 2 -t 11:00:00
    submit carol -n 16 -t 11:00:00
    wait_for has_jobs 3 running
    clock_advance 10h
    cancel_all
    enqueue bob bob
    id=$(enqueue alice alice)
    enqueue carol carol
    enqueue dave dave
    is_near "$(priority_of "$id")" 1005000 10
    starts_in_order dave carol alice bob
}

@test "job_count puts the user with fewer jobs first" {
    set_priority '"job_count": 10000' '"half_jobs": 3,'
    many=$(enqueue many alice)
    enqueue few bob
    wait_state COMPLETED "$(submit alice --array 1-3 -o /dev/null --wrap true)"
    wait_for priority_is "$many" 1005000
    starts_in_order few many
}

@test "allocation puts the account with more left first" {
    set_priority '"allocation": 10000' '' '"allocations": [{"name": "monthly",
        "default": {"core_hours": 100}, "accounts": {"bob": {"core_hours": 1000}}}],'
    submit bob -n 16 -t 6:00:00
    run_for 5h alice -n 8 -t 6:00:00
    cancel_all
    poor=$(enqueue poor alice)
    enqueue rich bob
    is_near "$(priority_of "$poor")" 1006000 20
    starts_in_order rich poor
}

@test "age puts the job that has been eligible longer first" {
    set_priority '"age": 10000' '"max_age": "10:00:00",'
    late=$(enqueue late alice --begin now+4hours)
    early=$(enqueue early bob)
    clock_advance 5h
    wait_for "is_near \$(priority_of $early) 1005000 40"
    ranks_above "$early" "$late"
    starts_in_order early late
}

@test "size puts the smaller job first, or the larger if asked" {
    set_priority '"size": 10000'
    enqueue large alice -n 16
    enqueue small alice -n 1
    starts_in_order small large

    scontrol update PartitionName=lane State=DOWN
    small=$(enqueue small alice -n 1)
    large=$(enqueue large alice -n 16)
    set_priority '"size": 10000' '"favour": "large",'
    wait_for ranks_above "$large" "$small"
    starts_in_order large small
}

@test "time puts the shorter job first, also after an update" {
    set_priority '"time": 10000'
    enqueue long alice -t 48:00:00
    enqueue short alice -t 1:00:00
    changed=$(enqueue changed alice -t 72:00:00)
    as alice scontrol update "job=$changed" TimeLimit=24:00:00
    priority_is "$changed" 1005000
    starts_in_order short changed long
}

@test "a heavy and a light user with full queues converge on equal usage" {
    set_priority '"fairshare": 100000' '"half_usage": 100,'
    run_for 4h alice -n 16 -t 5:00:00
    submit alice -p lane -n 16 -t 3:00:00 --array 1-10
    submit bob -p lane -n 16 -t 3:00:00 --array 1-10
    for _ in {1..6}; do
        # The next start must wait for the priorities to reflect the last run.
        wait_for "squeue -h -t pending -o '%i %Q' | while read -r id total; do
            sitepolicy why \${id%%_*} --json | jq -e \".priority.points == \$total\" || exit; done"
        scontrol update PartitionName=lane State=UP
        wait_for has_jobs 1 running
        scontrol update PartitionName=lane State=DOWN
        read -r id user < <(squeue -h -t running -o '%i %u')
        order+=" $user"
        clock_advance 2h
        finish "$id"
    done
    assert_matches "$order" '^ bob bob (alice bob|bob alice) (alice bob|bob alice)$'
    figure_is alice core_hours.used 128 3
    figure_is bob core_hours.used 128 3
}

@test "queued jobs are level again at the zone's midnight, also if the controller was down then" {
    set_priority '"fairshare": 10000' '"half_usage": 10,' '"timezone": "Asia/Tokyo",'
    for down in : controller_stop; do
        run_for 1h alice -n 10 -t 2:00:00
        id=$(enqueue heavy alice)
        midnight="$(date -d "$(date +%Y-%m-01) + 1 month" +%F) 00:00 JST"
        clock_set "$midnight - 5 minutes"
        wait_for "as alice sitepolicy why $id --json | jq -e '.priority.points < 1006000'"
        is_near "$(priority_of "$id")" 1005000 100
        $down
        clock_set "$midnight"
        daemon_runs slurmctld || controller_start
        wait_for priority_is "$id" 1010000
        clock_advance 1d
    done
}

@test "new shares reach queued jobs at once, and a jump of the clock ends the interval" {
    local slow='"interval": 3600, "half_usage": 10, "weights": {"fairshare": 10000, "age": 100}'
    set_policy <<<"{\"priority\": {$slow}}"
    run_for 1h alice -n 10 -t 2:00:00
    id=$(enqueue heavy alice)
    is_near "$(priority_of "$id")" 1005000 500
    set_policy <<<"{\"priority\": {$slow, \"shares\": {\"alice\": 1000}}}"
    wait_for "((\$(priority_of $id) > 1009900))"

    wait_for "clock_advance 2h && ((\$(priority_of $id) > 1010000))"
}

@test "a quarterly period outlasts the month" {
    clock_set "$(date +%Y-01-02) + 1 year"
    set_priority '"fairshare": 10000' '"half_usage": 10, "period": "quarter",'
    run_for 1h alice -n 10 -t 2:00:00
    next_month
    id=$(enqueue heavy alice)
    is_near "$(priority_of "$id")" 1005000 100
    clock_set "$(date +%Y-04-01)"
    wait_for priority_is "$id" 1010000
}

@test "under a whole-policy audit, points are only reported" {
    set_priority '"time": 10000' '' '"mode": "audit",'
    long=$(enqueue long alice -t 24:00:00)
    enqueue short alice
    assert_matches "$(as alice sitepolicy why "$long")" 'points +1005000 +not enforced yet'
    starts_in_order long short
}

@test "why names the cap, the jobs in the way and when there will be room" {
    set_priority '"fairshare": 10000, "time": 500' '"half_usage": 16,' \
        '"rules": [{"name": "hour", "default": {"time": "1:00:00"}, "max": {"time": "9:00:00"}}],
         "caps": [{"name": "eight-gpus", "per": "user", "max": {"gpus": 8}}],'
    run_for 1h alice -n 16 -t 2:00:00
    first=$(submit alice -p gpu -G 2 -t 1:00:00)
    second=$(submit alice -p gpu -G 3 -t 2:00:00)
    third=$(submit alice -p gpu -G 3 -t 3:00:00)
    wait_state RUNNING "$first" "$second" "$third"
    id=$(submit alice -p gpu -G 4)
    wait_reason "$id" eight-gpus
    run as alice scontrol update "job=$id" NumNodes=3 Gres=gpu:4
    assert_failure

    room=$(date -d "@$(instant "$second" EndTime)" '+%F %H:%M')
    run as bob sitepolicy why "$id"
    assert_success
    assert_contains "$output" "Job $id of alice (account alice, partition gpu): pending." \
        'It waits for the cap eight-gpus: alice holds 8 of 8 GPUs and this job needs 4.' \
        "There will be room by $room at the latest" 'changed it when it was submitted' '[hour]' \
        'An update was refused' 'a user may hold at most 8' 'number 1 of 1 queued in gpu' \
        "Usage starts afresh on $(date -d "$(date +%Y-%m-01) + 1 month" +%F) 00:00" \
        'It can cost up to' '4.0 GPU-hours'
    assert_matches "$output" "$second +alice +3 +$room"
    assert_matches "$output" 'fairshare +0\.(49|50)[0-9] +10000 +[45][0-9]{3} +16\.[0-9] core-hours'
    as bob sitepolicy why "$id" --json | jq -e --arg first "$first" '.waiting_for |
        .kind == "cap" and .held == 8 and .needed == 4 and .limit == 8 and .jobs[0].job == $first'
    assert_contains "$(as alice sitepolicy why "$third")" ': running.' 'It can cost up to' '9.0 GPU-hours'
}

@test "why explains Slurm's own reasons, and names a job that does not exist" {
    set_priority ''
    held=$(submit alice --hold)
    assert_contains "$(as alice sitepolicy why "$held")" 'Its owner has put it on hold' JobHeldUser
    id=$(submit alice --dependency "afterok:$held" --array 1-5)
    wait_reason "${id}_4" Dependency
    assert_contains "$(as alice sitepolicy why "${id}_4")" "Job ${id}_4 " 'It depends on a job'
    enqueue 1 bob
    second=$(enqueue 2 alice)
    wait_reason "$second" PartitionDown
    assert_contains "$(as alice sitepolicy why "$second")" 'not starting jobs' 'number 2 of 2 queued in lane'

    run as alice sitepolicy why 999999
    assert_failure 1
    assert_contains "$output" 'there is no job 999999'
    run as alice sitepolicy why 12x
    assert_failure 2
    assert_contains "$output" "'12x' is not a job id"
}

@test "metrics gives balances, waiting jobs, verdicts and health, and promtool accepts it" {
    set_priority '' '' '"rules": [{"name": "no \"long\" \\ jobs", "max": {"time": "9:00:00"}}],
        "caps": [{"name": "one", "per": "user", "max": {"jobs": 1}}],
        "allocations": [{"name": "monthly", "default": {"core_hours": 100}}],'
    submit alice -t 1:00:00 --array 1-4
    run submit alice -t 10:00:00
    wait_for "as bob sitepolicy metrics | grep -Fx 'sitepolicy_waiting_jobs{kind=\"cap\",name=\"one\"} 3'"
    run as bob sitepolicy metrics
    assert_contains "$output" $'\nsitepolicy_policy_ok 1\n' $'\nsitepolicy_ledger_ok 1\n' \
        'sitepolicy_available_seconds{allocation="monthly",account="alice",resource="core"} 356400' \
        'sitepolicy_verdicts_total{rule="no \"long\" \\ jobs",verdict="refused"} 1'
    assert_matches "$output" 'sitepolicy_hook_seconds_total\{hook="submit"\} [0-9.]*[1-9]'
    promtool check metrics <<<"$output"

    set_policy --broken <<<'{'
    assert_contains "$(sitepolicy metrics)" $'\nsitepolicy_policy_ok 0\n'
    assert_contains "$(scontrol show bbstat)" 'Try myusage'
    assert_contains "$(scontrol show bbstat sitepolicy "$(printf '%02000d' 0)")" 'Try myusage'
    wait_for "scontrol show bbstat sitepolicy '[[[' | grep 'does not understand'"
}
