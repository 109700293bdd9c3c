libcore_la_SOURCES += \
	lib/ledger/batch.h \
	lib/ledger/cursor.h \
	lib/ledger/database.c lib/ledger/database.h \
	lib/ledger/fail.c \
	lib/ledger/ledger.h \
	lib/ledger/lists.c lib/ledger/lists.h \
	lib/ledger/past.c lib/ledger/past.h \
	lib/ledger/scan.c lib/ledger/scan.h \
	lib/ledger/schema.c \
	lib/ledger/totals.c \
	lib/ledger/write.c
