libtools_la_SOURCES += tools/offline/sacct.c tools/offline/sacct.h tools/offline/sacct_values.c \
	tools/offline/sacct_values.h tools/offline/sacct_run.c tools/offline/sacct_run.h
check_PROGRAMS += test/unit/sacct

libtools_la_SOURCES += tools/offline/conf_file.c tools/offline/conf_file.h \
	tools/offline/plugin_version.c tools/offline/plugin_version.h tools/offline/review.h \
	tools/offline/review_slurm.c \
	tools/offline/slurm_conf.c tools/offline/slurm_conf.h tools/offline/slurm_conf_nodes.c \
	tools/offline/conf_builder.c tools/offline/conf_builder.h
libtools_la_SOURCES += tools/offline/cases.c tools/offline/cases.h tools/offline/cases_run.c \
	tools/offline/sbatch_options.c tools/offline/sbatch_options.h \
	tools/offline/sbatch_table.c tools/offline/sbatch_table.h tools/offline/trial.c \
	tools/offline/trial.h
libtools_la_SOURCES += tools/offline/page.c tools/offline/page.h tools/offline/page_rules.c

check_PROGRAMS += test/unit/offline_conf test/unit/offline_options test/unit/offline_review
test_unit_offline_conf_SOURCES = test/unit/offline_conf.c $(POLICY_FIXTURE)
test_unit_offline_options_SOURCES = test/unit/offline_options.c $(POLICY_FIXTURE)
test_unit_offline_review_SOURCES = test/unit/offline_review.c $(POLICY_FIXTURE)

libtools_la_SOURCES += tools/offline/history.c tools/offline/history.h tools/offline/replay.c \
	tools/offline/replay.h tools/offline/replay_effects.c tools/offline/replay_effects.h \
	tools/offline/sacct_caveats.c tools/offline/sacct_caveats.h tools/offline/spent.c \
	tools/offline/spent.h
