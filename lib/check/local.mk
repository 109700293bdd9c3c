libcore_la_SOURCES += \
	lib/check/accounts.c \
	lib/check/caps.c \
	lib/check/check.c lib/check/check.h \
	lib/check/budgets.c \
	lib/check/edits.c \
	lib/check/facts.c lib/check/facts.h \
	lib/check/grants.c \
	lib/check/logic.c \
	lib/check/mentions.c \
	lib/check/name_set.c lib/check/name_set.h \
	lib/check/names.c \
	lib/check/notices.c \
	lib/check/overlap.c \
	lib/check/partitions.c \
	lib/check/parts.h \
	lib/check/people.c \
	lib/check/plugins.c lib/check/plugins.h \
	lib/check/settings.c \
	lib/check/units.c
