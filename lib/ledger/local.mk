libcore_la_SOURCES += lib/ledger/ledger.h lib/ledger/database.c lib/ledger/database.h \
	lib/ledger/schema.c lib/ledger/batch.h lib/ledger/write.c lib/ledger/cursor.h \
	lib/ledger/scan.c lib/ledger/scan.h lib/ledger/totals.c lib/ledger/lists.c \
	lib/ledger/past.c lib/ledger/past.h

EXTRA_PROGRAMS += test/bench/fill_ledger
test_bench_fill_ledger_LDADD = $(TOOL_LDADD)
CLEANFILES += test/bench/fill_ledger
