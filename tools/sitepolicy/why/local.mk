libtools_la_SOURCES += \
	tools/sitepolicy/why/command.c \
	tools/sitepolicy/why/reasons.c tools/sitepolicy/why/reasons.h
