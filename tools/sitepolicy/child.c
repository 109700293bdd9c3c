/* Asks the running cluster in a child process, which writes the answer to a pipe as JSON. */
#include "tools/sitepolicy/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/common/installation.h"

#define ALL_ANSWERS_SECONDS 60

bool is_local_cluster(const struct slurm_conf *conf)
{
    const char *path = installation_local_conf();
    if (!path)
        return false;
    if (!strcmp(path, conf->path))
        return conf->whole;
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) local = slurm_conf_load(path, errors);
    return local && local->whole && !strcmp(local->cluster->name, conf->cluster->name);
}

json_t *ask_in_child(json_t *(*ask)(const void *user_data), const void *user_data)
{
    int ends[2];
    if (pipe(ends) != 0)
        return NULL;
    fflush(stdout); /* or the child could print it again, were libslurm to exit */
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        alarm(ALL_ANSWERS_SECONDS);
        json_t *answer = ask(user_data);
        FILE *out = fdopen(ends[1], "w");
        if (!answer || !out || json_dumpf(answer, out, JSON_COMPACT) != 0 || fflush(out) != 0)
            _exit(EXIT_FAILURE);
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    FILE *in = fdopen(ends[0], "r");
    json_t *answer = NULL;
    if (in) {
        answer = json_loadf(in, 0, NULL);
        fclose(in);
    }
    if (child > 0)
        waitpid(child, NULL, 0);
    return answer;
}

struct question {
    json_t *(*ask)(const slurm_conf_t *running, const void *user_data);
    const void *user_data;
};

/* The answer is in a list, which is empty if the controller is up and yet there is none. */
static json_t *ask_if_up(const void *data)
{
    const struct question *question = data;
    alarm(FIRST_ANSWER_SECONDS);
    installation_require();
    slurm_conf_t *running;
    if (slurm_load_ctl_conf(0, &running) != SLURM_SUCCESS)
        return NULL;
    alarm(ALL_ANSWERS_SECONDS);
    json_t *list = json_array();
    json_array_append_new(list, question->ask(running, question->user_data));
    return list;
}

json_t *ask_controller_in_child(json_t *(*ask)(const slurm_conf_t *running, const void *user_data),
                                const void *user_data)
{
    static bool is_down;
    if (is_down)
        return NULL;
    g_autoptr(json_t) list = ask_in_child(ask_if_up, &(struct question){ask, user_data});
    is_down = !list;
    return json_incref(json_array_get(list, 0));
}
