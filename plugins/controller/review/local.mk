libsitepolicy_controller_la_SOURCES += \
	plugins/controller/review/gather.c plugins/controller/review/gather.h \
	plugins/controller/review/reviewer.c plugins/controller/review/reviewer.h
