/* Asks the controller, over Slurm's own authenticated RPC. */
#include "tools/common/ask.h"

#include <errno.h>
#include <pwd.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <unistd.h>

#include "tools/common/command.h"
#include "tools/common/installation.h"

#define FIRST_PAUSE_US 1000
#define LONGEST_PAUSE_US 64000
#define CROWDED_PAUSE_US 1000000 /* on average */
#define PATIENCE_SECONDS 30

/* libslurm exports it, but declares it only in its private headers. */
void slurm_xfree(void **pointer);

static json_t *ask_once(char *question)
{
    char *arguments[] = {QUERY_GREETING, question};
    char *reply = NULL;
    if (slurm_load_burst_buffer_stat(G_N_ELEMENTS(arguments), arguments, &reply) != SLURM_SUCCESS) {
        fail("the Slurm controller is down or out of reach (%s). Try again later; `scontrol ping` "
             "shows whether it is up.",
             slurm_strerror(errno));
        return NULL;
    }
    json_t *answer = NULL;
    if (reply)
        answer = json_loads(reply, 0, NULL);
    slurm_xfree((void **)&reply);
    if (!json_is_object(answer)) {
        json_decref(answer);
        fail("the site policy's gate is not loaded in the controller. An admin can load it with "
             "BurstBufferType=burst_buffer/sitepolicy in slurm.conf.");
        return NULL;
    }
    return answer;
}

json_t *ask_controller(struct query query)
{
    installation_require();
    query.uid = getuid();
    const struct passwd *user = getpwuid(query.uid);
    if (user && g_utf8_validate(user->pw_name, -1, NULL))
        query.user = user->pw_name;
    g_autofree char *question = query_format(&query);
    if (!question) {
        fail("an argument is far too long, or is not UTF-8 text");
        return NULL;
    }
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    for (gulong pause = FIRST_PAUSE_US; g_get_monotonic_time() < deadline;
         pause = MIN(pause * 2, LONGEST_PAUSE_US)) {
        g_autoptr(json_t) answer = ask_once(question);
        if (text_at(answer, "error")) {
            g_autofree char *refusal = printable(text_at(answer, "error"));
            fail("%s%s", refusal, g_str_has_suffix(refusal, ".") ? "" : ".");
            return NULL;
        }
        if (!json_object_get(answer, "pending"))
            return g_steal_pointer(&answer);
        if (json_object_get(answer, "crowded"))
            g_usleep((gulong)g_random_int_range(CROWDED_PAUSE_US / 2, CROWDED_PAUSE_US * 3 / 2));
        else
            g_usleep(pause);
    }
    fail("the controller has had no answer for %d seconds: it may be starting, or very busy. Try "
         "again later.",
         PATIENCE_SECONDS);
    return NULL;
}
