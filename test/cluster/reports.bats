#!/usr/bin/env bats
# sitepolicy usage over a year's books: units, money, awards, parents and corrections.
# shellcheck disable=SC2016

load helpers

POLICY_OF_2027='{"version": 1, "timezone": "UTC", "refund_states": ["NODE_FAIL"],
 "units": {"su": {"label": "SU", "price": {"amount": 0.25, "currency": "EUR"},
                  "charge": [{"per_hour": "cores * 2", "minimum_time": "1:00:00"}]}},
 "accounts": {"science": {}, "physics": {"parent": "science", "groups": ["phys"]},
              "biology": {"parent": "science", "groups": ["bio"]}, "art": {"users": ["erin"]}},
 "allocations": [
  {"name": "projects", "period": "award", "accounts": {
    "science": {"awards": [{"start": "2027-01-01", "end": "2028-12-31", "su": 9000}]},
    "physics": {"awards": [{"start": "2027-01-21", "end": "2027-06-30", "su": 1000}]},
    "art": {"awards": [{"start": "2027-01-01", "end": "2027-03-31", "su": 100}]}}},
  {"name": "gpus", "period": "year", "year_starts": "09-01", "when": {"partition": ["gpu"]},
   "accounts": {"physics": {"gpu_hours": 50}}}]}'

# The controller records the figures in January 2027. A year later art has closed, and the
# policy has other figures for physics.
setup_file() {
    cluster_configure --clock '2027-01-25 12:00'
    set_policy <<<"$POLICY_OF_2027"
    cluster_start
    wait_for "sqlite3 -readonly '$STATE_DIR/sitepolicy.db' 'SELECT count(*) FROM figures' | grep -x 4"
    controller_stop
    clock_set '2028-01-15 12:00'
    sitepolicy import - <<'END'
JobID|JobIDRaw|User|Account|Partition|QOS|State|Start|End|Elapsed|AllocTRES|NodeList|JobName
1|1|alice|physics|cpu|normal|COMPLETED|2027-01-31T20:00:00|2027-02-01T06:00:00|10:00:00|cpu=8,node=1|cpu1|split
2|2|bob|physics|gpu|high|TIMEOUT|2027-02-02T00:00:00|2027-02-02T05:00:00|05:00:00|cpu=4,gres/gpu=2,node=1|gpu1|train
3|3|alice|physics|cpu|normal|FAILED|2027-02-28T22:00:00|2027-03-01T08:00:00|10:00:00|cpu=4,node=1|cpu1|crash
4_1|5|carol|physics|cpu|normal|COMPLETED|2027-03-05T00:00:00|2027-03-05T10:00:00|10:00:00|cpu=1,node=1|cpu1|sweep
4_2|4|carol|physics|cpu|normal|COMPLETED|2027-03-05T01:00:00|2027-03-05T01:30:00|00:30:00|cpu=2,node=1|cpu1|sweep
6|6|erin|art|cpu|normal|COMPLETED|2027-03-31T20:00:00|2027-04-01T06:00:00|10:00:00|cpu=6,node=1|cpu1|late
7|7|bob|physics|cpu|high|NODE_FAIL|2027-05-01T00:00:00|2027-05-01T02:00:00|02:00:00|cpu=1,node=1|cpu1|lost
8|8|bob|physics|cpu|high|NODE_FAIL|2027-05-02T00:00:00|2027-05-02T03:00:00|03:00:00|cpu=1,node=1|cpu1|lost
END
    sitepolicy refund 3 --percent 50 --reason 'A full disk'
    sitepolicy transfer 4 --to biology --reason 'The wrong project'
    sitepolicy charge biology --amount su=30 --at 2027-04-10 --id res-1 --reason 'A reservation'
    sitepolicy grant physics --allocation projects --amount su=200 --period 2027-02-01 --reason 'A supplement'
    cp -p "$STATE_DIR/sitepolicy.db" "$BATS_FILE_TMPDIR/year.db"
}

# edit_policy [FILTER]: puts the policy of 2028 in force, changed by a filter of jq's.
edit_policy() {
    jq 'del(.accounts.art, .allocations[0].accounts.art) | .allocations[0].accounts.physics.awards[0].su = 5 |
        .allocations[1].accounts.physics.gpu_hours = 7 | '"${1:-.}" <<<"$POLICY_OF_2027" | set_policy
}

setup() {
    test_setup
    cp -p "$BATS_FILE_TMPDIR/year.db" "$STATE_DIR/sitepolicy.db"
    edit_policy
}

# Takes needless zeros out of CSV.
trim() {
    sed -E 's/(\.[0-9]*[1-9])0+(,|$)/\1\2/g; s/\.0+(,|$)/\1/g'
}

csv() {
    sitepolicy usage --format csv "$@" | trim
}

# rows OPTION...: on one line, without the heading.
rows() {
    csv "$@" | sed 1d | paste -sd ' '
}

# awards FIELDS OPTION...
awards() {
    sitepolicy usage --awards --json "${@:2}" | jq -r ".awards[] | [$1 | (numbers |= floor)] | join(\",\")" | paste -sd ' '
}

@test "the annual report works as the manual gives it, and a closed project keeps its figures" {
    sed -n '/^## The annual report/,/^## C/p' "$TOP/docs/reports.md" | sed -n '/^```sh/,/^```$/{/```/!p}' >steps.sh
    bash -e steps.sh
    assert_equal "$(trim <users.csv)" 'account,user,jobs,core_hours,gpu_hours,su,money_EUR
art,erin,1,60,0,120,30
biology,,0,0,0,30,7.5
biology,carol,2,11,0,24,6
physics,alice,2,100,0,200,50
physics,bob,3,20,10,40,10'
    assert_equal "$(trim <months.csv)" 'month,jobs,core_hours,gpu_hours,su,money_EUR
2027-01,1,32,0,64,16
2027-02,2,72,10,144,36
2027-03,3,51,0,104,26
2027-04,0,36,0,102,25.5
2027-05,2,0,0,0,0'
    assert_equal "$(trim <qos.csv | cut -d, -f1,2,5 | paste -sd ' ')" 'qos,jobs,su ,0,30 high,3,40 normal,5,344'
    assert_equal "$(trim <awards.csv)" 'account,parent,allocation,first_day,last_day,unit,awarded,grants,carried,granted,used,unused,percent_used,money_granted,money_used,currency,note
art,,projects,2027-01-01,2027-03-31,su,100,0,0,100,120,-20,120,25,30,EUR,
physics,science,projects,2027-01-21,2027-06-30,su,1000,200,0,1200,240,960,20,300,60,EUR,
physics,science,gpus,2026-09-01,2027-08-31,gpu_hours,50,0,0,50,10,40,20,,,,
physics,science,gpus,2027-09-01,2028-08-31,gpu_hours,7,0,0,7,0,7,0,,,,
science,,projects,2027-01-01,2028-12-31,su,9000,0,0,9000,294,8706,3.266667,2250,73.5,EUR,'
    assert_contains "$(<2027.html)" '<h2>art</h2>' '2027-01-01 to 2027-03-31: 120.0 used of 100.0; 20.0 <b class="over">' \
        '2027-01-21 to 2027-06-30: 240.0 used of 1,200.0; 960.0 left' 'projects: SU left' \
        'Sub-accounts: <a href="#account-biology">' 'A full disk' 'A supplement'
    cmp "$BATS_FILE_TMPDIR/year.db" "$STATE_DIR/sitepolicy.db"
}

@test "each example in the manual is what the command prints" {
    local command
    while read -ra command; do
        assert_contains "$(sed 's/2028-01-15T[0-9:]*/TIME/' "$TOP/docs/reports.md")" \
            "$("${command[@]}" | sed 's/2028-01-15T[0-9:]*/TIME/')"
    done < <(sed -n 's/^\$ //p' "$TOP/docs/reports.md" | tee examples)
    [[ -s examples ]]
}

@test "a job under two allocations is in both rows and in the total once" {
    report=$(sitepolicy usage --by Allocation,account --period 2027-02 --json)
    assert_equal "$(jq -c '[.by, (.rows[] | [.allocation, .account, .su == 40]), .total.su == 144,
        .total.money == {EUR: 36}, (.awards | length)]' <<<"$report")" \
        '["allocation,account",["gpus","physics",true],["projects","physics",false],true,true,4]'
    assert_equal "$(rows --by allocation --period 2027-04)" 'projects,0,36,0,102,25.5'
    assert_matches "$(sitepolicy usage --by allocation --period 2027)" 'physics +science +gpus +2026-09-01 +2028-08-31 +GPU-hours +57\.0 +0\.0 +10\.0 +47\.0'
}

@test "parents group and filter the accounts under them" {
    assert_equal "$(rows --by parent --period 2027)" ',1,60,0,120,30 science,7,131,10,294,73.5'
    assert_equal "$(rows --under Science --period 2027)" 'biology,2,11,0,54,13.5 physics,5,120,10,240,60'
    assert_equal "$(awards .account,.used --account science)" science,294
    assert_lacks "$(sitepolicy usage --account science --format html)" physics biology alice
    assert_lacks "$(sitepolicy usage --under science --period 2027 --format html)" erin '>art<'
}

@test "--job finds runs at any date, with their states and corrections" {
    assert_equal "$(csv --job 3)" 'job,user,account,partition,start,seconds,core_hours,gpu_hours,name,state,refunded,su,money_EUR
3,alice,physics,cpu,2027-02-28T22:00:00+00:00,36000,20,0,crash,FAILED,50,40,10'
    runs() {
        sitepolicy usage --json "$@" | jq -r '[.rows[] | "\(.job):\(.account):\(.state):\(.seconds)"] | join(" ")'
    }
    assert_equal "$(runs --job 4)" '4_1:biology:COMPLETED:36000 4_2:biology:COMPLETED:1800'
    assert_equal "$(runs --job 4_2,7 --job 2,7)" '2:physics:TIMEOUT:18000 4_2:biology:COMPLETED:1800 7:physics:NODE_FAIL:7200'
    assert_equal "$(runs --job 1 --by job,month)" '1:physics:COMPLETED:14400 1:physics:COMPLETED:21600'
    assert_equal "$(runs --job 1 --period 2027-03)" ''
    assert_equal "$(runs --by job --period 2027-04)" '6:art:COMPLETED:21600 null:biology:CHARGE:0'
    run -1 sitepolicy usage --job 1,4_9
    assert_contains "$output" 'no run of job 4_9'
}

@test "corrections are listed with who and why, for their part within the report" {
    edit_policy '.units.su.charge[0].per_hour = "cores * 3"'
    SUDO_USER=oper sitepolicy reprice --start 2027-02-02 --end 2027-02-03 --reason '=A wrong rate'
    assert_equal "$(csv --corrections --period 2027 | cut -d, -f1-4,8-11)" "account,kind,jobs,to,by,reason,id,su
physics,refund,7,,(policy),the run ended in NODE_FAIL,,-4
physics,refund,8,,(policy),the run ended in NODE_FAIL,,-6
physics,refund,3,,root,A full disk,,-40
biology,transfer,4,biology,root,The wrong project,,24
physics,transfer,4,biology,root,The wrong project,,-24
biology,charge,,,root,A reservation,res-1,30
physics,reprice,,,oper (as root),'=A wrong rate,,20"
    assert_equal "$(sitepolicy usage --period 2027-02 --user alice --json | jq -c '.corrections | map([.jobs, .su == -8, .money.EUR == -2])')" \
        '[["3",true,true]]'
    assert_matches "$(sitepolicy usage --period 2027-05)" 'physics +refund +\(2 runs\) +-5\.0 +0\.0 +-10\.0 +-2\.50 '
}

@test "a day stands for the year or the award that holds it, even one that the policy has dropped" {
    dates() {
        sitepolicy usage --json "$@" | jq -r '"\(.start[:10]) \(.end[:10])"'
    }
    assert_equal "$(dates)" '2028-01-01 2028-02-01'
    assert_equal "$(dates --allocation gpus)" '2027-09-01 2028-09-01'
    assert_equal "$(dates --account science)" '2027-01-01 2029-01-01'
    assert_equal "$(dates --period 2027-02-10)" '2026-09-01 2027-09-01'
    assert_equal "$(dates --period 2027-02-10 --account art)" '2027-01-01 2027-04-01'
    run -1 sitepolicy usage --period 2027-05-10 --account art
    assert_contains "$output" 'art had no award on 2027-05-10'
    run -2 sitepolicy usage --period 2027-05-10 --allocation projects
    assert_contains "$output" 'Add --account'
}

@test "a unit or an allocation that the policy has dropped stays in the reports that have it" {
    edit_policy 'del(.units, .allocations[0])'
    assert_equal "$(csv --period 2027-01)" $'account,jobs,core_hours,gpu_hours,su\nphysics,1,32,0,64'
    assert_equal "$(csv --period 2027-08)" account,jobs,core_hours,gpu_hours
    assert_equal "$(csv --period 2027 --grants | cut -d, -f1,9 | paste -sd ' ')" 'account,su physics,200'
    assert_equal "$(awards .allocation,.unit,.awarded,.used,.note --period all --account art)" 'projects,su,100,48,allocation removed'
    edit_policy '.allocations[0] += {name: "awards", was: ["projects"]}'
    assert_equal "$(awards .allocation,.granted,.note --period 2027 --account physics --allocation awards)" 'awards,1200,'

    edit_policy 'del(.allocations[0]) | .units = ([range(6) | {key: "u\(.)", value: {charge: [{per_hour: 1}]}}] | from_entries)'
    assert_contains "$(sitepolicy usage --period 2027 2>&1)" "amounts in 'su', which are left out"
}

@test "a past period with no record has today's figure, and says so" {
    edit_policy '.allocations += [{name: "monthly", default: {core_hours: 10}}]'
    assert_equal "$(awards .first_day,.awarded,.used,.note --period all --allocation monthly --account biology)" \
        '2027-03-01,10,11,figure not recorded 2027-04-01,10,0,figure not recorded 2028-01-01,10,0,'
}

@test "labels, currencies and reasons stay text, and each currency has its column" {
    edit_policy '.units.su.label = "<i>%s" | .units.su.price.currency = "<b>,\"" |
        .units.kwh = {price: {amount: 1234.567, currency: "USD"}, charge: [{per_hour: 1}]}'
    sitepolicy charge physics --amount kwh=2 --reason '<i>Power'
    assert_equal "$(csv)" 'account,jobs,core_hours,gpu_hours,su,kwh,"money_<b>,""",money_USD
physics,0,0,0,0,2,0,2469.134'
    assert_matches "$(sitepolicy usage)" 'TOTAL .* 2,469\.13'
    assert_lacks "$(sitepolicy usage --period all --format html)" '<i>' '<b>,'
}

@test "options that cannot be met are refused with the fix" {
    refused() {
        run -2 sitepolicy usage "${@:2}"
        assert_contains "$output" "$1"
    }
    refused "'week'. Use one of: account, user, partition, job, month" --by account,week
    refused 'Use one of' --by ,
    refused 'Write it as 123' --job abc
    refused 'CSV holds one list' --awards --grants --format csv
    refused 'Leave out' --awards --format html
    refused 'not both' --account physics --under science
}
