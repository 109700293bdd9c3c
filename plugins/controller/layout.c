/* A guard against a slurmctld whose structures differ from the headers that we were built with,
 * as after a local patch. Slurm allocates each of them whole, and remembers the size. */
#include <stdatomic.h>

#include "plugins/controller/slurm.h"

static atomic_bool refused;

static bool fits(void *object, size_t size, const char *what)
{
    if (!refused && xsize(object) != size && !atomic_exchange(&refused, true))
        error("sitepolicy: this slurmctld's %s has %zu bytes, and the plugins were built for %zu. "
              "They now do nothing, and the policy is not enforced. Rebuild them from the source "
              "of this very slurmctld.",
              what, xsize(object), size);
    return !refused;
}

bool layout_fits_request(job_desc_msg_t *request)
{
    /* Slurm passes requests of its own from the stack, where there is no size to read; so the
     * records that are always there stand in for them. */
    (void)request;
    part_record_t *partition = part_list ? list_peek(part_list) : NULL;
    return partition ? layout_fits_partition(partition) : !refused;
}

bool layout_fits_record(job_record_t *record)
{
    return fits(record, sizeof *record, "job record") &&
           (!record->details || fits(record->details, sizeof *record->details, "job details"));
}

bool layout_fits_partition(part_record_t *partition)
{
    return fits(partition, sizeof *partition, "partition record");
}

bool layout_fits_node(node_record_t *node)
{
    return fits(node, sizeof *node, "node record");
}

bool layout_refused(void)
{
    return refused;
}
