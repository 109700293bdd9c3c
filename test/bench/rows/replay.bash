# `sitepolicy replay` on a million jobs from sacct, against merely splitting them into fields.
# shellcheck shell=bash source=test/bench/common.bash
source "$(dirname "$0")/../common.bash"

JOBS=${JOBS:-1000000} USERS=2000 ACCOUNTS=400

# A job every 30 seconds. Some ask for more time than ifml allows.
awk -v jobs="$JOBS" -v users=$USERS -v accounts=$ACCOUNTS -v OFS='|' 'BEGIN {
    print "JobID|JobIDRaw|User|Account|Partition|QOS|Reservation|State|Submit|Start|End|ElapsedRaw",
        "Timelimit|ReqTRES|AllocTRES|NodeList|WorkDir|JobName"
    for (id = 1; id <= jobs; id++) {
        user = id * 7 % users
        submit = 1700000000 + id * 30
        seconds = 60 + id % 977 * 20
        tres = "cpu=" 1 + id % 13 ",gres/gpu=" 1 + id % 4 ",mem=" 4 + id % 11 "G,node=1"
        print id, id, "user" user, "account" user % accounts, "allnodes|normal||COMPLETED", submit,
            submit + 5, submit + 5 + seconds, seconds, id % 50 ? "12:00:00" : "4-00:00:00", tres, tres,
            "node" 1 + id % 3, "/home/user" user, "job" id % 5000
    }
}' >jobs.txt
cluster_configure --site ifml
add_accounts $USERS $ACCOUNTS

/usr/bin/time --format '%e %M' --output used sitepolicy replay --policy "$POLICY" jobs.txt >report
sed 12q report
grep -q three-days report || fail "The replay refused no job."
read -r seconds kilobytes <used
result "\`sitepolicy replay\` of $JOBS jobs" "under 30 s and 200 MB" \
    "$(calc "$seconds" 1) s, $((kilobytes / 1024)) MB" \
    "$(calc "$(timed awk -F '|' '{ fields += NF } END { print fields }' jobs.txt)" 1) s for awk to read them" \
    "$seconds < 30 && $kilobytes < 200 * 1024"
