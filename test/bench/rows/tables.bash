# Loading accounts and awards from tables. The baseline is a tenth of the input.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

# write_site FOLDER COUNT: accounts in a tree of four levels. Each has five users, a manager, two
# awards and two members' limits.
write_site() {
    mkdir -p "$1/sitepolicy.d"
    seq 0 $(($2 - 1)) | awk -v folder="$1/sitepolicy.d" '
        BEGIN {
            accounts = folder "/accounts.csv"; budgets = folder "/budgets.csv"
            print "account,parent,users,managers,email" >accounts
            print "allocation,account,member,start,end,su" >budgets
        }
        {
            users = ""
            for (i = 0; i < 5; i++) users = users " user" $1 + i
            print "a" $1 "," ($1 < 10 ? "" : "a" int($1 / 10)) "," users ",user" $1 ",pi" $1 "@example.edu" >accounts
            print "projects,a" $1 ",,2020-01-01,2020-12-31,50000" >budgets
            print "projects,a" $1 ",,2021-01-01,2099-12-31,100000" >budgets
            print "projects,a" $1 ",user" $1 ",,,5000" >budgets
            print "projects,a" $1 ",*,,,25%" >budgets
        }'
    echo '{"tables": {"accounts": "accounts.csv", "budgets": "budgets.csv"},
        "units": {"su": {"charge": {"per_hour": "cores"}}},
        "allocations": [{"name": "projects", "period": "award"}]}' >"$1/sitepolicy.json"
}

# load_time FOLDER: the median of five.
load_time() {
    local times=()
    for _ in {1..5}; do times+=("$(timed sitepolicy check --slurm-conf none "$1")"); done
    median "${times[@]}"
}

bench_configure
# shellcheck disable=SC2119
cluster_start
write_site small 1000
write_site large 10000
small=$(load_time small)
large=$(load_time large)
result "Loading and checking 10,000 accounts and 40,000 rows of budgets from tables" "under 1 s" \
    "$(ms "$large")" "$(ms "$small") for a tenth" "$large < 1"

cp large/sitepolicy.d/*.csv "$CONF_DIR/sitepolicy.d"
large=$(timed set_policy <large/sitepolicy.json)
held=$(metric hook_longest_seconds upkeep)
result "... from saving them to their being in force" "under 5 s, and the state held under 100 ms" \
    "$(ms "$large"); held $(ms "$held")" "" "$large < 5 && $held < 0.1"
