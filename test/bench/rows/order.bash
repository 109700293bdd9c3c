# A mix of large and small jobs under a cap of 8 GPUs: ordered, and under stock Slurm's MaxTRESPerUser.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"
# shellcheck source=test/soak/mix.bash
source "$(dirname "$0")/../../soak/mix.bash"

STEPS=96 EVERY=18

# summary FILE
summary() {
    jq --raw-output '"\(.large_started) of \(.large) large jobs started, the longest wait \(.longest_large_wait) minutes; "
        + "\(.late | length) of \(.bounded) jobs past the bound; the cap \(.use * 1000 | round / 10)% full"' "$1"
}

cluster_start --slurmdbd --clock 2027-01-10T00:00:00
set_policy <<<'{"version": 1, "caps": [{"name": "gpus", "order": "priority", "max": {"gpus": 8}}]}'
mix_run "${SEED:-1}" $STEPS $EVERY mix_all_wait >ours

sacctmgr --immediate modify qos normal set MaxTRESPerUser=gres/gpu=8
use_plugins none
slurm_conf PriorityType=priority/basic
controller_restart
mix_run "${SEED:-1}" $STEPS $EVERY mix_nothing_fits >stock

cat ours stock
share=$(calc "$(jq .use ours) / $(jq .use stock)")
result "Large and small jobs under an ordered cap, for 16 hours" \
    "no job past its bound, at 90% of the use that \`MaxTRESPerUser\` makes of the cap" \
    "$(summary ours), which is $(calc "$share * 100" 0)% of stock's" "$(summary stock)" \
    "$(jq '.late | length' ours) == 0 && $share >= 0.9"
cluster_stop
