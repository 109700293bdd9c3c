libcore_la_SOURCES += \
	lib/gate/census.c lib/gate/census.h \
	lib/gate/demote.c lib/gate/demote.h \
	lib/gate/dirty.c lib/gate/dirty.h \
	lib/gate/gate.c lib/gate/gate.h \
	lib/gate/in_the_way.c lib/gate/in_the_way.h \
	lib/gate/keeper.c lib/gate/keeper.h \
	lib/gate/kept_hours.c lib/gate/kept_hours.h \
	lib/gate/lines.c lib/gate/lines.h \
	lib/gate/node_limit.c lib/gate/node_limit.h \
	lib/gate/obstacle.c lib/gate/obstacle.h \
	lib/gate/order.c lib/gate/order.h \
	lib/gate/outlook.c lib/gate/outlook.h \
	lib/gate/parked.c lib/gate/parked.h \
	lib/gate/queued.c lib/gate/queued.h \
	lib/gate/rank.h \
	lib/gate/reason.c lib/gate/reason.h \
	lib/gate/recheck.c lib/gate/recheck.h \
	lib/gate/release.c lib/gate/release.h \
	lib/gate/running.c lib/gate/running.h \
	lib/gate/timeline.c lib/gate/timeline.h
