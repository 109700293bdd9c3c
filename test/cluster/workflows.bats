#!/usr/bin/env bats
# Debian's Snakemake, under a cap, a route and an allocation. There is no slurmdbd.

load helpers
load figures

setup_file() {
    cluster_configure
    slurm_conf 'PartitionName=spare Nodes=gpu3'
    cluster_start
}

# waiting_for NAME: both of the workflow's jobs are parked for it, where the route has sent them.
waiting_for() {
    assert_equal "$(squeue --noheader --partition spare --format %r | grep -c "^$1:")" 2
}

@test "Snakemake's jobs are routed, wait for a cap and for hours, and then run and are charged" {
    command -v snakemake >/dev/null || skip 'Snakemake is not installed; scripts/test --no-skips installs it'
    set_policy <<END
{"version": 1, "timezone": "$(steady_zone)",
 "rules": [{"name": "small-to-spare", "when": {"time": {"max": "10:00"}}, "route": "spare"}],
 "caps": [{"name": "two", "order": "priority", "max": {"jobs": 2}}],
 "allocations": [{"name": "hours", "order": "priority", "default": {"core_hours": 17}}]}
END
    dear=$(submit alice -t 60 -n 16)
    cheap=$(submit alice -t 57)
    wait_state RUNNING "$dear" "$cheap"
    cat >Snakefile <<'END'
rule all:
    input: expand("out/{n}.txt", n=range(2))
rule step:
    output: "out/{n}.txt"
    resources: runtime=5, mem_mb=100
    shell: "echo $SLURM_JOB_PARTITION >{output}"
END
    # With CI=true, Snakemake looks at its jobs each second, and not every ten.
    as alice env CI=true snakemake --jobs 4 \
        --cluster 'sbatch --parsable -t {resources.runtime} --mem {resources.mem_mb}' >log 2>&1 &
    workflow=$!
    wait_for -t 120 waiting_for two
    set_policy < <(jq '.caps[0].max.jobs = 3' "$POLICY")
    wait_for waiting_for hours
    scancel "$dear"
    wait "$workflow" || fail "$(<log)"
    assert_equal "$(cat out/*.txt)" $'spare\nspare'
    wait_for "as alice myusage --jobs --json | jq -e '[.jobs[] | select(.name | startswith(\"snakejob\"))] | length == 2'"
}
