libsitepolicy_controller_la_SOURCES += \
	plugins/controller/notice/notifier.c plugins/controller/notice/notifier.h
