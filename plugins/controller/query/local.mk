libsitepolicy_controller_la_SOURCES += \
	plugins/controller/query/membership.c plugins/controller/query/membership.h \
	plugins/controller/query/metrics.c \
	plugins/controller/query/pending.c plugins/controller/query/pending.h \
	plugins/controller/query/queue.c plugins/controller/query/queue.h \
	plugins/controller/query/server.c plugins/controller/query/server.h \
	plugins/controller/query/usage.c \
	plugins/controller/query/usage_jobs.c plugins/controller/query/usage_jobs.h \
	plugins/controller/query/why.c
