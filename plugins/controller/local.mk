pkglib_LTLIBRARIES += libsitepolicy-controller.la
