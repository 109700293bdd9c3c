-- A job that names no account is charged to the project in whose directory it runs.
-- A user who is not in that account is refused, as if they had named it.
local policy = require "sitepolicy"

---Each holds a directory for each account, under the account's name.
---@type string[]
local ROOTS = {"/projects/", "/scratch/projects/"}

policy.on_submit("account-from-directory", function(job)
  if job.previous or job:states("account") or not job.work_dir then return end
  for _, root in ipairs(ROOTS) do
    if job.work_dir:sub(1, #root) == root then
      local account, rest = job.work_dir:match("^/*([%w_][%w_.-]*)(.*)", #root + 1)
      -- With ".." in it, the path may lead anywhere.
      if account and (rest == "" or rest:sub(1, 1) == "/") and not (rest .. "/"):find("/../", 1, true) then
        job.account = account
      end
      return
    end
  end
end)
