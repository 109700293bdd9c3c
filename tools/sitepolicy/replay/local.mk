libtools_la_SOURCES += \
	tools/sitepolicy/replay/command.c \
	tools/sitepolicy/replay/effects.c tools/sitepolicy/replay/effects.h \
	tools/sitepolicy/replay/replay.c tools/sitepolicy/replay/replay.h
