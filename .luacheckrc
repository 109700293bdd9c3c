-- luacheck's settings for the rules, the type stubs and the tests.
std = "lua54"
max_line_length = 120

-- Stock job_submit/lua calls these, and supplies `slurm`.
files["**/job_submit.lua"] = {
  globals = {"slurm_job_submit", "slurm_job_modify"},
  read_globals = {"slurm"},
  unused_args = false,
}
