libcore_la_SOURCES += \
	lib/accounting/balance.c lib/accounting/balance.h \
	lib/accounting/exhaustion.c lib/accounting/exhaustion.h \
	lib/accounting/grants.c lib/accounting/grants.h \
	lib/accounting/holdings.c lib/accounting/holdings.h \
	lib/accounting/load.c lib/accounting/load.h \
	lib/accounting/meter.c lib/accounting/meter.h \
	lib/accounting/price.c lib/accounting/price.h \
	lib/accounting/run_spec.c lib/accounting/run_spec.h \
	lib/accounting/segment.c lib/accounting/segment.h \
	lib/accounting/usage_table.c lib/accounting/usage_table.h \
	lib/accounting/usage_totals.c lib/accounting/usage_totals.h
