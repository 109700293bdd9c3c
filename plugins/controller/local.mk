pkglib_LTLIBRARIES += libsitepolicy-controller.la
libsitepolicy_controller_la_SOURCES += \
	plugins/controller/choices.c plugins/controller/choices.h \
	plugins/controller/default_time.c plugins/controller/default_time.h \
	plugins/controller/labels.c plugins/controller/labels.h \
	plugins/controller/node_gres.c plugins/controller/node_gres.h \
	plugins/controller/time_limit.c plugins/controller/time_limit.h \
	plugins/controller/controller.h \
	plugins/controller/demote.c plugins/controller/demote.h \
	plugins/controller/digest.h \
	plugins/controller/gate.c \
	plugins/controller/layout.c \
	plugins/controller/lifecycle.c \
	plugins/controller/multifactor.c plugins/controller/multifactor.h \
	plugins/controller/names.c plugins/controller/names.h \
	plugins/controller/notes.c plugins/controller/notes.h \
	plugins/controller/placement.c plugins/controller/placement.h \
	plugins/controller/profiles.c plugins/controller/profiles.h \
	plugins/controller/ranking.c plugins/controller/ranking.h \
	plugins/controller/recheck.c plugins/controller/recheck.h \
	plugins/controller/reload.c plugins/controller/reload.h \
	plugins/controller/report.c plugins/controller/report.h \
	plugins/controller/runs.c plugins/controller/runs.h \
	plugins/controller/scribe.c plugins/controller/scribe.h \
	plugins/controller/slurm.h \
	plugins/controller/snapshot.c plugins/controller/snapshot.h \
	plugins/controller/state.c plugins/controller/state.h \
	plugins/controller/sweep.c plugins/controller/sweep.h \
	plugins/controller/updates.c plugins/controller/updates.h \
	plugins/controller/waiting.c plugins/controller/waiting.h \
	plugins/controller/walk.c plugins/controller/walk.h \
	plugins/controller/worker.c plugins/controller/worker.h
