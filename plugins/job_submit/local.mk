slurmplugin_LTLIBRARIES += job_submit_sitepolicy.la
job_submit_sitepolicy_la_SOURCES += plugins/job_submit/job_submit.c
EXTRA_DIST += plugins/job_submit/exports.sym
