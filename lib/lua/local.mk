libcore_la_SOURCES += \
	lib/lua/api.c \
	lib/lua/api_site.c \
	lib/lua/api_time.c \
	lib/lua/arena.c lib/lua/arena.h \
	lib/lua/findings.c \
	lib/lua/hooks.c lib/lua/hooks.h \
	lib/lua/host.h \
	lib/lua/job_object.c \
	lib/lua/library.c lib/lua/library.h \
	lib/lua/modules.c \
	lib/lua/sandbox.c lib/lua/sandbox.h \
	lib/lua/trace.c lib/lua/trace.h \
	lib/lua/values.c
libcore_la_LIBADD += -lrt -ldl
