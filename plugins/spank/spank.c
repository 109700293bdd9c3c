/* The submit options. Slurm carries them to the controller, where job_submit/sitepolicy checks and
 * applies them. Every client and compute node loads this file, so it does as little as it can. */
#include <errno.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

SPANK_PLUGIN(sitepolicy, 1)

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(26, 5, 0)
#define slurm_free_conf slurm_free_ctl_conf
#endif

#define INHERITED "SLURM_SPANK__SLURM_SPANK_OPTION_sitepolicy_"

enum option {
    OPTION_GPU_TYPE,
    OPTION_GPU_MEM,
    OPTION_EXCLUSIVE_NODE,
    OPTION_EXPLAIN_POLICY,
    OPTIONS,
};

/* Slurm would hand the options on through these: to each job that is submitted from inside this
 * one, and to each later component, over its own #SBATCH lines. */
static const char *const inherited[OPTIONS] = {INHERITED "gpu_type", INHERITED "gpu_mem",
                                               INHERITED "exclusive_node",
                                               INHERITED "explain_policy"};

static int note_option(int option, const char *value, int remote);

static struct spank_option options[OPTIONS] = {
    {"gpu-type", "TYPE", "Use GPUs of this type; one GPU if the job asks for none.", 1,
     OPTION_GPU_TYPE, note_option},
    {"gpu-mem", "SIZE", "Use the smallest GPU or MIG slice with this much memory, such as 40G.", 1,
     OPTION_GPU_MEM, note_option},
    {"exclusive-node", "yes|no",
     "Take whole nodes, with all their cores, memory and GPUs. It needs no value; no turns it off "
     "for a later component.",
     2, OPTION_EXCLUSIVE_NODE, note_option},
    {"explain-policy", NULL,
     "Show what the site's policy does with the job. Try it with --test-only.", 0,
     OPTION_EXPLAIN_POLICY, note_option},
};

/* Asks once. A controller that does not answer is left for the submission itself to find. */
static bool controller_lacks_plugin(void)
{
    static bool asked;
    bool step = spank_context() == S_CTX_LOCAL && getenv("SLURM_JOB_ID");
    slurm_conf_t *configuration = NULL;
    if (asked || step || slurm_load_ctl_conf(0, &configuration) != SLURM_SUCCESS)
        return false;
    asked = true;
    const char *plugins = configuration->job_submit_plugins;
    bool lacks = !plugins || !strstr(plugins, "sitepolicy");
    slurm_free_conf(configuration);
    return lacks;
}

static int note_option(int option, const char *value, int remote)
{
    if (remote)
        return 0;
    const char *given = options[option].name;
    /* scrontab accepts SPANK options, and then sends none of them. */
    if (!strcmp(program_invocation_short_name, "scrontab")) {
        slurm_error("scrontab cannot pass on --%s. Use Slurm's own options, such as --gres.",
                    given);
        return -1;
    }
    if (option == OPTION_EXCLUSIVE_NODE && value && strcasecmp(value, "no") != 0 &&
        strcasecmp(value, "yes") != 0 && strcmp(value, "(null)") != 0) { /* Slurm's word for none */
        slurm_error("--exclusive-node takes no value, or the value yes or no.");
        return -1;
    }
    if (options[option].has_arg == 1 && !(value && *value)) {
        slurm_error("--%s needs a value.", given);
        return -1;
    }
    if (controller_lacks_plugin()) {
        slurm_error("--%s would have no effect: the controller does not have sitepolicy in its "
                    "JobSubmitPlugins. Leave the option out, and tell the cluster's admins.",
                    given);
        return -1;
    }
    unsetenv(inherited[option]);
    return 0;
}

int slurm_spank_init(spank_t spank, int count __attribute__((unused)),
                     char **arguments __attribute__((unused)))
{
    spank_context_t context = spank_context();
    if (context != S_CTX_LOCAL && context != S_CTX_ALLOCATOR && context != S_CTX_REMOTE)
        return 0;
    for (int i = 0; i < OPTIONS; i++) {
        if (context != S_CTX_REMOTE)
            unsetenv(inherited[i]);
        spank_option_register(spank, &options[i]);
    }
    return 0;
}
