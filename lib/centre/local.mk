libcore_la_SOURCES += \
	lib/centre/lines.c lib/centre/lines.h \
	lib/centre/plan.c lib/centre/plan.h \
	lib/centre/pool.c \
	lib/centre/portion.c lib/centre/portion.h
