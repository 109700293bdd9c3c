libsitepolicy_controller_la_SOURCES += plugins/controller/record.c plugins/controller/record.h \
	plugins/controller/alike.h plugins/controller/budget.c plugins/controller/budget.h \
	plugins/controller/carried.c plugins/controller/carried.h \
	plugins/controller/points.c plugins/controller/points.h \
	plugins/controller/rating.c plugins/controller/rating.h \
	plugins/controller/scoring.c plugins/controller/scoring.h \
	plugins/controller/directory.c plugins/controller/directory.h \
	plugins/controller/submit/ruling.c plugins/controller/submit/ruling.h \
	plugins/controller/submit/answer.c plugins/controller/submit/environment.c \
	plugins/controller/submit/association.c plugins/controller/submit/association.h \
	plugins/controller/submit/modify.c plugins/controller/submit/read.c \
	plugins/controller/submit/request.h plugins/controller/submit/submit.c \
	plugins/controller/submit/write.c
