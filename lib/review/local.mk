libcore_la_SOURCES += lib/review/accounts.c lib/review/facts.c lib/review/facts.h \
	lib/review/grants.c lib/review/logic.c lib/review/mentions.c \
	lib/review/name_set.c lib/review/name_set.h \
	lib/review/names.c lib/review/overlap.c lib/review/partitions.c lib/review/parts.h \
	lib/review/people.c lib/review/review.c lib/review/review.h lib/review/settings.c
