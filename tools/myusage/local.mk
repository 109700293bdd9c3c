bin_PROGRAMS += myusage
myusage_SOURCES += tools/myusage/myusage.c
