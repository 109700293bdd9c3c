#!/usr/bin/env bats
# A seeded mix of the updates that Slurm lets a user make to running and queued jobs, judged from
# sacct. SEED and ROUNDS vary it.
#
# Of a running job, its owner may change the name, the reservation, the comment, the nice value,
# requeuing and mail; and lower the time limit, the end time, the nodes and, from 26.05, the memory.
# Of a queued one, also where it runs, its size and its begin time.

load helpers
load figures
load generating

setup_file() {
    cluster_configure --no-nodes --slurmdbd
    local node='Sockets=1 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=65536'
    slurm_conf <<END
GresTypes=gpu,shard
AccountingStorageTRES=gres/gpu,gres/shard
DefMemPerCPU=500
NodeName=class1 $node
NodeName=gpu[1-4] $node Gres=gpu:h200:4,shard:16
PartitionName=gpu Nodes=gpu[1-4] Default=YES
PartitionName=other Nodes=gpu[1-4]
PartitionName=class Nodes=class1
END
    gres_conf 'NodeName=gpu[1-4] Name=shard Count=16'
    # No job is submitted with a label that is exempt, and none gets one while it is queued.
    local exempt='[{"reservation": ["class"]}, {"name": ["free"]}, {"time": {"max": "30"}}]'
    cat >"$POLICY" <<END
{"version": 1, "timezone": "$(steady_zone)",
 "caps": [{"name": "gpus", "max": {"gpus": 4}, "unless": $exempt},
          {"name": "cpus", "per": "account", "max": {"cpus": 16}, "unless": $exempt}],
 "rates": [{"when": $exempt, "factor": 0}],
 "allocations": [{"name": "monthly", "default": {"core_hours": 100000, "gpu_hours": 100000}}]}
END
    cluster_start
    scontrol create reservation ReservationName=class Nodes=class1 Users=alice,bob \
        StartTime=now Duration=UNLIMITED
}

new_job() {
    local options=''
    pick alice bob
    pick '-G 1' '-G 3' '--gres gpu:2' '-N 2 --gres gpu:2' '-N 1-3 --gres gpu:1' '--gres shard:1' \
        '-N 2 --gres shard:4' '-N 2 -n 6'
    pick '-t 2:00:00' '-t 2:00:00 --time-min 1:00:00'
    # shellcheck disable=SC2086 # each word is an option
    submit $options --no-requeue >/dev/null
}

# choose STATE: sets `id`, `user` and `host` to a job in that state. Fails if there is none.
choose() {
    local options='' jobs
    mapfile -t jobs < <(squeue --noheader --states "$1" --format '%i,%u,%B')
    ((${#jobs[@]})) || return 1
    pick "${jobs[@]}"
    IFS=, read -r id user host <<<"${options# }"
}

# change CHOICE...: makes one of the changes to the chosen job. Slurm or the policy may decline it.
change() {
    local options=''
    pick "$@"
    # shellcheck disable=SC2086 # each word is a setting
    if as "$user" scontrol update "JobId=$id" $options >/dev/null 2>>declined; then
        echo "$options" >>made
    fi
}

one_round() {
    local id user host
    (($(count_jobs pending) > 5)) || new_job
    if choose running; then
        change Reservation=class JobName=free TimeLimit=20 'TimeMin=10 TimeLimit=20' NumNodes=1 \
            "NodeList=$host" EndTime=now+25minutes Comment=changed Nice=10 MinMemoryNode=100 \
            Reservation=class JobName=free NumNodes=1
    fi
    if choose pending; then
        change Partition={other,'gpu,other'} Gres={gpu:1,gpu:4,shard:8} NumNodes={1,2,1-4} \
            NumTasks=8 CPUsPerTask=2 MinCPUsNode=4 NumCPUs=12 TimeLimit={1:30:00,9:00:00} \
            TimeMin=45 ReqNodeList=gpu2 ExcNodeList=gpu1 StartTime=now MinMemoryNode=0
    fi
    if (($1 % 3 == 0)) && choose running; then
        scancel "$id"
    fi
}

# Prints "job|user|start|end|CPUs|GPUs" for each stretch of each run. A resize starts another.
stretches() {
    SLURM_TIME_FORMAT=%s sacct --allusers --allocations --duplicates --noheader --parsable2 \
        --starttime now-1days --format JobIDRaw,User,Start,End,AllocTRES,NodeList |
        sort --stable -t'|' -k4,4n | awk -F'|' '
        function amount(name) {
            return match("," $5, "," name "=[0-9]+") ? substr("," $5, RSTART + length(name) + 2) + 0 : 0
        }
        $5 != "" && $6 !~ /^None/ {
            # Slurm may repeat the start of the job in the row that follows a resize.
            if (ended[$1] > $3) $3 = ended[$1]
            ended[$1] = $4
            print $1 "|" $2 "|" $3 "|" $4 "|" amount("cpu") "|" amount("gres/gpu") + amount("gres/shard") / 4
        }'
}

agrees_with_sacct() {
    stretches >sacct
    sitepolicy usage --json --by job |
        jq -r '.rows[] | [.job_id, .core_hours * 3600, .gpu_hours * 3600] | join("|")' >ledger
    assert_equal "$(sqlite3 -bail :memory: <<'END'
CREATE TABLE sacct (job INT, user, start INT, end INT, cpus INT, gpus REAL);
CREATE TABLE ledger (job INT, core_seconds REAL, gpu_seconds REAL);
.import sacct sacct
.import ledger ledger
CREATE VIEW held AS SELECT * FROM (SELECT DISTINCT start AS at FROM sacct) JOIN sacct ON start <= at AND at < end;
SELECT printf('%s held %g GPUs at %d', user, sum(gpus), at) FROM held GROUP BY at, user HAVING sum(gpus) > 4;
SELECT printf('physics held %d CPUs at %d', sum(cpus), at) FROM held GROUP BY at HAVING sum(cpus) > 16;
SELECT printf('job %d ran %g core-s and %g GPU-s, and paid %g and %g', job, cores, gpus, core_seconds, gpu_seconds)
FROM (SELECT job, sum((end - start) * cpus) AS cores, sum((end - start) * gpus) AS gpus FROM sacct GROUP BY job)
LEFT JOIN ledger USING (job)
WHERE abs(cores - coalesce(core_seconds, 0)) > 0.1 OR abs(gpus - coalesce(gpu_seconds, 0)) > 0.1;
SELECT printf('sacct lacks job %d', job) FROM ledger WHERE job NOT IN (SELECT job FROM sacct);
END
    )" ''
}

the_main_changes_were_made() {
    assert_contains "$(<made)" Reservation=class JobName=free TimeLimit=20 Gres=
}

@test "whatever users change on running and queued jobs, no cap is passed and every second is charged" {
    local round
    touch made
    for ((round = 1; round <= ${ROUNDS:-60}; round++)); do
        one_round "$round"
        ((round % 4)) || sweeps_pass 1
    done
    # Which change a round draws depends on what Slurm has started by then, so one may be missing.
    until the_main_changes_were_made &>/dev/null || ((round > ${ROUNDS:-60} + 200)); do
        one_round "$((round++))"
    done
    cancel_all
    wait_for agrees_with_sacct
    the_main_changes_were_made
    (($(wc -l <sacct) >= 10))
}
