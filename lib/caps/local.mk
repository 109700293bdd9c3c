libcore_la_SOURCES += \
	lib/caps/caps.c lib/caps/caps.h \
	lib/caps/gate.c lib/caps/gate.h \
	lib/caps/holdings.c lib/caps/holdings.h

check_PROGRAMS += test/unit/caps
test_unit_caps_SOURCES = test/unit/caps.c $(JUDGING_FIXTURE)
