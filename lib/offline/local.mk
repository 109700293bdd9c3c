libtools_la_SOURCES += lib/offline/sacct.c lib/offline/sacct.h lib/offline/sacct_values.c \
	lib/offline/sacct_values.h lib/offline/sacct_run.c lib/offline/sacct_run.h
check_PROGRAMS += test/unit/sacct

libtools_la_SOURCES += lib/offline/conf_file.c lib/offline/conf_file.h \
	lib/offline/plugin_version.c lib/offline/plugin_version.h lib/offline/review.h \
	lib/offline/review_logic.c lib/offline/review_names.c lib/offline/review_slurm.c \
	lib/offline/slurm_conf.c lib/offline/slurm_conf.h
libtools_la_SOURCES += lib/offline/cases.c lib/offline/cases.h lib/offline/cases_run.c \
	lib/offline/sbatch_options.c lib/offline/sbatch_options.h lib/offline/trial.c \
	lib/offline/trial.h
libtools_la_SOURCES += lib/offline/page.c lib/offline/page.h lib/offline/page_rules.c

check_PROGRAMS += test/unit/offline_conf test/unit/offline_options test/unit/offline_review
test_unit_offline_conf_SOURCES = test/unit/offline_conf.c $(POLICY_FIXTURE)
test_unit_offline_options_SOURCES = test/unit/offline_options.c $(POLICY_FIXTURE)
test_unit_offline_review_SOURCES = test/unit/offline_review.c $(POLICY_FIXTURE)

libtools_la_SOURCES += lib/offline/history.c lib/offline/history.h lib/offline/replay.c \
	lib/offline/replay.h lib/offline/replay_effects.c lib/offline/replay_effects.h \
	lib/offline/spent.c lib/offline/spent.h
