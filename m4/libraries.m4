dnl Finds the libraries that the core links, and cmocka for the unit tests.
dnl Sets CORE_CFLAGS, CORE_LIBS, CMOCKA_CFLAGS, CMOCKA_LIBS and the conditional HAVE_CMOCKA.

dnl SITEPOLICY_MISSING(WHAT, DEBIAN-PACKAGE, RPM-PACKAGE)
AC_DEFUN([SITEPOLICY_MISSING], [
  sitepolicy_missing="$sitepolicy_missing
  $1: apt install $2, or dnf install $3"])

AC_DEFUN([SITEPOLICY_LIBRARIES], [
  m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing: install pkgconf])])
  PKG_PROG_PKG_CONFIG
  AS_IF([test -z "$PKG_CONFIG"], [SITEPOLICY_MISSING([pkg-config], [pkgconf], [pkgconf])])

  PKG_CHECK_MODULES([GLIB], [glib-2.0 >= 2.56], [],
    [SITEPOLICY_MISSING([GLib 2.56 or later], [libglib2.0-dev], [glib2-devel])])
  PKG_CHECK_MODULES([JANSSON], [jansson], [],
    [SITEPOLICY_MISSING([jansson], [libjansson-dev], [jansson-devel])])
  dnl Not every system's libcsv has a pkg-config file.
  AC_CHECK_LIB([csv], [csv_parse], [CSV_LIBS=-lcsv],
    [SITEPOLICY_MISSING([libcsv], [libcsv-dev], [libcsv-devel])])
  PKG_CHECK_MODULES([SQLITE], [sqlite3], [],
    [SITEPOLICY_MISSING([SQLite], [libsqlite3-dev], [sqlite-devel])])
  PKG_CHECK_MODULES([LUA], [lua5.4], [],
    [PKG_CHECK_MODULES([LUA], [lua >= 5.4 lua < 5.5], [],
      [SITEPOLICY_MISSING([Lua 5.4], [liblua5.4-dev], [lua-devel])])])
  AS_IF([test -n "$sitepolicy_missing"], [AC_MSG_ERROR([these are missing:$sitepolicy_missing])])

  dnl The mail program must inherit none of slurmctld's files.
  AC_CHECK_FUNC([posix_spawn_file_actions_addclosefrom_np], [],
    [AC_MSG_ERROR([glibc 2.34 or later is needed, as in RHEL 9, Debian 12 and Ubuntu 22.04])])

  AC_SUBST([CORE_CFLAGS], ["$GLIB_CFLAGS $JANSSON_CFLAGS $SQLITE_CFLAGS $LUA_CFLAGS"])
  AC_SUBST([CORE_LIBS], ["$GLIB_LIBS $JANSSON_LIBS $CSV_LIBS $SQLITE_LIBS $LUA_LIBS -lm"])

  PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes],
    [AC_MSG_WARN([make check needs cmocka: apt install libcmocka-dev, or dnf install libcmocka-devel])])
  AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
])
