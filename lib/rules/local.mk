libcore_la_SOURCES += \
	lib/rules/account.c \
	lib/rules/allocations.c lib/rules/allocations.h \
	lib/rules/append.c lib/rules/append.h \
	lib/rules/bound.c \
	lib/rules/caps.c lib/rules/caps.h \
	lib/rules/forecast.c lib/rules/forecast.h \
	lib/rules/gpus.c \
	lib/rules/judge.c lib/rules/judge.h \
	lib/rules/judging.c lib/rules/judging.h \
	lib/rules/options.c \
	lib/rules/placement.c \
	lib/rules/rewrite.c \
	lib/rules/site.c lib/rules/site.h \
	lib/rules/steps.c \
	lib/rules/update.c
