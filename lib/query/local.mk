libcore_la_SOURCES += \
	lib/query/query.c lib/query/query.h \
	lib/query/statement.c lib/query/statement.h \
	lib/query/why.c lib/query/why.h
