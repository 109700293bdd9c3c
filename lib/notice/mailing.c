/* Runs the mail program.
 *
 * Slurm runs it in slurmscriptd, but that gives it no input, and in 22.05 its caller waits for ever
 * if the answer comes before it has begun to wait. posix_spawn, unlike fork, does not copy
 * slurmctld's page tables, so it holds up no other thread. */
#include "lib/notice/mailing.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/util/text.h"

#define SAID_MAX 200 /* bytes of its output that are kept for the log */

struct mailing {
    pid_t pid;       /* 0 once it is over */
    int output;      /* -1 if it never started */
    gint64 deadline; /* by the monotonic clock */
    bool killed;
    char said[SAID_MAX + 1];
    char *fault;
};

/* Returns an errno, or 0. The program gets none of our files, blocked signals or process group. */
static int spawn(pid_t *pid, const char *program, const struct letter *letter, int input,
                 int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);

    char *arguments[] = {(char *)program, "-s", letter->subject, letter->to, NULL};
    int failure = posix_spawn(pid, program, &files, &attributes, arguments, letter->environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return failure;
}

/* The body is a file in memory, so a program that does not read it blocks nobody. */
static int start(struct mailing *mailing, const char *program, const struct letter *letter)
{
    int input = memfd_create("notice", MFD_CLOEXEC);
    if (input < 0)
        return errno;
    int ends[2];
    int failure;
    if (pwrite(input, letter->body, strlen(letter->body), 0) < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        failure = errno;
    } else {
        mailing->output = ends[0];
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
        failure = spawn(&mailing->pid, program, letter, input, ends[1]);
        close(ends[1]);
    }
    close(input);
    return failure;
}

struct mailing *mailing_start(const char *program, const struct letter *letter, int limit_ms)
{
    struct mailing *mailing = g_new(struct mailing, 1);
    *mailing = (struct mailing){
        .output = -1, .deadline = g_get_monotonic_time() + limit_ms * G_TIME_SPAN_MILLISECOND};
    int failure = start(mailing, program, letter);
    if (failure) {
        mailing->pid = 0;
        mailing->fault = g_strdup_printf("it cannot be run: %s", g_strerror(failure));
    }
    return mailing;
}

static void read_output(struct mailing *mailing)
{
    char bytes[1 << 16]; /* all that a pipe holds */
    ssize_t count = read(mailing->output, bytes, sizeof bytes - 1);
    if (count <= 0)
        return;
    bytes[count] = '\0';
    g_strlcat(mailing->said, bytes, sizeof mailing->said);
}

static char *describe_end(struct mailing *mailing, int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == 0)
        return NULL;
    if (mailing->killed)
        return g_strdup("it did not end in time, and was killed");
    if (WIFSIGNALED(status))
        return g_strdup_printf("it was ended by signal %d", WTERMSIG(status));
    g_autofree char *said = printable(g_strstrip(g_strdelimit(mailing->said, "\n", ' ')));
    return g_strdup_printf("it ended with status %d%s%s", WEXITSTATUS(status), *said ? ": " : "",
                           said);
}

bool mailing_is_over(struct mailing *mailing)
{
    if (!mailing->pid)
        return true;
    int status = 0;
    bool over = waitpid(mailing->pid, &status, WNOHANG) != 0;
    read_output(mailing);
    if (over) {
        mailing->pid = 0;
        mailing->fault = describe_end(mailing, status);
    } else if (!mailing->killed && g_get_monotonic_time() >= mailing->deadline) {
        mailing->killed = true;
        kill(-mailing->pid, SIGKILL);
    }
    return over;
}

void mailing_cut_short(struct mailing *mailing)
{
    mailing->deadline = 0;
}

const char *mailing_fault(const struct mailing *mailing)
{
    return mailing->fault;
}

void mailing_destroy(struct mailing *mailing)
{
    if (mailing->output >= 0)
        close(mailing->output);
    g_free(mailing->fault);
    g_free(mailing);
}
