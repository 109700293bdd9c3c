## The oracle's driver and clock. Only test/oracle/record builds them, as the driver speaks the
## private protocol of one Slurm release. That script sets SLURM_PRIVATE_LIBDIR.
EXTRA_PROGRAMS += test/oracle/driver
test_oracle_driver_SOURCES = test/oracle/driver.c test/oracle/controller.c test/oracle/controller.h
test_oracle_driver_CPPFLAGS = $(SLURM_PRIVATE_CPPFLAGS)
test_oracle_driver_LDADD = libtools.la libcore.la -lslurmfull
test_oracle_driver_LDFLAGS = -L$(SLURM_PRIVATE_LIBDIR) -R$(SLURM_PRIVATE_LIBDIR)
EXTRA_LTLIBRARIES += test/oracle/libclock.la
test_oracle_libclock_la_SOURCES = test/oracle/clock.c test/oracle/clock.h
test_oracle_libclock_la_LDFLAGS = $(PLUGIN_LDFLAGS) -rpath $(abs_builddir)
CLEANFILES += test/oracle/driver test/oracle/libclock.la
EXTRA_DIST += test/oracle/record test/oracle/compare test/oracle/compare.jq \
	test/oracle/windows.bash test/oracle/windows.txt \
	test/oracle/clusters test/oracle/policies test/oracle/golden
