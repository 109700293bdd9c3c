libcore_la_SOURCES += \
	lib/gate/caps.c lib/gate/caps.h \
	lib/gate/gate.c lib/gate/gate.h
