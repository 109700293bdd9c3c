# Starts the demo's cluster, or the one that DEMO_SITE names, and then a shell on it.
# shellcheck shell=bash
set -euo pipefail

# Every function is exported, so that the shell has them.
set -o allexport
# shellcheck source=scripts/lib/cluster.bash
source "$(dirname "$0")/../lib/cluster.bash"
# shellcheck source=scripts/demo.d/cluster.bash
source "$TOP/scripts/demo.d/cluster.bash"
set +o allexport

if [[ $DEMO_SITE ]]; then
    cluster_start --site "$DEMO_SITE" --clock now
else
    demo_cluster_start
fi

cd "$CLUSTER/work"
sinfo --format '%18P %12l %6D %6c %10m %G'
cat <<'END'

You are root of a private cluster. Leave the shell, and it is gone. Try:

  cat $POLICY                  the policy; a saved change is live within 5 seconds
  as alice sbatch --wrap true  run as alice, bob, carol, dave or erin; `as alice bash` works too
  as alice myusage
  clock_advance 3h             move the cluster's clock
  tail $CONTROLLER_LOG

END
PS1='\u@demo \W\$ ' bash --norc
