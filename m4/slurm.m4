dnl Finds the installed Slurm: its public headers, libslurm, its version and where plugins go.
dnl Sets SLURM_CPPFLAGS, SLURM_LIBS, SLURM_VERSION and slurmplugindir.

AC_DEFUN([SITEPOLICY_SLURM], [
  AC_ARG_WITH([slurm],
    [AS_HELP_STRING([--with-slurm=PREFIX], [where Slurm is installed, if not under /usr])],
    [SLURM_CPPFLAGS="-isystem $withval/include"
     AC_SUBST([SLURM_PREFIX_OPTION], ["--with-slurm=$withval"])
     slurm_libdir=$withval/lib
     AS_IF([test -e "$withval/lib64/libslurm.so"], [slurm_libdir=$withval/lib64])
     slurm_search="-L$slurm_libdir"
     SLURM_LIBS="$slurm_search -R$slurm_libdir"])
  AC_SUBST([SLURM_CPPFLAGS])
  AC_SUBST([SLURM_LIBS], ["$SLURM_LIBS -lslurm"])

  saved_CPPFLAGS=$CPPFLAGS saved_LDFLAGS=$LDFLAGS
  CPPFLAGS="$SLURM_CPPFLAGS $CPPFLAGS" LDFLAGS="$slurm_search $LDFLAGS"
  slurm_advice="Install libslurm-dev (Debian, Ubuntu), or slurm-smd-dev or slurm-devel (Slurm's own packages), or name Slurm's prefix with --with-slurm=PREFIX."
  AC_CHECK_HEADER([slurm/slurm.h], [], [AC_MSG_ERROR([slurm/slurm.h is missing.
$slurm_advice])], [/* alone */])
  AC_CHECK_LIB([slurm], [slurm_api_version], [:], [AC_MSG_ERROR([libslurm is missing.
$slurm_advice])])

  AC_MSG_CHECKING([the installed Slurm's version])
  AC_COMPUTE_INT([slurm_number], [SLURM_VERSION_NUMBER], [#include <slurm/slurm_version.h>],
    [slurm_number=0])
  SLURM_VERSION=$(printf '%d.%02d.%d' \
    $((slurm_number / 65536)) $((slurm_number / 256 % 256)) $((slurm_number % 256)))
  AC_MSG_RESULT([$SLURM_VERSION])
  AC_SUBST([SLURM_VERSION])
  AS_IF([test "$slurm_number" -lt $((0x160500))],
    [AC_MSG_ERROR([the installed Slurm is too old: the plugins need 22.05 or later.])])
  CPPFLAGS=$saved_CPPFLAGS LDFLAGS=$saved_LDFLAGS

  AC_ARG_WITH([slurm-plugindir],
    [AS_HELP_STRING([--with-slurm-plugindir=DIR],
      [where the plugins go: a folder in Slurm's PluginDir @<:@LIBDIR/slurm@:>@])],
    [slurmplugindir=$withval], [slurmplugindir='${libdir}/slurm'])
  AC_SUBST([slurmplugindir])
])
