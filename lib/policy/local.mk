libcore_la_SOURCES += lib/policy/condition.c lib/policy/condition.h lib/policy/decision.c \
	lib/policy/decision.h lib/policy/document.c lib/policy/document.h lib/policy/features.c \
	lib/policy/features.h lib/policy/parse.c lib/policy/parse.h lib/policy/parse_limits.c \
	lib/policy/parse_rules.c lib/policy/parse_selector.c lib/policy/parse_zone.c \
	lib/policy/policy.c lib/policy/policy.h lib/policy/roster.c lib/policy/site.c \
	lib/policy/site.h lib/policy/sources.c
