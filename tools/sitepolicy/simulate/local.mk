libtools_la_SOURCES += \
	tools/sitepolicy/simulate/caveats.c \
	tools/sitepolicy/simulate/charts.c tools/sitepolicy/simulate/charts.h \
	tools/sitepolicy/simulate/command.c \
	tools/sitepolicy/simulate/groups.c tools/sitepolicy/simulate/groups.h \
	tools/sitepolicy/simulate/print.c tools/sitepolicy/simulate/print.h \
	tools/sitepolicy/simulate/report.c tools/sitepolicy/simulate/report.h \
	tools/sitepolicy/simulate/sections.c tools/sitepolicy/simulate/sections.h \
	tools/sitepolicy/simulate/trace.c tools/sitepolicy/simulate/trace.h \
	tools/sitepolicy/simulate/trace_sacct.c \
	tools/sitepolicy/simulate/trace_swf.c
