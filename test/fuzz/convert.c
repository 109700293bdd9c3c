/* Fuzzes sitepolicy convert. The input is a dump; form feeds may follow it with a table of QOSs,
 * and then with a partition's billing weights. */
#include "test/fuzz/fuzz.h"

#include <string.h>

#include "tools/sitepolicy/convert/convert.h"

static struct slurm_conf *site_with_weights(const char *weights)
{
    static struct slurm_conf *conf;
    g_autoptr(GPtrArray) errors = fuzz_errors();
    if (!conf)
        conf = slurm_conf_load("site/slurm.conf", errors);
    EXPECT(conf);
    g_hash_table_insert(conf->billing_weights, g_strdup("gpu"), g_strdup(weights));
    g_hash_table_insert(conf->partition_qos, g_strdup("gpu"), g_strdup("half"));
    return conf;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", 3);
    guint count = g_strv_length(parts);
    if (!count)
        return 0;
    g_autoptr(GPtrArray) errors = fuzz_errors();
    g_autoptr(dump_t) dump = dump_parse("dump", parts[0], strlen(parts[0]), errors);
    EXPECT(!dump == (errors->len > 0));
    if (!dump)
        return 0;
    if (count > 1 && !dump_add_qos_table(dump, "qos", parts[1], strlen(parts[1]), errors)) {
        EXPECT(errors->len > 0);
        return 0;
    }

    struct convert_request request = {.dump = dump, .limits_only = size % 4 == 0};
    if (count > 2)
        request.conf = site_with_weights(parts[2]);
    g_autoptr(GPtrArray) report = fuzz_errors();
    g_autofree char *policy = convert_policy(&request, report, errors);
    EXPECT(!policy == (errors->len > 0));
    /* Only the weights can still be unreadable: all that was read makes a valid policy. */
    for (guint i = 0; i < errors->len; i++)
        EXPECT(strstr(errors->pdata[i], "TRESBillingWeights"));
    return 0;
}
