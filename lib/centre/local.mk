libtools_la_SOURCES += \
	lib/centre/daily.c lib/centre/daily.h \
	lib/centre/plan.c lib/centre/plan.h \
	lib/centre/pool.c \
	lib/centre/portion.c lib/centre/portion.h \
	lib/centre/tallies.c lib/centre/tallies.h
