libtools_la_SOURCES += \
	tools/sitepolicy/describe/command.c \
	tools/sitepolicy/describe/describe.c tools/sitepolicy/describe/describe.h \
	tools/sitepolicy/describe/rules.c
