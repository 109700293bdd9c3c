libcore_la_SOURCES += \
	lib/priority/formula.c lib/priority/formula.h \
	lib/priority/inputs.c lib/priority/inputs.h
