/* A Lua state in which any call can be stopped: the timer, the memory limit and the jump out. */
#include "lib/lua/sandbox.h"

#include <errno.h>
#include <glib.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/lua/arena.h"

#define TIMER_SIGNAL SIGVTALRM /* no Slurm release uses it */
#define TICK_NS 1000000        /* the kernel rounds this up to its own tick */
#define SLACK_US 200       /* added to the limit, so that quick calls need not set the timer anew */
#define GRACE_TICKS 10     /* for a slow instruction to end, so that its line can be told */
#define COROUTINE_STEP 100 /* instructions between a coroutine's looks at the limits */
#define LARGE_BLOCK ((size_t)256 * 1024)
#define CAUSE_SIZE 1024

/* Lua's own limit on nested C calls takes no account of the size of their frames, and before 5.4.5
 * it misses coroutine.close. */
#define C_STACK_MAX ((uintptr_t)96 * 1024)

enum stop {
    STOP_NONE,
    STOP_ERROR,
    STOP_TIME,
    STOP_MEMORY,
    STOP_DEPTH,
};

struct sandbox {
    void *owner;
    lua_State *L; /* NULL before the first call */
    struct arena *arena;
    size_t memory_limit, saved_size;

    int milliseconds; /* of CPU time for each call */
    timer_t timer;
    int timer_error; /* an errno, if there is no timer */
    int64_t set_at;  /* monotonic microseconds; 0 if the timer is not set */
    sigset_t mask;   /* the thread's own */

    sigjmp_buf exit;
    uintptr_t stack_base;
    volatile sig_atomic_t running, held;
    volatile sig_atomic_t ticks;   /* since the time limit */
    volatile sig_atomic_t stop;    /* enum stop: the first cause */
    volatile sig_atomic_t watched; /* `trace` is the place of a library function that is running */
    struct trace trace;
    struct trace last_large; /* of the instruction after the last large allocation */
    char cause[CAUSE_SIZE];  /* of STOP_ERROR */
};

static struct sandbox *sandbox_of(lua_State *L)
{
    return *(struct sandbox **)lua_getextraspace(L);
}

void *sandbox_owner(lua_State *L)
{
    return sandbox_of(L)->owner;
}

/* `L` is the running coroutine if its stack can be read, and otherwise NULL. */
static _Noreturn void stop_now(struct sandbox *sandbox, enum stop stop, lua_State *L)
{
    sandbox->running = false;
    if (!sandbox->stop)
        sandbox->stop = stop;
    if (L) /* in an error, the innermost frame is on_error's */
        trace_take(&sandbox->trace, L, stop == STOP_ERROR, true);
    else if (!sandbox->watched)
        sandbox->trace = sandbox->last_large;
    siglongjmp(sandbox->exit, 1);
}

static void on_instruction(lua_State *L, lua_Debug *event)
{
    (void)event;
    struct sandbox *sandbox = sandbox_of(L);
    if (sandbox->stop)
        stop_now(sandbox, sandbox->stop, L);
}

/* Notes the place after a large allocation. A value that keeps doubling ends in an instruction that
 * is too slow to wait for, and as a rule that instruction is on this same line. */
static void after_large_block(lua_State *L, lua_Debug *event)
{
    (void)event;
    lua_sethook(L, NULL, 0, 0);
    sandbox_hold(L);
    trace_take(&sandbox_of(L)->last_large, L, 0, true);
    sandbox_release(L);
}

/* Lua allows lua_sethook in a signal handler. */
static void stop_soon(struct sandbox *sandbox, enum stop stop)
{
    if (!sandbox->stop)
        sandbox->stop = stop;
    if (sandbox->L)
        lua_sethook(sandbox->L, on_instruction, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

static void on_tick(int number, siginfo_t *signal, void *context)
{
    (void)number;
    (void)context;
    if (signal->si_code != SI_TIMER)
        return;
    struct sandbox *sandbox = signal->si_value.sival_ptr;
    if (!sandbox->running)
        return;
    if (sandbox->ticks == 0) {
        sandbox->ticks = 1;
        stop_soon(sandbox, STOP_TIME);
        return;
    }
    sandbox->ticks += 1 + signal->si_overrun;
    if (!sandbox->held && (sandbox->watched || sandbox->ticks > GRACE_TICKS))
        stop_now(sandbox, STOP_TIME, NULL);
}

/* Never fails, as a script could catch that. The block that crosses the limit is granted if the
 * place is not known yet, so that the next instruction can tell it. */
static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    struct sandbox *sandbox = context;
    if (!block)
        old_size = 0; /* it holds the new object's type */
    size_t others = arena_used(sandbox->arena) - old_size;
    if (size > old_size && size > sandbox->memory_limit - MIN(others, sandbox->memory_limit)) {
        if (sandbox->watched)
            stop_now(sandbox, STOP_MEMORY, NULL);
        stop_soon(sandbox, STOP_MEMORY);
    }
    if (size >= LARGE_BLOCK && !sandbox->stop)
        lua_sethook(sandbox->L, after_large_block, LUA_MASKCOUNT, 1);
    void *resized = arena_resize(sandbox->arena, block, old_size, size);
    if (size && !resized)
        stop_now(sandbox, STOP_MEMORY, NULL);
    return resized;
}

/* Both the message handler and the panic function. It runs no __tostring, which could fail too. */
static int on_error(lua_State *L)
{
    struct sandbox *sandbox = sandbox_of(L);
    bool text = lua_isstring(L, -1);
    const char *cause = luaL_typename(L, -1);
    if (text)
        cause = lua_tostring(L, -1);
    sandbox->running = false;
    if (text)
        g_snprintf(sandbox->cause, sizeof sandbox->cause, "%.1000s", cause);
    else
        g_snprintf(sandbox->cause, sizeof sandbox->cause,
                   "raised an error that is a %s, not a message", cause);
    stop_now(sandbox, STOP_ERROR, L);
}

struct sandbox *sandbox_create(int64_t megabytes, void *owner)
{
    /* Without SA_NODEFER, a jump out of the handler would leave the signal blocked. */
    struct sigaction action = {.sa_sigaction = on_tick,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
    if (sigaction(TIMER_SIGNAL, &action, NULL) != 0)
        return NULL;
    /* Room for the block that crosses the limit, and for free blocks of the wrong size. */
    size_t limit = (size_t)megabytes << 20;
    struct arena *arena = arena_create(3 * limit);
    if (!arena)
        return NULL;
    struct sandbox *sandbox = g_new0(struct sandbox, 1);
    sandbox->owner = owner;
    sandbox->arena = arena;
    sandbox->memory_limit = limit;
    return sandbox;
}

/* Not lua_close, which would run finalizers. */
void sandbox_destroy(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    arena_destroy(sandbox->arena);
    g_free(sandbox);
}

void sandbox_enter(struct sandbox *sandbox, int milliseconds)
{
    sandbox->milliseconds = milliseconds;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = TIMER_SIGNAL,
                             .sigev_value.sival_ptr = sandbox};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    sandbox->timer_error = 0;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &sandbox->timer) != 0)
        sandbox->timer_error = errno;
    sandbox->set_at = 0;

    sigset_t ours;
    sigemptyset(&ours);
    sigaddset(&ours, TIMER_SIGNAL);
    pthread_sigmask(SIG_UNBLOCK, &ours, &sandbox->mask);
}

/* A last tick arrives as timer_delete returns, so none is left pending. */
void sandbox_leave(struct sandbox *sandbox)
{
    if (!sandbox->timer_error)
        timer_delete(sandbox->timer);
    if (sigismember(&sandbox->mask, TIMER_SIGNAL))
        pthread_sigmask(SIG_SETMASK, &sandbox->mask, NULL);
}

void sandbox_set_limit(struct sandbox *sandbox, int milliseconds)
{
    if (milliseconds != sandbox->milliseconds)
        sandbox->set_at = 0;
    sandbox->milliseconds = milliseconds;
}

bool sandbox_timed_out(const struct sandbox *sandbox)
{
    return sandbox->stop == STOP_TIME;
}

static void run(struct sandbox *sandbox, lua_CFunction body)
{
    if (!sandbox->L) {
        sandbox->L = lua_newstate(allocate, sandbox);
        *(struct sandbox **)lua_getextraspace(sandbox->L) = sandbox;
        lua_atpanic(sandbox->L, on_error);
    }
    lua_State *L = sandbox->L;
    lua_settop(L, 0);
    lua_pushcfunction(L, on_error);
    lua_pushcfunction(L, body);
    sandbox->running = true;
    if (lua_pcall(L, 0, 0, 1) != LUA_OK) /* some errors pass the handler by */
        on_error(L);
    sandbox->running = false;
}

static char *describe_stop(const struct sandbox *sandbox)
{
    switch (sandbox->stop) {
    case STOP_TIME:
        return g_strdup_printf("stopped at the limit of %d ms of CPU time", sandbox->milliseconds);
    case STOP_MEMORY:
        return g_strdup_printf("stopped at the limit of %zu MB of memory",
                               sandbox->memory_limit >> 20);
    case STOP_DEPTH:
        return g_strdup("C stack overflow: library functions call each other too deeply");
    default:
        return g_strdup(sandbox->cause);
    }
}

/* Returns an errno, or 0. A system call costs more than most hooks, so a timer that was set less
 * than SLACK_US ago is left as it is: the thread cannot have used more CPU time than has passed. */
static int set_timer(struct sandbox *sandbox)
{
    int64_t now = g_get_monotonic_time();
    if (sandbox->timer_error || (sandbox->set_at && now - sandbox->set_at < SLACK_US))
        return sandbox->timer_error;
    sandbox->set_at = now;
    int64_t limit = sandbox->milliseconds * INT64_C(1000) + SLACK_US;
    struct itimerspec times = {.it_value = {limit / G_USEC_PER_SEC, limit % G_USEC_PER_SEC * 1000},
                               .it_interval = {0, TICK_NS}};
    if (timer_settime(sandbox->timer, 0, &times, NULL) == 0)
        return 0;
    sandbox->set_at = 0;
    return errno;
}

char *sandbox_call(struct sandbox *sandbox, lua_CFunction body, const struct frame *place)
{
    int error = set_timer(sandbox);
    if (error) {
        g_autofree char *cause = g_strdup_printf(
            "not run, as there is no timer to limit it: %s. Raise `ulimit -i`.", g_strerror(error));
        return trace_report(&(struct trace){0}, place, cause);
    }
    sandbox->stop = STOP_NONE;
    sandbox->held = sandbox->watched = false;
    sandbox->ticks = sandbox->last_large.length = 0;
    sandbox->last_large.cut = false;
    sandbox->stack_base = (uintptr_t)__builtin_frame_address(0);
    if (sigsetjmp(sandbox->exit, 0) == 0) {
        run(sandbox, body);
        if (!sandbox->stop)
            return NULL;
        sandbox->trace = (struct trace){0};
    }
    g_autofree char *cause = describe_stop(sandbox);
    return trace_report(&sandbox->trace, place, cause);
}

bool sandbox_save(struct sandbox *sandbox)
{
    sandbox->saved_size = arena_used(sandbox->arena);
    return arena_save(sandbox->arena);
}

void sandbox_reset(struct sandbox *sandbox)
{
    arena_restore(sandbox->arena);
}

int64_t sandbox_growth(const struct sandbox *sandbox)
{
    return (int64_t)arena_used(sandbox->arena) - (int64_t)sandbox->saved_size;
}

void sandbox_hold(lua_State *L)
{
    sandbox_of(L)->held = true;
    atomic_signal_fence(memory_order_seq_cst);
}

void sandbox_release(lua_State *L)
{
    struct sandbox *sandbox = sandbox_of(L);
    atomic_signal_fence(memory_order_seq_cst);
    if (sandbox->stop)
        stop_now(sandbox, sandbox->stop, L);
    sandbox->held = false;
}

int sandbox_watch(lua_State *L, lua_CFunction function)
{
    struct sandbox *sandbox = sandbox_of(L);
    if (sandbox->stack_base - (uintptr_t)__builtin_frame_address(0) > C_STACK_MAX)
        stop_now(sandbox, STOP_DEPTH, L);
    sandbox->watched = false;
    atomic_signal_fence(memory_order_seq_cst);
    trace_take(&sandbox->trace, L, 0, false);
    atomic_signal_fence(memory_order_seq_cst);
    sandbox->watched = true;
    int results = function(L);
    sandbox->watched = false;
    return results;
}

/* A new coroutine takes its maker's debug hook. The signal handler knows only the main one. */
int sandbox_spawn(lua_State *L, lua_CFunction function)
{
    struct sandbox *sandbox = sandbox_of(L);
    lua_sethook(L, on_instruction, LUA_MASKCOUNT, COROUTINE_STEP);
    int results = function(L);
    if (sandbox->stop)
        stop_now(sandbox, sandbox->stop, L);
    return results;
}
