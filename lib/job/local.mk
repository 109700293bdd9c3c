libcore_la_SOURCES += lib/job/cluster.c lib/job/cluster.h lib/job/field.h lib/job/field_table.c \
	lib/job/job.h lib/job/reading.h
