dnl Checks the Slurm source that supplies the private headers. They fix the layout of slurmctld's
dnl records, so the source must be of exactly the installed version. Sets SLURM_SOURCE.

AC_DEFUN([SITEPOLICY_SLURM_SOURCE], [
  AC_REQUIRE([SITEPOLICY_SLURM])
  AC_ARG_WITH([slurm-source],
    [AS_HELP_STRING([--with-slurm-source=DIR],
      [unpacked source of the installed Slurm; it need not be configured])])
  source_advice="Unpack the source of Slurm $SLURM_VERSION (apt-get source slurm-wlm, or the tarball that your Slurm was built from) and name its folder with --with-slurm-source=DIR."

  AS_CASE([$with_slurm_source], [""|yes|no],
    [AC_MSG_ERROR([the plugins need Slurm's private headers, which Slurm does not install.
$source_advice])])
  AS_IF([test ! -r "$with_slurm_source/META" || test ! -r "$with_slurm_source/src/slurmctld/slurmctld.h"],
    [AC_MSG_ERROR([$with_slurm_source is not a Slurm source: it lacks META or src/slurmctld/slurmctld.h.
$source_advice])])
  AC_SUBST([SLURM_SOURCE], [$(cd "$with_slurm_source" && pwd)])

  AC_MSG_CHECKING([the Slurm source's version])
  source_version=$($AWK '{ meta@<:@$(1)@:>@ = $(2) }
    END { printf "%d.%02d.%d", meta@<:@"Major:"@:>@, meta@<:@"Minor:"@:>@, meta@<:@"Micro:"@:>@ }' \
    "$SLURM_SOURCE/META")
  AC_MSG_RESULT([$source_version])
  AS_IF([test "$source_version" != "$SLURM_VERSION"],
    [AC_MSG_ERROR([the source in $SLURM_SOURCE is Slurm $source_version, but the installed Slurm is $SLURM_VERSION.
$source_advice])])

  dnl The private headers include a config.h, but need nothing from it.
  AC_CONFIG_COMMANDS([slurm-config/config.h],
    [test -e slurm-config/config.h || : >slurm-config/config.h])
])
