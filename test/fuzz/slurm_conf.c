/* Fuzzes the reader of slurm.conf. What follows a form feed in the input is gres.conf. */
#include "test/fuzz/fuzz.h"

#include <glib/gstdio.h>

static char *write_file(const char *folder, const char *name, const char *text)
{
    char *path = g_build_filename(folder, name, NULL);
    FILE *file = fopen(path, "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Without slashes, no Include leaves the folder. */
    g_autofree char *text = g_strdelimit(fuzz_text(data, size), "/", '_');
    g_auto(GStrv) parts = g_strsplit(text, "\f", 2);
    if (!parts[0])
        return 0;
    g_autofree char *folder = g_dir_make_tmp("sitepolicy-fuzz-XXXXXX", NULL);
    g_autofree char *slurm_conf = write_file(folder, "slurm.conf", parts[0]);
    g_autofree char *gres_conf = write_file(folder, "gres.conf", parts[1] ? parts[1] : "");
    g_autoptr(GPtrArray) errors = fuzz_errors();
    struct slurm_conf *conf = slurm_conf_load(slurm_conf, errors);
    g_remove(slurm_conf);
    g_remove(gres_conf);
    g_rmdir(folder);
    EXPECT(!conf == (errors->len > 0));
    if (!conf)
        return 0;

    struct offline_judge judge = fuzz_trial();
    judge.context.cluster = conf->cluster;
    g_autoptr(job_t) job = fuzz_job();
    job->tasks = 5;
    job->options.gpu_memory = g_strdup("30G");
    job_destroy(fuzz_judge(&judge, NULL, job));
    offline_judge_end(&judge);
    slurm_conf_free(conf);
    return 0;
}
