libcore_la_SOURCES += lib/ledger/ledger.h lib/ledger/database.c lib/ledger/database.h \
	lib/ledger/schema.c lib/ledger/batch.h lib/ledger/write.c lib/ledger/cursor.h \
	lib/ledger/scan.c lib/ledger/scan.h lib/ledger/totals.c lib/ledger/lists.c \
	lib/ledger/past.c lib/ledger/past.h

LEDGER_FIXTURE = test/unit/ledger_fixture.c test/unit/ledger_fixture.h
check_PROGRAMS += test/unit/ledger test/unit/ledger_faults test/unit/ledger_past
test_unit_ledger_SOURCES = test/unit/ledger.c $(LEDGER_FIXTURE)
test_unit_ledger_faults_SOURCES = test/unit/ledger_faults.c $(LEDGER_FIXTURE)
test_unit_ledger_past_SOURCES = test/unit/ledger_past.c $(LEDGER_FIXTURE)
EXTRA_DIST += test/unit/ledger_format_1.sql
