# The demo's tour. Everything after a prompt is really run, and the tour stops if Slurm does not
# do what the text says.
# shellcheck shell=bash
set -euo pipefail
# Otherwise bash goes on after a Ctrl-C that came just as a command was ending.
trap 'exit 130' INT
# shellcheck source=scripts/lib/cluster.bash
source "$(dirname "$0")/../lib/cluster.bash"
# shellcheck source=scripts/demo.d/cluster.bash
source "$TOP/scripts/demo.d/cluster.bash"
# shellcheck source=scripts/demo.d/show.bash
source "$TOP/scripts/demo.d/show.bash"

refusals() {
    heading "1. A refusal names every fault, and the fix"
    show_refused alice "sbatch --wrap hostname"
    show alice "sbatch --time=10 --mem=1G --wrap hostname"
}

slices() {
    heading "2. A MIG slice finds its partition"
    show alice "sbatch -t 10 --mem=1G --gres=gpu:1g.35gb:1 --wrap 'sleep 600'"
    wait_state RUNNING "$last"
    show alice "squeue -j $last -o '%.5i %9P %8T %8N %b'"
    cancel_all
}

options() {
    heading "3. New options for sbatch, salloc and srun"
    show alice "sbatch --help | grep -A1 -E -e '--(gpu-type|exclusive-node)'"
    show alice "sbatch -t 10 --mem=1G --gpu-type=l40 --wrap 'sleep 600'"
    wait_state RUNNING "$last"
    show alice "sbatch -t 10 --exclusive-node --wrap 'sleep 600'"
    wait_state RUNNING "$last"
    show alice "sinfo -N -t mixed,allocated -O NodeList:9,CPUsState:15,Memory:8,AllocMem:9,GresUsed"
    cancel_all
}

caps() {
    local ids=() job="sbatch -p gpu -t 60 --mem=1G --gpus=4 --wrap 'sleep 3600'"
    local queue="squeue -S i -o '%.5i %6u %8T %r'"
    heading "4. At most 8 GPUs for each user"
    show_refused alice "${job/gpus=4/gpus=9}"
    for _ in 1 2 3; do
        show alice "$job"
        ids+=("$last")
    done
    wait_state RUNNING "${ids[@]:0:2}"
    wait_reason "${ids[2]}" eight-gpus
    show alice "$queue"
    show alice "scancel ${ids[0]}"
    wait_state RUNNING "${ids[2]}"
    wait_state CANCELLED "${ids[0]}"
    show alice "$queue"
    cancel_all
}

hours() {
    local first second
    heading "5. Hours, by the month"
    show alice "sbatch -c 8 -t 4:00:00 --mem=1G --wrap 'sleep 1d'"
    first=$last
    show carol "sbatch -c 16 -t 3:00:00 --mem=1G --wrap 'sleep 1d'"
    second=$last
    wait_state RUNNING "$first" "$second"
    say "The cluster's clock moves on three hours, and both jobs end."
    clock_advance 3h
    cancel_all
    wait_for used_at_least alice 24
    show alice myusage
    say "The controller restarts."
    controller_restart
    wait_for used_at_least alice 24
    show alice myusage
    say "Carol's account had 48 core-hours, and has used them."
    show carol "sbatch -t 1:00:00 --mem=1G --wrap hostname"
    waiting=$last
    wait_reason "$waiting" monthly
    show carol "squeue -o '%.5i %6u %8T %r'"
}

priority() {
    local heavy light queue="squeue -p gpu -S -p,i -o '%.5i %6u %Q'"
    heading "6. Who has used less goes first, until the month ends"
    say "Alice has used hours, and Bob has not. Their partition is stopped, so that both jobs wait."
    show root "scontrol update PartitionName=gpu State=DOWN"
    show alice "sbatch -p gpu -t 10 --mem=1G --gpus=1 --wrap hostname"
    heavy=$last
    show bob "sbatch -p gpu -t 10 --mem=1G --gpus=1 --wrap hostname"
    light=$last
    wait_for priorities "$heavy" -lt "$light"
    show bob "$queue"
    show bob "sprio -p gpu -o '%.5i %.6u %.10Y'"
    say "The clock moves to the first of February."
    clock_set '2027-02-01 00:00:05'
    wait_for priorities "$heavy" -eq "$light"
    show bob "$queue"
    say "Carol's account has hours again, so her job has run."
    wait_state COMPLETED "$waiting"
    show carol "squeue -t all -j $waiting -o '%.5i %6u %T'"
    cancel_all
}

lua_rule() {
    heading "7. A rule in Lua"
    show root "cat $CONF_DIR/sitepolicy.d/job-names.lua"
    show_refused alice "sbatch -t 10 --mem=1G --job-name=test --wrap hostname"
}

mistake() {
    heading "8. A mistake in the policy harms nobody"
    show root "sed 's/\"require\"/\"requier\"/' $POLICY >draft.json"
    show_refused root "sitepolicy check draft.json"
    say "Saved all the same, it leaves the old policy in force."
    reload_after 'not loaded' show root "mv draft.json $POLICY"
    show root "grep -B1 'policy not loaded' $CONTROLLER_LOG"
    show_refused alice "sbatch --wrap hostname"
}

simulation() {
    heading "9. Who would win, and who would lose, if a cap went from 16 GPUs to 8?"
    say "jobs.txt has a made-up month of 12 users' jobs, in the form of sacct's output."
    awk -v seed=3 -v jobs=2000 -v days=30 -v users=12 -v accounts=4 -v arrays=0.02 \
        -v partitions='gpu:1:0.8:7:1:32:128000:4' -f "$TOP/scripts/lib/workload.awk" >jobs.txt
    echo '{"caps": [{"name": "gpus", "per": "user", "max": {"gpus": 16}}]}' >current.json
    show root "head -n 3 jobs.txt; cat current.json"
    show root "sed 's/16/8/' current.json >new.json"
    show root "sitepolicy simulate jobs.txt --policy new.json --against current.json >report.txt"
    show root "sed '/^By /,\$d' report.txt"
    ! grep -q '^  - Nobody' report.txt || fail "There should have been winners and losers."
    say "The rest has the waits by partition, account, user and size. --format html adds charts."
}

demo_cluster_start
cd "$CLUSTER/work"
heading "A private cluster, and its policy"
show root "grep -h sitepolicy $SLURM_CONF $CONF_DIR/plugstack.conf"
show root "sinfo -o '%10P %15N %G'"
show root "cat $POLICY"
refusals
slices
options
caps
hours
priority
lua_rule
mistake
simulation
cluster_stop
say "The cluster is gone. For one to play with, run scripts/demo --shell."
