libtools_la_SOURCES += \
	tools/sitepolicy/check/command.c \
	tools/sitepolicy/check/installation.c tools/sitepolicy/check/installation.h \
	tools/sitepolicy/check/live.c tools/sitepolicy/check/live.h \
	tools/sitepolicy/check/plugin_version.c tools/sitepolicy/check/plugin_version.h
