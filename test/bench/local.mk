## The benchmarks. `make check` builds them, so that they keep compiling; only `make bench` runs them.
BENCH_TOOLS = test/bench/callers test/bench/client test/bench/fill_ledger test/bench/gate
BENCH_PLUGINS = test/bench/job_submit_probe.la test/bench/job_submit_stopwatch.la \
	test/bench/libnss_bench.la
EXTRA_PROGRAMS += $(BENCH_TOOLS)
check_LTLIBRARIES += $(BENCH_PLUGINS)
CLEANFILES += $(BENCH_TOOLS) bench-ledger-*.db
EXTRA_DIST += test/bench/run test/bench/common.bash test/bench/tree.bash test/bench/rows test/bench/hooks \
	test/bench/job_submit.lua test/bench/format_1_runs.sql

## libtool makes a shared object only of what has an -rpath.
BENCH_PLUGIN_LDFLAGS = $(PLUGIN_LDFLAGS) -rpath $(abs_builddir)
test_bench_job_submit_probe_la_SOURCES = test/bench/probe.c test/bench/request.c test/bench/request.h
test_bench_job_submit_probe_la_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
test_bench_job_submit_probe_la_LDFLAGS = $(BENCH_PLUGIN_LDFLAGS)
test_bench_job_submit_probe_la_LIBADD = $(CORE_LIBS) $(LAZY_BINDING)
test_bench_job_submit_stopwatch_la_SOURCES = test/bench/stopwatch.c
test_bench_job_submit_stopwatch_la_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
test_bench_job_submit_stopwatch_la_LDFLAGS = $(BENCH_PLUGIN_LDFLAGS)
test_bench_job_submit_stopwatch_la_LIBADD = $(LAZY_BINDING)
test_bench_libnss_bench_la_SOURCES = test/bench/users.c
test_bench_libnss_bench_la_LDFLAGS = $(BENCH_PLUGIN_LDFLAGS)
test_bench_client_SOURCES = test/bench/client.c test/bench/request.c test/bench/request.h

.PHONY: bench bench-tools
bench-tools: $(BENCH_TOOLS) $(BENCH_PLUGINS)
check-local: bench-tools
bench:
	MAKEFLAGS= $(srcdir)/test/bench/run $(ROWS)
