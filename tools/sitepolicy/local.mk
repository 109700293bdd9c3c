bin_PROGRAMS += sitepolicy
sitepolicy_SOURCES += tools/sitepolicy/main.c tools/sitepolicy/subcommands.h

## About a policy.
sitepolicy_SOURCES += tools/sitepolicy/check.c tools/sitepolicy/inputs.c tools/sitepolicy/inputs.h \
	tools/sitepolicy/check_live.c tools/sitepolicy/check_live.h \
	tools/sitepolicy/test.c tools/sitepolicy/replay.c tools/sitepolicy/describe.c

## About the running cluster.
sitepolicy_SOURCES += tools/sitepolicy/metrics.c tools/sitepolicy/why.c \
	tools/sitepolicy/why_reasons.c tools/sitepolicy/why_reasons.h

## About the ledger.
sitepolicy_SOURCES += tools/sitepolicy/state.c tools/sitepolicy/state.h \
	tools/sitepolicy/grant.c tools/sitepolicy/granted.c tools/sitepolicy/granted.h \
	tools/sitepolicy/import.c tools/sitepolicy/import.h tools/sitepolicy/import_outcome.c \
	tools/sitepolicy/usage.c tools/sitepolicy/usage.h tools/sitepolicy/usage_burn.c \
	tools/sitepolicy/usage_burn.h tools/sitepolicy/usage_chart.c tools/sitepolicy/usage_html.c \
	tools/sitepolicy/usage_report.c tools/sitepolicy/usage_sheet.c tools/sitepolicy/usage_text.c

dist_man_MANS += docs/man/sitepolicy.1
dist_bashcompletion_DATA += tools/completion/sitepolicy tools/completion/myusage
