libcore_la_SOURCES += \
	lib/accounting/balance.c lib/accounting/balance.h \
	lib/accounting/books.c lib/accounting/books.h \
	lib/accounting/carry.c lib/accounting/carry.h \
	lib/accounting/exhaustion.c lib/accounting/exhaustion.h \
	lib/accounting/grants.c lib/accounting/grants.h \
	lib/accounting/holdings.c lib/accounting/holdings.h \
	lib/accounting/load.c lib/accounting/load.h \
	lib/accounting/meter.c lib/accounting/meter.h \
	lib/accounting/meter_source.c \
	lib/accounting/price.c lib/accounting/price.h \
	lib/accounting/run_spec.c lib/accounting/run_spec.h \
	lib/accounting/segment.c lib/accounting/segment.h \
	lib/accounting/shortfall.c lib/accounting/shortfall.h \
	lib/accounting/shortfall_text.c \
	lib/accounting/table_charge.c \
	lib/accounting/table_load.c \
	lib/accounting/table_opening.c \
	lib/accounting/table_parts.h \
	lib/accounting/usage_table.c lib/accounting/usage_table.h \
	lib/accounting/usage_totals.c lib/accounting/usage_totals.h
