slurmplugin_LTLIBRARIES += burst_buffer_sitepolicy.la
burst_buffer_sitepolicy_la_SOURCES += plugins/gate/gate.c
EXTRA_DIST += plugins/gate/exports.sym
