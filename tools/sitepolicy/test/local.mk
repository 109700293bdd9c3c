libtools_la_SOURCES += \
	tools/sitepolicy/test/cases.c tools/sitepolicy/test/cases.h \
	tools/sitepolicy/test/cases_run.c \
	tools/sitepolicy/test/command.c
