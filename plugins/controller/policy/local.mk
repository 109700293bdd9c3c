libsitepolicy_controller_la_SOURCES += \
	plugins/controller/policy/check_facts.c plugins/controller/policy/check_facts.h \
	plugins/controller/policy/check_thread.c plugins/controller/policy/check_thread.h \
	plugins/controller/policy/decision_log.c plugins/controller/policy/decision_log.h \
	plugins/controller/policy/policy_files.c plugins/controller/policy/policy_files.h \
	plugins/controller/policy/reload.c plugins/controller/policy/reload.h \
	plugins/controller/policy/tree_wait.c plugins/controller/policy/tree_wait.h \
	plugins/controller/policy/tree_watch.c plugins/controller/policy/tree_watch.h \
	plugins/controller/policy/verdict_log.c plugins/controller/policy/verdict_log.h
