bin_PROGRAMS += sitepolicy
sitepolicy_SOURCES += tools/sitepolicy/main.c tools/sitepolicy/subcommands.h

## About a policy.

## About the running cluster.

## About the ledger.
