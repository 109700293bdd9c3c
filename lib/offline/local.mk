libtools_la_SOURCES += lib/offline/sacct.c lib/offline/sacct.h lib/offline/sacct_values.c \
	lib/offline/sacct_values.h
