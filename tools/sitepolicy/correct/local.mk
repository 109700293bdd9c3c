libtools_la_SOURCES += \
	tools/sitepolicy/correct/charge.c \
	tools/sitepolicy/correct/job_names.c tools/sitepolicy/correct/job_names.h \
	tools/sitepolicy/correct/of_jobs.c \
	tools/sitepolicy/correct/reprice.c \
	tools/sitepolicy/correct/request.c tools/sitepolicy/correct/request.h \
	tools/sitepolicy/correct/result.c tools/sitepolicy/correct/result.h
