slurmplugin_LTLIBRARIES += priority_sitepolicy.la
priority_sitepolicy_la_SOURCES += plugins/priority/priority.c
EXTRA_DIST += plugins/priority/exports.sym
