#!/usr/bin/env bats
# sitepolicy usage, grant and import, with the controller down.

load helpers

HEADER='JobID|JobIDRaw|User|Account|Partition|State|Start|End|Elapsed|AllocTRES|NodeList|JobName'

setup_file() {
    cluster_configure --clock '2027-02-15 12:00'
}

setup() {
    test_setup
    rm -f "$STATE_DIR"/sitepolicy.db*
    set_policy <<'END'
{"version": 1, "timezone": "UTC",
 "gpus": {"a100": {"charge": 2}, "3g.71gb": {"weight": 0.5}},
 "accounts": {"physics": {"groups": ["phys"]}, "biology": {"groups": ["bio"]}},
 "rates": [{"when": {"partition": ["mig"]}, "factor": 0.5}],
 "allocations": [
  {"name": "monthly", "period": "month", "default": {"core_hours": 1000}},
  {"name": "gpus", "period": "quarter", "when": {"partition": ["gpu", "mig"]},
   "accounts": {"physics": {"gpu_hours": 100}}}]}
END
    cat >past.txt <<END
$HEADER
1|1|alice|physics|cpu|COMPLETED|2027-01-31T22:00:00|2027-02-01T02:00:00|04:00:00|cpu=8,node=1|cpu1|split
1.batch|1.batch||physics||COMPLETED|2027-01-31T22:00:00|2027-02-01T02:00:00|04:00:00|cpu=8,node=1|cpu1|batch
2_1|3|bob|Physics|gpu|COMPLETED|2027-02-02T00:00:00|2027-02-02T01:00:00|01:00:00|cpu=4,gres/gpu=2,node=1|gpu1|=a,"b"|<i>
4|4|carol||cpu|FAILED|2027-02-03T00:00:00|2027-02-03T03:00:00|01:00:00|cpu=4,node=1|smt1|suspended
5|5|carol|biology|mig|TIMEOUT|2027-02-04T00:00:00|2027-02-04T02:00:00|02:00:00|cpu=2,gres/gpu:3g.71gb=1,gres/gpu=1|mig1|slice
6|6|dave|biology|cpu|RUNNING|2027-02-15T11:00:00|Unknown|01:00:00|cpu=1,node=1|cpu1|running
7|7|dave|biology|cpu|CANCELLED by 0|2027-02-05T00:00:00|2027-02-05T00:00:00|00:00:00||None assigned|never
END
}

# rows OPTION...: the report's rows as CSV, without the heading and needless zeros.
rows() {
    sitepolicy usage --format csv "$@" | sed -E '1d; s/\.?0+(,|$)/\1/g; s/,(,|$)/,0\1/g' | paste -sd ' '
}

@test "import prices cores, GPU types and rates, and says what it passed over" {
    run --separate-stderr sitepolicy import past.txt
    assert_success
    assert_equal "$output" "Added 4 records: 40.0 core-hours and 4.5 GPU-hours.
Passed over 1 still running: the controller meters those from their start.
Passed over 1 not started."
    assert_equal "$(rows)" 'biology,2,4,0.5 physics,1,20,4'
    assert_equal "$(rows --period 2027-01)" 'physics,1,16,0'
}

@test "import charges shards as their part of a GPU, and says when it cannot" {
    cp "$POLICY" .
    cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=ctl
StateSaveLocation=$STATE_DIR
SelectType=select/cons_tres
GresTypes=gpu,shard
NodeName=even CPUs=8 Gres=gpu:a100:8,shard:32
NodeName=uneven CPUs=8 Gres=gpu:t4:2,shard:10
PartitionName=gpu Nodes=even,uneven
END
    printf 'NodeName=uneven Name=%s\n' 'gpu Type=t4 File=/dev/nvidia[0-1]' 'shard Count=10 File=/dev/nvidia1' >gres.conf
    hours() {
        SLURM_CONF=$PWD/slurm.conf sitepolicy import --dry-run --json - <<<"$HEADER
1|1|bob|physics|gpu|COMPLETED|1800000000|1800003600|01:00:00|cpu=1,$2|$1|x" | jq -c '[.gpu_hours, .warnings]'
    }
    assert_equal "$(hours even gres/shard=1)" '[0.5,[]]'
    assert_equal "$(hours uneven gres/shard=4)" '[0.4,[]]'
    assert_contains "$(hours even gres/mps=50)" 'of unsure worth'
    assert_contains "$(hours even node=1)" 'AccountingStorageTRES has gres/shard'
}

@test "importing again, or as a dry run, adds nothing" {
    assert_contains "$(sitepolicy import --dry-run past.txt)" 'Would add 4 records'
    [[ ! -e $STATE_DIR/sitepolicy.db ]]
    sed 's/$/\r/' past.txt | sitepolicy import -
    assert_equal "$(sitepolicy import --json past.txt | jq -c '[.added, .known, .core_hours == 0]')" '[0,4,true]'
}

@test "a dry run counts a repeated record once, however far apart, with or without a ledger" {
    seq 100 5200 | sed 's/.*/&|&|alice|physics|cpu|COMPLETED|1800000000|1800003600|01:00:00|cpu=1|cpu1|x/' >>past.txt
    cat past.txt past.txt >twice.txt
    outcome() {
        sitepolicy import --json "$@" twice.txt | jq -c '[.added, .known, .repeated, .core_hours == 5141]'
    }
    assert_equal "$(outcome --dry-run)" '[5105,0,5105,true]'
    sitepolicy import - <<<"$HEADER"
    assert_equal "$(outcome --dry-run)" '[5105,0,5105,true]'
    assert_equal "$(outcome)" '[5105,0,5105,true]'
}

@test "rows that are repeated in a file are told from those that the ledger has" {
    sed -n 2p past.txt >again.txt
    cat past.txt again.txt >joined.txt
    run -0 sitepolicy import joined.txt
    assert_contains "$output" 'Added 4 records: 40.0 core-hours' 'Passed over 1 repeated in the file.'
    assert_lacks "$output" 'already in the ledger'
    assert_contains "$(sitepolicy import joined.txt)" '4 already in the ledger' '1 repeated in the file'
}

@test "no value stops an import in a column that it does not use" {
    run -0 sitepolicy import - <<'END'
JobID|User|Submit|ReqNodes|ReqCPUS|ReqTRES|Start|End|NCPUS
1|bob|Ystday 12:00|1K|0.00G|cpu=1.5K|1800000000|1800003600|2
END
    assert_contains "$output" 'Added 1 record: 2.0 core-hours'
}

@test "a command that starts a new ledger says so" {
    for command in 'import past.txt' 'grant biology --core-hours 5 --reason x'; do
        read -ra words <<<"$command"
        rm -f "$STATE_DIR/sitepolicy.db"
        assert_contains "$(sitepolicy "${words[@]}" 2>&1)" "a new one is started at $STATE_DIR/sitepolicy.db"
        assert_lacks "$(sitepolicy "${words[@]}" 2>&1)" 'a new one'
    done
}

@test "a file with a mistake anywhere imports nothing, and the line is named" {
    seq 100 5200 | sed 's/.*/&|&|alice|physics|cpu|COMPLETED|1800000000|1800000060|00:01:00|cpu=1|cpu1|x/' >>past.txt
    echo '9|9|alice|physics|cpu|COMPLETED|Ystday 12:00|12:00:00|1-00:00:00|cpu=1|cpu1|x' >>past.txt
    run --separate-stderr sitepolicy import past.txt
    assert_failure 1
    assert_contains "$stderr" "past.txt:5110: Start 'Ystday 12:00'" SLURM_TIME_FORMAT 'Nothing was imported'
    assert_equal "$(rows --period all)" ''
    sed -i '$d' past.txt
    assert_contains "$(sitepolicy import past.txt)" 'Added 5105 records'
}

@test "import names what it needs and the file lacks" {
    run sitepolicy import - <<<'JobID|User|Start|End'
    assert_contains "$output" 'no column AllocTRES' --format=JobID,
    run sitepolicy import - <<<$'JobID|User|Start|End|NCPUS\n1_2|alice|1800000000|1800000060|1'
    assert_contains "$output" 'standard input:2' JobIDRaw
    run sitepolicy import - <<<$'JobID|User|Start|End|NCPUS\n1|erin|1800000000|1800000060|1'
    assert_contains "$output" 'no Account' default_accounts
    run sitepolicy import - <<<$'JobID|User|Start|End|NCPUS\n1|bob|1800000000|1800000060|1'
    assert_success
    assert_contains "$output" 'suspended time counts' 'estimated from their CPUs' 'needs the column Partition'
    run sitepolicy import - <<<$'JobID|Cluster|User|Start|End|NCPUS\n2|other|bob|1800000000|1800000060|1'
    assert_contains "$output" 'Added 0 records' '1 of other clusters'
    run sitepolicy import missing.txt
    assert_failure 1
    assert_contains "$output" 'missing.txt: No such file'
}

@test "a file read in another time zone than before is refused, not counted twice" {
    sitepolicy import --timezone America/Chicago past.txt
    run sitepolicy import past.txt
    assert_failure 1
    assert_contains "$output" '6 hours earlier' --timezone
    assert_contains "$(TZ=America/Chicago sitepolicy import past.txt)" 'Added 0 records'
    run sitepolicy import --timezone Chicago past.txt
    assert_failure 2
}

@test "usage groups and filters, over any span" {
    sitepolicy import past.txt
    assert_equal "$(rows --by user --period 2027)" 'alice,1,32,0 bob,1,4,4 carol,2,4,0.5'
    assert_equal "$(rows --by partition --period all)" 'cpu,2,34,0 gpu,1,4,4 mig,1,2,0.5'
    assert_equal "$(rows --by user --account PHYSICS)" 'alice,0,16,0 bob,1,4,4'
    assert_equal "$(rows --user bob)" 'physics,1,4,4'
    assert_equal "$(rows --allocation gpus)" 'biology,1,2,0.5 physics,1,4,4'
    assert_equal "$(rows --start 2027-01-31T23:30 --end 2027-02-01)" 'physics,0,4,0'
    assert_equal "$(TZ=Asia/Tokyo rows --end 2027-02-01)" 'physics,1,16,0'
    assert_equal "$(sitepolicy usage)" "Usage on test, 2027-02-01 to 2027-02-28

ACCOUNT  JOBS  CORE-HOURS  GPU-HOURS
biology     2         4.0        0.5
physics     1        20.0        4.0
TOTAL       3        24.0        4.5"
}

@test "a job's name stays text in CSV, JSON and HTML" {
    sitepolicy import past.txt
    assert_equal "$(sitepolicy usage --by job --user bob --format csv | tail -n 1)" \
        '2_1,bob,physics,gpu,2027-02-02T00:00:00+00:00,3600,4.000000,4.000000,"'\''=a,""b""|<i>",COMPLETED,0.000000'
    assert_equal "$(sitepolicy usage --by job --user bob --json | jq -r '.rows[] | "\(.job_id) \(.name)"')" \
        '3 =a,"b"|<i>'
    page=$(sitepolicy usage --by job --format html)
    assert_contains "$page" '=a,&quot;b&quot;|&lt;i&gt;'
    assert_lacks "$page" '<i>' '<script' 'http:' 'https:'
}

@test "no character of a name can act on the terminal, in any format or message" {
    escape=$'\e' override=$'\u202e'
    sed -i "s/|alice|physics|\(.*\)|split/|al${override}ice|phy${override}sics|\1|a${escape}b${override}c/" past.txt
    sitepolicy import past.txt
    for format in table csv html json; do
        report=$(sitepolicy usage --by job --format "$format")
        assert_lacks "$report" "$escape" "$override"
        [[ $format == json ]] || assert_contains "$report" 'a?b?c' 'al?ice' 'phy?sics'
    done
    assert_equal "$(jq -r '.rows[0].name' <<<"$report")" "a${escape}b${override}c"
    run -1 sitepolicy import "a${escape}b${override}c"
    assert_contains "$output" 'cannot read a?b?c'
}

@test "the page has a burn-down for each account and allocation, and --account hides the others" {
    sitepolicy import past.txt
    sitepolicy grant physics --allocation monthly --core-hours=-990 --reason 'Lent to biology'
    sitepolicy usage --format html >all.html
    assert_contains "$(<all.html)" '4.0 used of 1,000.0; 996.0 left' '20.0 used of 10.0; 10.0 <b class="over">' \
        '2027-01-01 to 2027-03-31: 4.0 used of 100.0'
    page=$(sitepolicy usage --format html --account biology)
    assert_contains "$page" '<h2>biology</h2>' '<svg' carol
    assert_lacks "$page" physics alice bob
}

@test "a grant is recorded with who and why, and usage lists it in its period" {
    run --separate-stderr env SUDO_USER=oper sitepolicy grant Biology --core-hours 500 --reason 'Refund for the outage'
    assert_equal "$output" "Added 500.0 core-hours to biology. Its allocation 'monthly' is now 1,500.0 core-hours, from 2027-02-01 to 2027-02-28."
    run as slurm sitepolicy grant physics --allocation gpus --gpu-hours -40 --period 2027-05 --reason Lent --json
    assert_equal "$(jq -c '[.period, .by, .granted == {core_hours: null, gpu_hours: 60}]' <<<"$output")" '["2027-Q2","slurm",true]'

    assert_matches "$(sitepolicy usage)" 'biology +monthly +2027-02 +500\.0 +0\.0 +2027-02-15T12:[0-9:]+ +oper \(as root\) +Refund for the outage$'
    assert_equal "$(sitepolicy usage --json --period 2027-06 | jq -r '.grants[].reason')" Lent
    assert_equal "$(sitepolicy usage --grants --period 2027 --format csv | wc -l)" 3
}

@test "a span that is left open takes in the grants for every period on that side" {
    sitepolicy import past.txt
    for period in 2026-11 2027-02 2028-06; do
        sitepolicy grant biology --core-hours 5 --reason x --period "$period"
    done
    periods() {
        sitepolicy usage --json "$@" | jq -r '[.start[:10], .end[:10], .grants[].period] | join(" ")'
    }
    assert_equal "$(periods --period all --grants)" '2026-11-01 2028-07-01 2026-11 2027-02 2028-06'
    assert_equal "$(periods --period all)" '2026-11-01 2028-07-01 2026-11 2027-02 2028-06'
    assert_equal "$(periods --start 2027-02-10)" '2027-02-10 2028-07-01 2027-02 2028-06'
    assert_equal "$(periods --end 2027-03-01)" '2026-11-01 2027-03-01 2026-11 2027-02'
    assert_equal "$(periods --period all --account physics)" '2027-01-01 2027-03-01'
    assert_equal "$(periods)" '2027-02-01 2027-03-01 2027-02'
}

@test "a grant stays in its period when the policy's time zone or period changes" {
    sitepolicy grant biology --core-hours 500 --reason x
    sitepolicy grant biology --core-hours 70 --reason x --period 2027-03
    policy=$(<"$POLICY")
    for zone in America/Chicago Asia/Tokyo; do
        set_policy <<<"${policy/UTC/$zone}"
        assert_equal "$(sitepolicy usage --json | jq -r '.grants[] | "\(.period) \(.core_hours | floor)"' | head -n 1)" '2027-02 500'
        assert_contains "$(sitepolicy grant biology --core-hours 1 --reason x)" 1,501.0
        assert_contains "$(sitepolicy grant biology --core-hours -1 --reason x)" 1,500.0
    done
    set_policy <<<"${policy/\"month\"/\"quarter\"}"
    assert_contains "$(sitepolicy usage --period 2027-01 --account biology --format html)" 'of 1,570.0'
}

@test "a grant that is wrong is refused with the fix, and nothing is recorded" {
    refused() {
        run sitepolicy grant "${@:3}"
        assert_failure "$1" && assert_contains "$output" "$2"
    }
    refused 2 --reason biology --core-hours 5
    refused 2 --core-hours biology --reason x
    refused 2 "'10,000' is not a number" biology --core-hours 10,000 --reason x
    refused 2 "'nan' is not a number" biology --core-hours nan --reason x
    refused 2 2027-Q1 biology --core-hours 5 --reason x --period May
    refused 1 "Did you mean 'biology'?" biolgy --core-hours 5 --reason x
    refused 1 'one of: monthly, gpus' physics --core-hours 5 --reason x
    refused 1 'It has: monthly, gpus' physics --allocation gpu --core-hours 5 --reason x
    refused 1 'no part in' biology --allocation gpus --gpu-hours 5 --reason x
    refused 1 'no limit on GPU-hours' biology --gpu-hours 5 --reason x
    refused 1 'is monthly' biology --core-hours 5 --reason x --period 2027-Q2
    refused 1 'only 1000 core-hours' biology --core-hours -1001 --reason x
    assert_equal "$(sitepolicy usage --period 2027 --json | jq -c .grants)" '[]'
}

@test "only root and SlurmUser open the ledger, and root leaves nothing of its own" {
    chmod 600 past.txt
    sitepolicy import past.txt
    assert_equal "$(stat -c '%n %U' "$STATE_DIR"/*)" "$STATE_DIR/sitepolicy.db slurm"
    as slurm sitepolicy usage
    run as alice sitepolicy grant biology --core-hours 5 --reason mine
    assert_failure 1
    assert_contains "$output" 'only root and SlurmUser (slurm)'
    run as alice sitepolicy usage
    assert_contains "$output" myusage
}

@test "a missing or damaged ledger is named, and a backup can be read with no cluster" {
    run sitepolicy usage
    assert_failure 1
    assert_contains "$output" "no ledger at $STATE_DIR/sitepolicy.db"
    sitepolicy import past.txt
    sqlite3 "$STATE_DIR/sitepolicy.db" "VACUUM INTO 'copy.db'"
    truncate -s 0 "$STATE_DIR/sitepolicy.db"
    run sitepolicy import past.txt
    assert_failure 1
    assert_contains "$output" 'is damaged'
    [[ ! -s $STATE_DIR/sitepolicy.db ]]
    assert_equal "$(SLURM_CONF=/nowhere rows --ledger copy.db --policy "$POLICY" --user bob)" physics,1,4,4
}

@test "with no room on the disk a grant fails plainly, and works once there is some" {
    sitepolicy import past.txt
    fill_state_disk
    run sitepolicy grant biology --core-hours 5 --reason x
    free_state_disk
    assert_failure 1
    assert_contains "$output" 'the disk is full'
    assert_contains "$(sitepolicy grant biology --core-hours 5 --reason x)" 1,005.0
}

@test "each command has help with an example and exit codes, and a version" {
    commands=$(sitepolicy --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    assert_contains "$commands" check usage grant import
    for command in $commands; do
        assert_contains "$(sitepolicy "$command" --help)" Example: "sitepolicy $command" 'Exit codes:'
        assert_matches "$(sitepolicy "$command" --version)" '^slurm-sitepolicy [0-9.]+$'
        run --separate-stderr sitepolicy "$command" --no-such-option
        assert_failure 2
        assert_equal "$output" ''
    done
    run sitepolicy useage
    assert_contains "$output" "Did you mean 'usage'?"
}

@test "output that cannot be written, or a slurm.conf that is not there, is an error" {
    sitepolicy import past.txt
    run bash -c 'sitepolicy usage >/dev/full'
    assert_failure 1
    assert_contains "$output" 'cannot write the output'
    run env SLURM_CONF=/nowhere sitepolicy usage
    assert_failure 1
    assert_contains "$output" '/nowhere, which SLURM_CONF names'
}

# completions WORD...: what bash offers for the last word of a command line.
completions() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    # shellcheck source=/dev/null
    source "$TOP/tools/completion/$1"
    "_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options and their values" {
    assert_equal "$(completions sitepolicy gr)" grant
    assert_equal "$(completions sitepolicy import --d)" --dry-run
    assert_equal "$(completions sitepolicy usage --by p)" 'partition parent'
    assert_equal "$(completions sitepolicy usage --by user,m)" user,month
    assert_equal "$(completions sitepolicy usage --format = h)" html
    assert_equal "$(completions myusage --j)" '--jobs --json'
    assert_equal "$(completions myusage --period '')" '2027-02 2027-Q1 2027'
}

@test "the manual page and the docs name every command and option" {
    page=$(sed 's/\\-/-/g' "$TOP/docs/man/sitepolicy.1")
    for command in $(completions sitepolicy ''); do
        read -ra words <<<"$command $(completions sitepolicy "$command" --)"
        assert_contains "$page" "${words[@]}"
        assert_contains "$(<"$TOP/docs/commands.md")" "${words[@]}"
    done
}
