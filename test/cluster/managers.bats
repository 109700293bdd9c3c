#!/usr/bin/env bats
# Notices by mail, and what myusage shows of awards, parents and members, above all to a manager.

load helpers
load faults
load figures

setup_file() {
    small_cluster_configure --clock '2027-03-01 00:00'
    export MAIL=$CLUSTER/work/mail
    install -d -m 1777 "$MAIL"
    # It leaves a file for each mail. For an account, the file fail-NAME or hang-NAME makes it do that.
    cat >"$MAIL/program" <<END
#!/bin/sh
cd '$MAIL'
[ ! -e "fail-\$SITEPOLICY_ACCOUNT" ] || { echo 'no route to host' >&2; exit 3; }
[ ! -e "hang-\$SITEPOLICY_ACCOUNT" ] || { echo \$\$ >hanging; exec sleep 600; }
{ printf '%s\n' "\$@"; cat; } >"\$\$.part" && mv "\$\$.part" "\$\$.mail"
END
    chmod 755 "$MAIL/program"
    slurm_conf "MailProg=$MAIL/program"
    cluster_start
}

setup() {
    test_setup
    rm -f "$MAIL"/*.mail "$MAIL"/fail-* "$MAIL"/hang*
}

# manual_block LANGUAGE NUMBER: prints that block of the page on managers.
manual_block() {
    awk -v fence="\`\`\`$1" -v wanted="$2" '
        inside && /^```/ { exit }
        inside { print }
        $0 == fence && ++seen == wanted { inside = 1 }' "$TOP/docs/managers.md"
}

# Prints "RECIPIENTS: SUBJECT" for each mail, sorted.
mails() {
    find "$MAIL" -name '*.mail' -exec awk 'FNR == 2 { subject = $0 } FNR == 3 { print $0 ": " subject }' {} + | sort
}

# has_mails COUNT
has_mails() {
    assert_equal "$(mails | wc -l)" "$1"
}

# has_metric SERIES VALUE
has_metric() {
    sitepolicy metrics | grep -qxF "sitepolicy_$1 $2"
}

@test "a PI sees who used and holds what, and hears at 80% and a month before the end, as in the manual" {
    manual_block json 1 | set_policy
    id=$(start_job bob -n 4 -t 10:00:00)
    clock_advance 2h
    wait_for figure_is alice units.su.used 8 0.04
    run -0 as alice myusage --jobs
    while IFS= read -r line; do
        line=${line#…}
        # The seconds that the test itself takes may show in the last digit.
        assert_contains "${output//.[0-9]/}" "$(sed 's/\.[0-9]//g; s/…$//' <<<"$line" | sed 's/ 32\b.*//')"
    done < <(manual_block text 2 | tail -n +2)
    as alice myusage --jobs --json | jq -e --arg id "$id" '
        .jobs == [] and [.group_jobs[] | [.job, .user, .running.cpus]] == [[$id, "bob", 4]]
        and (.balances[0].users[1].units.su | (.used + .committed - 40 | fabs) < 0.01)'
    run -0 as bob myusage --jobs
    assert_contains "$output" 'Your limit:     500.0 SU: 8.' '460.0 available to you'
    assert_lacks "$output" 'that you manage'
    finish "$id"
    wait_for "as alice myusage --jobs --json | jq -e '.group_jobs[0].end'"
    has_mails 0

    sitepolicy refund "$id" --reason 'To have round figures'
    sitepolicy charge physics --amount su=800 --reason 'A reservation'
    wait_for has_mails 1
    assert_contains "$(cat "$MAIL"/*.mail)" 'SU: 1,000.0 granted, 800.0 used' 'No award follows'
    controller_kill
    clock_jump $(($(date -d '2027-12-02 01:00 UTC' +%s) - $(date +%s)))
    controller_start
    wait_for has_mails 2
    wait_for has_metric notices_unsent 0
    assert_equal "$(mails)" "$(manual_block text 1 | sed 's/^/alice: /' | sort)"
    has_metric 'notices_total{result="sent"}' 1
}

@test "outside its awards an account has nothing available, and a removed award keeps its figures" {
    manual_block json 1 | set_policy
    wait_for figure_is alice units.su.granted 1000 0
    clock_set '2028-01-05 00:00'
    manual_block json 1 |
        jq '.allocations[0].accounts.physics.awards = [{start: "2028-02-01", end: "2028-06-30", su: 50}]' | set_policy
    run -0 as bob myusage
    assert_contains "$output" 'Award:          2028-02-01 to 2028-06-30; it has not begun'
    assert_lacks "$output" Available Resets
    as bob myusage --json | jq -e '[.balances[] | [.state, .units.su.available]] == [["future", 0]]'
    has_metric 'award_active{allocation="projects",account="physics"}' 0
    as bob myusage --json --period 2027 | jq -e '
        [.balances[] | [.state, .recorded, .last_day, .units.su.granted]] == [["past", true, "2027-12-31", 1000]]'
}

@test "myusage and the metrics show a parent's balance, what is carried, and past periods as they were" {
    clock_set '2028-03-10 00:00'
    policy='{"version": 1, "timezone": "UTC",
        "units": {"su": {"label": "SU", "price": {"amount": 0.5, "currency": "EUR"}, "charge": [{"per_hour": 1}]}},
        "accounts": {"science": {"managers": ["dave"]}, "optics": {"parent": "science", "users": ["alice", "bob"]}},
        "allocations": [{"name": "monthly", "carry_over": 1, "borrow": "50%",
                         "accounts": {"science": {"su": 1000}, "optics": {"su": 100}}}],
        "priority": {"weights": {"pace": 100}}}'
    set_policy <<<"$policy"
    sitepolicy charge optics --user bob --amount su=30 --reason Reservation
    wait_for figure_is alice units.su.used 30 0
    clock_set '2028-04-10 00:00'
    jq '.allocations[0].accounts.optics.su = 200' <<<"$policy" | set_policy
    wait_for figure_is alice units.su.granted 270 0
    run -0 as alice myusage
    assert_contains "$output" 'SU Carried:    70.0' 'SU Available:  370.0' 'SU May borrow: 100.0' \
        'Account science' 'Parent of:      optics, whose jobs must also fit these SU' 'pace 1.00'
    as dave myusage --json --period 2028-03 | jq -e '
        [.balances[] | [.account, .managed, .units.su.granted, .users[0].su]]
        == [["science", true, 1000, 30], ["optics", true, 100, 30]]'

    run -0 sitepolicy metrics
    promtool check metrics <<<"$output"
    assert_contains "$output" 'carried_seconds{allocation="monthly",account="optics",resource="su"} 252000' \
        'borrowable_seconds{allocation="monthly",account="science",resource="su"} 1800000' \
        'parent_info{allocation="monthly",account="optics",parent="science"} 1' \
        'unit_price{resource="su",currency="EUR"} 0.5'
}

@test "a mail program that hangs or fails holds up no job, other notice or restart, and names stay text" {
    # shellcheck disable=SC2016 # no shell may expand it
    odd='$(touch${IFS}made)%s%n'
    touch "$MAIL/fail-failing" "$MAIL/hang-hanging"
    jq -n --arg odd "$odd" '{version: 1, timezone: "UTC",
        accounts: {hanging: {users: ["alice"], managers: ["alice"]}, failing: {managers: ["bob", "carol"]},
                   odd: {managers: ["dave"], email: "pi@example.edu"}},
        units: {su: {label: $odd, charge: [{per_hour: 1}]}},
        allocations: [{name: "yearly", period: "year", default: {su: 100}, notify: {used: ["10%"]}}]}' | set_policy
    for account in hanging failing odd; do
        sitepolicy charge $account --amount su=10 --reason Reservation
    done
    wait_for test -s "$MAIL/hanging"
    wait_for has_mails 1
    assert_contains "$(mails)" "pi@example.edu: Account odd on test has reached 10% of its $odd: 10.0 of 100.0"
    wait_for log_has 'MailProg failed for bob,carol: it ended with status 3: no route to host'
    wait_for has_metric notices_unsent 2
    start_job alice -t 10

    rm "$MAIL/fail-failing" "$MAIL/hang-hanging"
    clock_advance 2m
    wait_for has_mails 2
    controller_restart
    log_has 'MailProg failed for alice: it did not end in time'
    run ! kill -0 "$(<"$MAIL/hanging")"
    wait_for has_mails 3
    wait_for has_metric notices_unsent 0
    assert_equal "$(mails | cut -d : -f 1 | xargs)" 'alice bob,carol pi@example.edu'
}

@test "under PrivateData a manager sees the members and jobs of their own accounts, and no others" {
    set_policy <<'END'
{"version": 1,
 "accounts": {"science": {"managers": ["dave"]}, "acoustics": {"parent": "science", "users": ["alice", "bob"]},
              "arts": {"users": ["carol"]}},
 "allocations": [{"name": "monthly", "default": {"core_hours": 1000}}]}
END
    slurm_conf PrivateData=usage,jobs
    controller_reconfigure
    if ! slurm_at_least 23.02; then
        run ! as dave myusage --jobs
        assert_contains "$output" 'cannot tell who is asking'
        return
    fi
    start_job bob
    start_job carol
    as dave myusage --jobs --json --account acoustics |
        jq -e '[.balances[0].users[].user] == ["alice", "bob"] and [.group_jobs[].user] == ["bob"]'
    run ! as dave myusage --account arts
    assert_contains "$output" private
    assert_lacks "$(as alice myusage --jobs --json)" bob
}
