libcore_la_SOURCES += \
	lib/ledger/amend.c lib/ledger/amend.h \
	lib/ledger/batch.h \
	lib/ledger/correct.c lib/ledger/correct.h \
	lib/ledger/corrections.c lib/ledger/corrections.h \
	lib/ledger/cursor.h \
	lib/ledger/database.c lib/ledger/database.h \
	lib/ledger/fail.c \
	lib/ledger/figures.c lib/ledger/figures.h \
	lib/ledger/keyed.c lib/ledger/keyed.h \
	lib/ledger/ledger.h \
	lib/ledger/lists.c lib/ledger/lists.h \
	lib/ledger/notices.c lib/ledger/notices.h \
	lib/ledger/old_units.c lib/ledger/old_units.h \
	lib/ledger/past.c lib/ledger/past.h \
	lib/ledger/profiles.c lib/ledger/profiles.h \
	lib/ledger/refund_ended.c \
	lib/ledger/reprice.c \
	lib/ledger/scan.c lib/ledger/scan.h \
	lib/ledger/schema.c \
	lib/ledger/span_row.c lib/ledger/span_row.h \
	lib/ledger/totals.c \
	lib/ledger/walk.c lib/ledger/walk.h \
	lib/ledger/write.c
