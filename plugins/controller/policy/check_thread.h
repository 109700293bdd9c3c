/* Logs what `sitepolicy check` would say of a policy that has been loaded.
 *
 * The check has two stages with a thread each, so that a directory that hangs holds up only the
 * findings on users and groups. At most one policy waits for each stage: a newer one takes its
 * place. Nothing ever waits for these threads, and each ends when it has no more to do. */
#ifndef PLUGINS_CONTROLLER_POLICY_CHECK_THREAD_H
#define PLUGINS_CONTROLLER_POLICY_CHECK_THREAD_H

#include "lib/rules/site.h"

/* Returns at once. Takes `earlier`, the files of the policy that this one replaces, which may be
 * NULL. The paths must live as long as the process. */
void check_thread_ask(const char *policy_path, const char *ledger_path, const struct policy *policy,
                      struct sources *earlier);

#endif
