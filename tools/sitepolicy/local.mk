bin_PROGRAMS += sitepolicy
sitepolicy_SOURCES += tools/sitepolicy/main.c tools/sitepolicy/subcommands.h

## About a policy.
sitepolicy_SOURCES += tools/sitepolicy/check.c tools/sitepolicy/inputs.c tools/sitepolicy/inputs.h \
	tools/sitepolicy/test.c tools/sitepolicy/describe.c

## About the running cluster.

## About the ledger.
