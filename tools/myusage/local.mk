bin_PROGRAMS += myusage
myusage_SOURCES += \
	tools/myusage/caps.c tools/myusage/caps.h \
	tools/myusage/myusage.c
dist_man_MANS += docs/man/myusage.1
