libcore_la_SOURCES += \
	lib/policy/account_index.c \
	lib/policy/account_tree.c \
	lib/policy/allocation.c lib/policy/allocation.h \
	lib/policy/cap.c lib/policy/cap.h \
	lib/policy/condition.c lib/policy/condition.h \
	lib/policy/context.c lib/policy/context.h \
	lib/policy/decision_log.c lib/policy/decision_log.h \
	lib/policy/document.c lib/policy/document.h \
	lib/policy/document_values.c \
	lib/policy/formula.c lib/policy/formula.h \
	lib/policy/job_json.c lib/policy/job_json.h \
	lib/policy/last_good.c \
	lib/policy/parse.c lib/policy/parse.h \
	lib/policy/parse_accounts.c \
	lib/policy/parse_allocations.c \
	lib/policy/parse_budgets.c \
	lib/policy/parse_limits.c \
	lib/policy/parse_rules.c \
	lib/policy/parse_selector.c \
	lib/policy/parse_units.c \
	lib/policy/parse_zone.c \
	lib/policy/policy.c lib/policy/policy.h \
	lib/policy/rule_check.c lib/policy/rule_check.h \
	lib/policy/sheet.c lib/policy/sheet.h \
	lib/policy/sheet_values.c \
	lib/policy/slurm_tree.c lib/policy/slurm_tree.h \
	lib/policy/sources.c lib/policy/sources.h \
	lib/policy/table_accounts.c \
	lib/policy/table_budgets.c \
	lib/policy/tables.c lib/policy/tables.h \
	lib/policy/unit.c lib/policy/unit.h \
	lib/policy/verdict.c lib/policy/verdict.h

dist_pkgdata_DATA += lib/policy/sitepolicy.schema.json
dist_man_MANS += docs/man/sitepolicy.json.5
