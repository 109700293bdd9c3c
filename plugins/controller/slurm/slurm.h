/* Slurm's private headers, common names for what differs between its releases, and the guard of
 * layout.c. */
#ifndef PLUGINS_CONTROLLER_SLURM_SLURM_H
#define PLUGINS_CONTROLLER_SLURM_SLURM_H

#include "plugins/controller/controller.h"

#include "src/common/assoc_mgr.h"
#include "src/common/job_resources.h"
#include "src/common/log.h"
#include "src/common/node_conf.h"
#include "src/common/plugin.h"
#include "src/common/read_config.h"
#include "src/common/run_in_daemon.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/slurmctld/acct_policy.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"
#include "src/slurmctld/state_save.h"

#if SLURM_SINCE(23, 2)
#include "src/interfaces/gres.h"
#else
#include "src/common/gres.h"
#endif

#ifndef JOB_IMPLICIT_MAX_NODES
#define JOB_IMPLICIT_MAX_NODES 0
#endif

#ifndef GRES_CONF_EXPLICIT
#define GRES_CONF_EXPLICIT 0
#endif

#if SLURM_SINCE(23, 2)
#define SRUN_FOLLOWS_GRES true /* its step takes --gres from the allocation */
#define NODE_COUNTS(request) (&(request)->job_size_str)
#define NODE_COUNTS_BITMAP(details) ((details)->job_size_bitmap)
#else
#define SRUN_FOLLOWS_GRES false
#define NODE_COUNTS(request) ((char **)NULL)
#define NODE_COUNTS_BITMAP(details) ((bitstr_t *)NULL)
#endif

#if SLURM_SINCE(23, 11)
#define GPU_PREFIX "gres/gpu:"
#else
#define GPU_PREFIX "gres:gpu:"
#endif

#if SLURM_SINCE_MICRO(23, 11, 6)
#define IS_COORDINATOR(uid, account) assoc_mgr_is_user_acct_coord(acct_db_conn, uid, account, false)
#else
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
#define QOS_LIST(record) ((record)->qos_list)
#else
#define NAMES_TO_BITMAP(names, bitmap) node_name2bitmap(names, false, bitmap)
#define QOS_LIST(record) ((void)(record), (slurm_list *)NULL)
#endif

/* sshare loads the priority plugin, and with it this library, where slurmctld's variables do not
 * exist. Unlike functions, they are bound as the library loads. */
#pragma weak accounting_enforce
#pragma weak acct_db_conn
#pragma weak avail_node_bitmap
#pragma weak default_part_loc
#pragma weak default_part_name
#pragma weak job_list
#pragma weak last_job_update
#pragma weak last_part_update
#pragma weak part_list
#pragma weak slurmctld_config
#pragma weak slurmctld_primary
#pragma weak slurmctld_tres_cnt

#if SLURM_SINCE(23, 2)
typedef list_itr_t slurm_iterator;
typedef list_t slurm_list;
#else
typedef struct listIterator slurm_iterator;
typedef struct xlist slurm_list;
#endif

#if SLURM_SINCE(24, 5)
#define reason_name job_state_reason_string
#else
#define reason_name job_reason_string
#endif

#if SLURM_SINCE(25, 11)
#define REQUEST_JOB_ID(request) ((request)->step_id.job_id)
#else
#define REQUEST_JOB_ID(request) ((request)->job_id)
#define SELECT_CORE CR_CORE
#define SELECT_SOCKET CR_SOCKET
#define SELECT_MEMORY CR_MEMORY
#define SELECT_ONE_TASK_PER_CORE CR_ONE_TASK_PER_CORE
#endif

/* Whether the record is laid out as in the headers that we were built with. If not, says so in
 * the log, once, and from then on the plugins touch nothing. */
bool layout_fits_controller(void); /* needs no record, and so comes first */
bool layout_fits_request(job_desc_msg_t *request);
bool layout_fits_record(job_record_t *record);
bool layout_fits_partition(part_record_t *partition);
bool layout_fits_association(slurmdb_assoc_rec_t *association);
bool layout_fits_node(node_record_t *node);
bool layout_refused(void);

#endif
