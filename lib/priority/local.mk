libcore_la_SOURCES += \
	lib/priority/formula.c lib/priority/formula.h
