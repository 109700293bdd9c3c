libcore_la_SOURCES += lib/rules/judge.h lib/rules/setting.c lib/rules/setting.h \
	lib/rules/verdict.c lib/rules/verdict.h
