## The unit tests. One with no line for its sources is a single file.
check_PROGRAMS += test/unit/lock_check
test_unit_lock_check_SOURCES = test/unit/lock_check.c plugins/controller/runtime/lock_check.c
check_PROGRAMS += test/unit/formula
check_PROGRAMS += test/unit/sacct
check_PROGRAMS += test/unit/spelling
check_PROGRAMS += test/unit/table
check_PROGRAMS += test/unit/why_names

POLICY_FIXTURE = test/unit/policy_fixture.c test/unit/policy_fixture.h
check_PROGRAMS += test/unit/check
test_unit_check_SOURCES = test/unit/check.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/check_books
test_unit_check_books_SOURCES = test/unit/check_books.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/policy_accounts
test_unit_policy_accounts_SOURCES = test/unit/policy_accounts.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/policy_tables
test_unit_policy_tables_SOURCES = test/unit/policy_tables.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/policy_condition
test_unit_policy_condition_SOURCES = test/unit/policy_condition.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/policy_parse
test_unit_policy_parse_SOURCES = test/unit/policy_parse.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/policy_schema
test_unit_policy_schema_SOURCES = test/unit/policy_schema.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/policy_sources
test_unit_policy_sources_SOURCES = test/unit/policy_sources.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/sbatch_options
test_unit_sbatch_options_SOURCES = test/unit/sbatch_options.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/simulate
test_unit_simulate_SOURCES = test/unit/simulate.c $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/slurm_conf
test_unit_slurm_conf_SOURCES = test/unit/slurm_conf.c $(POLICY_FIXTURE)

CONVERT_FIXTURE = test/unit/convert_fixture.c test/unit/convert_fixture.h $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/convert
test_unit_convert_SOURCES = test/unit/convert.c $(CONVERT_FIXTURE)
check_PROGRAMS += test/unit/sacctmgr
test_unit_sacctmgr_SOURCES = test/unit/sacctmgr.c $(CONVERT_FIXTURE)

JUDGING_FIXTURE = test/unit/judging_fixture.c test/unit/judging_fixture.h
check_PROGRAMS += test/unit/caps
test_unit_caps_SOURCES = test/unit/caps.c $(JUDGING_FIXTURE)
check_PROGRAMS += test/unit/estimate
test_unit_estimate_SOURCES = test/unit/estimate.c $(JUDGING_FIXTURE)
check_PROGRAMS += test/unit/judging
test_unit_judging_SOURCES = test/unit/judging.c $(JUDGING_FIXTURE)
check_PROGRAMS += test/unit/priority
test_unit_priority_SOURCES = test/unit/priority.c $(JUDGING_FIXTURE)
check_PROGRAMS += test/unit/tables
test_unit_tables_SOURCES = test/unit/tables.c $(JUDGING_FIXTURE)

METER_FIXTURE = test/unit/meter_fixture.c test/unit/meter_fixture.h $(JUDGING_FIXTURE)
check_PROGRAMS += test/unit/allocations
test_unit_allocations_SOURCES = test/unit/allocations.c $(METER_FIXTURE)
check_PROGRAMS += test/unit/balances
test_unit_balances_SOURCES = test/unit/balances.c $(METER_FIXTURE)
check_PROGRAMS += test/unit/balances_recount
test_unit_balances_recount_SOURCES = test/unit/balances_recount.c test/unit/recount.c \
	test/unit/recount.h $(METER_FIXTURE)

GATE_FIXTURE = test/unit/gate_fixture.c test/unit/gate_fixture.h $(JUDGING_FIXTURE)
check_PROGRAMS += test/unit/gate_census
test_unit_gate_census_SOURCES = test/unit/gate_census.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/gate_order
test_unit_gate_order_SOURCES = test/unit/gate_order.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/gate_order_hours
test_unit_gate_order_hours_SOURCES = test/unit/gate_order_hours.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/gate_order_random
test_unit_gate_order_random_SOURCES = test/unit/gate_order_random.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/waits
test_unit_waits_SOURCES = test/unit/waits.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/gate_moves
test_unit_gate_moves_SOURCES = test/unit/gate_moves.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/gate_queued
test_unit_gate_queued_SOURCES = test/unit/gate_queued.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/notices
test_unit_notices_SOURCES = test/unit/notices.c $(GATE_FIXTURE) $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/statement
test_unit_statement_SOURCES = test/unit/statement.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/priority_inputs
test_unit_priority_inputs_SOURCES = test/unit/priority_inputs.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/usage_history
test_unit_usage_history_SOURCES = test/unit/usage_history.c $(GATE_FIXTURE)
check_PROGRAMS += test/unit/centre
test_unit_centre_SOURCES = test/unit/centre.c test/unit/centre_fixture.c test/unit/centre_fixture.h \
	$(GATE_FIXTURE)

LEDGER_FIXTURE = test/unit/ledger_fixture.c test/unit/ledger_fixture.h
CORRECTING_FIXTURE = test/unit/ledger_correcting.c test/unit/ledger_correcting.h $(LEDGER_FIXTURE)
check_PROGRAMS += test/unit/ledger
test_unit_ledger_SOURCES = test/unit/ledger.c $(LEDGER_FIXTURE)
check_PROGRAMS += test/unit/ledger_faults
test_unit_ledger_faults_SOURCES = test/unit/ledger_faults.c $(LEDGER_FIXTURE)
check_PROGRAMS += test/unit/ledger_correct
test_unit_ledger_correct_SOURCES = test/unit/ledger_correct.c $(CORRECTING_FIXTURE)
check_PROGRAMS += test/unit/ledger_formats
test_unit_ledger_formats_SOURCES = test/unit/ledger_formats.c $(LEDGER_FIXTURE)
check_PROGRAMS += test/unit/usage_awards
test_unit_usage_awards_SOURCES = test/unit/usage_awards.c tools/sitepolicy/granted.c \
	$(LEDGER_FIXTURE) $(POLICY_FIXTURE)
check_PROGRAMS += test/unit/ledger_recount
test_unit_ledger_recount_SOURCES = test/unit/ledger_recount.c $(CORRECTING_FIXTURE)
check_PROGRAMS += test/unit/ledger_slices
test_unit_ledger_slices_SOURCES = test/unit/ledger_slices.c $(LEDGER_FIXTURE)
check_PROGRAMS += test/unit/ledger_units
test_unit_ledger_units_SOURCES = test/unit/ledger_units.c $(LEDGER_FIXTURE)
EXTRA_DIST += test/unit/ledger_format_2.sql
check_PROGRAMS += test/unit/ledger_past
test_unit_ledger_past_SOURCES = test/unit/ledger_past.c $(LEDGER_FIXTURE)

LUA_FIXTURE = test/unit/lua_fixture.c test/unit/lua_fixture.h
check_PROGRAMS += test/unit/lua_api
test_unit_lua_api_SOURCES = test/unit/lua_api.c $(LUA_FIXTURE)
check_PROGRAMS += test/unit/lua_arena
check_PROGRAMS += test/unit/lua_containment
test_unit_lua_containment_SOURCES = test/unit/lua_containment.c $(LUA_FIXTURE)
check_PROGRAMS += test/unit/lua_loading
test_unit_lua_loading_SOURCES = test/unit/lua_loading.c $(LUA_FIXTURE)
check_PROGRAMS += test/unit/lua_stubs
test_unit_lua_stubs_SOURCES = test/unit/lua_stubs.c $(LUA_FIXTURE)

EXTRA_DIST += test/unit/policy_books.json
EXTRA_DIST += test/unit/ledger_format_1.sql test/unit/lua_stubs.lua test/unit/policy_full.json
