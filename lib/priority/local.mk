libcore_la_SOURCES += \
	lib/priority/formula.c lib/priority/formula.h

check_PROGRAMS += test/unit/priority
test_unit_priority_SOURCES = test/unit/priority.c $(JUDGING_FIXTURE)
