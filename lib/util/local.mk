libcore_la_SOURCES += \
	lib/util/calendar.c lib/util/calendar.h \
	lib/util/cpu_clock.c lib/util/cpu_clock.h \
	lib/util/quantity.c lib/util/quantity.h \
	lib/util/suggest.c lib/util/suggest.h \
	lib/util/text.c lib/util/text.h
