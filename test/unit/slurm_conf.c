/* Tests reading a cluster from slurm.conf. */
#include <slurm/slurm.h>

#include "test/unit/policy_fixture.h"
#include "tools/formats/slurm_conf.h"

static struct slurm_conf *load(const char *text)
{
    write_file("slurm.conf", text);
    g_autoptr(GPtrArray) errors = new_lines();
    struct slurm_conf *conf = slurm_conf_load("slurm.conf", errors);
    if (!conf)
        fail_msg("%s", join_lines(errors));
    return conf;
}

static const struct node_kind *node(const struct slurm_conf *conf, const char *name)
{
    const struct node_kind *kind = g_hash_table_lookup(conf->cluster->nodes, name);
    assert_non_null(kind);
    return kind;
}

static void comments_continuations_quotes_and_includes_are_followed(void **state G_GNUC_UNUSED)
{
    write_file("sub/newton.conf", "include nodes.conf\n");
    write_file("nodes.conf", "nodename=n[01-03],big cpus = 4 \\ # more\r\n  RealMemory=8000\r\n");
    g_autoptr(conf_t) conf =
        load("\xEF\xBB\xBF# A cluster\nClusterName=Newton\n\n  Include sub/%c.conf # nodes\n"
             "SlurmctldParameters=a=1,b\\#2\nPartitionName=p Nodes=\"n01,n03\" Default=yes");
    assert_string_equal(conf->cluster->name, "newton");
    assert_string_equal(slurm_conf_setting(conf, "slurmctldparameters"), "a=1,b#2");
    assert_int_equal(node(conf, "n02")->memory, 8000);
    assert_int_equal(conf->cluster->cores, 16);
    assert_int_equal(conf->cluster->default_partition->nodes, 2);
}

static void a_nodes_cpus_follow_from_its_layout(void **state G_GNUC_UNUSED)
{
    g_autoptr(conf_t) conf = load(
        "NodeName=flat CPUs=8\nNodeName=two Boards=2 CoresPerSocket=4\n"
        "NodeName=uneven CPUs=10 CoresPerSocket=4\n"
        "NodeName=DEFAULT Sockets=2 CoresPerSocket=8\nNodeName=DEFAULT ThreadsPerCore=2\n"
        "NodeName=threads\nNodeName=cores CPUs=16\nNodeName=boards Boards=2 SocketsPerBoard=2\n"
        "NodeName=listed CpuSpecList=0-1\n"
        "NodeName=spare CoreSpecCount=2 RealMemory=1000 MemSpecLimit=100\n");
    const struct {
        const char *name;
        int64_t cpus, cores;
    } expected[] = {{"flat", 8, 8},    {"threads", 32, 16}, {"cores", 16, 16}, {"boards", 64, 32},
                    {"spare", 28, 14}, {"listed", 30, 15},  {"two", 8, 8},     {"uneven", 4, 4}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_int_equal(node(conf, expected[i].name)->cpus, expected[i].cpus);
        assert_int_equal(node(conf, expected[i].name)->cores, expected[i].cores);
    }
    assert_int_equal(node(conf, "spare")->memory, 900);
}

static void gpus_and_their_types_come_from_slurm_conf_alone(void **state G_GNUC_UNUSED)
{
    write_file("gres.conf", "NodeName=b[1-2] Name=gpu Type=v100 File=/dev/nvidia[0-1]\n");
    g_autoptr(conf_t) conf =
        load("NodeName=a Gres=gpu:1g.5gb:7,tmp:100G,gpu:a100,shard:a100:4\n"
             "NodeName=b1,c Gres=gpu:2\nNodeName=d Gres=gpu:k80:no_consume:1\n");
    assert_string_equal(node(conf, "a")->gpus.of[0].type, "1g.5gb");
    assert_int_equal(gpu_list_total(&node(conf, "a")->gpus), 8);
    assert_string_equal(node(conf, "b1")->gpus.of[0].type, "");
    assert_string_equal(node(conf, "c")->gpus.of[0].type, "");
    assert_int_equal(conf->cluster->gpus, 12);
}

static void partitions_take_node_sets_and_defaults(void **state G_GNUC_UNUSED)
{
    g_autoptr(conf_t) conf = load(
        "DefMemPerCPU=500\nDefCpuPerGPU=4\nSelectTypeParameters=CR_CPU,CR_CORE_DEFAULT_DIST_BLOCK\n"
        "AccountingStorageEnforce=limits\nNodeName=a[1-2] Features=ib,fast\nNodeName=b[1-3]\n"
        "NodeSet=linked Feature=ib\nNodeSet=some Nodes=b[1-2]\nPartitionName=DEFAULT MaxTime=1-0\n"
        "PartitionName=sets Nodes=linked,some,a1 DefMemPerNode=9000 OverSubscribe=EXCLUSIVE\n"
        "PartitionName=all Nodes=ALL MaxTime=INFINITE MaxNodes=2 Hidden=YES DefaultTime=30\n"
        "PartitionName=endless MaxTime=-1\n");
    assert_true(cluster_partition(conf->cluster, "endless")->max_time == UNSET);
    const struct partition *sets = cluster_partition(conf->cluster, "sets");
    assert_true(sets->nodes == 4 && sets->max_time == 1440 && sets->exclusive && !sets->hidden);
    assert_true(sets->default_memory_per_node == 9000 && sets->default_memory_per_cpu == UNSET);
    const struct partition *all = cluster_partition(conf->cluster, "all");
    assert_true(all->nodes == 5 && all->max_time == UNSET && all->max_nodes == 2 && all->hidden);
    assert_true(all->default_time == 30 && all->default_memory_per_cpu == 500 &&
                all->default_cpus_per_gpu == 4);
    assert_null(conf->cluster->default_partition);
    assert_true(conf->associations && conf->cluster->ignores_memory && !conf->cluster->whole_cores);
}

static void a_partition_may_list_its_nodes_by_a_function(void **state G_GNUC_UNUSED)
{
    g_autoptr(conf_t) conf =
        load("NodeName=DEFAULT Features=slow\nNodeName=a[1-2] Feature=ib,x1\nNodeName=b[1-3]\n"
             "NodeSet=set Nodes=feature{slow}\nPartitionName=p Nodes=feature{x1},b1\n"
             "PartitionName=q Nodes=set\nPartitionName=r Nodes=switch{s1}\n");
    assert_int_equal(cluster_partition(conf->cluster, "p")->nodes, 3);
    assert_int_equal(cluster_partition(conf->cluster, "q")->nodes, 3);
    assert_int_equal(cluster_partition(conf->cluster, "r")->nodes, 5);
}

static void a_whole_file_gets_slurms_defaults(void **state G_GNUC_UNUSED)
{
    g_autoptr(conf_t) conf = load("SlurmctldHost=ctl\nAccountingStorageEnforce=limits\n"
                                  "NodeName=a Gres=gpu:2\nPartitionName=p Nodes=a Default=YES\n");
    bool linear = SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 0);
    assert_int_equal(conf->cluster->default_partition->exclusive, linear);
    assert_int_equal(conf->cluster->ignores_memory, linear);
    assert_false(conf->associations);         /* there is no slurmdbd */
    assert_int_equal(conf->cluster->gpus, 0); /* and no GresTypes */
}

static void a_partition_that_is_closed_to_some_counts_as_hidden(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *keys;
        bool hidden, listed;
    } cases[] = {
        {"AllowGroups=ALL AllowAccounts=all State=DOWN Hidden=no", false, true},
        {"AllowGroups=phys", true, true},
        {"AllowAccounts=a,b", true, true},
        {"RootOnly=true", true, true},
        {"State=DRAIN", true, true},
        {"State=inactive", true, true},
        {"Hidden=1", true, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("PartitionName=p Default=TRUE ", cases[i].keys, NULL);
        g_autoptr(conf_t) conf = load(text);
        assert_non_null(conf->cluster->default_partition);
        assert_int_equal(conf->cluster->default_partition->hidden, cases[i].hidden);
        assert_int_equal(conf->listed->len, cases[i].listed);
    }
}

static void a_mistake_is_named_with_its_line(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"\nNodeName=a CPUs=many", "slurm.conf:2: cannot read cpus=many."},
        {"NodeName=a\nNodeName=a", "slurm.conf:2: the node a is defined twice."},
        {"PartitionName=p Nodes=ghost", "slurm.conf:1: no NodeName or NodeSet line defines ghost."},
        {"PartitionName=p MaxTime=soon", "cannot read maxtime=soon."},
        {"PartitionName=p\nDefMemPerCPU=lots", "slurm.conf:2: cannot read defmempercpu=lots."},
        {"NodeName=a Sockets 2", "slurm.conf:1: expected Key=Value, not \"Sockets 2\"."},
        {"# old Mac\rNodeName=a\r", "with lines that end in LF"},
        {"NodeName=a\xC2\xA0Sockets=2", "slurm.conf:1: replace the no-break space"},
        {"NodeName=a[1-1001]x[1-1000]", "cannot read nodename=a[1-1001]x[1-1000]."},
        {"Include gone.conf", "gone.conf: cannot read it"},
        {"Include slurm.conf", "Does one include itself?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        write_file("slurm.conf", cases[i][0]);
        g_autoptr(GPtrArray) errors = new_lines();
        assert_null(slurm_conf_load("slurm.conf", errors));
        assert_int_equal(errors->len, 1);
        assert_has(errors->pdata[0], cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(comments_continuations_quotes_and_includes_are_followed),
        scratch_test(a_nodes_cpus_follow_from_its_layout),
        scratch_test(gpus_and_their_types_come_from_slurm_conf_alone),
        scratch_test(partitions_take_node_sets_and_defaults),
        scratch_test(a_partition_may_list_its_nodes_by_a_function),
        scratch_test(a_whole_file_gets_slurms_defaults),
        scratch_test(a_partition_that_is_closed_to_some_counts_as_hidden),
        scratch_test(a_mistake_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
