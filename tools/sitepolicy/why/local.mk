libtools_la_SOURCES += \
	tools/sitepolicy/why/command.c \
	tools/sitepolicy/why/names.c tools/sitepolicy/why/names.h \
	tools/sitepolicy/why/queue.c tools/sitepolicy/why/queue.h \
	tools/sitepolicy/why/reasons.c tools/sitepolicy/why/reasons.h \
	tools/sitepolicy/why/waiting.c tools/sitepolicy/why/waiting.h
