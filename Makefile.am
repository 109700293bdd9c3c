## The targets and their flags. Each folder's local.mk adds its files with +=, by paths from the top:
## libcore_la_SOURCES += lib/job/job.c lib/job/job.h, or check_PROGRAMS += test/unit/job for job.c.
## A plugin's or a command's own local.mk also adds it to slurmplugin_LTLIBRARIES or bin_PROGRAMS.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir) $(CORE_CFLAGS) $(CMOCKA_CFLAGS) $(SLURM_CPPFLAGS) \
	$(MARIADB_CFLAGS) -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 \
	-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56
AM_CFLAGS = -std=c11 -pthread $(WARNING_CFLAGS) $(SANITIZER_CFLAGS) $(SPEED_CFLAGS)

## Without NDEBUG, Slurm's headers call functions that a production slurmctld lacks.
SLURM_PRIVATE_CPPFLAGS = $(AM_CPPFLAGS) -DNDEBUG -isystem slurm-config -isystem $(SLURM_SOURCE)
PLUGIN_LDFLAGS = -module -avoid-version -shared
PLUGIN_LIBADD = libsitepolicy-controller.la $(LAZY_BINDING)
TOOL_LDADD = libtools.la libcore.la $(SLURM_LIBS) $(DL_LIBS)
UNIT_LDADD = $(TOOL_LDADD) $(CMOCKA_LIBS)

bin_PROGRAMS =
pkglib_LTLIBRARIES =
slurmplugin_LTLIBRARIES =
check_PROGRAMS =
check_LTLIBRARIES =
noinst_PROGRAMS =
EXTRA_PROGRAMS =
noinst_HEADERS =
dist_man_MANS =
nobase_dist_doc_DATA = README.md $(srcdir)/docs/*.md
dist_pkgdata_DATA =
nobase_dist_pkgdata_DATA =
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA =
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES = slurm-config/config.h
EXTRA_DIST = conf-examples debian docs lua scripts test/cluster test/upgrade slurm-sitepolicy.spec \
	plugins/job_submit/exports.sym plugins/priority/exports.sym plugins/gate/exports.sym \
	plugins/spank/exports.sym
AM_DISTCHECK_CONFIGURE_FLAGS = --with-slurm-source=$(SLURM_SOURCE) $(SLURM_PREFIX_OPTION)

## The core, and what only the commands need, which unit tests and fuzzers link too.
noinst_LTLIBRARIES = libcore.la libtools.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(CORE_LIBS)
libtools_la_SOURCES =

## The state that the controller's three plugins share. It outlives their being unloaded.
libsitepolicy_controller_la_SOURCES =
libsitepolicy_controller_la_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
libsitepolicy_controller_la_LDFLAGS = -avoid-version -Wl,-z,nodelete \
	-export-symbols-regex '^sitepolicy_'
libsitepolicy_controller_la_LIBADD = libcore.la $(LAZY_BINDING)

job_submit_sitepolicy_la_SOURCES =
job_submit_sitepolicy_la_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
job_submit_sitepolicy_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	-export-symbols $(srcdir)/plugins/job_submit/exports.sym
job_submit_sitepolicy_la_LIBADD = $(PLUGIN_LIBADD)
EXTRA_job_submit_sitepolicy_la_DEPENDENCIES = plugins/job_submit/exports.sym

priority_sitepolicy_la_SOURCES =
priority_sitepolicy_la_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
priority_sitepolicy_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	-export-symbols $(srcdir)/plugins/priority/exports.sym
priority_sitepolicy_la_LIBADD = $(PLUGIN_LIBADD)
EXTRA_priority_sitepolicy_la_DEPENDENCIES = plugins/priority/exports.sym

burst_buffer_sitepolicy_la_SOURCES =
burst_buffer_sitepolicy_la_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
burst_buffer_sitepolicy_la_LDFLAGS = $(PLUGIN_LDFLAGS) \
	-export-symbols $(srcdir)/plugins/gate/exports.sym
burst_buffer_sitepolicy_la_LIBADD = $(PLUGIN_LIBADD)
EXTRA_burst_buffer_sitepolicy_la_DEPENDENCIES = plugins/gate/exports.sym

## Every Slurm client loads this one, so it links nothing, not even a sanitizer.
spank_sitepolicy_la_SOURCES =
spank_sitepolicy_la_CFLAGS = -std=c11 $(WARNING_CFLAGS)
spank_sitepolicy_la_LDFLAGS = $(PLUGIN_LDFLAGS) -export-symbols $(srcdir)/plugins/spank/exports.sym
spank_sitepolicy_la_LIBADD = $(LAZY_BINDING)
EXTRA_spank_sitepolicy_la_DEPENDENCIES = plugins/spank/exports.sym

sitepolicy_SOURCES =
sitepolicy_LDADD = $(TOOL_LDADD)
myusage_SOURCES =
myusage_LDADD = $(TOOL_LDADD)

## Any other program is a unit test.
LDADD = $(UNIT_LDADD)
TESTS = $(check_PROGRAMS)
AM_TESTS_ENVIRONMENT = export CMOCKA_MESSAGE_OUTPUT=TAP;

## libtool relinks each plugin against the installed library, so that must be there first. The
## variable keeps automake from taking this for a rule that replaces its own.
install_plugins = install-slurmpluginLTLIBRARIES
$(install_plugins): install-pkglibLTLIBRARIES

## `make print-NAME` shows a variable, for scripts.
print-%:
	@echo $($*)

include lib/util/local.mk
include lib/job/local.mk
include lib/policy/local.mk
include lib/ledger/local.mk
include lib/accounting/local.mk
include lib/notice/local.mk
include lib/gate/local.mk
include lib/priority/local.mk
include lib/lua/local.mk
include lib/rules/local.mk
include lib/check/local.mk
include lib/query/local.mk
include lib/centre/local.mk
include lib/simulate/local.mk
include plugins/controller/local.mk
include plugins/controller/slurm/local.mk
include plugins/controller/runtime/local.mk
include plugins/controller/policy/local.mk
include plugins/controller/submit/local.mk
include plugins/controller/gate/local.mk
include plugins/controller/notice/local.mk
include plugins/controller/priority/local.mk
include plugins/controller/query/local.mk
include plugins/job_submit/local.mk
include plugins/priority/local.mk
include plugins/gate/local.mk
include plugins/spank/local.mk
include tools/common/local.mk
include tools/formats/local.mk
include tools/myusage/local.mk
include tools/sitepolicy/local.mk
include tools/sitepolicy/centre/local.mk
include tools/sitepolicy/check/local.mk
include tools/sitepolicy/convert/local.mk
include tools/sitepolicy/correct/local.mk
include tools/sitepolicy/describe/local.mk
include tools/sitepolicy/import/local.mk
include tools/sitepolicy/replay/local.mk
include tools/sitepolicy/simulate/local.mk
include tools/sitepolicy/test/local.mk
include tools/sitepolicy/usage/local.mk
include tools/sitepolicy/why/local.mk
include lua/local.mk
include conf-examples/local.mk
include test/unit/local.mk
include test/bench/local.mk
include test/fuzz/local.mk
include test/soak/local.mk
include test/oracle/local.mk
