libsitepolicy_controller_la_SOURCES += \
	plugins/controller/query/clerk.c plugins/controller/query/clerk.h \
	plugins/controller/query/desk.c plugins/controller/query/desk.h \
	plugins/controller/query/membership.c plugins/controller/query/membership.h \
	plugins/controller/query/queue.c plugins/controller/query/queue.h \
	plugins/controller/query/metrics.c \
	plugins/controller/query/obstacle.c plugins/controller/query/obstacle.h \
	plugins/controller/query/usage.c \
	plugins/controller/query/why.c
