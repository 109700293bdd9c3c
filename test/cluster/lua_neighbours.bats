#!/usr/bin/env bats
# Lua rules in a controller that has also loaded job_submit/lua, with a Lua of its own, and libfaketime.

load helpers

setup_file() {
    cluster_configure --plugins job_submit,spank --clock '2027-06-15 09:00:00'
    slurm_conf JobSubmitPlugins=lua,sitepolicy
    cat >"$CONF_DIR/job_submit.lua" <<'END'
function slurm_job_submit(job_desc)
  job_desc.comment = _VERSION
  return slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
END
    cluster_start
}

@test "each plugin has its own Lua, and ours is still contained" {
    set_rule rule.lua <<'END'
local policy = require "sitepolicy"
policy.on_submit("version", function(job)
  if job.name == "pattern" then ("a"):rep(60):find(("a*"):rep(30) .. "b") end
  local half <const> = 7 // 2
  job.comment = ("%s,%s,%d"):format(job.comment, _VERSION, half)
end)
END
    run submit alice --job-name=pattern
    assert_failure
    log_has 'sitepolicy.d/rule.lua:3: stopped at the limit of 20 ms'

    # Debian's job_submit/lua has 5.1, and loads it for all to see.
    oldest=$(grep -o 'liblua-\?5\.[0-9]' "/proc/$(daemon_pid slurmctld)/maps" | sort | head -n 1)
    assert_equal "$(job_field "$(submit alice --hold)" Comment)" "Lua ${oldest: -3},Lua 5.4,3"
}

@test "a ready-made rule follows the controller's clock" {
    set_policy <"$TOP/lua/rules/class-hours/sitepolicy.json"
    set_rule rule.lua <"$TOP/lua/rules/class-hours/sitepolicy.d/class-hours.lua"
    submit alice --hold --account=cs101 --time=30
    clock_advance 2h
    run submit alice --account=cs101 --time=30
    assert_failure
    assert_contains "$output" 'The account cs101 is open on Tue and Thu from 09:00 to 11:30.' '[class-hours]'
}
