libcore_la_SOURCES += \
	lib/query/caps.c lib/query/caps.h \
	lib/query/managed.c lib/query/managed.h \
	lib/query/members.c lib/query/members.h \
	lib/query/query.c lib/query/query.h \
	lib/query/statement.c lib/query/statement.h \
	lib/query/wait.c lib/query/wait.h \
	lib/query/why.c lib/query/why.h
