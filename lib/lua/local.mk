libcore_la_SOURCES += lib/lua/api.c lib/lua/api_site.c lib/lua/api_time.c lib/lua/arena.c \
	lib/lua/arena.h lib/lua/findings.c \
	lib/lua/hooks.c lib/lua/hooks.h lib/lua/host.h lib/lua/job_object.c \
	lib/lua/library.c lib/lua/library.h lib/lua/modules.c lib/lua/sandbox.c lib/lua/sandbox.h \
	lib/lua/trace.c lib/lua/trace.h lib/lua/values.c
libcore_la_LIBADD += -lrt -ldl

LUA_FIXTURE = test/unit/lua_fixture.c test/unit/lua_fixture.h
check_PROGRAMS += test/unit/lua_api test/unit/lua_arena test/unit/lua_containment \
	test/unit/lua_loading test/unit/lua_stubs
test_unit_lua_api_SOURCES = test/unit/lua_api.c $(LUA_FIXTURE)
test_unit_lua_containment_SOURCES = test/unit/lua_containment.c $(LUA_FIXTURE)
test_unit_lua_loading_SOURCES = test/unit/lua_loading.c $(LUA_FIXTURE)
test_unit_lua_stubs_SOURCES = test/unit/lua_stubs.c $(LUA_FIXTURE)
EXTRA_DIST += test/unit/lua_stubs.lua
