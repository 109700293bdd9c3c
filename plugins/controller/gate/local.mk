libsitepolicy_controller_la_SOURCES += \
	plugins/controller/gate/demote.c plugins/controller/gate/demote.h \
	plugins/controller/gate/hooks.c \
	plugins/controller/gate/ledger_writer.c plugins/controller/gate/ledger_writer.h \
	plugins/controller/gate/recheck.c plugins/controller/gate/recheck.h \
	plugins/controller/gate/runs.c plugins/controller/gate/runs.h \
	plugins/controller/gate/sweep.c plugins/controller/gate/sweep.h \
	plugins/controller/gate/updates.c plugins/controller/gate/updates.h \
	plugins/controller/gate/waiting.c plugins/controller/gate/waiting.h
