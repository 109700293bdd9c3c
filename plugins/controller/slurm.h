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
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"

#if SLURM_SINCE(23, 2)
#include "src/interfaces/gres.h"
#else
#include "src/common/gres.h"
#endif

#if SLURM_SINCE(23, 2)
#define SRUN_FOLLOWS_GRES true /* its step takes --gres from the allocation */
#define FORGET_NODE_COUNTS(request) xfree((request)->job_size_str)
#else
#define SRUN_FOLLOWS_GRES false
#define FORGET_NODE_COUNTS(request)
#endif

#if SLURM_SINCE(23, 11)
#define GPU_PREFIX "gres/gpu:"
#define IS_COORDINATOR(uid, account) assoc_mgr_is_user_acct_coord(acct_db_conn, uid, account, false)
#else
#define GPU_PREFIX "gres:gpu:"
#define IS_COORDINATOR(uid, account) assoc_mgr_is_user_acct_coord(acct_db_conn, uid, account)
#endif

#if SLURM_SINCE(24, 5)
#define TAKES_WHOLE_NODES(details) (((details)->whole_node & WHOLE_NODE_REQUIRED) != 0)
#define USERS_MAY_SPECIALIZE (slurm_conf.conf_flags & CONF_FLAG_ASRU)
#else
#define TAKES_WHOLE_NODES(details) ((details)->whole_node == WHOLE_NODE_REQUIRED)
#define USERS_MAY_SPECIALIZE (slurm_conf.conf_flags & CTL_CONF_ASRU)
#endif

#if SLURM_SINCE(24, 11)
#define NAMES_TO_BITMAP(names, bitmap) node_name2bitmap(names, false, bitmap, NULL)
#else
#define NAMES_TO_BITMAP(names, bitmap) node_name2bitmap(names, false, bitmap)
#endif

/* Whether the record is laid out as in the headers that we were built with. If not, says so in
 * the log, once, and from then on the plugins touch nothing. */
bool layout_fits_request(job_desc_msg_t *request);
bool layout_fits_record(job_record_t *record);

#endif
