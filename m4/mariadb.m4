dnl Finds the headers of MariaDB's client library, which only a centre with several clusters needs.
dnl Nothing links the library: `sitepolicy` loads it when it has to reach the centre's database.
dnl Defines HAVE_MARIADB, and sets MARIADB_CFLAGS, DL_LIBS and systemdunitdir.

AC_DEFUN([SITEPOLICY_MARIADB], [
  AC_ARG_WITH([mariadb],
    [AS_HELP_STRING([--without-mariadb], [leave out `sitepolicy sync', even if MariaDB is found])],
    [], [with_mariadb=check])
  AS_IF([test "$with_mariadb" != no], [
    PKG_CHECK_MODULES([MARIADB], [libmariadb >= 3], [
      AC_DEFINE([HAVE_MARIADB])
      AC_CHECK_LIB([dl], [dlopen], [AC_SUBST([DL_LIBS], [-ldl])])
    ], [
      AS_IF([test "$with_mariadb" = yes],
        [AC_MSG_ERROR([MariaDB's client library is missing: apt install libmariadb-dev, or dnf install mariadb-connector-c-devel])],
        [AC_MSG_NOTICE([without libmariadb-dev, clusters cannot share an allocation])])
    ])
  ])

  AC_ARG_WITH([systemdsystemunitdir],
    [AS_HELP_STRING([--with-systemdsystemunitdir=DIR],
      [where sitepolicy-sync.service goes @<:@PREFIX/lib/systemd/system@:>@])],
    [], [with_systemdsystemunitdir='${prefix}/lib/systemd/system'])
  AC_SUBST([systemdunitdir], [$with_systemdsystemunitdir])
])
