# Our reading of a job, against what Slurm really allocates to it. SEED and COMBINATIONS vary the
# generated requests. The gate reads each job again, from its record: if it finds more than the
# submission did, the job waits, which shows here as a refusal that Slurm does not share.

load helpers
load generating

setup_file() {
    cluster_configure --plugins job_submit,gate,spank
    slurm_conf <<'END'
NodeName=ht[1-2] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=32768 Gres=gpu:t4:4
PartitionName=ht Nodes=ht[1-2]
PartitionName=whole Nodes=gpu[3-4],ht2 OverSubscribe=EXCLUSIVE
PartitionName=metered Nodes=gpu[1-2] MaxMemPerCPU=2000 DefCpuPerGPU=3
END
    cluster_start
}

generate() {
    local options i spread=--spread-job
    # Newer releases let --spread-job take more nodes than the job allows. The gate's last check
    # stops that.
    ! slurm_at_least 24.05 || spread=
    for ((i = 0; i < ${COMBINATIONS:-300}; i++)); do
        options=
        pick -pgpu -pgpu -pgpu -pht -pht -pcpu -pwhole -pmetered -pgpu,ht
        pick '' '' '' -N1 -N2 -N1-2 -N1-3 -N2-4
        pick '' '' -n1 -n2 -n4 -n7 -n20 -n70 --ntasks-per-node={1,2,3} '-n6 --ntasks-per-node=4'
        pick '' '' '' -c2 -c3 -c8 --mincpus=5
        [[ $options == *-pcpu* ]] ||
            pick '' --gres=gpu{,:2,:4,:a100:3} -G{1,2,3,6,10} --gpus=v100:2 --gpus-per-node={1,2} \
                --gpus-per-task={1,2} '--gpus-per-socket=1 --sockets-per-node='{1,2} \
                --ntasks-per-gpu=2 '-G2 --ntasks-per-gpu=3' '--gres=gpu:2 --ntasks-per-gpu=2' \
                '-G4 --gpus-per-node=2' '-G4 --gpus-per-task=2'
        [[ $options != *-@(G|-gres|-gpus)* || $options == *' -c'* ]] ||
            pick '' '' '' --cpus-per-gpu={1,3,12}
        if [[ $options == *-@(G|-gres|-gpus)* ]]; then
            pick '' '' --mem={0,3G,40G} --mem-per-cpu={1G,5G} --mem-per-gpu={2G,20G}
        else
            pick '' '' --mem={0,3G,40G} --mem-per-cpu={1G,5G}
        fi
        pick '' '' '' '' '' '' --exclusive --exclusive --threads-per-core=1 --ntasks-per-core=1 \
            --hint=nomultithread --ntasks-per-socket=2 --overcommit "$spread" -mcyclic
        echo "${options# }"
    done
}

# From scontrol's lines, prints "ID PARTITION NODES CPUS MEMORY GPUS HOSTS", with the busiest node's memory.
allocations() {
    awk '{
        memory = gpus = 0
        for (i = 1; i <= NF; i++) {
            split($i, pair, "=")
            value[pair[1]] = pair[2]
            if (pair[1] == "Nodes") alike = pair[2] ~ /\[/ ? count(pair[2]) : split(pair[2], _, ",")
            if (pair[1] == "Mem" && pair[2] > memory) memory = pair[2]
            if (pair[1] == "GRES")
                for (rest = $i; match(rest, /[0-9]+\(IDX/); rest = substr(rest, RSTART + RLENGTH))
                    gpus += alike * substr(rest, RSTART, RLENGTH - 4)
        }
        print value["JobId"], value["Partition"], value["NumNodes"], value["NumCPUs"], memory, gpus, value["NodeList"]
    }
    function count(hosts,    command, total) {
        command = "scontrol show hostnames \"" hosts "\" | wc -l"
        command | getline total
        close(command)
        return total
    }' "$1"
}

# Reads the allocations, then lines of "ID|OPTIONS|EXPLANATION". Prints each disagreement.
compare() {
    awk 'function megabytes(size) {
        return size * (size ~ /T/ ? 1048576 : size ~ /G/ ? 1024 : 1)
    }
    function check(name, real,    range, ends) {
        match(reading, name "=[^ ]*")
        ends = split(substr(reading, RSTART + length(name) + 1, RLENGTH - length(name) - 1), range, "-")
        if (real > megabytes(range[ends]))
            print "MORE", name, real, "|", $2, "|", reading, "|", got[7]
        else if (real < megabytes(range[1]) && name != "memory" && $2 !~ /overcommit/)
            print "LESS", name, real, "|", $2, "|", reading
    }
    NR == FNR { allocation[$1] = $0; next }
    {
        split(allocation[$1], got, " ")
        if (!match($3, "partition " got[2] " it counts as[^.]*")) {
            print "UNREAD", $0
            next
        }
        reading = substr($3, RSTART, RLENGTH)
        if (reading ~ /or more/) print "UNBOUNDED |", $2, "|", reading
        check("nodes", got[3])
        check("cpus", got[4])
        # Slurm can double --mem-per-cpu where nodes with and without threads are mixed.
        if ($2 !~ /-pwhole.*thread/) check("memory", got[5])
        check("gpus", got[6])
        # Where Slurm has no choice, neither may we leave one.
        if (reading ~ /nodes=[0-9]+ .*gpus=[0-9]+-/ && $2 !~ /whole|exclusive|socket|mincpus|metered|per-node=.*per-task/)
            print "LOOSE |", $2, "|", reading
    }' "$1" FS='|' "$2"
}

# allocate OPTIONS: sets `answer`. Earlier allocations stay, so that Slurm must spread later ones.
allocate() {
    # On 26.05, an salloc that has given up now and then hangs in libslurm as it exits.
    # shellcheck disable=SC2086 # each word is an option
    answer=$(timeout --signal KILL 60 salloc --no-shell --immediate --explain-policy -t9 $1 2>&1 </dev/null)
}

@test "what Slurm allocates to generated requests lies within our reading, and what we refuse it refuses" {
    local options answer
    set_policy <<<'{"version": 1, "caps": [{"name": "room", "per": "user", "max": {"nodes": 9, "gpus": 16}}]}'
    touch accepted refused
    while read -r options; do
        if allocate "$options" || { [[ $answer == *@(busy|burst buffer|revoked)* ]] && cancel_all && allocate "$options"; }; then
            [[ $answer =~ Granted\ job\ allocation\ ([0-9]+) ]]
            scontrol --details --oneliner show job "${BASH_REMATCH[1]}" >>shown
            echo "${BASH_REMATCH[1]}|$options|${answer//$'\n'/ }" >>accepted
        elif [[ $answer == *'may hold at most'* ]]; then
            continue
        elif [[ $answer == *'it counts as'* || $answer == *'cannot be read'* ]]; then
            echo "$options|${answer//$'\n'/ }" >>refused
        fi
    done < <(generate)
    cancel_all
    allocations shown >allocated
    compare allocated accepted >disagreements

    set_policy <<<'{"version": 1, "mode": "audit"}'
    while IFS='|' read -r options answer; do
        ! (allocate "$options") || { echo "REFUSED | $options | $answer" >>disagreements && cancel_all; }
    done <refused
    echo "$(wc -l <accepted) ran, and $(wc -l <refused) were refused."
    assert_equal "$(<disagreements)" ''
    (($(wc -l <accepted) > ${COMBINATIONS:-300} / 2))
}
