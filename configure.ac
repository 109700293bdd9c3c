dnl What the build needs from the machine. Each SITEPOLICY_ macro has a file in m4/.
AC_PREREQ([2.69])
AC_INIT([slurm-sitepolicy], [1.1.0])
AC_CONFIG_SRCDIR([m4/slurm.m4])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
LT_INIT([disable-static])

SITEPOLICY_LIBRARIES
SITEPOLICY_MARIADB
SITEPOLICY_SLURM
SITEPOLICY_SLURM_SOURCE
SITEPOLICY_FLAGS

dnl There is no config.h, because Slurm's private headers include one of their own.
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([building for Slurm $SLURM_VERSION, with its source in $SLURM_SOURCE])
