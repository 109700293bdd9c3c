libsitepolicy_controller_la_SOURCES += \
	plugins/controller/slurm/accounts.c plugins/controller/slurm/accounts.h \
	plugins/controller/slurm/association.c plugins/controller/slurm/association.h \
	plugins/controller/slurm/choices.c plugins/controller/slurm/choices.h \
	plugins/controller/slurm/client_identity.c plugins/controller/slurm/client_identity.h \
	plugins/controller/slurm/cluster_cache.c plugins/controller/slurm/cluster_cache.h \
	plugins/controller/slurm/default_time.c plugins/controller/slurm/default_time.h \
	plugins/controller/slurm/digest.h \
	plugins/controller/slurm/fields.c plugins/controller/slurm/fields.h \
	plugins/controller/slurm/labels.c plugins/controller/slurm/labels.h \
	plugins/controller/slurm/layout.c \
	plugins/controller/slurm/node_gres.c plugins/controller/slurm/node_gres.h \
	plugins/controller/slurm/notes.c plugins/controller/slurm/notes.h \
	plugins/controller/slurm/record.c plugins/controller/slurm/record.h \
	plugins/controller/slurm/slurm.h \
	plugins/controller/slurm/snapshot.c plugins/controller/slurm/snapshot.h \
	plugins/controller/slurm/time_limit.c plugins/controller/slurm/time_limit.h
