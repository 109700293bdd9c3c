/* Logs what `sitepolicy check` would say of a policy that has been loaded. */
#ifndef PLUGINS_CONTROLLER_POLICY_CHECK_THREAD_H
#define PLUGINS_CONTROLLER_POLICY_CHECK_THREAD_H

#include "lib/rules/site.h"

/* Returns at once. Takes `earlier`, the files of the policy that this one replaces, which may be
 * NULL. The paths must live as long as the process. */
void check_thread_ask(const char *policy_path, const char *ledger_path, const struct policy *policy,
                      struct sources *earlier);

#endif
