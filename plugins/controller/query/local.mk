libsitepolicy_controller_la_SOURCES += \
	plugins/controller/query/clerk.c plugins/controller/query/clerk.h \
	plugins/controller/query/metrics.c \
	plugins/controller/query/obstacle.c plugins/controller/query/obstacle.h \
	plugins/controller/query/usage.c \
	plugins/controller/query/why.c
