libtools_la_SOURCES += \
	tools/common/answer.c tools/common/answer.h \
	tools/common/ask.c tools/common/ask.h \
	tools/common/command.c tools/common/command.h \
	tools/common/csv.c tools/common/csv.h \
	tools/common/html.c tools/common/html.h \
	tools/common/installation.c tools/common/installation.h \
	tools/common/offline_judge.c tools/common/offline_judge.h \
	tools/common/progress.c tools/common/progress.h \
	tools/common/table.c tools/common/table.h
