libtools_la_SOURCES += \
	tools/formats/closure_list.c tools/formats/closure_list.h \
	tools/formats/conf_builder.c tools/formats/conf_builder.h \
	tools/formats/conf_file.c tools/formats/conf_file.h \
	tools/formats/conf_machine.c tools/formats/conf_machine.h \
	tools/formats/conf_unmodelled.c \
	tools/formats/history.c tools/formats/history.h \
	tools/formats/sacct.c tools/formats/sacct.h \
	tools/formats/sacct_caveats.c tools/formats/sacct_caveats.h \
	tools/formats/sacct_doubts.c tools/formats/sacct_doubts.h \
	tools/formats/sacct_fields.c tools/formats/sacct_fields.h \
	tools/formats/sacct_header.c tools/formats/sacct_header.h \
	tools/formats/sacct_input.c tools/formats/sacct_input.h \
	tools/formats/sacct_job.c tools/formats/sacct_job.h \
	tools/formats/sacct_run.c tools/formats/sacct_run.h \
	tools/formats/sacct_scan.h \
	tools/formats/sacct_times.c tools/formats/sacct_times.h \
	tools/formats/sacct_values.c tools/formats/sacct_values.h \
	tools/formats/sacctmgr.h \
	tools/formats/sacctmgr_dump.c \
	tools/formats/sacctmgr_qos.c \
	tools/formats/sacctmgr_reader.h \
	tools/formats/sacctmgr_records.c \
	tools/formats/sacctmgr_settings.c \
	tools/formats/sbatch_options.c tools/formats/sbatch_options.h \
	tools/formats/sbatch_setters.c tools/formats/sbatch_setters.h \
	tools/formats/sbatch_table.c tools/formats/sbatch_table.h \
	tools/formats/slurm_conf.c tools/formats/slurm_conf.h \
	tools/formats/slurm_conf_nodes.c \
	tools/formats/swf.c tools/formats/swf.h
libtools_la_SOURCES += tools/formats/line_error.c tools/formats/line_error.h
