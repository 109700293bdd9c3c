/* What the tests of sitepolicy convert share. */
#include "test/unit/convert_fixture.h"

#include <string.h>

struct converted convert_texts(struct convert_request request, const char *dump, const char *qos,
                               const char *conf)
{
    g_autoptr(GPtrArray) messages = new_lines();
    g_autoptr(dump_t) records = dump_parse("dump", dump, strlen(dump), messages);
    if (records && qos)
        dump_add_qos_table(records, "qos", qos, strlen(qos), messages);
    g_autoptr(conf_t) cluster = NULL;
    if (conf) {
        write_file("slurm.conf", conf);
        cluster = slurm_conf_load("slurm.conf", messages);
    }
    request.dump = records;
    request.conf = cluster;
    struct converted converted = {0};
    if (!messages->len)
        converted.text = convert_policy(&request, messages, messages);
    if (converted.text)
        converted.policy = json_loads(converted.text, 0, NULL);
    converted.messages = join_lines(messages);
    return converted;
}

void converted_clear(struct converted *converted)
{
    g_free(converted->text);
    json_decref(converted->policy);
    g_free(converted->messages);
}

void assert_section(const struct converted *converted, const char *key, const char *expected)
{
    if (!converted->policy)
        fail_msg("%s", converted->messages);
    g_autofree char *text = requote(expected);
    g_autoptr(json_t) wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    assert_non_null(wanted);
    const json_t *found = json_object_get(converted->policy, key);
    if (!json_equal(found ? found : json_null(), wanted))
        fail_msg("%s is not %s in %s", key, text, converted->text);
}
