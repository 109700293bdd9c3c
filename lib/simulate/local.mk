## Only the commands simulate, so the controller does not carry this.
libtools_la_SOURCES += \
	lib/simulate/backfill.c \
	lib/simulate/closures.c lib/simulate/closures.h \
	lib/simulate/comparison.c lib/simulate/comparison.h \
	lib/simulate/gating.c \
	lib/simulate/holders.c \
	lib/simulate/machine.c lib/simulate/machine.h \
	lib/simulate/main_scheduler.c \
	lib/simulate/node_set.h \
	lib/simulate/nodes.c lib/simulate/nodes.h \
	lib/simulate/placement.c lib/simulate/placement.h \
	lib/simulate/plan.c lib/simulate/plan.h \
	lib/simulate/queue.c \
	lib/simulate/ranking.c \
	lib/simulate/results.c lib/simulate/results.h \
	lib/simulate/runs.c \
	lib/simulate/shape.c lib/simulate/shape.h \
	lib/simulate/simulate.c lib/simulate/simulate.h \
	lib/simulate/state.h \
	lib/simulate/statistics.c lib/simulate/statistics.h \
	lib/simulate/workload.c lib/simulate/workload.h
