libtools_la_SOURCES += \
	tools/sitepolicy/replay/charging.c tools/sitepolicy/replay/charging.h \
	tools/sitepolicy/replay/command.c \
	tools/sitepolicy/replay/effects.c tools/sitepolicy/replay/effects.h \
	tools/sitepolicy/replay/exhausted.c tools/sitepolicy/replay/exhausted.h \
	tools/sitepolicy/replay/replay.c tools/sitepolicy/replay/replay.h
