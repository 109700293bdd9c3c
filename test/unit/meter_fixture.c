/* A meter on a real ledger, for the tests of balances. */
#include "test/unit/meter_fixture.h"

#include <glib/gstdio.h>

#include "lib/accounting/books.h"

struct scene *scene_create(const char *sections, time_t now)
{
    struct scene *scene = g_new(struct scene, 1);
    scene->policy = example_policy(sections);
    scene->meter = meter_create(scene->policy);
    scene->folder = g_dir_make_tmp(NULL, NULL);
    scene->path = g_build_filename(scene->folder, LEDGER_FILE, NULL);
    scene->ledger = ledger_open(scene->path, true, NULL);
    read_totals(scene, now);
    return scene;
}

void scene_destroy(struct scene *scene)
{
    ledger_close(scene->ledger);
    meter_destroy(scene->meter);
    policy_unref(scene->policy);
    assert_int_equal(g_remove(scene->path), 0);
    assert_int_equal(g_remove(scene->folder), 0);
    g_free(scene->path);
    g_free(scene->folder);
    g_free(scene);
}

void scene_reload(struct scene *scene, const char *sections, time_t now)
{
    policy_unref(scene->policy);
    scene->policy = example_policy(sections);
    meter_follow(scene->meter, scene->policy);
    read_totals(scene, now);
}

void read_totals(struct scene *scene, time_t now)
{
    time_t next;
    assert_true(books_record_figures(scene->ledger, scene->policy, now, &next, NULL));
    struct grants *grants = grants_read(scene->ledger, &scene->policy->units, NULL);
    assert_non_null(grants);
    usage_totals_set_grants(scene->meter->totals, grants);
    g_autoptr(GPtrArray) tables = usage_totals_wanted(scene->meter->totals, now, true);
    for (guint i = 0; i < tables->len; i++)
        assert_true(
            usage_table_load(tables->pdata[i], scene->ledger, grants, now, TABLE_PERIODS, NULL));
    meter_install(scene->meter, tables);
}

bool write_ledger(struct scene *scene)
{
    g_autoptr(GPtrArray) segments = meter_take(scene->meter);
    bool stale = false;
    assert_true(segments_write(segments, scene->ledger, &stale, NULL));
    return stale;
}

struct run *begin_run(struct scene *scene, uint32_t id, struct job_facts facts, int64_t cores,
                      time_t start, int64_t limit)
{
    struct run_spec model = {
        .job_id = id,
        .start = start,
        .facts = facts,
        .size = {.nodes = 1, .cpus = cores, .cores = cores},
    };
    struct run *run = meter_begin(scene->meter, run_spec_create(scene->policy, &model));
    meter_advance(scene->meter, run, (struct run_progress){.until = start, .limit = limit}, start);
    return run;
}

void advance_run(struct scene *scene, struct run *run, time_t until, enum end_state state)
{
    struct run_progress progress = {.seconds = until - run->start,
                                    .until = until,
                                    .limit = run->progress.limit,
                                    .ended = state != END_UNKNOWN,
                                    .state = state};
    meter_advance(scene->meter, run, progress, until);
}

struct context scene_context(const struct scene *scene, time_t now)
{
    return (struct context){
        .policy = scene->policy, .usage_source = &scene->meter->usage_source, .now = now};
}
