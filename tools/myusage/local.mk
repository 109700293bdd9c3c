bin_PROGRAMS += myusage
myusage_SOURCES += \
	tools/myusage/caps.c tools/myusage/caps.h \
	tools/myusage/figures.c tools/myusage/figures.h \
	tools/myusage/myusage.c \
	tools/myusage/tables.c tools/myusage/tables.h
dist_man_MANS += docs/man/myusage.1
