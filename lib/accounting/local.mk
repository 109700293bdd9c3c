libcore_la_SOURCES += \
	lib/accounting/balance.c lib/accounting/balance.h \
	lib/accounting/book.c lib/accounting/book.h \
	lib/accounting/holdings.c lib/accounting/holdings.h \
	lib/accounting/meter.c lib/accounting/meter.h \
	lib/accounting/run_spec.c lib/accounting/run_spec.h \
	lib/accounting/view.c lib/accounting/view.h
