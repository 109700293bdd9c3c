libtools_la_SOURCES += lib/offline/sacct.c lib/offline/sacct.h lib/offline/sacct_values.c \
	lib/offline/sacct_values.h lib/offline/sacct_run.c lib/offline/sacct_run.h

libtools_la_SOURCES += lib/offline/conf_file.c lib/offline/conf_file.h \
	lib/offline/plugin_version.c lib/offline/plugin_version.h lib/offline/review.h \
	lib/offline/review_logic.c lib/offline/review_names.c lib/offline/review_slurm.c \
	lib/offline/slurm_conf.c lib/offline/slurm_conf.h
libtools_la_SOURCES += lib/offline/cases.c lib/offline/cases.h lib/offline/cases_run.c \
	lib/offline/sbatch_options.c lib/offline/sbatch_options.h lib/offline/trial.c \
	lib/offline/trial.h
libtools_la_SOURCES += lib/offline/page.c lib/offline/page.h lib/offline/page_rules.c
