libsitepolicy_controller_la_SOURCES += \
	plugins/controller/runtime/budget.c plugins/controller/runtime/budget.h \
	plugins/controller/runtime/directory.c plugins/controller/runtime/directory.h \
	plugins/controller/runtime/invalidate.c plugins/controller/runtime/invalidate.h \
	plugins/controller/runtime/lock_check.c plugins/controller/runtime/lock_check.h \
	plugins/controller/runtime/names.c plugins/controller/runtime/names.h \
	plugins/controller/runtime/state.c plugins/controller/runtime/state.h \
	plugins/controller/runtime/walk.c plugins/controller/runtime/walk.h \
	plugins/controller/runtime/worker.c plugins/controller/runtime/worker.h
