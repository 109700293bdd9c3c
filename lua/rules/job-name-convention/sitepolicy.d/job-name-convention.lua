-- A batch job's name must start with its account and a dash, as in physics-relax3.
local policy = require "sitepolicy"

policy.on_submit("job-name-convention", function(job)
  if job.interactive or not job.account then return end
  local prefix = job.account .. "-"
  local name = job.name or ""
  -- Compared as text, since an account's name may hold characters that are special in a pattern.
  if name:sub(1, #prefix):lower() ~= prefix:lower() or #name == #prefix then
    return policy.reject("A job's name must start with its account. Use, for example, --job-name=%srun1.", prefix)
  end
end)
