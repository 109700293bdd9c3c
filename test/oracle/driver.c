/* Takes a real slurmctld through a workload, and prints each job's wait.
 *
 *   driver clock SECOND   makes the stepped clock
 *   driver FILE PID       submits the jobs in FILE, which is in sacct's form, to that slurmctld
 *
 * A job on one node is submitted as with -N1 --ntasks, and one on several as with
 * --ntasks-per-node. Each ends when it has run for as long as FILE says. */
#include <err.h>
#include <inttypes.h>
#include <pwd.h>
#include <slurm/slurm.h>

#include "test/oracle/controller.h"
#include "tools/formats/sacct.h"

#define LEAD_SECONDS 10   /* before the first job */
#define CLOSE_SECONDS 4   /* after each event, every second is stepped for this long */
#define STEP_SECONDS 30   /* the longest step while jobs wait */
#define STALLED_STEP 3600 /* the same while none runs either, as at the end of an allocation */
#define GIVE_UP_SECONDS (40 * 24 * 3600)

struct traced_job {
    char *id, *user, *account, *partition;
    uint32_t array;
    struct sacct_resources asked;
    bool exclusive, refused;
    int64_t minutes, seconds;
    time_t submit, start;
    uint32_t job_id; /* Slurm's, once it has started */
};

static struct {
    GPtrArray *jobs, *running;
    GHashTable *submitted; /* Slurm's id -> the place in `jobs` of the job, or its first task */
    guint next, waiting;
    time_t last_event;
} drive;

static void read_jobs(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    FILE *file = fopen(path, "re");
    if (!file)
        err(1, "%s", path);
    struct sacct_reader *reader = sacct_reader_create(file, path, zone, &error);
    for (const struct sacct_row *row; reader && (row = sacct_next(reader, &error));) {
        struct traced_job *job = g_new(struct traced_job, 1);
        *job = (struct traced_job){.id = g_strdup(row->id),
                                   .user = g_strdup(row->text[SACCT_USER]),
                                   .account = g_strdup(row->text[SACCT_ACCOUNT]),
                                   .partition = g_strdup(row->text[SACCT_PARTITION]),
                                   .array = row->array_job_id,
                                   .asked = row->requested,
                                   .exclusive = row->allocated.cpus > row->requested.cpus,
                                   .minutes = row->time_limit,
                                   .seconds = row->elapsed,
                                   .submit = row->submit};
        g_ptr_array_add(drive.jobs, job);
    }
    if (error)
        errx(1, "%s", error->message);
    sacct_reader_destroy(reader);
    fclose(file);
}

static struct traced_job *job_at(guint place)
{
    return drive.jobs->pdata[place];
}

static void on_launch(uint32_t submitted_id, uint32_t task, uint32_t job_id)
{
    guint place =
        GPOINTER_TO_UINT(g_hash_table_lookup(drive.submitted, GUINT_TO_POINTER(submitted_id)));
    if (task != NO_TASK)
        place += task;
    struct traced_job *job = job_at(place);
    job->start = drive.last_event = controller_now();
    job->job_id = job_id;
    g_ptr_array_add(drive.running, job);
    drive.waiting--;
}

/* With `only_test`, as sbatch --test-only. Returns Slurm's id for it, or 0 if it is refused. */
static uint32_t submit(const struct traced_job *job, guint tasks, bool only_test)
{
    static char *environment[] = {"HOME=/"};
    const struct passwd *user = getpwnam(job->user);
    if (!user)
        errx(1, "there is no user %s", job->user);
    uint32_t nodes = (uint32_t)job->asked.nodes;
    job_desc_msg_t request;
    slurm_init_job_desc_msg(&request);
    request.name = "job";
    request.script = "#!/bin/sh\n";
    request.work_dir = "/";
    request.environment = environment;
    request.env_size = G_N_ELEMENTS(environment);
    request.user_id = user->pw_uid;
    request.group_id = user->pw_gid;
    request.account = job->account;
    request.partition = job->partition;
    request.time_limit = (uint32_t)job->minutes;
    request.min_nodes = request.max_nodes = nodes;
    request.num_tasks = request.min_cpus = (uint32_t)job->asked.cpus;
    request.pn_min_memory = (uint64_t)job->asked.memory / nodes;
    request.bitflags = JOB_NTASKS_SET | JOB_MEM_SET;
    if (nodes > 1)
        request.pn_min_cpus = request.ntasks_per_node = (uint16_t)(request.num_tasks / nodes);
    if (job->exclusive)
        request.shared = JOB_SHARED_NONE;
    const struct gpu_count *gpus = job->asked.gpus.of;
    g_autofree char *gres = NULL;
    if (job->asked.gpus.length && *gpus->type)
        gres = g_strdup_printf("gres:gpu:%s:%" PRId64, gpus->type, gpus->count / nodes);
    else if (job->asked.gpus.length)
        gres = g_strdup_printf("gres:gpu:%" PRId64, gpus->count / nodes);
    request.tres_per_node = gres;
    g_autofree char *indices = g_strdup_printf("0-%u", tasks - 1);
    if (job->array)
        request.array_inx = indices;

    will_run_response_msg_t *forecast = NULL;
    submit_response_msg_t *response = NULL;
    if (only_test)
        slurm_job_will_run2(&request, &forecast);
    if (only_test || slurm_submit_batch_job(&request, &response) != SLURM_SUCCESS)
        return 0;
    uint32_t id = response->job_id;
    slurm_free_submit_response_response_msg(response);
    return id;
}

static void submit_next(void)
{
    const struct traced_job *job = job_at(drive.next);
    guint tasks = 1;
    while (job->array && drive.next + tasks < drive.jobs->len &&
           job_at(drive.next + tasks)->array == job->array)
        tasks++;
    uint32_t id = submit(job, tasks, false);
    for (guint i = 0; i < tasks; i++)
        job_at(drive.next + i)->refused = !id;
    if (id)
        drive.waiting += tasks;
    g_hash_table_insert(drive.submitted, GUINT_TO_POINTER(id), GUINT_TO_POINTER(drive.next));
    drive.next += tasks;
}

/* Ends and submits the jobs that are due, and returns the time of the next such event. */
static time_t handle_events(time_t now)
{
    time_t next = now + GIVE_UP_SECONDS;
    for (guint i = 0; i < drive.running->len;) {
        const struct traced_job *job = drive.running->pdata[i];
        if (job->start + job->seconds > now) {
            next = MIN(next, job->start + job->seconds);
            i++;
            continue;
        }
        if (slurm_complete_job(job->job_id, 0) != SLURM_SUCCESS)
            warnx("job %s had ended already", job->id);
        g_ptr_array_remove_index(drive.running, i);
        drive.last_event = now;
        controller_settle();
    }
    while (drive.next < drive.jobs->len && job_at(drive.next)->submit <= now) {
        submit_next();
        drive.last_event = now;
        controller_settle();
    }
    if (drive.next < drive.jobs->len)
        next = MIN(next, job_at(drive.next)->submit);
    return next;
}

static void run(void)
{
    for (;;) {
        time_t now = controller_now();
        time_t next = handle_events(now);
        bool rests = drive.next == drive.jobs->len && !drive.running->len;
        if (rests && (!drive.waiting || now - drive.last_event > GIVE_UP_SECONDS))
            return;
        if (now - drive.last_event < CLOSE_SECONDS)
            next = now + 1;
        else if (drive.waiting && (drive.running->len || now - drive.last_event < STALLED_STEP))
            next = MIN(next, now - now % STEP_SECONDS + STEP_SECONDS);
        else if (drive.waiting)
            next = MIN(next, now - now % STALLED_STEP + STALLED_STEP);
        controller_advance(next);
    }
}

/* The controller looks a user up in real time, which must not count against a job. */
static void introduce_users(void)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < drive.jobs->len; i++)
        if (g_hash_table_add(seen, job_at(i)->user))
            submit(job_at(i), 1, true);
    controller_settle();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "usage: driver clock SECOND, or driver FILE PID");
    int64_t number = g_ascii_strtoll(argv[2], NULL, 10);
    if (!strcmp(argv[1], "clock")) {
        controller_create_clock(number);
        return 0;
    }
    drive.jobs = g_ptr_array_new();
    drive.running = g_ptr_array_new();
    drive.submitted = g_hash_table_new(NULL, NULL);
    read_jobs(argv[1]);
    slurm_init(NULL);
    controller_attach((pid_t)number, on_launch);
    controller_register_gpus();
    introduce_users();
    for (time_t ready = controller_now() + LEAD_SECONDS; controller_now() < ready;)
        controller_advance(controller_now() + 1);
    if (controller_now() > job_at(0)->submit)
        errx(1, "the first job is due before the controller is ready");
    run();
    for (guint i = 0; i < drive.jobs->len; i++) {
        const struct traced_job *job = job_at(i);
        if (job->start)
            printf("%s %" PRId64 "\n", job->id, (int64_t)(job->start - job->submit));
        else
            printf("%s %s\n", job->id, job->refused ? "refused" : "never");
    }
    return 0;
}
