libtools_la_SOURCES += \
	tools/sitepolicy/describe/command.c \
	tools/sitepolicy/describe/describe.c tools/sitepolicy/describe/describe.h \
	tools/sitepolicy/describe/limits.c tools/sitepolicy/describe/limits.h \
	tools/sitepolicy/describe/markdown.c tools/sitepolicy/describe/markdown.h \
	tools/sitepolicy/describe/rules.c tools/sitepolicy/describe/rules.h \
	tools/sitepolicy/describe/units.c tools/sitepolicy/describe/units.h
