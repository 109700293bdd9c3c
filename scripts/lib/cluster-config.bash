# Writes the configuration of the private cluster. Sourced by cluster.bash.
# shellcheck shell=bash

# Prints a configuration file with no comments, blank lines or continuation lines.
conf_lines() {
    sed -e ':join' -e '/\\$/{N;s/\\\n//;b join' -e '}' "$@" |
        sed -E 's/\r$//; s/#.*//; s/^\s+//; s/\s+$//; /^$/d'
}

# slurm_conf [LINE...]: sets lines of slurm.conf, from standard input if none is given. A line
# replaces an earlier one with its key, or that defines the same NodeName or PartitionName.
slurm_conf() {
    if (($#)); then printf '%s\n' "$@"; else cat; fi | conf_lines "$SLURM_CONF" - | awk '
        {
            key = tolower($1)
            if (key ~ /^(include|[a-z]*name=default|downnodes=.*)$/) key = NR
            else if (key !~ /^(nodename|nodeset|partitionname|slurmctldhost)=/) sub(/=.*/, "", key)
            if (!(key in place)) place[key] = ++count
            line[place[key]] = $0
        }
        END { for (i = 1; i <= count; i++) print line[i] }' >"$SLURM_CONF.new"
    mv "$SLURM_CONF.new" "$SLURM_CONF"
}

# slurm_conf_remove KEY...: KEY is a regular expression, such as PriorityType or PartitionName=mig.
slurm_conf_remove() {
    local IFS='|'
    sed -i -E "/^($*)([= ]|\$)/Id" "$SLURM_CONF"
}

gres_conf() {
    printf '%s\n' "$@" >>"$CONF_DIR/gres.conf"
}

plugstack_conf() {
    printf '%s\n' "$@" >>"$CONF_DIR/plugstack.conf"
}

# use_plugins LIST: names just these in the configuration, of job_submit,priority,gate,spank.
use_plugins() {
    local plugin
    slurm_conf_remove JobSubmitPlugins BurstBufferType
    slurm_conf PriorityType=priority/multifactor
    sed -i /spank_sitepolicy/d "$CONF_DIR/plugstack.conf"
    for plugin in ${1//,/ }; do
        case $plugin in
        job_submit) slurm_conf JobSubmitPlugins=sitepolicy ;;
        priority) slurm_conf PriorityType=priority/sitepolicy ;;
        gate) slurm_conf BurstBufferType=burst_buffer/sitepolicy ;;
        spank) plugstack_conf 'optional spank_sitepolicy.so' ;;
        none) ;;
        *) fail "There is no plugin '$plugin': use job_submit, priority, gate, spank or none." || return ;;
        esac
    done
}

configure_defaults() {
    slurm_conf <<'END'
ClusterName=test
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu
ScronParameters=enable
ReturnToService=2
KillWait=1
MessageTimeout=30
MinJobAge=100000000
AuthInfo=cred_expire=15
END
}

configure_default_nodes() {
    slurm_conf <<'END'
DefMemPerCPU=500
NodeName=cpu[1-3] Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=65536
NodeName=smt1 Sockets=1 CoresPerSocket=8 ThreadsPerCore=2 RealMemory=65536 Weight=10
NodeName=gpu[1-2] Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=524288 Gres=gpu:a100:8
NodeName=gpu3 Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=524288 Gres=gpu:v100:8
NodeName=gpu4 Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=262144 Gres=gpu:L40:4
NodeName=mig1 Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=262144 Gres=gpu:3g.71gb:2,gpu:2g.35gb:2,gpu:1g.35gb:4
PartitionName=cpu Nodes=cpu[1-3],smt1 Default=YES
PartitionName=gpu Nodes=gpu[1-4]
PartitionName=mig Nodes=mig1
END
}

# configure_site NAME-OR-FOLDER: takes a site's own files, less what needs real hardware.
configure_site() {
    local site=$1 file
    [[ $site == */* ]] || site=$TOP/conf-examples/$site
    [[ -e $site/nodes.conf ]] || fail "$site is not a site: it has no nodes.conf." || return
    conf_lines "$site/nodes.conf" "$site/slurm.conf" | sed '/^include\s.*nodes\.conf$/Id' | slurm_conf
    slurm_conf_remove 'AccountingStorage.*' 'JobAcctGather.*' SlurmctldHost PrologFlags
    for file in gres.conf plugstack.conf sitepolicy.json sitepolicy.d; do
        [[ ! -e $site/$file ]] || cp -R "$site/$file" "$CONF_DIR"
    done
    chmod -R a+rX "$CONF_DIR"
}

# What the private machine dictates, whatever a site's files say.
configure_machine() {
    local own_plugins scheduling
    scheduling=$(sed -n 's/^SchedulerParameters=//Ip' "$SLURM_CONF" | tr , '\n' |
        sed -E '/^(batch_sched_delay|sched_min_interval|sched_interval|bf_interval)=/d' | tr '\n' ,)
    slurm_conf <<END
SlurmctldHost=ctl
SlurmUser=slurm
StateSaveLocation=$STATE_DIR
SlurmdSpoolDir=$CLUSTER/spool/%n
SlurmctldPidFile=$CLUSTER/local/slurmctld.pid
SlurmdPidFile=$CLUSTER/local/%n.pid
SlurmctldLogFile=$CONTROLLER_LOG
SlurmdLogFile=$CLUSTER/log/%n.log
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmdParameters=config_overrides
SlurmdTimeout=0
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=${scheduling}batch_sched_delay=0,sched_min_interval=10000,sched_interval=1,bf_interval=1
END
    if [[ ${SITEPOLICY_PREFIX-} ]]; then
        own_plugins=$(ldd "$(command -v slurmctld)" | sed -n 's|.*=> \(.*\)/libslurmfull.*|\1|p')
        slurm_conf "PluginDir=$SITEPOLICY_PREFIX/lib/slurm:$own_plugins"
    fi
    ! slurm_at_least 24.05 || echo CgroupPlugin=disabled >"$CONF_DIR/cgroup.conf"
}

configure_slurmdbd() {
    slurm_conf <<'END'
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=ctl
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu
END
    install -o slurm -m 600 /dev/stdin "$CONF_DIR/slurmdbd.conf" <<END
DbdHost=ctl
SlurmUser=slurm
PidFile=$CLUSTER/local/slurmdbd.pid
LogFile=$CLUSTER/log/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=slurm
END
}

# cluster_configure [OPTION...]: writes the configuration. docs/testing.md lists the options.
cluster_configure() {
    local plugins='' site='' nodes=1 with_policy=1 slurmdbd='' backup='' clock=''
    while (($#)); do
        case $1 in
        --plugins) plugins=$2 && shift ;;
        --site) site=$2 && shift ;;
        --clock) clock=$2 && shift ;;
        --no-nodes) nodes= ;;
        --no-policy) with_policy= ;;
        --slurmdbd) slurmdbd=1 ;;
        --backup) backup=1 ;;
        *) fail "cluster_configure has no option '$1'." || return ;;
        esac
        shift
    done

    export SLURM_CONF=$CONF_DIR/slurm.conf
    mkdir -p "$CONF_DIR/sitepolicy.d" "$STATE_DIR" "$CLUSTER/dev"
    mount -t tmpfs -o mode=755 tmpfs "$STATE_DIR"
    chown slurm: "$STATE_DIR"
    touch "$CONF_DIR"/{slurm,gres,plugstack}.conf
    install -o slurm -m 644 /dev/null "$CONTROLLER_LOG"
    [[ ! $with_policy ]] || echo '{"version": 1}' >"$POLICY"

    configure_defaults
    if [[ $site ]]; then
        configure_site "$site" || return
    else
        [[ ! $nodes ]] || configure_default_nodes
        plugins=${plugins:-job_submit,priority,gate,spank}
    fi
    [[ ! $plugins ]] || use_plugins "$plugins" || return
    configure_machine
    [[ ! $slurmdbd ]] || configure_slurmdbd
    # A shorter timeout would round the interval of the heartbeat down to nothing.
    [[ ! $backup ]] || slurm_conf SlurmctldHost=backup SlurmctldTimeout=4 MessageTimeout=5
    [[ ! $clock ]] || clock_enable "$clock"
}

# Prints each name of a host list, such as gpu[1-4].
expand_names() {
    printf '%s\n' ClusterName=test SlurmctldHost=ctl >"$CLUSTER/run/names.conf"
    SLURM_CONF=$CLUSTER/run/names.conf scontrol show hostnames "$1"
}

# Rewrites the NodeName lines as one for each node, with its own port, and lists them in run/nodes.
assign_ports() {
    local first rest node port=$FIRST_NODE_PORT
    : >"$CLUSTER/run/nodes"
    while read -r first rest; do
        if [[ ${first,,} != nodename=* || ${first,,} == nodename=default ]]; then
            echo "$first${rest:+ $rest}"
            continue
        fi
        for node in $(expand_names "${first#*=}"); do
            echo "NodeName=$node NodeAddr=127.0.0.1 Port=$((port++)) $rest"
            echo "$node" >>"$CLUSTER/run/nodes"
            echo "127.0.0.1 $node" >>/etc/hosts
        done
    done <"$SLURM_CONF" >"$SLURM_CONF.new"
    mv "$SLURM_CONF.new" "$SLURM_CONF"
}

# Prints gres.conf lines for the GPUs that slurm.conf gives each node.
describe_gpus() {
    awk 'tolower($1) ~ /^nodename=/ {
        gres = inherited
        for (i = 2; i <= NF; i++) if (tolower($i) ~ /^gres=/) gres = substr($i, 6)
        if (tolower($1) == "nodename=default") { inherited = gres; next }
        first = 0
        for (i = 1; i <= split(gres, entries, ","); i++) {
            parts = split(entries[i], part, ":")
            if (part[1] != "gpu") continue
            count = parts > 1 ? part[parts] : 1
            printf "%s Name=gpu%s File=/dev/nvidia[%d-%d]\n", $1,
                (parts > 2 ? " Type=" part[2] : ""), first, first + count - 1
            first += count
        }
    }' "$SLURM_CONF"
}

# Points each device in gres.conf at a link to /dev/null.
fake_devices() {
    local gres=$CONF_DIR/gres.conf lines files file
    lines=$(conf_lines "$gres" | sed -E 's/\bAutoDetect=\S+//I; /^(NodeName=\S+)?\s*$/Id')
    [[ ${lines,,} == *name=gpu*file* ]] || lines=$(describe_gpus && echo "$lines")
    echo "${lines//\/dev\//$CLUSTER/dev/}" >"$gres"
    sed -nE 's/.*Files?=(\S+).*/\1/Ip' "$gres" | sort -u | while read -r files; do
        for file in $(expand_names "$files"); do
            mkdir -p "${file%/*}"
            ln -sf /dev/null "$file"
        done
    done
}
