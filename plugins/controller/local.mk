pkglib_LTLIBRARIES += libsitepolicy-controller.la
libsitepolicy_controller_la_SOURCES += \
	plugins/controller/controller.h \
	plugins/controller/lifecycle.c
