bin_PROGRAMS += sitepolicy
sitepolicy_SOURCES += \
	tools/sitepolicy/child.c tools/sitepolicy/child.h \
	tools/sitepolicy/grant.c \
	tools/sitepolicy/grant_target.c tools/sitepolicy/grant_target.h \
	tools/sitepolicy/granted.c tools/sitepolicy/granted.h \
	tools/sitepolicy/inputs.c tools/sitepolicy/inputs.h \
	tools/sitepolicy/ledger_file.c tools/sitepolicy/ledger_file.h \
	tools/sitepolicy/main.c \
	tools/sitepolicy/metrics.c \
	tools/sitepolicy/slurm_accounts.c tools/sitepolicy/slurm_accounts.h \
	tools/sitepolicy/subcommands.h

dist_man_MANS += docs/man/sitepolicy.1
dist_bashcompletion_DATA += tools/completion/sitepolicy tools/completion/myusage
