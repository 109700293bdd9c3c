libcore_la_SOURCES += \
	lib/caps/caps.c lib/caps/caps.h \
	lib/caps/gate.c lib/caps/gate.h \
	lib/caps/holdings.c lib/caps/holdings.h
