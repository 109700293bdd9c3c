libsitepolicy_controller_la_SOURCES += \
	plugins/controller/submit/answer.c \
	plugins/controller/submit/environment.c \
	plugins/controller/submit/modify.c \
	plugins/controller/submit/read.c \
	plugins/controller/submit/request.h \
	plugins/controller/submit/shared_verdict.c plugins/controller/submit/shared_verdict.h \
	plugins/controller/submit/submit.c \
	plugins/controller/submit/write.c
