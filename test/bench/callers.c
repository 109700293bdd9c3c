/* Many callers that ask about one job again and again. Starting a command for each question would
 * use up the machine's CPU, where real callers have machines of their own. */
#include <slurm/slurm.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/common/installation.h"

static const struct command command = {
    .name = "callers",
    .arguments = "JOBID FILE",
    .least = 2,
    .most = 2,
    .summary = "Asks what `sitepolicy why JOBID` asks, for as long as FILE exists.\n"
               "Prints a line for each answer.",
    .example = "callers --count 200 123 flooding",
    .failure = "a caller got no answer",
};

static int count = 1;
static gboolean ping;

static const GOptionEntry options[] = {
    {"count", 0, 0, G_OPTION_ARG_INT, &count, "How many ask at once", "N"},
    {"ping", 0, 0, G_OPTION_ARG_NONE, &ping, "Only ping the controller, as a baseline", NULL},
    {0},
};

static bool ask(const char *job)
{
    if (ping)
        return slurm_ping(0) == SLURM_SUCCESS;
    g_autoptr(json_t) answer = ask_controller((struct query){.topic = TOPIC_WHY, .job = job});
    return answer != NULL;
}

static int keep_asking(const char *job, const char *file)
{
    while (access(file, F_OK) == 0) {
        if (!ask(job))
            return EXIT_FAILURE;
        puts("answered");
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    command_start(command.name);
    char *const *arguments = command_parse(&command, options, argc, argv);
    installation_require();
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        if (child < 0)
            return fail("cannot start caller %d", i + 1);
        if (child == 0)
            return keep_asking(arguments[0], arguments[1]);
    }
    int result = EXIT_SUCCESS;
    for (int status; wait(&status) > 0;)
        if (status != 0)
            result = EXIT_FAILURE;
    return result;
}
