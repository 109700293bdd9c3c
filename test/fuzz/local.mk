## libFuzzer targets. scripts/fuzz builds them, with clang, in a build folder of their own.
FUZZERS = test/fuzz/cases test/fuzz/decision test/fuzz/gres test/fuzz/lua test/fuzz/policy \
	test/fuzz/query test/fuzz/sacct test/fuzz/slurm_conf test/fuzz/submission
FUZZERS += test/fuzz/convert test/fuzz/formula test/fuzz/simulate test/fuzz/tables
EXTRA_PROGRAMS += $(FUZZERS)
EXTRA_LTLIBRARIES = libfuzz.la
libfuzz_la_SOURCES = test/fuzz/fuzz.c test/fuzz/fuzz.h
FUZZ_LDADD = libfuzz.la $(TOOL_LDADD)
test_fuzz_cases_LDADD = $(FUZZ_LDADD)
test_fuzz_convert_LDADD = $(FUZZ_LDADD)
test_fuzz_decision_LDADD = $(FUZZ_LDADD)
test_fuzz_formula_LDADD = $(FUZZ_LDADD)
test_fuzz_gres_LDADD = $(FUZZ_LDADD)
test_fuzz_lua_LDADD = $(FUZZ_LDADD)
test_fuzz_policy_LDADD = $(FUZZ_LDADD)
test_fuzz_query_LDADD = $(FUZZ_LDADD)
test_fuzz_sacct_LDADD = $(FUZZ_LDADD)
test_fuzz_simulate_LDADD = $(FUZZ_LDADD)
test_fuzz_slurm_conf_LDADD = $(FUZZ_LDADD)
test_fuzz_submission_LDADD = $(FUZZ_LDADD)
test_fuzz_tables_LDADD = $(FUZZ_LDADD)
EXTRA_DIST += test/fuzz/seeds test/fuzz/site test/fuzz/words.dict
CLEANFILES += $(FUZZERS) libfuzz.la

.PHONY: fuzz
fuzz:
	MAKEFLAGS= $(srcdir)/scripts/fuzz $(FUZZ_OPTIONS)
