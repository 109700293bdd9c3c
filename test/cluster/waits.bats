#!/usr/bin/env bats
# Fair room under caps, and what users and their tools are told of a wait. There is no slurmdbd.

load helpers
load figures

setup_file() {
    cluster_configure
    slurm_conf 'PartitionName=spare Nodes=gpu3'
    cluster_start
}

# set_limits CAPS [ALLOCATIONS [RULES]]: each is the items of a list.
set_limits() {
    set_policy <<END
{"version": 1, "timezone": "$(steady_zone)",
 "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}},
 "caps": [$1], "allocations": [${2-}], "rules": [${3-}]}
END
}

# end_of ID: as the messages give it.
end_of() {
    TZ=$(steady_zone) date -d "@$(instant "$1" EndTime)" '+%F %H:%M'
}

# why_says USER ID TEXT...
why_says() {
    assert_contains "$(as "$1" sitepolicy why "$2")" "${@:3}"
}

# running USER [SBATCH-OPTION...]: prints the id of a job that has started.
running() {
    local id
    id=$(submit "$@") && wait_state RUNNING "$id" && echo "$id"
}

eight='{"name": "eight-gpus", "order": "priority", "max": {"gpus": 8}}'
any='{"name": "eight-gpus", "max": {"gpus": 8}}'

@test "a colleague's sweep cannot starve a large job, short jobs fill the gap, and a restart changes nothing" {
    set_limits '{"name": "lab-gpus", "per": "account", "order": "priority", "max": {"gpus": 8}}'
    sweep=$(submit alice -p gpu -G 1 -t 60 --array 0-199 --nice=100)
    wait_reason "${sweep}_199" 'lab-gpus:CapIsFull.. physics holds 8 of 8 GPUs and this job needs 1'
    large=$(submit bob -p gpu -G 8 -t 60)
    wait_reason "$large" 'holds 8 of 8 GPUs and this job needs 8'
    # Until a second has passed, a new task would end with the first.
    wait_for "((EPOCHSECONDS > $(instant "${sweep}_0" StartTime) + 1))"
    scancel "${sweep}_[1-7]"
    wait_reason "${sweep}_199" "lab-gpus:RoomIsKept. room is kept for job $large, which ranks higher"
    why_says bob "$large" "It is first in line. There will be room by $(end_of "${sweep}_0") at the latest, unless a job that outranks it arrives."

    long=$(submit alice -p gpu -G 1 -t 120)
    wait_reason "$long" RoomIsKept
    run as alice sitepolicy why "$long"
    assert_contains "$output" "It waits for the cap lab-gpus: room is kept for job $large" 'nothing says when it will start'
    assert_matches "$output" "it would have room now: (scontrol update job=$long TimeLimit=0?0:5[0-9]:00)"
    # shellcheck disable=SC2086 # it is a command
    as alice ${BASH_REMATCH[1]}
    wait_state RUNNING "$long"

    controller_restart
    wait_reason "${sweep}_199" RoomIsKept
    scancel "${sweep}_0" "$long"
    wait_state RUNNING "$large"
    wait_reason "${sweep}_199" 'physics holds 8 of 8 GPUs'
    has_jobs 1 running
}

@test "no room is kept for a job that is held, depends on another, begins later or cannot run, and why leads with that" {
    set_limits "$eight"
    first=$(running alice -p gpu -G 1 -t 60)
    held=$(submit alice -p gpu -G 8 -t 60 --hold)
    dependent=$(submit alice -p gpu -G 8 -t 60 --dependency "afterany:$first")
    later=$(submit alice -p gpu -G 8 -t 60 --begin now+1hour)
    closed=$(submit alice -p spare -G 8 -t 60)
    wait_reason "$closed" CapIsFull
    small=$(submit alice -p gpu -G 1 -t 600)
    wait_reason "$small" "room is kept for job $closed"
    scontrol update partition=spare state=down
    wait_state RUNNING "$small"
    why_says alice "$closed" "(Slurm's reason is PartitionDown"
    scancel "$closed" "$small"
    scontrol update partition=spare state=up

    local id cause
    while read -r id cause; do
        run as alice sitepolicy why "$id"
        assert_contains "${lines[1]}" "$cause"
        assert_contains "${lines[2]}" 'As things stand, it would then wait for the cap eight-gpus: alice holds'
        assert_lacks "$output" 'It waits for the cap' 'There will be room' 'may run until'
    done <<END
$held Its owner has put it on hold
$dependent It depends on a job
$later Its --begin time has not come
END

    as alice scontrol release "$held"
    wait_reason "$held" CapIsFull
    small=$(submit alice -p gpu -G 1 -t 600)
    wait_reason "$small" "room is kept for job $held"
    as alice scontrol update "job=$held" "Dependency=afterany:$first"
    why_says alice "$held" 'It depends on a job'
    wait_state RUNNING "$small"
    scancel "$first"
    wait_reason "$(submit alice -p gpu -G 1 -t 700)" "room is kept for job $held"
}

@test "room is kept for each of an array's tasks in turn, but not past its own limit" {
    set_limits "$eight"
    first=$(running alice -p gpu -G 3 -t 60)
    large=$(submit alice -p gpu -G 6 -t 60 --array 1-3)
    wait_reason "${large}_3" CapIsFull
    small=$(submit alice -p gpu -G 3 -t 600)
    wait_reason "$small" "room is kept for job $large"
    scancel "$first"
    wait_state RUNNING "${large}_1"
    scancel "${large}_1"
    wait_state RUNNING "${large}_2"
    job_is PENDING "$small"
    scancel "$large"
    wait_state RUNNING "$small"

    limited=$(submit alice -p gpu -G 4 -t 60 --array 1-3%1)
    wait_state RUNNING "${limited}_1"
    wait_for why_says alice "${limited}_2" JobArrayTaskLimit
    scancel "$small"
    running alice -p gpu -G 4 -t 600
}

# loses_its_room ID CAUSE SCONTROL-ARGUMENT...
loses_its_room() {
    local small
    wait_reason "$1" CapIsFull
    small=$(submit alice -p gpu -G 1 -t 600)
    wait_reason "$small" RoomIsKept
    as alice scontrol "${@:3}"
    run as alice sitepolicy why "$1"
    assert_contains "${lines[1]}" "$2"
    assert_lacks "$output" 'There will be room'
    wait_state RUNNING "$small"
    scancel "$small"
}

@test "a job that is held or put off while it is parked loses its room, and why promises it nothing" {
    set_limits "$eight"
    running alice -p gpu -G 1 -t 60
    large=$(submit alice -p gpu -G 8 -t 60)
    loses_its_room "$large" 'on hold' hold "$large"
    as alice scontrol release "$large"
    loses_its_room "$large" '--begin time has not come' update "job=$large" StartTime=now+1hour
}

@test "why warns that any job may take the room, if one of a job's caps is not ordered" {
    set_limits "$eight"', {"name": "lab", "per": "account", "max": {"cpus": 12}}'
    first=$(running alice -p gpu -G 1 -t 120)
    running bob -n 8 -t 60
    large=$(submit alice -p gpu -G 8 -n 8 -t 60)
    wait_reason "$large" CapIsFull
    wait_for why_says alice "$large" 'It also waits for the cap lab' \
        "There will be room by $(end_of "$first") at the latest, unless other jobs take it first."
}

@test "room is kept for a heterogeneous job and a partition list, under two caps at once" {
    set_limits "$eight"', {"name": "pool", "per": "all", "order": "priority", "max": {"cpus": 20}}'
    gpus=$(running alice -p gpu -G 2 -t 60)
    cpus=$(running carol -n 12 -t 120)
    het=$(as alice sbatch --parsable -o /dev/null -p gpu -G 4 -n 5 -t 60 : -p gpu -G 4 -n 5 -t 60 --wrap 'sleep infinity')
    wait_reason "$het+1" CapIsFull
    list=$(submit carol -p cpu,gpu -n 16 -t 60)
    wait_reason "$list" 'pool:CapIsFull...... the jobs under this cap hold 13 of 20 CPUs and this job needs 16'
    why_says alice "$het" 'It waits for the cap pool' 'It also waits for the cap eight-gpus' \
        "There will be room by $(end_of "$cpus")"
    wait_for why_says carol "$list" 'That is no start time: it is in line behind at least 1 other job.'
    long=$(submit alice -p gpu -G 1 -t 130)
    wait_reason "$long" "room is kept for job $het"
    short=$(running alice -p gpu -G 1 -t 110)
    scancel "$gpus" "$cpus" "$short"
    wait_state RUNNING "$het+0" "$het+1"
    wait_reason "$(submit dave -n 5 -t 90)" "pool:RoomIsKept..... room is kept for job $list"
    scancel "$het"
    wait_state RUNNING "$list"
}

@test "no room is kept for a heterogeneous job whose second component has no nodes in service" {
    set_limits "$eight"
    running alice -p gpu -G 1 -t 60
    het=$(as alice sbatch --parsable -o /dev/null -p gpu -G 4 -t 60 : -p spare -G 4 -t 60 --wrap 'sleep infinity')
    wait_reason "$het+0" CapIsFull
    small=$(submit alice -p gpu -G 1 -t 600)
    wait_reason "$small" "room is kept for job $het"
    scontrol update node=gpu3 state=drain reason=test
    wait_state RUNNING "$small"
    scontrol update node=gpu3 state=resume
}

@test "no room is kept for a heterogeneous job whose second component has lost its account" {
    local policy='{"version": 1, "caps": ['$eight'],
        "accounts": {"physics": {"users": ["alice"]}, "optics": {"users": ["MEMBER"]}}}'
    set_policy <<<"${policy/MEMBER/alice}"
    running alice -A physics -p gpu -G 1 -t 60
    het=$(as alice sbatch --parsable -o /dev/null -A physics -p gpu -G 4 -t 60 : -A optics -p gpu -G 4 -t 60 --wrap 'sleep infinity')
    wait_reason "$het+0" CapIsFull
    small=$(submit alice -A physics -p gpu -G 1 -t 600)
    wait_reason "$small" "room is kept for job $het"
    set_policy <<<"${policy/MEMBER/bob}"
    wait_reason "$het+1" NotAllowed
    wait_state RUNNING "$small"
}

@test "a parent's and a member's hours are kept, and why, myusage and --explain-policy give the figure that is short" {
    set_policy <<END
{"version": 1, "timezone": "$(steady_zone)",
 "units": {"su": {"label": "SU", "charge": [{"per_hour": "cores"}]}},
 "accounts": {"science": {}, "optics": {"parent": "science", "groups": ["phys"]},
              "botany": {"parent": "science", "groups": ["bio"]}},
 "allocations": [{"name": "faculty", "order": "priority", "accounts": {
     "science": {"su": 100}, "botany": {"su": 1000}, "optics": {"su": 1000, "members": {"bob": {"su": 64}}}}}]}
END
    first=$(running bob -n 10 -t 6:00:00)
    member=$(submit bob -n 5 -t 60 --hold)
    why_says bob "$member" 'it would then wait for the allocation faculty: bob, as a member of optics, has 4.0 SU available'
    large=$(submit carol -n 16 -t 5:00:00)
    wait_reason "$large" 'faculty:CannotPayYet science, which botany is under, has 40.0 SU available'
    small=$(submit alice -t 60)
    wait_reason "$small" "faculty:RoomIsKept.. the SU that science, which optics is under, has left are kept for job $large"
    why_says carol "$large" 'It waits for the allocation faculty: science, which botany is under,' \
        'It is first in line. There will be room by' "scontrol update job=$large TimeLimit=2:30:00"
    assert_matches "$(as carol sitepolicy why "$large")" "JOB +USER +SU +ENDS BY.*$first +bob"
    as carol sitepolicy why --json "$large" | jq -e '.waiting_for | .figure_of == "parent" and .resource == "su"'

    wait_for "as carol myusage | grep -E 'Waiting: +1 job, for hours'"
    assert_lacks "$(as carol myusage)" 'not before the reset'
    assert_contains "$(as dave sbatch --test-only --explain-policy --array 1-500 -n 3 -t 60 --wrap true 2>&1)" \
        'The whole array can cost 1,500.0 SU. If each task runs to its time limit, what is available pays for only 13 of its 500 tasks.' \
        'Its first task would wait for the allocation faculty, unless it outranks the job for which hours are kept.'
    assert_contains "$(sitepolicy describe)" 'Hours are kept for the highest-ranked job that waits for them.'

    scancel "$first"
    wait_state RUNNING "$large" "$small"
}

@test "max_for, max.memory and max.queued bind, and myusage and describe show them" {
    set_limits '{"name": "mem", "per": "account", "max": {"memory": "10G"}, "max_for": {"Biology": {"memory": "40G"}}},
        {"name": "few", "when": {"partition": "cpu"}, "max": {"queued": 5}, "unless": {"user": "carol"}}'
    running alice -N 2 --mem 3G
    array=$(submit alice --mem 5G --array 1-3)
    wait_reason "${array}_3" 'physics holds 6G of 10G of memory and this job needs 5G'
    running carol --mem 30G
    run submit carol --mem 41G
    assert_contains "$output" 'This job needs 41G of memory, and biology may hold at most 40G at once.'

    run submit alice --array 1-2
    assert_failure
    assert_contains "$output" 'User alice has 4 jobs queued or running, of at most 5, and this would add 2. Submit it when some have ended. [few]'
    last=$(submit alice --hold)
    elsewhere=$(submit alice -p gpu --hold)
    run -1 as alice scontrol update "job=$elsewhere" Partition=cpu
    run -1 submit alice
    scancel "$last" "${array}_3"
    submit alice --hold --array 1-2
    controller_restart
    run -1 submit alice

    wait_for "as alice myusage | grep -E '^mem +account physics +6G of 10G of memory +2$'"
    assert_matches "$(as alice myusage)" 'few +user alice +5 of 5 jobs queued or running +0'
    as carol myusage --json | jq -e '.caps == [{name: "mem", per: "account", holder: "biology", enforced: true,
        ordered: false, resources: {memory: {held: 30720, max: 40960}}, waiting_jobs: 0}]'
    # shellcheck disable=SC2016 # Markdown
    assert_contains "$(sitepolicy describe)" 'each account may hold 10G of memory at once' \
        '  - `biology` may hold 40G of memory.' '5 jobs queued or running'

    # Side by side, and some of them starting.
    local clients=()
    for _ in {1..24}; do
        submit bob --mem 1 >/dev/null 2>&1 &
        clients+=($!)
    done
    wait "${clients[@]}" || true
    has_jobs 5 pending,running --user bob
}

@test "updates in quick succession cannot move more jobs under max.queued than it allows" {
    set_limits '{"name": "few", "when": {"partition": "cpu"}, "max": {"queued": 2}}'
    ids=$(for _ in {1..6}; do submit alice -p gpu --hold; done | paste -sd,)
    run -1 as alice scontrol update "job=$ids" Partition=cpu
    has_jobs 2 pending --partition cpu
}

@test "srun, salloc and --explain-policy say what a job will wait for, and sbatch stays silent" {
    set_limits "$any"
    first=$(running alice -p gpu -G 6 -t 60)
    told="wait for the cap eight-gpus: alice holds 6 of 8 GPUs and this job needs 4. The jobs in its way may run until $(end_of "$first")."
    as alice srun -p gpu -G 4 -t 5 true 2>srun.err &
    srun=$!
    as alice salloc -p gpu -G 4 -t 5 true 2>salloc.err &
    salloc=$!
    wait_for grep -qF "srun: This job will $told" srun.err
    wait_for grep -qF "salloc: This job will $told" salloc.err
    assert_contains "$(as alice sbatch --test-only --explain-policy -p gpu -G 4 --wrap true 2>&1)" "This job would $told"
    assert_lacks "$(as alice sbatch --test-only --explain-policy -p gpu -G 2 --wrap true 2>&1)" wait
    assert_lacks "$(as alice srun -p gpu -G 2 true 2>&1)" 'will wait'
    assert_matches "$(as alice sbatch -p gpu -G 4 --wrap true 2>&1)" '^Submitted batch job [0-9]+$'
    scancel "$first"
    wait "$srun"
    wait "$salloc"
}

@test "why says what the user can do, and takes lists, ranges or nothing" {
    set_limits "$any"
    assert_equal "$(as alice sitepolicy why)" 'You have no waiting jobs.'
    sweep=$(submit alice -p gpu -G 1 -t 60 --array 82-500)
    wait_reason "${sweep}_500" CapIsFull
    whole=$(submit alice -p gpu -G a100:1 -t 60 --exclusive)
    twin=$(submit alice -p gpu -G a100:1 -t 60 --exclusive)
    other=$(submit bob --hold)
    wait_reason "$twin" CapIsFull
    wait_for why_says alice "$whole" 'It asks for 1 GPU and counts as 8, because --exclusive gives it whole nodes.' \
        'That is no start time: the room goes to whichever job fits, and it competes with 412 others.' \
        "To let this job go first: scontrol hold $sweep,"
    assert_lacks "$(as alice sitepolicy why "$whole" "${sweep}_400")" 'There will be room'
    as alice sitepolicy why --json "$whole" | jq -e '.waiting_for | .room_by == null and .blocked_until != null'

    name=$(squeue --noheader --jobs "$sweep" --states pending --format %i)
    assert_equal "$name" "${sweep}_[90-500]"
    why_says alice "$name" "Job ${sweep}_90 of alice" "It is the first task of $name that waits." 'It waits for the cap'
    why_says alice "${sweep}_[82-85,95-99:2]" "Job ${sweep}_95 of alice"
    run --separate-stderr as alice sitepolicy why --json "$whole,$name" 999999 "$other"
    assert_failure 1
    assert_equal "$(jq -r 'map(.job) | join(" ")' <<<"$output")" "$whole ${sweep}_90 $other"
    run as alice sitepolicy why
    assert_contains "$output" "Job ${sweep}_90 of alice" "Job $whole of alice" "With the same reason: $twin."
    assert_lacks "$output" "Job $other " 'Its priority'

    as alice scontrol hold "$sweep"
    scancel --state running "$sweep"
    wait_state RUNNING "$whole"
}

# PSI/J runs this, and stops for good at a line that does not split into three words.
squeue_has_three_words_a_line() {
    local listing
    listing=$(as alice squeue -O JobArrayID,StateCompact,Reason -t all --me)
    assert_contains "$listing" "$@" && assert_equal "$(awk 'NF != 3' <<<"$listing")" ''
}

@test "squeue stays fit for PSI/J, whatever a job waits for, and after it is cancelled" {
    set_limits '{"name": "two", "max": {"jobs": 2}}, {"name": "c", "order": "priority", "max": {"gpus": 8}}' \
        '{"name": "hours", "default": {"core_hours": 20}}'
    running alice -t 60 -n 16 -p gpu -G 1
    dear=$(submit alice -t 60 -n 16)
    wait_reason "$dear" CannotPayYet
    wait_reason "$(submit alice -t 60 -p gpu -G 8)" CapIsFull
    wait_reason "$(submit alice -t 120 -p gpu -G 1)" RoomIsKept
    squeue_has_three_words_a_line 'hours:CannotPayYet..' 'c:CapIsFull.........' 'c:RoomIsKept........'
    running alice -t 30
    cancelled=$(submit alice -t 10)
    wait_reason "$cancelled" two:
    wait_for squeue_has_three_words_a_line 'two:CapIsFull.......'
    wait_reason "$dear" 'two:CapIsFull....... alice holds 2 of 2 jobs and this job needs 1; it also lacks hours in hours'
    assert_matches "$(as alice myusage)" 'Waiting: +1 job, for hours'
    scancel "$cancelled"
    squeue_has_three_words_a_line CA
}
