-- What must hold after a workload, over the files that workload.bash and judge.bash write.
CREATE TABLE sacct (job INT, label, user, account, part, state, submit INT, start INT, end INT,
                    seconds INT, suspended, tres, nodelist);
CREATE TABLE samples (number INT, at INT, job INT, user, account, part, state, name, start INT,
                      end INT, nodelist, tres, reason, label);
CREATE TABLE ledger (job INT, start INT, seconds INT, core_seconds INT, gpu_seconds INT, su_seconds INT);
CREATE TABLE award (su_seconds INT, committed REAL);
CREATE TABLE totals (source, account, user, core_seconds INT, gpu_seconds INT);
CREATE TABLE balances (account, granted REAL, committed REAL);
CREATE TABLE actions (at INT, action, job INT);
CREATE TABLE kills (since INT, until INT);
CREATE TABLE nodes (nodelist, node);
CREATE TABLE memory (second INT, restarts INT, submissions INT, resident_mb REAL);
.import sacct sacct
.import samples samples
.import ledger ledger
.import award award
.import totals totals
.import balances balances
.import actions actions
.import kills kills
.import nodes nodes
.import memory memory
CREATE INDEX ledger_by_run ON ledger (job, start);

-- kill -9 loses Slurm's own last seconds, so sacct is no witness for a job that changed in them.
CREATE TABLE doubtful AS SELECT DISTINCT job FROM kills, (
    SELECT job, submit AS at FROM sacct UNION SELECT job, start FROM sacct
    UNION SELECT job, end FROM sacct UNION SELECT job, start FROM ledger
    UNION SELECT job, start + seconds FROM ledger UNION SELECT job, at FROM actions WHERE job != '')
WHERE at BETWEEN since AND until;

CREATE TABLE runs AS SELECT *,
    state != 'PREEMPTED' AND job NOT IN (SELECT job FROM actions WHERE action = 'refund') AS paid,
    iif(job IN (SELECT job FROM actions WHERE action = 'transfer'), 'biology', account) AS payer,
    CAST(substr(tres, instr(tres, 'cpu=') + 4) AS INT) AS cpus,
    CAST(substr(tres || ',gres/gpu=0', instr(tres || ',gres/gpu=0', 'gres/gpu=') + 9) AS INT) AS gpus
FROM sacct WHERE tres != '' AND nodelist NOT LIKE 'None%' AND job NOT IN doubtful;

-- What was held at each start that sacct records, and in each sample of the queue.
CREATE TABLE held AS
SELECT 'sacct' AS source, at, user, account, part, cpus, gpus, nodelist
FROM (SELECT DISTINCT start AS at FROM runs) JOIN runs ON start <= at AND at < end
UNION ALL SELECT 'squeue', number, user, account, part,
    CAST(substr(tres, instr(tres, 'cpu=') + 4) AS INT),
    CAST(substr(tres || ',gres/gpu=0', instr(tres || ',gres/gpu=0', 'gres/gpu=') + 9) AS INT), nodelist
FROM samples WHERE state IN ('RUNNING', 'SUSPENDED');

CREATE TABLE peaks AS SELECT cap, source, max(amount) AS peak, most FROM (
    SELECT 'gpus' AS cap, source, sum(gpus) AS amount, 8 AS most FROM held GROUP BY source, at, user
    UNION ALL SELECT 'jobs', source, count(*), 5 FROM held GROUP BY source, at, user
    UNION ALL SELECT 'nodes', source, count(DISTINCT node), 2 FROM held JOIN nodes USING (nodelist)
        WHERE part = 'cpu' GROUP BY source, at, user
    UNION ALL SELECT 'cpus', source, sum(cpus), 32 FROM held WHERE part != 'urgent'
        GROUP BY source, at, account)
GROUP BY cap, source;

INSERT INTO totals SELECT 'sacct', payer, user, sum(paid * seconds * cpus), sum(paid * seconds * gpus)
FROM runs GROUP BY payer, user;
DELETE FROM totals WHERE core_seconds = 0 OR (source = 'sacct' AND EXISTS (SELECT * FROM kills));

CREATE VIEW faults AS
SELECT printf('%s shows %d under the cap on %s, which is %d', source, peak, cap, most)
FROM peaks WHERE peak > most
UNION ALL SELECT 'no job ever waited for a cap, so the run proves nothing'
WHERE NOT EXISTS (SELECT * FROM samples WHERE reason LIKE '% holds %')
-- sacct leaves out a job that was cancelled before it became eligible.
UNION ALL SELECT printf('job %d is not in sacct', job) FROM actions
WHERE action LIKE 'submit%' AND job NOT IN doubtful AND job NOT IN (SELECT CAST(label AS INT) FROM sacct)
    AND job NOT IN (SELECT job FROM actions WHERE action = 'cancel')
UNION ALL SELECT printf('job %s is left %s', label, state)
FROM (SELECT job, label, state, max(submit) FROM sacct GROUP BY job)
WHERE state != 'COMPLETED' AND job NOT IN doubtful
    AND NOT (state LIKE 'CANCELLED%' AND job IN (SELECT job FROM actions WHERE action LIKE 'cancel%'))
UNION ALL SELECT printf('sacct has %d s on %d CPUs and %d GPUs for job %d from %d (%s); the ledger has %s',
    runs.seconds, cpus, gpus, job, start, state,
    iif(ledger.seconds IS NULL, 'nothing',
        printf('%d s, %d core-s and %d GPU-s', ledger.seconds, core_seconds, gpu_seconds)))
FROM runs LEFT JOIN ledger USING (job, start)
WHERE (ledger.seconds, core_seconds, gpu_seconds)
    IS NOT (runs.seconds, paid * runs.seconds * cpus, paid * runs.seconds * gpus)
UNION ALL SELECT printf('job %d from %d (%s) ran for %d s, and the ledger has %d SU-s', job, start, state,
    runs.seconds, su_seconds)
FROM runs JOIN ledger USING (job, start)
WHERE su_seconds != paid * (runs.seconds > 0 OR state = 'COMPLETED') * max(runs.seconds, 60) * (cpus + 2 * gpus)
UNION ALL SELECT printf('the award has used %d SU-s and committed %g; its runs cost %d, and it had %d charges',
    su_seconds, committed, runs, charges)
FROM (SELECT sum(su_seconds) AS runs FROM ledger), (SELECT count(*) AS charges FROM actions WHERE action = 'charge')
LEFT JOIN award WHERE committed != 0 OR su_seconds IS NOT runs + 3600 * charges
UNION ALL SELECT printf('the ledger has %d s for job %d from %d; sacct has no such run', seconds, job, start)
FROM ledger WHERE job NOT IN doubtful AND (job, start) NOT IN (SELECT job, start FROM runs)
-- Doubtful or not, a run that Slurm remembered is in the ledger, and for no longer than it lasted.
UNION ALL SELECT DISTINCT printf('squeue showed job %d from %d as %s; the ledger has %s', job, start, state,
    coalesce(seconds || ' s', 'nothing'))
FROM samples LEFT JOIN ledger USING (job, start)
WHERE state IN ('RUNNING', 'SUSPENDED', 'COMPLETED')
    AND NOT EXISTS (SELECT * FROM kills WHERE at BETWEEN since AND until)
    AND (seconds IS NULL OR (state = 'COMPLETED' AND seconds > end - start))
UNION ALL SELECT printf('the totals of %s in %s differ: %s', user, account,
    group_concat(printf('%s %d/%d', source, core_seconds, gpu_seconds), ', '))
FROM totals GROUP BY account, user
HAVING count(*) != iif(EXISTS (SELECT * FROM kills), 2, 3)
    OR min(core_seconds) != max(core_seconds) OR min(gpu_seconds) != max(gpu_seconds)
UNION ALL SELECT printf('%s is granted %g hours, and has %g committed', account, granted, committed)
FROM balances WHERE committed != 0
    OR granted != 100000 + (SELECT count(*) FROM actions WHERE action = 'grant' AND account = 'physics');

CREATE VIEW summary AS SELECT
    (SELECT count(*) FROM ledger) AS runs,
    count(*) AS equal_to_sacct,
    sum(label LIKE '%\_%' ESCAPE '\') AS array_tasks,
    sum(state = 'PREEMPTED') AS preempted,
    sum(state = 'REQUEUED') AS requeued,
    sum(suspended != '00:00:00') AS suspended,
    sum(seconds * cpus) AS core_seconds,
    sum(seconds * gpus) AS gpu_seconds
FROM runs;
