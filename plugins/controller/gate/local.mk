libsitepolicy_controller_la_SOURCES += \
	plugins/controller/gate/admission.c plugins/controller/gate/admission.h \
	plugins/controller/gate/eligible.c plugins/controller/gate/eligible.h \
	plugins/controller/gate/hooks.c \
	plugins/controller/gate/ledger_writer.c plugins/controller/gate/ledger_writer.h \
	plugins/controller/gate/lineup.c plugins/controller/gate/lineup.h \
	plugins/controller/gate/metering.c plugins/controller/gate/metering.h \
	plugins/controller/gate/move.c plugins/controller/gate/move.h \
	plugins/controller/gate/parking.c plugins/controller/gate/parking.h \
	plugins/controller/gate/pending_job.c plugins/controller/gate/pending_job.h \
	plugins/controller/gate/resources.c plugins/controller/gate/resources.h \
	plugins/controller/gate/runs.c plugins/controller/gate/runs.h \
	plugins/controller/gate/sweep.c plugins/controller/gate/sweep.h \
	plugins/controller/gate/sweep_pending.c plugins/controller/gate/sweep_pending.h \
	plugins/controller/gate/updates.c plugins/controller/gate/updates.h
