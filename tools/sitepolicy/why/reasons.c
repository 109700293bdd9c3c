/* Slurm's own reasons for a job to wait, in plain words. */
#include "tools/sitepolicy/why/reasons.h"

#include <glib.h>

/* The first pattern that matches wins. */
static const struct {
    const char *pattern, *meaning;
} reasons[] = {
    {"None", "The scheduler has not looked at it yet."},
    {"Priority", "Jobs with a higher priority go first."},
    {"Resources", "It is next in line, and waits for nodes to be free."},
    {"BurstBuffer*",
     "No cap or allocation is in its way now, so the scheduler will try it again in "
     "a moment."},
    {"Dependency", "It depends on a job that has not got far enough."},
    {"DependencyNeverSatisfied",
     "It depends on a job that ended the wrong way. Cancel it, or clear its Dependency with "
     "scontrol update."},
    {"BeginTime", "Its --begin time has not come, or it was requeued a moment ago."},
    {"JobHeldUser", "Its owner has put it on hold. `scontrol release` lets it go."},
    {"JobHeldAdmin", "An admin, or Slurm after a failure, has put it on hold. Ask an admin."},
    {"JobHoldMaxRequeue", "It was requeued too often, and is on hold."},
    {"JobArrayTaskLimit", "As many tasks are running as the % in its --array allows."},
    {"Licenses", "The licences that it needs are in use."},
    {"Cleaning", "Its last run is still being cleaned up."},
    {"ReqNodeNotAvail*", "Nodes that it needs are down, drained or reserved. Before maintenance, a "
                         "shorter --time may let it run."},
    {"NodeDown", "A node that it needs is down."},
    {"Reservation", "Its reservation has not begun, or has no room."},
    {"ReservationDeleted", "Its reservation is gone. Give it another, and release it."},
    {"PartitionTimeLimit",
     "Its time limit is longer than its partition allows. Lower TimeLimit with "
     "scontrol update."},
    {"PartitionNodeLimit", "Its number of nodes is outside what its partition allows."},
    {"PartitionConfig", "It asks for something that its partition does not have or allow."},
    {"Partition*", "Its partition is not starting jobs at present."},
    {"MaxMemPerLimit", "It asks for more memory than its partition allows."},
    {"BadConstraints", "No set of nodes can give what it asks for. Change the request."},
    {"DeadLine", "It can no longer finish by its --deadline."},
    {"InvalidAccount", "Its account no longer exists, or is no longer its owner's."},
    {"AccountNotAllowed", "Its account may not use its partition."},
    {"InvalidQOS", "Its QOS no longer exists, or is no longer its owner's."},
    {"QOSNotAllowed", "Its QOS may not be used in its partition."},
    {"QOS*", "A limit of its QOS, or its partition's, stops it. `sacctmgr show qos` lists them."},
    {"Max*PerAccount", "A limit of its QOS on each account stops it. `sacctmgr show qos` lists "
                       "them."},
    {"Assoc*", "A limit on its owner or account in Slurm's accounting stops it. `sacctmgr show "
               "associations` lists them."},
};

const char *explain_reason(const char *reason)
{
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (g_pattern_match_simple(reasons[i].pattern, reason))
            return reasons[i].meaning;
    return "`man squeue` explains it, under JOB REASON CODES.";
}
