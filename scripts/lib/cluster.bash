# A private Slurm cluster, for the demo and the tests. Source it inside scripts/lib/sandbox.
# shellcheck shell=bash

CLUSTER_LIB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export TOP=${CLUSTER_LIB%/scripts/lib}
export CONF_DIR=${CLUSTER:?run this through scripts/test or scripts/demo}/etc
export STATE_DIR=$CLUSTER/state CONTROLLER_LOG=$CLUSTER/log/slurmctld.log
export POLICY=$CONF_DIR/sitepolicy.json
CONTROLLER_PORT=6817 FIRST_NODE_PORT=7001

# For the commands and plugins of a build with sanitizers. Slurm's own leaks are not ours to find.
# With libfaketime, ASan must not ask the time from inside malloc, as it does to release memory.
export ASAN_OPTIONS=log_path=$CLUSTER/log/sanitizer:detect_leaks=0:verify_asan_link_order=0:detect_odr_violation=0:allocator_release_to_os_interval_ms=-1
export UBSAN_OPTIONS=log_path=$CLUSTER/log/sanitizer:print_stacktrace=1

# shellcheck source=scripts/lib/cluster-config.bash
source "$CLUSTER_LIB/cluster-config.bash"
# shellcheck source=scripts/lib/cluster-jobs.bash
source "$CLUSTER_LIB/cluster-jobs.bash"

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# slurm_at_least RELEASE, such as 23.02.
slurm_at_least() {
    local version
    version=$(slurmd -V)
    printf '%s\n' "$1" "${version##* }" | sort --check=quiet --version-sort
}

# Prints the queue and the ends of the logs.
cluster_dump() {
    local log
    echo "--- squeue"
    ! daemon_runs slurmctld || timeout 5 squeue -o '%i %P %u %T %Q %N %b %r' 2>&1 | head -n 30
    for log in "$CLUSTER"/log/{crashes,sanitizer.*}; do
        [[ ! -s $log ]] || { echo "--- ${log##*/}" && head -n 60 "$log"; }
    done
    echo "--- slurmctld.log"
    tail -n 20 "$CONTROLLER_LOG"
}

# wait_for [-t SECONDS] COMMAND...: runs the command until it succeeds. One argument is evaluated
# as shell code. Gives up after 30 seconds of real time, or at once if a daemon has crashed.
wait_for() {
    local wait_limit=30 wait_start wait_now wait_output=$CLUSTER/run/waited.$BASHPID
    # Asking takes much of the tests' CPU time, so bats does not trace it, and long waits ask less often.
    local - wait_tries=0
    set +o functrace
    [[ $1 != -t ]] || { wait_limit=$2 && shift 2; }
    (($# > 1)) || set -- eval "$1"
    IFS=. read -r wait_start _ </proc/uptime
    until "$@" >"$wait_output" 2>&1; do
        IFS=. read -r wait_now _ </proc/uptime
        if ((wait_now - wait_start > wait_limit)) || [[ -e $CLUSTER/log/crashes ]]; then
            {
                echo "Waited $((wait_now - wait_start)) s in vain for: $*"
                cat "$wait_output"
                [[ ! -d $CONF_DIR ]] || cluster_dump
            } >&2
            touch "$CLUSTER/run/dumped"
            return 1
        fi
        if ((++wait_tries < 4)); then sleep 0.1; else sleep 0.25; fi
    done
}

# as USER COMMAND...: USER may also be a number that has no passwd entry.
as() {
    local groups=--init-groups
    [[ $1 == *[^0-9]* ]] || groups=--clear-groups
    HOME=$CLUSTER/home/$1 USER=$1 LOGNAME=$1 setpriv --reuid "$1" --regid "$1" "$groups" "${@:2}"
}

# add_group NAME USER...
add_group() {
    local IFS=,
    echo "$1:x:$((4000 + $(wc -l </etc/group))):${*:2}" >>/etc/group
}

# add_user NAME
add_user() {
    local uid=$((5000 + $(wc -l </etc/passwd)))
    echo "$1:x:$uid:$uid::$CLUSTER/home/$1:/bin/bash" >>/etc/passwd
    echo "$1:x:$uid:" >>/etc/group
    install -d -o "$1" -g "$1" "$CLUSTER/home/$1"
}

## Daemons

# daemon_start NAME HOST USER COMMAND...: each gets its own host name, and folder for a pid file.
daemon_start() {
    # shellcheck disable=SC2016 # the inner shell expands these
    setsid --fork "$CLUSTER_LIB/supervise" "$1" unshare --uts --mount \
        sh -c 'hostname "$0" && mount -t tmpfs tmpfs "$CLUSTER/local" && exec "$@"' "$2" \
        setpriv --reuid "$3" --regid "$3" --init-groups "${@:4}" \
        </dev/null >>"$CLUSTER/log/$1.out" 2>&1
}

daemon_runs() {
    [[ -e $CLUSTER/run/$1.pid ]]
}

daemon_pid() {
    cat "$CLUSTER/run/$1.pid"
}

# daemon_stop NAME [KILL]
daemon_stop() {
    local signal=${2:-TERM} status=0
    daemon_runs "$1" || return 0
    [[ $signal == TERM ]] || status=137
    echo "$status" >"$CLUSTER/run/$1.expected"
    kill -s "$signal" "$(daemon_pid "$1")"
    wait_for -t 60 test ! -e "$CLUSTER/run/$1.pid"
}

# Prints LD_PRELOAD for a Slurm program that loads our plugins: a sanitizer's runtime comes first.
plugin_preload() {
    local library=${SITEPOLICY_PREFIX-}/lib/slurm-sitepolicy/libsitepolicy-controller.so
    [[ ! -e $library ]] || ldd "$library" | awk '$1 ~ /^lib[at]san/ { printf "%s ", $3 }'
    echo "${LD_PRELOAD-}"
}

# controller_is primary|backup UP|DOWN
controller_is() {
    [[ $(scontrol ping) =~ Slurmctld\($1\)\ at\ [a-z]+\ is\ $2 ]]
}

# controller_start [OPTION...], with slurmctld's options.
# shellcheck disable=SC2120
controller_start() {
    daemon_start slurmctld ctl slurm env "LD_PRELOAD=$(plugin_preload)" slurmctld -D "$@"
    # A client that finds the port closed sleeps for a second before it tries again.
    wait_for -t 60 listens "127.0.0.1:$CONTROLLER_PORT" && wait_for -t 60 controller_is primary UP
}

controller_stop() {
    daemon_stop slurmctld
}

controller_kill() {
    daemon_stop slurmctld KILL
}

controller_restart() {
    controller_stop && controller_start
}

controller_reconfigure() {
    scontrol reconfigure && wait_for controller_is primary UP
}

backup_start() {
    daemon_start backup backup slurm env "LD_PRELOAD=$(plugin_preload)" slurmctld -D
    wait_for listens 127.0.0.2:6817
}

backup_stop() {
    daemon_stop backup
}

# listens ADDRESS:PORT
listens() {
    [[ $(ss --no-header --listening --tcp --numeric "( src $1 or src 0.0.0.0:${1#*:} )") ]]
}

# node_start NAME [OPTION...], with slurmd's options. A cloud node needs -b, to seem newly booted.
node_start() {
    mkdir -p "$CLUSTER/spool/$1"
    daemon_start "$1" "$1" root slurmd -D -N "$@"
}

node_stop() {
    daemon_stop "$1"
}

nodes_are_up() {
    local states
    states=$(sinfo --all --noheader --Node --format '%N %t') && echo "$states" &&
        [[ $states != *@(unk|down|inval|drain|\*)* ]]
}

# After a restart, Slurm starts no job on a node until it has registered or has failed to answer.
nodes_have_registered() {
    ! sinfo --all --noheader --format %t | grep -qx unk
}

munge_start() {
    mkdir -p /run/munge
    head -c 128 /dev/urandom | install -m 600 /dev/stdin "$CLUSTER/run/munge.key"
    # On the real clock, or each message that is under way when the clock moves would have expired.
    daemon_start munged ctl root env -u LD_PRELOAD munged --foreground --force \
        --key-file "$CLUSTER/run/munge.key" --seed-file /run/munge/seed --pid-file /run/munge/pid
    wait_for test -S /run/munge/munge.socket.2
}

database_install() {
    install -d -o slurm "$CLUSTER/mysql"{,/slurm_acct_db}
    as slurm env -u LD_PRELOAD mariadb-install-db --no-defaults --datadir="$CLUSTER/mysql" \
        --innodb-log-file-size=16M --innodb-use-native-aio=0 >"$CLUSTER/log/mariadbd.out" 2>&1 ||
        fail "$(<"$CLUSTER/log/mariadbd.out")"
}

# mariadbd_start [OPTION...], with mariadbd's options.
mariadbd_start() {
    daemon_start mariadbd ctl slurm env -u LD_PRELOAD mariadbd --no-defaults \
        --datadir="$CLUSTER/mysql" --socket="$CLUSTER/mysql/socket" --bind-address=127.0.0.1 \
        --innodb-log-file-size=16M --innodb-use-native-aio=0 --innodb-lock-wait-timeout=900 "$@"
    wait_for -t 60 listens 127.0.0.1:3306
}

database_start() {
    database_install && mariadbd_start --skip-grant-tables
}

slurmdbd_start() {
    daemon_start slurmdbd ctl slurm slurmdbd -D
    wait_for -t 60 listens 127.0.0.1:6819 && wait_for sacctmgr show cluster
}

slurmdbd_stop() {
    daemon_stop slurmdbd
}

add_default_accounts() {
    sacctmgr -i add cluster "$(sed -n 's/^ClusterName=//Ip' "$SLURM_CONF")" &&
        sacctmgr -i add account physics,biology &&
        sacctmgr -i add user alice,bob,erin account=physics &&
        sacctmgr -i add user carol,dave,erin account=biology &&
        sacctmgr -i add user oper account=physics adminlevel=operator
}

# cluster_start [OPTION...]: starts the daemons, after cluster_configure if that has not been run.
cluster_start() {
    local node preload
    if [[ ! -d $CONF_DIR ]]; then
        cluster_configure "$@" || return
    elif (($#)); then
        fail "The cluster is configured already: give these options to cluster_configure: $*" || return
    fi
    assign_ports
    fake_devices
    # sshare loads the priority plugin too.
    preload=$(plugin_preload)
    printf '#!/bin/sh\nLD_PRELOAD="%s" exec %s "$@"\n' "$preload" "$(command -v sshare)" |
        install /dev/stdin "$CLUSTER/bin/sshare"

    [[ -S /run/munge/munge.socket.2 ]] || munge_start || return
    if [[ -e $CONF_DIR/slurmdbd.conf ]]; then
        database_start && slurmdbd_start && add_default_accounts >/dev/null || return
    fi
    controller_start || return
    while read -r node; do
        grep -Eiq "^NodeName=$node .*State=(CLOUD|FUTURE)" "$SLURM_CONF" || node_start "$node"
    done <"$CLUSTER/run/nodes"
    ! grep -q '^SlurmctldHost=backup' "$SLURM_CONF" || backup_start || return
    wait_for -t 60 nodes_are_up
}

# Stops the controllers, so that their shutdown is tested too, and fails if any daemon crashed or
# a sanitizer reported. The other daemons end with the sandbox.
cluster_stop() {
    local reports
    [[ -e $CLUSTER/log/crashes ]] || { backup_stop && controller_stop; } || return
    reports=$(find "$CLUSTER/log" -name crashes -o -name 'sanitizer.*' -size +0)
    ! grep -sh 'lock check failed' "$CLUSTER"/log/*.out >&2 || return 1
    [[ $reports ]] || return 0
    echo "A daemon crashed, or a sanitizer reported." >&2
    [[ -e $CLUSTER/run/dumped ]] || cluster_dump >&2
    return 1
}

# rest_start USER: slurmrestd serves only the user whom it runs as, on a unix socket.
rest_start() {
    daemon_start "slurmrestd-$1" ctl "$1" slurmrestd -a rest_auth/local "unix:$CLUSTER/run/rest-$1"
    wait_for test -S "$CLUSTER/run/rest-$1"
}

# rest USER PATH [CURL-OPTION...]
rest() {
    as "$1" curl --silent --show-error --unix-socket "$CLUSTER/run/rest-$1" \
        --header 'Content-Type: application/json' "${@:3}" "http://localhost$2"
}

# rest_version USER: prints the newest version of the API, such as v0.0.38.
rest_version() {
    rest "$1" /openapi/v3 | grep -o 'v0\.0\.[0-9]*' | sort -uV | tail -n 1
}

## The disk under StateSaveLocation

fill_state_disk() {
    mount -o "remount,size=$(($(df --output=used "$STATE_DIR" | tail -n 1) + 1024))k" "$STATE_DIR"
    wait_for top_up_state_disk
}

# Fails while a file that is being written could yet give its room back.
top_up_state_disk() {
    cat /dev/zero >>"$STATE_DIR/filler" || true
    [[ ! $(find "$STATE_DIR" -size +0 '(' -name '*.new' -o -name '*-journal' ')') ]] &&
        (($(df --output=avail "$STATE_DIR" | tail -n 1) == 0))
}

free_state_disk() {
    rm -f "$STATE_DIR/filler"
    mount -o remount,size=50% "$STATE_DIR"
}

## The clock

# clock_enable TIME: every program started from now on reads its time through libfaketime.
clock_enable() {
    local library=(/usr/lib/*/faketime/libfaketimeMT.so.1)
    export FAKETIME_TIMESTAMP_FILE=$CLUSTER/run/clock FAKETIME_NO_CACHE=1 NO_FAKE_STAT=1
    export FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0
    # libfaketime would share a semaphore between processes, and then fail in those of other users.
    mount -o remount,ro /dev/shm
    clock_set "$1" || return
    export LD_PRELOAD=${library[0]}
}

# clock_set TIME, as `date -d` reads it, in UTC unless it says otherwise. The clock runs on.
clock_set() {
    local target
    target=$(date -d "$1" +%s) || return
    clock_offset $((target - $(env -u LD_PRELOAD date +%s)))
}

# clock_advance SPAN, such as 90, 30m, 2h or 3d.
clock_advance() {
    local -A unit=([s]=1 [m]=60 [h]=3600 [d]=86400)
    [[ $1 =~ ^(-?[0-9]+)([smhd]?)$ ]] || fail "'$1' is not a span such as 90, 30m, 2h or 3d." || return
    clock_offset $((BASH_REMATCH[1] * unit[${BASH_REMATCH[2]:-s}] + $(<"$CLUSTER/run/clock")))
}

# Prints a time zone in which no month ends in the next 12 hours.
steady_zone() {
    if [[ $(date -u +%m) == $(date -u -d '+12 hours' +%m) ]]; then echo UTC; else echo Etc/GMT+12; fi
}

clock_offset() {
    [[ ${FAKETIME_TIMESTAMP_FILE-} ]] || fail "Start the cluster with --clock TIME to move its clock." || return
    # A launch that is under way would find its credential expired.
    ! daemon_runs slurmctld || wait_for launches_are_done || return
    clock_write "$1"
}

# clock_jump SECONDS: as clock_advance, but asks nothing of the controller, which may be stalled.
clock_jump() {
    clock_write $(($1 + $(<"$FAKETIME_TIMESTAMP_FILE")))
}

clock_write() {
    printf '%+d\n' "$1" >"$FAKETIME_TIMESTAMP_FILE.new"
    mv "$FAKETIME_TIMESTAMP_FILE.new" "$FAKETIME_TIMESTAMP_FILE"
}
