# A seeded mix of jobs and of things done to them and to the controller, on a private cluster with
# slurmdbd. The seed fixes the order of the actions; which job each one meets depends on timing.
# It notes what it did and saw in $WORK, for judge.bash.
# shellcheck shell=bash

WORK=$CLUSTER/work/workload
KILL_LOSS_SECONDS=10 # of Slurm's own state, and of its messages to slurmdbd
# shellcheck disable=SC2034 # for the callers
JOB_ACTIONS=(cpu cpu cpu cpu gpu gpu gpu gpu array whole endless twice low low
    preempt requeue suspend resume resume cancel restart)
# shellcheck disable=SC2034 # for the soak
FAULT_ACTIONS=(update update query query query reload grant refund transfer charge reprice
    reconfigure kill)

# workload_policy COMMENT: judge.sql holds the same caps.
workload_policy() {
    cat <<END
{"version": 1, "comment": "$1", "timezone": "$(<"$WORK/zone")", "decision_log": "$CLUSTER/log/decisions",
 "rules": [{"name": "ten-minutes", "default": {"time": "10"}, "max": {"time": "20"}}],
 "caps": [
   {"name": "gpus", "per": "user", "max": {"gpus": 8}},
   {"name": "jobs", "per": "user", "max": {"jobs": 5}},
   {"name": "nodes", "per": "user", "when": {"partition": ["cpu"]}, "max": {"nodes": 2}},
   {"name": "cpus", "per": "account", "unless": {"partition": ["urgent"]}, "max": {"cpus": 32}}],
 "units": {"su": {"charge": [{"per_hour": "cores + 2 * gpus", "minimum_time": "1:00"}]}},
 "refund_states": ["PREEMPTED"],
 "allocations": [
   {"name": "monthly", "carry_over": 1, "borrow": "10%", "default": {"core_hours": 100000, "gpu_hours": 100000}},
   {"name": "projects", "period": "award", "notify": {"used": ["0.001%"]}, "accounts": {"science": {
     "awards": [{"start": "$(date -d '3 days ago' +%F)", "end": "$(date -d '3 days' +%F)", "su": 100000}],
     "members": {"*": {"su": "50%"}}}}}],
 "priority": {"interval": 2,
   "weights": {"fairshare": 10000, "account_fairshare": 1000, "allocation": 1000, "pace": 1000, "age": 1000}}}
END
}

workload_cluster_start() {
    local node='Sockets=1 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=65536'
    cluster_configure --no-nodes --slurmdbd || return
    slurm_conf <<END
DefMemPerCPU=500
MinJobAge=20
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
NodeName=cpu[1-3] $node
NodeName=gpu[1-3] $node Gres=gpu:a100:8
NodeName=spare $node
PartitionName=cpu Nodes=cpu[1-3] Default=YES
PartitionName=gpu Nodes=gpu[1-3]
PartitionName=low Nodes=spare PriorityTier=1
PartitionName=urgent Nodes=spare PriorityTier=2
END
    install -d -m 1777 "$WORK"
    touch "$WORK"/{actions,samples,kills,memory}
    steady_zone >"$WORK/zone"
    cluster_start && sacctmgr -i add account science >/dev/null &&
        sacctmgr -i modify account physics,biology set parent=science >/dev/null || return
    workload_policy first | set_policy
}

# roll N: sets `rolled` to a number below N.
roll() {
    dice=$(((dice * 1103515245 + 12345) % 2147483648))
    rolled=$((dice / 65536 % $1))
}

# pick WORD...: sets `picked`. Fails if there are none.
pick() {
    roll $(($# ? $# : 1))
    picked=${*:rolled+1:1}
    (($#))
}

# note ACTION [JOB]
note() {
    echo "$EPOCHSECONDS|$1|${2-}" >>"$WORK/actions"
    last_done[$1]=$SECONDS
}

# due ACTION SECONDS: it has not been done for so long.
due() {
    [[ ! ${last_done[$1]-} ]] || ((SECONDS - ${last_done[$1]} >= $2))
}

# pick_job STATE NAME: from the last sample. Both are regular expressions.
pick_job() {
    local ids
    mapfile -t ids < <(awk -F'|' -v state="^($1)\$" -v name="^($2)\$" \
        '$5 ~ state && $6 ~ name { print $1 }' "$WORK/queue")
    pick "${ids[@]}"
}

count_jobs() {
    grep -cE "$1" "$WORK/queue" || true
}

# Notes the queue, which also shows that the controller answers.
sample() {
    local began=${EPOCHREALTIME/./}
    SLURM_TIME_FORMAT=%s timeout 60 squeue --noheader --states all --Format \
        'JobID:|,UserName:|,Account:|,Partition:|,State:|,Name:|,StartTime:|,EndTime:|,NodeList:|,tres-alloc:|,Reason:|,JobArrayID:' \
        >"$WORK/queue" || fail "The controller did not answer." || return
    slowest=$((${EPOCHREALTIME/./} - began > slowest ? ${EPOCHREALTIME/./} - began : slowest))
    sed "s/^/$((++samples))|$EPOCHSECONDS|/" "$WORK/queue" >>"$WORK/samples"
}

# new_job NAME SECONDS OPTION...
new_job() {
    local id account=()
    pick alice bob carol erin
    roll 2
    [[ $picked != erin ]] || ((rolled)) || account=(--account biology)
    [[ $1 == @(endless|twice|low) ]] || (($(count_jobs '\|PENDING\|') < 12)) || return 0
    id=$(submit "$picked" --job-name "$1" --output /dev/null --chdir / "${account[@]}" "${@:3}" \
        --wrap "exec sleep $2") && note "submit $1" "$id"
}

short_job() {
    roll 4
    new_job "$1" "$rolled" "${@:2}"
}

do_cpu() {
    pick '-c 1' '-c 8' '-n 12' '-N 2 -n 4' '-N 1-3 -n 6' '-n 20'
    # shellcheck disable=SC2086 # several options
    short_job cpu $picked
}

do_gpu() {
    pick '-G 1' '-G 4' '-G 8' '--gres gpu:3' '-N 2 --gpus-per-node 2' '-n 3 --gpus-per-task 2' \
        '-N 1-3 --gres gpu:4' '--gpu-type a100'
    # shellcheck disable=SC2086 # several options
    short_job gpu --partition gpu $picked
}

do_array() {
    pick 1 2 4
    new_job array 1 --partition gpu --array 1-6 --gpus "$picked"
}

do_whole() {
    short_job whole --partition gpu --exclusive --gres gpu:1
}

# sacct misstates a job that ends while suspended, so only jobs that never end alone are suspended.
do_endless() {
    (($(count_jobs '(PENDING|RUNNING|SUSPENDED)\|endless') >= 3)) ||
        new_job endless infinity --partition gpu -c 2 --gpus 2
}

# A job that will be requeued is held until sacct knows it: see in_sacct.
do_low() {
    (($(count_jobs '(PENDING|RUNNING)\|low') >= 2)) || new_job low 8 --hold --partition low -c 2
}

do_preempt() {
    local id
    pick_job RUNNING low || return 0
    id=$(submit oper --job-name urgent --partition urgent --exclusive --output /dev/null --chdir / --wrap true) &&
        note 'submit urgent' "$id"
}

# act ACTION COMMAND...: on the picked job, which may have moved on since the sample. scancel
# knows an array's task only as 22_4, and not by its own id.
act() {
    ! "${@:2}" "$(awk -F'|' -v id="$picked" '$1 == id { print $12 }' "$WORK/queue")" 2>>"$WORK/declined" ||
        note "$1" "$picked"
}

# sacct also moves the end of a job that is requeued just after it, so this one waits to be.
do_twice() {
    # shellcheck disable=SC2016 # the job expands it
    (($(count_jobs '(PENDING|RUNNING)\|twice') >= 2)) ||
        new_job twice '$((SLURM_RESTART_COUNT ? 2 : 500))' --hold --partition gpu --gpus 1
}

do_requeue() {
    pick_job RUNNING twice || return 0
    # An update just after the requeue would send slurmdbd the start time that backfill has cleared.
    scontrol update "JobId=$picked" JobName=again
    act requeue scontrol requeue
}

do_suspend() {
    ! pick_job RUNNING endless || act suspend scontrol suspend
}

do_resume() {
    ! pick_job SUSPENDED endless || ! due suspend 2 || act resume scontrol resume
}

do_cancel() {
    ! pick_job RUNNING endless || [[ ! ${last_done[resume]-} ]] || act cancel scancel
}

# Slurm 22.05 records no GPUs for a job that it starts before the node has registered,
# and sacct is then no witness. So the GPU partition stays down until they have.
start_again() {
    sed -i 's/^PartitionName=gpu .*/& State=DOWN/' "$SLURM_CONF"
    controller_start || return
    sed -i 's/ State=DOWN$//' "$SLURM_CONF"
    wait_for -t 90 "(($(wc -l <"$CLUSTER/run/nodes") == \$(scontrol show nodes | grep -c 'SlurmdStartTime=[0-9]')))" &&
        scontrol update PartitionName=gpu State=UP
}

do_restart() {
    ((calm)) || ! due restart 25 || { controller_stop && start_again && note restart; }
}

do_reconfigure() {
    ((calm)) || ! due reconfigure 15 || { controller_reconfigure && note reconfigure; }
}

do_kill() {
    local killed=$EPOCHSECONDS
    ((!calm && SECONDS - began > KILL_LOSS_SECONDS)) && due kill 60 || return 0
    controller_kill && start_again && note kill || return
    echo "$((killed - KILL_LOSS_SECONDS))|$EPOCHSECONDS" >>"$WORK/kills"
}

do_update() {
    local change
    pick TimeLimit=5 TimeLimit=15 Comment=changed Nice=10
    change=$picked
    ! pick_job 'PENDING|RUNNING' 'cpu|gpu|endless' ||
        ! as "$(awk -F'|' -v id="$picked" '$1 == id { print $2 }' "$WORK/queue")" \
            scontrol update "$change" "JobId=$picked" 2>>"$WORK/declined" || note update "$picked"
}

do_query() {
    local answer
    pick 'myusage' 'myusage --jobs' 'sitepolicy metrics' 'sprio' why
    if [[ $picked == why ]]; then
        pick_job PENDING 'cpu|gpu|whole' || return 0
        picked="sitepolicy why $picked"
    fi
    # shellcheck disable=SC2086 # a command and its arguments
    answer=$(as alice $picked 2>&1) || fail "'$picked' failed: $answer" || return
    note query
}

do_reload() {
    roll 4
    if ((rolled)); then workload_policy "after $samples"; else echo '{"version": 1, "broken'; fi >"$WORK/policy"
    mv "$WORK/policy" "$POLICY"
    cat >"$CONF_DIR/sitepolicy.d/soak.lua" <<END
local policy = require "sitepolicy"
policy.on_submit("comment", function(job) job.comment = job.comment or "after $samples" end)
policy.on_priority("small", function(job) return job.gpus == 0 and $rolled or 0 end)
END
    note reload
}

do_grant() {
    ! grep -q broken "$POLICY" || return 0
    sitepolicy grant physics --core-hours 1 --reason soak >/dev/null && note grant
}

# correct COMMAND [OPTION...]: on a job that has ended, which the ledger may not know yet.
correct() {
    ! grep -q broken "$POLICY" && pick_job COMPLETED 'cpu|gpu' || return 0
    ! sitepolicy "$@" "$picked" --reason soak >/dev/null 2>>"$WORK/declined" || note "$1" "$picked"
}

do_refund() {
    correct refund
}

do_transfer() {
    correct transfer --to biology
}

do_charge() {
    ! grep -q broken "$POLICY" || return 0
    sitepolicy charge physics --amount su=1 --reason soak >/dev/null && note charge
}

# No price has changed, so this must change nothing.
do_reprice() {
    ! grep -q broken "$POLICY" || return 0
    sitepolicy reprice --start "$(date -d '2 days ago' +%F)" --reason soak >/dev/null && note reprice
}

# Releases held jobs, and fixes what Slurm itself drops when it is stopped or killed: a launch, or a
# job's end.
fix_jobs() {
    local id state name start reason nodes
    while IFS='|' read -r id _ _ _ state name start _ _ _ reason _; do
        picked=$id
        if [[ $state == RUNNING && $name != @(endless|twice) ]] && ((EPOCHSECONDS - start > 25)); then
            act 'cancel lost' scancel
        elif [[ $state == PENDING && $reason == @(*launch?failed*|JobHeld*) ]] && in_sacct "$id"; then
            act release scontrol release
        fi
    done <"$WORK/queue"
    [[ -s $WORK/kills ]] && ((samples % 10 == 0)) || return 0
    nodes=$(sinfo --noheader --states drain --format %N) || return
    [[ ! $nodes ]] || scontrol update "NodeName=$nodes" State=RESUME
}

note_memory() {
    due memory "$1" || return 0
    last_done[memory]=$SECONDS
    echo "$((SECONDS - began))|$(grep -cE '\|(restart|reconfigure|kill)\|' "$WORK/actions")|$(grep -c '|submit' "$WORK/actions")|$(
        awk '$1 == "VmRSS:" { printf "%.1f", $2 / 1024 }' "/proc/$(daemon_pid slurmctld)/status"
    )" >>"$WORK/memory"
}

# Prints the actions that have yet to take effect, with those that make the jobs which they need.
still_to_do() {
    local action
    local -A needs=([preempt]=low [requeue]=twice [suspend]=endless [resume]=suspend [cancel]=endless [update]=cpu
        [refund]=cpu [transfer]=cpu [charge]=reload [reprice]=reload)
    ! grep -q 'preempted JobId' "$CONTROLLER_LOG" || last_done[preempt]=$SECONDS
    for action; do
        [[ ${last_done[$action]-}${last_done[submit $action]-} ]] || echo "$action" "${needs[$action]-}"
    done
}

drain() {
    local began=$SECONDS
    while sample && fix_jobs; do
        (($(count_jobs '\|(PENDING|RUNNING|SUSPENDED|COMPLETING)\|'))) || return 0
        ! pick_job SUSPENDED endless || act resume scontrol resume
        ! pick_job 'PENDING|RUNNING' 'endless|twice' || act cancel scancel
        ((SECONDS - began < 180)) || fail "These jobs are stranded:" "$(squeue --format '%i %u %T %r')" \
            "$(sinfo --Node --Format NodeList,StateLong,GresUsed:40)" || return
        sleep 0.5
    done
    return 1
}

# workload_run SEED SECONDS ACTION...: deals the actions in a shuffled order, again and again, for
# that long and until each has taken effect. Then it waits for the queue to empty. The controller is
# left alone for the last third of the time, so that its memory shows a trend.
workload_run() {
    local dice=$1 length=$2 began=$SECONDS deck=() calm=0 samples=0 slowest=0 rolled picked action
    local -A last_done=()
    shift 2
    while :; do
        if ((SECONDS - began >= length)); then
            read -ra deck < <(still_to_do "$@" | xargs)
            ((${#deck[@]})) || break
            ((SECONDS - began < length + 120)) || fail "These never took effect: ${deck[*]}" || return
        fi
        ((${#deck[@]})) || deck=("$@")
        roll ${#deck[@]}
        action=${deck[rolled]}
        deck=("${deck[@]:0:rolled}" "${deck[@]:rolled+1}")
        calm=$(((SECONDS - began) * 3 > length * 2))
        [[ ${last_done[$action]-} ]] || calm=0
        sample && fix_jobs && note_memory $((length / 20 + 1)) || return
        "do_$action" || fail "The action '$action' failed." || return
        sleep 0.15
    done
    workload_policy last >"$POLICY"
    note_memory 0 && drain || return
    echo "$((slowest / 1000))" >"$WORK/slowest-ms"
}
