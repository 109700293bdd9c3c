/* A guard against a slurmctld whose structures differ from the headers that we were built with,
 * as after a local patch. Slurm allocates each of them whole, and remembers the size. Each kind is
 * checked once, before its first use, and a structure before any pointer in it is followed. */
#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "plugins/controller/slurm/slurm.h"

#define UNTOUCHED 0xa5

enum layout_kind {
    KIND_JOB,
    KIND_DETAILS,
    KIND_CORES,
    KIND_ARRAY,
    KIND_ASSOCIATION,
    KIND_QOS,
    KIND_JOB_GRES,
    KIND_PARTITION,
    KIND_NODE,
    KIND_NODE_GRES,
    KINDS,
};

/* Any thread may use these, with no lock. */
static struct {
    atomic_bool refused;
    atomic_bool proven[KINDS];
    atomic_bool seen_all; /* layout_fits_request has checked a partition, a node and a job */
} layout;

static bool refuse(const char *what, const char *how)
{
    if (!atomic_exchange(&layout.refused, true))
        error("sitepolicy: this slurmctld's %s is not as the plugins were built for: %s. They now "
              "do nothing, and the policy is not enforced. Rebuild them from the source of this "
              "very slurmctld.",
              what, how);
    return false;
}

static bool same_size(size_t found, size_t expected, const char *what)
{
    if (found == expected)
        return !layout.refused;
    char how[80];
    snprintf(how, sizeof how, "it has %zu bytes, not %zu", found, expected);
    return refuse(what, how);
}

/* What is not there has nothing to be misread. */
#define FITS(object, what) (!(object) || same_size(xsize(object), sizeof *(object), what))

#define FITS_WITH_MAGIC(object, expected, what)                                                    \
    (FITS(object, what) && ((object)->magic == (expected) || refuse(what, "its fields have "       \
                                                                          "moved")))

/* Evaluates `check` for the first `object` of its kind. */
#define ONCE(kind, object, check)                                                                  \
    (atomic_load(&layout.proven[kind]) || !(object) || prove(kind, check))

static bool prove(enum layout_kind kind, bool fits)
{
    layout.proven[kind] = fits;
    return fits;
}

static bool variable_fits(const void *variable, size_t size, const char *what)
{
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    dladdr1(variable, &place, (void **)&symbol, RTLD_DL_SYMENT);
    return !symbol || same_size(symbol->st_size, size, what);
}

/* Slurm passes requests of its own from the stack, where there is no size to read. But it clears
 * the whole of a new one. */
static size_t request_size(void)
{
    union {
        job_desc_msg_t request;
        unsigned char bytes[8 * sizeof(job_desc_msg_t)];
    } room;
    memset(room.bytes, UNTOUCHED, sizeof room.bytes);
    slurm_init_job_desc_msg(&room.request);
    size_t size = sizeof room.bytes;
    while (size && room.bytes[size - 1] == UNTOUCHED)
        size--;
    return size;
}

bool layout_fits_controller(void)
{
    job_resources_t *resources = create_job_resources();
    bool fits = variable_fits(&slurm_conf, sizeof slurm_conf, "configuration") &&
                variable_fits(&slurmctld_config, sizeof slurmctld_config, "daemon state") &&
                same_size(request_size(), sizeof(job_desc_msg_t), "job request") &&
                FITS(resources, "record of a job's resources");
    free_job_resources(&resources);
    return fits;
}

static void *first_of(slurm_list *list)
{
    if (!list)
        return NULL;
    return list_peek(list);
}

static bool job_gres_fits(gres_state_t *gres)
{
    return !gres ||
           (FITS(gres, "GRES entry") && FITS((gres_job_state_t *)gres->gres_data, "GRES of a job"));
}

static bool node_gres_fits(gres_state_t *gres)
{
    return !gres || (FITS(gres, "GRES entry") &&
                     FITS((gres_node_state_t *)gres->gres_data, "GRES of a node"));
}

static bool details_fit(job_record_t *record)
{
    __typeof__(record->details) details = record->details;
    return ONCE(KIND_DETAILS, details, FITS_WITH_MAGIC(details, DETAILS_MAGIC, "job details")) &&
           ONCE(KIND_CORES, details && details->mc_ptr, FITS(details->mc_ptr, "core request"));
}

bool layout_fits_record(job_record_t *record)
{
    return !layout.refused &&
           ONCE(KIND_JOB, record, FITS_WITH_MAGIC(record, JOB_MAGIC, "job record")) &&
           details_fit(record) && layout_fits_partition(record->part_ptr) &&
           ONCE(KIND_ARRAY, record->array_recs, FITS(record->array_recs, "array record")) &&
           layout_fits_association(record->assoc_ptr) &&
           ONCE(KIND_QOS, record->qos_ptr, FITS(record->qos_ptr, "QOS record")) &&
           ONCE(KIND_JOB_GRES, first_of(record->gres_list_req),
                job_gres_fits(first_of(record->gres_list_req)));
}

bool layout_fits_partition(part_record_t *partition)
{
    return !layout.refused && ONCE(KIND_PARTITION, partition,
                                   FITS_WITH_MAGIC(partition, PART_MAGIC, "partition record"));
}

bool layout_fits_association(slurmdb_assoc_rec_t *association)
{
    return !layout.refused && ONCE(KIND_ASSOCIATION, association, FITS(association, "association"));
}

bool layout_fits_node(node_record_t *node)
{
    return !layout.refused &&
           ONCE(KIND_NODE, node,
                FITS_WITH_MAGIC(node, NODE_MAGIC, "node record") &&
                    FITS(node->config_ptr, "node configuration")) &&
           ONCE(KIND_NODE_GRES, first_of(node->gres_list),
                node_gres_fits(first_of(node->gres_list)));
}

/* Judging a request reads the nodes and partitions too, and nothing may be half done by then. */
bool layout_fits_request(job_desc_msg_t *request)
{
    (void)request;
    if (layout.seen_all)
        return !layout.refused;
    int index = 0;
    node_record_t *node = next_node(&index);
    job_record_t *record = first_of(job_list);
    part_record_t *partition = first_of(part_list);
    bool fit = layout_fits_partition(partition) && (!node || layout_fits_node(node)) &&
               (!record || layout_fits_record(record));
    layout.seen_all = partition && node && record;
    return fit;
}

bool layout_refused(void)
{
    return layout.refused;
}
