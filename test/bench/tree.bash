# A centre's tree of accounts, for the rows that measure awards, members and parents.
# shellcheck shell=bash

# tree_tables FOLDER ACCOUNTS YEARS: writes account0, account1... under three levels of parents, ten
# to each. All have an award for each of the last so many years, and a limit for each member.
tree_tables() {
    mkdir -p "$1"
    awk -v folder="$1" -v count="$2" -v years="$3" -v year="$(date +%Y)" '
        function add(account, parent, users,    past) {
            if (seen[account]++)
                return
            print account "," parent "," users >accounts
            for (past = year - years + 1; past <= year; past++)
                print "projects," account ",," past "-01-01," (past + (past == year)) "-12-31,100000000000" >budgets
            print "projects," account ",*,,,50%" >budgets
        }
        BEGIN {
            accounts = folder "/accounts.csv"
            budgets = folder "/budgets.csv"
            print "account,parent,users" >accounts
            print "allocation,account,member,start,end,su" >budgets
            for (i = 0; i < count; i++) {
                add("division" int(i / 1000), "")
                add("faculty" int(i / 100), "division" int(i / 1000))
                add("department" int(i / 10), "faculty" int(i / 100))
                add("account" i, "department" int(i / 10), "user" i)
            }
        }'
}

# tree_policy <POLICY: prints it with those tables in place of its accounts and allocations.
tree_policy() {
    jq 'del(.accounts)
        | .units.su.charge = [{per_hour: "max(cores, ceil(memory_gb / 2), 24 * gpus)", minimum_time: "15:00"}]
        | .tables = {accounts: "accounts.csv", budgets: "budgets.csv"}
        | .allocations = [{name: "projects", period: "award"}]'
}
