libcore_la_SOURCES += lib/rules/account.c lib/rules/check.c lib/rules/gpus.c lib/rules/judge.c \
	lib/rules/judge.h lib/rules/judging.c lib/rules/judging.h lib/rules/options.c \
	lib/rules/placement.c lib/rules/rewrite.c lib/rules/setting.c lib/rules/setting.h \
	lib/rules/steps.c \
	lib/rules/update.c lib/rules/verdict.c lib/rules/verdict.h lib/rules/wording.c \
	lib/rules/wording.h

JUDGING_FIXTURE = test/unit/judging_fixture.c test/unit/judging_fixture.h
check_PROGRAMS += test/unit/judging test/unit/reading
test_unit_judging_SOURCES = test/unit/judging.c $(JUDGING_FIXTURE)
test_unit_reading_SOURCES = test/unit/reading.c $(JUDGING_FIXTURE)
