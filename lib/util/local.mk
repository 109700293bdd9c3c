libcore_la_SOURCES += lib/util/calendar.c lib/util/calendar.h lib/util/text.c lib/util/text.h \
	lib/util/suggest.c lib/util/suggest.h lib/util/units.c lib/util/units.h

check_PROGRAMS += test/unit/spelling
