/* Reading sacct's output, as sacct writes it and as people pass it on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <string.h>

#include "tools/formats/sacct.h"

#define HEADER "JobID|JobName|User|Start|End|Elapsed|AllocTRES\n"
#define TIMES "2027-01-01T00:00:00|2027-01-01T01:00:00|01:00:00"
#define ROW "7|fold|alice|" TIMES "|cpu=8,node=1\n"
#define READ "7 fold alice 1798779600 3600 8\n" /* in New York */

typedef void describer(const struct sacct_row *row, GString *out);

static void basics(const struct sacct_row *row, GString *out)
{
    g_string_append_printf(out, "%s %s %s %" PRId64 " %" PRId64 " %" PRId64 "\n", row->id,
                           row->text[SACCT_JOB_NAME], row->text[SACCT_USER], (int64_t)row->start,
                           row->seconds, row->allocated.cpus);
}

/* Each row's description, and then the error if there is one. */
static char *read_bytes(const char *text, size_t length, describer *describe)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new("America/New_York");
    g_autoptr(GError) error = NULL;
    GString *out = g_string_new(NULL);
    FILE *file = length ? fmemopen((char *)text, length, "r") : fopen("/dev/null", "r");
    struct sacct_reader *reader = sacct_reader_create(file, "f", zone, &error);
    for (const struct sacct_row *row; reader && (row = sacct_next(reader, &error));)
        describe(row, out);
    if (error)
        g_string_append(out, error->message);
    sacct_reader_destroy(reader);
    fclose(file);
    return g_string_free(out, FALSE);
}

static void assert_reads(const char *text, describer *describe, const char *expected)
{
    g_autofree char *read = read_bytes(text, strlen(text), describe);
    assert_string_equal(read, expected);
}

static void assert_refused(const char *text, const char *words)
{
    g_autofree char *read = read_bytes(text, strlen(text), basics);
    if (!strstr(read, words))
        fail_msg("'%s' is not in: %s", words, read);
}

static void a_file_reads_alike_however_it_was_saved(G_GNUC_UNUSED void **state)
{
    static const char *const files[] = {
        HEADER ROW,
        "\xef\xbb\xbf" HEADER ROW,
        "JobID|JobName|User|Start|End|Elapsed|AllocTRES\r\n7|fold|alice|" TIMES "|cpu=8\r\n",
        "\n$ sacct -P\n\n" HEADER "\n  \n||||||\n" ROW "\n\n",
        HEADER "7|fold|alice|" TIMES "|cpu=8",
        HEADER ROW "7.batch|batch||" TIMES "|cpu=8\n7.0|a|b||" TIMES "|cpu=8\n",
        HEADER HEADER ROW HEADER,
        "jobid | JOBNAME | user | start | end | elapsed | alloctres\n7 | fold | alice |" TIMES
        "| cpu=8\n",
        "JobID|JobName|User|Start|End|Elapsed|AllocTRES|\n7|fold|alice|" TIMES "|cpu=8|\n",
        "NCPUS|Start|End|ElapsedRaw|MaxRSS|User|JobName|JobIDRaw\n"
        "8|1798779600|1798783200|3600|12K|alice|fold|7\n",
        "JobID^|^JobName^|^User^|^Start^|^End^|^AllocTRES\n"
        "7^|^fold^|^alice^|^1798779600^|^1798783200^|^cpu=8\n",
        "JobID\tJobName\tUser\tStart\tEnd\tAllocCPUS\n7\tfold\talice\t1798779600\t1798783200\t8\n",
        "JobID \t JobName \t User \t Start \t End \t NCPUS\n"
        "7\tfold\talice\t1798779600\t1798783200\t8\n",
        HEADER "7|fold|alice|2027-01-01 00:00:00|2027/01/01 01:00:00|60:00|cpu=8\n",
        HEADER "7|fold|alice|2027-01-01T05:00:00Z|2027-01-01T11:30:00+0530|0-01:00:00|cpu=8\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        assert_reads(files[i], basics, READ);
}

static void a_name_may_hold_the_delimiter_or_a_line_break(G_GNUC_UNUSED void **state)
{
    assert_reads(HEADER "7|a|b|c|alice|" TIMES "|cpu=8\n", basics,
                 "7 a|b|c alice 1798779600 3600 8\n");
    assert_reads(HEADER "7|a\nb|alice|" TIMES "|cpu=8\n" ROW, basics,
                 "7 a\nb alice 1798779600 3600 8\n" READ);
    assert_reads("JobID|User|JobName\n7|alice|a\nb\n8|bob|c\n", basics,
                 "7 a alice 0 0 -1\n8 c bob 0 0 -1\n");
    assert_refused("JobID|User|JobName\n7|alice|a\n81", "cut short");
}

static void a_row_that_could_be_read_two_ways_is_refused(G_GNUC_UNUSED void **state)
{
    assert_refused("JobID|JobName|User|Constraints\n7|a|b|c|d\n", "f:2: the row has 5 fields");
    assert_refused("JobID|JobName|User|Constraints\n7|a|b|c|d\n", "--delimiter");
    assert_refused(HEADER "7|fo\n" ROW, "f:2: the row has 2 fields and the header 7");
    assert_refused(HEADER ROW "8|fold|ali", "f:3: the row has 3 fields");
}

static void other_output_is_named_with_the_fix(G_GNUC_UNUSED void **state)
{
    assert_refused("", "it is empty");
    assert_refused(ROW, "without --noheader");
    assert_refused("JobID    JobName \n-------- -------\n7        fold\n", "--parsable2");
    assert_refused("\"JobID\",\"User\"\n", "quoted");
    assert_refused("{\n  \"meta\": {\n", "--parsable2 instead of --json");
    assert_refused("\nUser|Start|End\nalice|0|0\n", "f:2: the header has no column JobID");
    assert_refused("JobID|User\r7|alice\r", "CR alone");
    assert_refused(HEADER "JobID|User\n", "only one of this header and the first has");
    g_autofree char *read = read_bytes("\xff\xfeJ\0o\0", 6, basics);
    assert_non_null(strstr(read, "UTF-16"));
}

static void a_time_that_is_not_plain_is_named_and_not_guessed(G_GNUC_UNUSED void **state)
{
    static const char *const times[] = {"Ystday 12:00",        "14:22:01",           "6 Jun 12:32",
                                        "01/02/2027 10:00:00", "2027-01-01T10:00",   "46388",
                                        "2027-02-30T10:00:00", "2027-03-14T02:30:00"};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        g_autofree char *file = g_strdup_printf("JobID|Start\n7|%s\n", times[i]);
        g_autofree char *named = g_strdup_printf("f:2: Start '%s'", times[i]);
        assert_refused(file, named);
        assert_refused(file, "SLURM_TIME_FORMAT=%s");
    }
}

static void starts(const struct sacct_row *row, GString *out)
{
    const time_t first = 1825565400; /* 2027-11-07T01:30:00-04:00 */
    g_string_append_printf(out, "%d %d %d\n", (int)(row->start - first), (int)(row->end - first),
                           row->other_start ? (int)(row->other_start - first) : 0);
}

static void the_hour_that_repeats_is_settled_by_how_long_the_job_ran(G_GNUC_UNUSED void **state)
{
    assert_reads("JobID|Start|End|Elapsed\n"
                 "1|2027-11-07T01:30:00|2027-11-07T03:00:00|02:30:00\n"
                 "2|2027-11-07T01:30:00|2027-11-07T03:00:00|01:30:00\n"
                 "3|2027-11-07T01:30:00|2027-11-07T01:10:00|00:40:00\n"
                 "4|2027-11-07T01:30:00|2027-11-07T01:40:00|00:10:00\n",
                 starts, "0 9000 0\n3600 9000 0\n0 2400 0\n0 600 3600\n");
}

static void ids(const struct sacct_row *row, GString *out)
{
    g_string_append_printf(out, "%u %u_%u %d\n", row->job_id, row->array_job_id, row->array_task_id,
                           (int)row->het_offset);
}

static void tasks_and_components_are_known_by_their_raw_ids(G_GNUC_UNUSED void **state)
{
    assert_reads("JobID|JobIDRaw\n10_3|14\n10_3.0|14.0\n10_[4-9%2]|10\n20+1|21\n", ids,
                 "14 10_3 -1\n10 10_0 -1\n21 0_0 1\n");
    assert_reads("JobID|User\n10_3|a\n20+1|a\n", ids, "0 10_3 -1\n0 0_0 1\n");
    assert_refused("JobID|User\nTotal|a\n", "f:2: JobID 'Total'");
    assert_refused("JobID|User\n99999999999|a\n", "f:2: JobID");
}

static void an_id_that_a_spreadsheet_rewrote_is_not_taken_for_a_step(G_GNUC_UNUSED void **state)
{
    static const char *const rewritten[] = {"163485.0",    "163.485",     "1.163.485", "163,485",
                                            "1.63485E+05", "1,63485E+05", "1.6e5",     "2E+05"};
    for (size_t i = 0; i < G_N_ELEMENTS(rewritten); i++) {
        g_autofree char *file = g_strdup_printf("JobID|User\n%s|alice\n", rewritten[i]);
        g_autofree char *named = g_strdup_printf("f:2: JobID '%s' is not a job's id", rewritten[i]);
        assert_refused(file, named);
        assert_refused(file, "spreadsheet");
    }
    assert_refused("JobIDRaw|State\n1.63485E+05|FAILED\n", "f:2: JobIDRaw '1.63485E+05' is not");
    assert_reads("JobID|User\n163.485|\n7.0+1|\n7+1.0|\n7_2.3|\n7.extern|alice\n8|bob\n", ids,
                 "8 0_0 -1\n");
}

static void resources(const struct sacct_row *row, GString *out)
{
    const struct sacct_resources *held = &row->allocated;
    g_string_append_printf(out, "%d %d %d", (int)held->nodes, (int)held->cpus, (int)held->memory);
    for (size_t i = 0; i < held->gpus.length; i++)
        g_string_append_printf(out, " %s:%d", held->gpus.of[i].type, (int)held->gpus.of[i].count);
    g_string_append_c(out, '\n');
}

static void typed_gpus_are_a_part_of_the_total(G_GNUC_UNUSED void **state)
{
    assert_reads("JobID|AllocTRES\n"
                 "1|billing=9,cpu=8,gres/gpu:a100=2,gres/gpu=2,mem=62.50G,node=1\n"
                 "2|cpu=8,gres/gpu=3,gres/gpu:1g.35gb=1,gres/gpumem=4G,mem=500M,node=2\n"
                 "3|cpu=1,gres/gpu:l40=1,gres/shard=4,license/x@db=1,mem=1T\n"
                 "4|\n",
                 resources,
                 "1 8 64000 a100:2\n2 8 500 1g.35gb:1 :2\n-1 1 1048576 l40:1\n-1 -1 -1\n");
    assert_refused("JobID|AllocTRES\n1|cpu=1.5K\n", "f:2: AllocTRES 'cpu=1.5K'");
}

static void a_count_that_sacct_shortened_is_read_if_it_is_exact(G_GNUC_UNUSED void **state)
{
    assert_reads("JobID|NNodes|NCPUS\n1|1K|2.50K\n", resources, "1024 2560 -1\n");
    assert_refused("JobID|NNodes\n1|1.37K\n", "--noconvert");
    assert_refused("JobID|NNodes\n1|4294967295K\n", "--noconvert");
}

static void lengths(const struct sacct_row *row, GString *out)
{
    g_string_append_printf(out, "%d %d %d\n", (int)row->seconds,
                           row->time_limit == UNLIMITED ? 0 : (int)row->time_limit, row->resized);
}

static void suspended_time_is_left_out(G_GNUC_UNUSED void **state)
{
    assert_reads("JobID|State|Start|End|Suspended|Timelimit\n"
                 "1|COMPLETED|1798779600|1798783200|00:10:00|1-00:00:00\n"
                 "2|RESIZING|1798779600|1798783200|00:00:00|UNLIMITED\n"
                 "3|PENDING|Unknown|Unknown|00:00:00|Partition_Limit\n",
                 lengths, "3000 1440 0\n3600 0 1\n0 -1 0\n");
    assert_refused(HEADER "7|a|b|1798779600|1798779660|01:00:00|cpu=1\n", "is more than");
}

static void a_row_or_a_header_over_the_limit_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *name = g_strnfill(SACCT_LINE_MAX, 'x');
    g_autofree char *long_row = g_strdup_printf("JobID|JobName\n1|%s\n", name);
    assert_refused(long_row, "f:2: the row is over the limit");
    g_autofree char *bars = g_strnfill(SACCT_COLUMNS_MAX, '|');
    g_autofree char *wide = g_strdup_printf("JobID|User%s\n", bars);
    assert_refused(wide, "over the limit of 255 columns");
}

static void a_damaged_file_gives_rows_or_an_error_with_its_line(G_GNUC_UNUSED void **state)
{
    static const char letters[] = "|\n\r,=:-_+.09 \xff";
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 500; round++) {
        char file[] = HEADER ROW "8_1|x|bob|" TIMES "|cpu=2,gres/gpu:a=1,mem=1.5G\n";
        for (int edits = g_rand_int_range(random, 1, 5); edits > 0; edits--)
            file[g_rand_int_range(random, strlen(HEADER), sizeof file - 1)] =
                letters[g_rand_int_range(random, 0, sizeof letters - 1)];
        g_autofree char *read = read_bytes(file, sizeof file - 1, ids);
        assert_true(g_regex_match_simple("^([-0-9_ ]+\n)*(f:[0-9]+: .*\\.)?$", read, 0, 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_reads_alike_however_it_was_saved),
        cmocka_unit_test(a_name_may_hold_the_delimiter_or_a_line_break),
        cmocka_unit_test(a_row_that_could_be_read_two_ways_is_refused),
        cmocka_unit_test(other_output_is_named_with_the_fix),
        cmocka_unit_test(a_time_that_is_not_plain_is_named_and_not_guessed),
        cmocka_unit_test(the_hour_that_repeats_is_settled_by_how_long_the_job_ran),
        cmocka_unit_test(tasks_and_components_are_known_by_their_raw_ids),
        cmocka_unit_test(an_id_that_a_spreadsheet_rewrote_is_not_taken_for_a_step),
        cmocka_unit_test(typed_gpus_are_a_part_of_the_total),
        cmocka_unit_test(a_count_that_sacct_shortened_is_read_if_it_is_exact),
        cmocka_unit_test(suspended_time_is_left_out),
        cmocka_unit_test(a_row_or_a_header_over_the_limit_is_refused),
        cmocka_unit_test(a_damaged_file_gives_rows_or_an_error_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
