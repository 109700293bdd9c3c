# Several private clusters that share a database, for the demo and the tests. Source it after
# cluster.bash, whose functions then work on one cluster at a time through `on`.
# shellcheck shell=bash

CENTRE=$CLUSTER
CENTRE_PASSWORD='pass#word of the centre'

# use_cluster NAME: from now on, this shell works on that cluster.
use_cluster() {
    local number
    export CLUSTER=$CENTRE/$1
    export CONF_DIR=$CLUSTER/etc STATE_DIR=$CLUSTER/state CONTROLLER_LOG=$CLUSTER/log/slurmctld.log
    export POLICY=$CONF_DIR/sitepolicy.json SLURM_CONF=$CONF_DIR/slurm.conf
    number=$(<"$CLUSTER/number")
    # shellcheck disable=SC2034 # cluster.bash reads them
    CONTROLLER_PORT=$((6820 + number)) FIRST_NODE_PORT=$((7001 + 100 * number))
    DATABASE_ADDRESS=127.0.0.$((10 + number))
}

# on NAME COMMAND...
on() (
    use_cluster "$1" && "${@:2}"
)

centre_clusters() {
    cat "$CENTRE/run/clusters"
}

# on_each COMMAND...: on one cluster after another.
on_each() {
    local name
    for name in $(centre_clusters); do on "$name" "$@" || return; done
}

# centre_sql SQL: as the database's administrator. Prints rows with tabs between the values.
centre_sql() {
    as slurm env -u LD_PRELOAD mariadb --no-defaults --socket="$CENTRE/mysql/socket" --user=slurm \
        --batch --skip-column-names --execute "$1"
}

# Each cluster reaches it at an address of its own, so that one alone can be cut off.
centre_database_start() {
    local addresses=127.0.0.1 number
    for ((number = 1; number <= $(centre_clusters | wc -l); number++)); do
        addresses+=,127.0.0.$((10 + number))
    done
    CLUSTER=$CENTRE mariadbd_start --bind-address="$addresses" --skip-name-resolve &&
        wait_for -t 60 centre_sql 'SELECT 1'
}

centre_database_kill() {
    CLUSTER=$CENTRE daemon_stop mariadbd KILL
}

# Makes the database, empty.
centre_database_create() {
    centre_sql "DROP DATABASE IF EXISTS centre; CREATE DATABASE centre;
        CREATE USER IF NOT EXISTS sitepolicy IDENTIFIED BY '$CENTRE_PASSWORD';
        GRANT ALL ON centre.* TO sitepolicy"
}

# The packets between this cluster and the database are lost, until `reconnect`.
cut_off() {
    ip route replace table local unreachable "$DATABASE_ADDRESS"
}

reconnect() {
    ip route flush table local exact "$DATABASE_ADDRESS"
}

# centre_member_start NAME: a cluster of two nodes, NAME1 and NAME2, with 64 cores each.
centre_member_start() {
    mkdir -p "$CLUSTER"/{bin,local} && ln -s "$CENTRE/home" "$CLUSTER/home" &&
        mkdir -m 1777 "$CLUSTER"/{log,run,work} && cluster_configure --no-nodes || return
    slurm_conf "ClusterName=$1" "SlurmctldPort=$CONTROLLER_PORT" DefMemPerCPU=500 \
        "NodeName=${1}[1-2] Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=65536" \
        "PartitionName=cpu Nodes=${1}[1-2] Default=YES"
    printf '%s\n' '[client]' "host=$DATABASE_ADDRESS" user=sitepolicy \
        "password=\"$CENTRE_PASSWORD\"" database=centre | install -m 600 /dev/stdin "$CONF_DIR/centre.cnf"
    cluster_start
}

# centre_start NAME...: starts the database and the clusters. Call clock_enable first, if at all.
centre_start() {
    local name number=0 starts=() start
    printf '%s\n' "$@" >"$CENTRE/run/clusters"
    munge_start || return
    for name; do
        mkdir "$CENTRE/$name"
        echo $((++number)) >"$CENTRE/$name/number"
        on "$name" centre_member_start "$name" &
        starts+=($!)
    done
    database_install && centre_database_start && centre_database_create || return
    for start in "${starts[@]}"; do wait "$start" || return; done
}

centre_stop() {
    on_each sync_stop && on_each cluster_stop && CLUSTER=$CENTRE cluster_stop
}

# share_policy SECTIONS: gives this cluster a policy with those sections and the centre.
share_policy() {
    set_policy <<<"{\"version\": 1, \"centre\": {\"database\": \"$CONF_DIR/centre.cnf\"},
 $1}"
}

# centre_policy SECTIONS: the same on all clusters at once.
centre_policy() {
    local name loads=() load
    for name in $(centre_clusters); do
        on "$name" share_policy "$1" &
        loads+=($!)
    done
    for load in "${loads[@]}"; do wait "$load" || return; done
}

# Runs `sitepolicy sync` as a service would, with a second between its rounds.
sync_start() {
    daemon_start sync ctl root sitepolicy sync --every 1
    wait_for daemon_runs sync
}

sync_stop() {
    daemon_stop sync KILL
}

# centre_round [COUNT]: each cluster syncs once, so many times over.
centre_round() {
    local round
    for ((round = 0; round < ${1:-1}; round++)); do on_each sitepolicy sync >/dev/null || return; done
}

# centre_clock_advance SPAN: as clock_advance.
centre_clock_advance() {
    on_each wait_for launches_are_done && CLUSTER=$CENTRE clock_advance "$1"
}
