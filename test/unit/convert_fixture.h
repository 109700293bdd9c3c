/* What the tests of sitepolicy convert share. */
#ifndef TEST_UNIT_CONVERT_FIXTURE_H
#define TEST_UNIT_CONVERT_FIXTURE_H

#include "test/unit/policy_fixture.h"
#include "tools/sitepolicy/convert/convert.h"

struct converted {
    char *text;     /* NULL after a mistake */
    json_t *policy; /* likewise */
    char *messages; /* the report, or the mistakes */
};

/* `qos` and `conf` are the texts of those files, or NULL. It needs a scratch folder for `conf`. */
struct converted convert_texts(struct convert_request request, const char *dump, const char *qos,
                               const char *conf);
void converted_clear(struct converted *converted);

typedef struct converted converted_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(converted_t, converted_clear)

/* `expected` is JSON, with ' for ". */
void assert_section(const struct converted *converted, const char *key, const char *expected);

#endif
