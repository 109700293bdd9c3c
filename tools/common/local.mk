libtools_la_SOURCES += tools/common/command.c tools/common/command.h \
	tools/common/installation.c tools/common/installation.h \
	tools/common/progress.c tools/common/progress.h tools/common/table.c tools/common/table.h
libtools_la_SOURCES += tools/common/answer.c tools/common/answer.h tools/common/ask.c \
	tools/common/ask.h
check_PROGRAMS += test/unit/table
