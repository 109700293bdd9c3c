libtools_la_SOURCES += \
	tools/sitepolicy/import/command.c \
	tools/sitepolicy/import/import.c tools/sitepolicy/import/import.h \
	tools/sitepolicy/import/outcome.c tools/sitepolicy/import/outcome.h
