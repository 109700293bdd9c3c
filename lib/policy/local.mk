libcore_la_SOURCES += lib/policy/condition.c lib/policy/condition.h lib/policy/decision.c \
	lib/policy/decision.h lib/policy/document.c lib/policy/document.h lib/policy/features.c \
	lib/policy/features.h lib/policy/parse.c lib/policy/parse.h lib/policy/parse_limits.c \
	lib/policy/parse_rules.c lib/policy/parse_selector.c lib/policy/parse_zone.c \
	lib/policy/policy.c lib/policy/policy.h lib/policy/roster.c lib/policy/site.c \
	lib/policy/site.h lib/policy/sources.c
dist_pkgdata_DATA += lib/policy/sitepolicy.schema.json
dist_man_MANS += docs/man/sitepolicy.json.5

POLICY_FIXTURE = test/unit/policy_fixture.c test/unit/policy_fixture.h
EXTRA_DIST += test/unit/policy_full.json
check_PROGRAMS += test/unit/policy_condition test/unit/policy_parse test/unit/policy_schema \
	test/unit/policy_sources
test_unit_policy_condition_SOURCES = test/unit/policy_condition.c $(POLICY_FIXTURE)
test_unit_policy_parse_SOURCES = test/unit/policy_parse.c $(POLICY_FIXTURE)
test_unit_policy_schema_SOURCES = test/unit/policy_schema.c $(POLICY_FIXTURE)
test_unit_policy_sources_SOURCES = test/unit/policy_sources.c $(POLICY_FIXTURE)
