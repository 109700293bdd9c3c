/* Slurm's private headers, and every difference between its releases. */
#ifndef PLUGINS_CONTROLLER_SLURM_H
#define PLUGINS_CONTROLLER_SLURM_H

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>

#define SLURM_SINCE(year, month) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

#include "src/common/assoc_mgr.h"
#include "src/common/log.h"
#include "src/common/node_conf.h"
#include "src/common/read_config.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/slurmctld.h"

#if SLURM_SINCE(23, 2)
#include "src/interfaces/gres.h"
#else
#include "src/common/gres.h"
#endif

/* Whether the record is laid out as in the headers that we were built with. If not, says so in
 * the log, once, and from then on the plugins touch nothing. */
bool layout_fits_request(job_desc_msg_t *request);
bool layout_fits_record(job_record_t *record);

#endif
