-- A course's account takes jobs only during its classes, and only jobs that could end with the class.
-- This judges submissions: a job that has to queue may still start later.
local policy = require "sitepolicy"

---@class Course
---@field days string[] As in policy.date().weekday.
---@field from string In the policy's time zone, with two digits for the hour.
---@field to string
---@field staff string A group that may use the account at any time.

---By account.
---@type table<string, Course>
local COURSES = {
  cs101 = {days = {"Tue", "Thu"}, from = "09:00", to = "11:30", staff = "cs101-staff"},
}

---@param course Course
---@param date sitepolicy.Date
---@return boolean
local function in_class(course, date)
  for _, day in ipairs(course.days) do
    if day == date.weekday then return date.clock >= course.from and date.clock < course.to end
  end
  return false
end

policy.on_submit("class-hours", function(job)
  local course = COURSES[job.account]
  if not course or job:in_group(course.staff) then return end
  local start = policy.date(math.max(policy.date().timestamp, job.begin or 0))
  if not in_class(course, start) then
    return policy.reject("The account %s is open on %s from %s to %s. Submit then, or use another --account.",
      job.account, table.concat(course.days, " and "), course.from, course.to)
  end
  local minutes_left = math.ceil((policy.timestamp(start.date .. " " .. course.to) - start.timestamp) / 60)
  if not job.time then
    job.time = minutes_left
  elseif job.time > minutes_left then
    policy.reject("The class ends at %s. Use --time=%s or less.", course.to, policy.format_time(minutes_left))
  end
end)
