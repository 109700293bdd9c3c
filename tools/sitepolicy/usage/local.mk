libtools_la_SOURCES += \
	tools/sitepolicy/usage/burn.c tools/sitepolicy/usage/burn.h \
	tools/sitepolicy/usage/chart.c \
	tools/sitepolicy/usage/command.c \
	tools/sitepolicy/usage/html.c \
	tools/sitepolicy/usage/report.c tools/sitepolicy/usage/report.h \
	tools/sitepolicy/usage/sheet.c \
	tools/sitepolicy/usage/text.c
