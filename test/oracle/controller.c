/* Steps slurmctld's clock, and answers for every slurmd. This uses Slurm's private protocol. */
#include "config.h"

#include "test/oracle/controller.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <sys/mman.h>

#include "src/common/gres.h"
#include "src/common/slurm_protocol_api.h"
#include "test/oracle/clock.h"

#define SLURMD_PORT 6818
#define PAUSE_NANOSECONDS 100000
#define REAL_TIME_PAUSE_NANOSECONDS 20000000
#define STUCK_SECONDS 300

static struct {
    struct shared_clock *clock; /* NULL in real time */
    DIR *threads;
    clockid_t cpu_clock;
    int listener;
    launch_listener *on_launch;
} controller;

static struct shared_clock *map_clock(void)
{
    const char *path = getenv(CLOCK_VARIABLE);
    if (!path)
        return NULL;
    int file = open(path, O_RDWR | O_CREAT, 0666);
    if (file < 0 || ftruncate(file, sizeof(struct shared_clock)) != 0)
        err(1, "%s", path);
    struct shared_clock *clock =
        mmap(NULL, sizeof *clock, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return clock;
}

void controller_create_clock(time_t second)
{
    struct shared_clock *clock = map_clock();
    if (!clock)
        errx(1, "set %s to the clock's file", CLOCK_VARIABLE);
    clock->second = second;
    sem_init(&clock->request, 1, 0);
    sem_init(&clock->reply, 1, 0);
}

void controller_attach(pid_t pid, launch_listener *listener)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", (int)pid);
    controller.clock = map_clock();
    controller.threads = opendir(folder);
    controller.on_launch = listener;
    controller.listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(SLURMD_PORT),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (!controller.threads || clock_getcpuclockid(pid, &controller.cpu_clock) != 0 ||
        bind(controller.listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(controller.listener, SOMAXCONN) != 0)
        err(1, "cannot attach to slurmctld");
}

/* As slurmd packs the lines of a gres.conf with File=, from such as gpu:a100:4,gpu:v100:2. */
static buf_t *pack_gpus(const node_info_t *node)
{
    buf_t *buffer = init_buf(BUF_SIZE);
    g_auto(GStrv) entries = g_strsplit(node->gres, ",", -1);
    pack16(SLURM_PROTOCOL_VERSION, buffer);
    pack16((uint16_t)g_strv_length(entries), buffer);
    for (GStrv entry = entries; *entry; entry++) {
        g_auto(GStrv) words = g_strsplit(*entry, ":", -1);
        if (g_strv_length(words) != 3)
            errx(1, "write the Gres of %s as gpu:TYPE:COUNT", node->name);
        pack32(GRES_MAGIC, buffer);
        pack64(g_ascii_strtoull(words[2], NULL, 10), buffer);
        pack32(node->cpus, buffer);
        pack32(GRES_CONF_HAS_FILE | GRES_CONF_HAS_TYPE, buffer);
        pack32(gres_build_id(words[0]), buffer);
        packnull(buffer); /* cores */
        packnull(buffer); /* links */
        packmem(words[0], (uint32_t)strlen(words[0]) + 1, buffer);
        packmem(words[1], (uint32_t)strlen(words[1]) + 1, buffer);
        packnull(buffer); /* unique id */
    }
    return buffer;
}

static void register_node(const node_info_t *node)
{
    slurm_node_registration_status_msg_t status = {.node_name = node->name,
                                                   .cpus = node->cpus,
                                                   .boards = node->boards,
                                                   .sockets = node->sockets,
                                                   .cores = node->cores,
                                                   .threads = node->threads,
                                                   .real_memory = node->real_memory,
                                                   .hash_val = NO_VAL,
                                                   .timestamp = controller_now(),
                                                   .gres_info = pack_gpus(node)};
    slurm_msg_t message;
    slurm_msg_t_init(&message);
    message.msg_type = MESSAGE_NODE_REGISTRATION_STATUS;
    message.data = &status;
    int result = SLURM_ERROR;
    if (slurm_send_recv_controller_rc_msg(&message, &result, NULL) != SLURM_SUCCESS || result)
        errx(1, "cannot register %s: %s", node->name, slurm_strerror(result));
    free_buf(status.gres_info);
}

void controller_register_gpus(void)
{
    node_info_msg_t *nodes;
    if (slurm_load_node(0, &nodes, SHOW_ALL) != SLURM_SUCCESS)
        errx(1, "cannot list the nodes");
    for (uint32_t i = 0; i < nodes->record_count; i++)
        if (nodes->node_array[i].gres)
            register_node(&nodes->node_array[i]);
    slurm_free_node_info_msg(nodes);
}

time_t controller_now(void)
{
    if (controller.clock)
        return controller.clock->second;
    return time(NULL);
}

/* Answers as a slurmd with no epilog does. */
static void answer(int connection)
{
    slurm_msg_t message;
    slurm_msg_t_init(&message);
    if (slurm_receive_msg(connection, &message, 0) != SLURM_SUCCESS)
        errx(1, "cannot read a message to a node");
    int result = SLURM_SUCCESS;
    if (message.msg_type == REQUEST_TERMINATE_JOB || message.msg_type == REQUEST_KILL_TIMELIMIT)
        result = ESLURMD_KILL_JOB_ALREADY_COMPLETE;
    if (message.msg_type == REQUEST_BATCH_JOB_LAUNCH) {
        const batch_job_launch_msg_t *launch = message.data;
        if (launch->array_task_id == NO_VAL)
            controller.on_launch(launch->job_id, NO_TASK, launch->job_id);
        else
            controller.on_launch(launch->array_job_id, launch->array_task_id, launch->job_id);
    }
    slurm_send_rc_msg(&message, result);
    slurm_free_msg_members(&message);
}

/* Answers the messages that come within that time. False if there are none. */
static bool serve_nodes(long nanoseconds)
{
    struct pollfd listener = {.fd = controller.listener, .events = POLLIN};
    bool any = false;
    for (; ppoll(&listener, 1, &(struct timespec){0, nanoseconds}, NULL) > 0; nanoseconds = 0) {
        int connection = accept(controller.listener, NULL, NULL);
        answer(connection);
        close(connection);
        any = true;
    }
    return any;
}

static bool thread_sleeps(const char *thread)
{
    char text[64] = "";
    g_autofree char *path = g_strconcat(thread, "/stat", NULL);
    int file = openat(dirfd(controller.threads), path, O_RDONLY);
    if (file < 0)
        return false;
    bool was_read = read(file, text, sizeof text - 1) > 0;
    close(file);
    return was_read && strstr(text, ") S ");
}

/* Every thread sleeps, and none has run while they were being looked at. */
static bool is_idle(void)
{
    struct timespec before, after;
    clock_gettime(controller.cpu_clock, &before);
    if (controller.clock->napping)
        return false;
    rewinddir(controller.threads);
    for (const struct dirent *entry; (entry = readdir(controller.threads));)
        if (*entry->d_name != '.' && !thread_sleeps(entry->d_name))
            return false;
    bool napping = controller.clock->napping;
    if (clock_gettime(controller.cpu_clock, &after) != 0)
        errx(1, "slurmctld has ended");
    return !napping && before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec;
}

void controller_settle(void)
{
    gint64 deadline = g_get_monotonic_time() + STUCK_SECONDS * G_TIME_SPAN_SECOND;
    while (controller.clock && (serve_nodes(PAUSE_NANOSECONDS) || !is_idle() || serve_nodes(0)))
        if (g_get_monotonic_time() > deadline)
            errx(1, "slurmctld has been busy for %d seconds", STUCK_SECONDS);
}

void controller_advance(time_t second)
{
    struct shared_clock *clock = controller.clock;
    if (!clock) {
        serve_nodes(REAL_TIME_PAUSE_NANOSECONDS);
        return;
    }
    /* While nothing changes, backfill looks for work each second. That needs no step. */
    if (clock->backfill_due > clock->second + 1)
        second = MIN(second, clock->backfill_due);
    clock->second = second;
    clock->readings = 0;
    for (;;) {
        sem_post(&clock->request);
        sem_wait(&clock->reply);
        if (!clock->woke)
            return;
        controller_settle();
    }
}
