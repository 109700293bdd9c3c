nobase_dist_pkgdata_DATA += lua/types/sitepolicy.lua lua/rules/slurm.conf \
	lua/rules/account-from-directory/sitepolicy.json lua/rules/account-from-directory/cases.json \
	lua/rules/account-from-directory/sitepolicy.d/account-from-directory.lua \
	lua/rules/class-hours/sitepolicy.json lua/rules/class-hours/cases.json \
	lua/rules/class-hours/sitepolicy.d/class-hours.lua \
	lua/rules/first-jobs-boost/sitepolicy.json lua/rules/first-jobs-boost/cases.json \
	lua/rules/first-jobs-boost/sitepolicy.d/first-jobs-boost.lua \
	lua/rules/job-name-convention/sitepolicy.json lua/rules/job-name-convention/cases.json \
	lua/rules/job-name-convention/sitepolicy.d/job-name-convention.lua \
	lua/rules/maintenance-warning/sitepolicy.json lua/rules/maintenance-warning/cases.json \
	lua/rules/maintenance-warning/sitepolicy.d/maintenance-warning.lua \
	lua/rules/partition-by-memory/sitepolicy.json lua/rules/partition-by-memory/cases.json \
	lua/rules/partition-by-memory/sitepolicy.d/partition-by-memory.lua
