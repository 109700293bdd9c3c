slurmplugin_LTLIBRARIES += spank_sitepolicy.la
spank_sitepolicy_la_SOURCES += plugins/spank/spank.c
EXTRA_DIST += plugins/spank/exports.sym
dist_man_MANS += docs/man/sitepolicy-options.7
