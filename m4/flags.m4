dnl Compiler and linker flags: sets WARNING_CFLAGS, SANITIZER_CFLAGS, SPEED_CFLAGS and LAZY_BINDING.

AC_DEFUN([SITEPOLICY_FLAGS], [
  AC_SUBST([WARNING_CFLAGS], ["-Wall -Wextra -Wformat-security"])
  AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
  AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])

  AC_ARG_ENABLE([lock-checks],
    [AS_HELP_STRING([--enable-lock-checks], [check that each function has its locks, for the tests])])
  AS_IF([test "$enable_lock_checks" = yes], [AC_DEFINE([LOCK_CHECKS])])

  AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers=LIST],
      [build with -fsanitize=LIST, such as address,undefined or thread])],
    [], [enable_sanitizers=no])
  AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
  AS_IF([test "$enable_sanitizers" != no],
    [SANITIZER_CFLAGS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"])
  AC_SUBST([SANITIZER_CFLAGS])

  dnl Only the plugins' entry points are exported, so nothing can take the place of our functions.
  AC_SUBST([SPEED_CFLAGS], ["-fno-semantic-interposition"])

  dnl Plugins name functions that only some Slurm programs have. This goes in LIBADD, which comes
  dnl after a packager's LDFLAGS and so wins over their -z now.
  AC_SUBST([LAZY_BINDING], ["-Wl,-z,lazy"])
])
