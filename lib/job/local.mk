libcore_la_SOURCES += \
	lib/job/alike.h \
	lib/job/array.c lib/job/array.h \
	lib/job/cluster.c lib/job/cluster.h \
	lib/job/demand.c lib/job/demand.h \
	lib/job/end_state.c lib/job/end_state.h \
	lib/job/estimate.c lib/job/estimate.h \
	lib/job/estimates.c lib/job/estimates.h \
	lib/job/field.c lib/job/field.h \
	lib/job/field_table.c \
	lib/job/fields.def \
	lib/job/fit.c \
	lib/job/footprint.c lib/job/footprint.h \
	lib/job/gpu_list.c lib/job/gpu_list.h \
	lib/job/gpu_type.c lib/job/gpu_type.h \
	lib/job/gpu_weight.c \
	lib/job/gres.c lib/job/gres.h \
	lib/job/identity.h \
	lib/job/job.c lib/job/job.h \
	lib/job/setters.c lib/job/setters.h \
	lib/job/shares.c \
	lib/job/size.c \
	lib/job/usable.c lib/job/usable.h \
	lib/job/wording.c lib/job/wording.h
