libcore_la_SOURCES += lib/ledger/lists.h \
	lib/query/query.c lib/query/query.h \
	lib/query/statement.c lib/query/statement.h
