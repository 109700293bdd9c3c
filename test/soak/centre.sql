-- Judges a centre from the runs in its ledgers, alpha and beta. Amounts are in core-seconds.

CREATE TEMP VIEW all_runs AS
SELECT 'alpha' AS cluster, job_id, start, until, state, restart, core_seconds, p.user, account,
       (SELECT max(cores * time_limit * 60) FROM (SELECT * FROM alpha.spans UNION ALL
            SELECT 0, * FROM alpha.open_spans) s WHERE s.job_id = r.job_id AND s.start = r.start) AS most
FROM alpha.runs r JOIN alpha.profiles p ON p.id = profile
UNION ALL
SELECT 'beta', job_id, start, until, state, restart, core_seconds, p.user, account,
       (SELECT max(cores * time_limit * 60) FROM (SELECT * FROM beta.spans UNION ALL
            SELECT 0, * FROM beta.open_spans) s WHERE s.job_id = r.job_id AND s.start = r.start)
FROM beta.runs r JOIN beta.profiles p ON p.id = profile;

CREATE TEMP VIEW all_grants AS
SELECT account, min(made) AS made, core_hours * 3600 AS amount
FROM (SELECT * FROM alpha.grants UNION ALL SELECT * FROM beta.grants) GROUP BY given_id;

-- As in centre.bash.
CREATE TEMP TABLE figures (account, member, amount);
INSERT INTO figures VALUES ('science', '', 7200), ('biology', '', 3600), ('physics', '', 5400),
                           ('physics', 'alice', 2700);

CREATE TEMP VIEW charged AS
SELECT f.account AS payer, member, amount, r.*
FROM figures f JOIN all_runs r ON f.account IN ('science', r.account) AND member IN ('', user);

-- As each run starts: what has been used, with all that the runs of that moment may come to.
CREATE TEMP VIEW starts AS
SELECT a.cluster, a.job_id, a.payer, a.member,
       sum(CASE WHEN b.state = 0 OR b.until > a.start THEN b.most ELSE b.core_seconds END) AS drawn,
       a.amount + (SELECT total(amount) FROM all_grants g
                   WHERE g.account = a.payer AND made <= a.start) AS granted
FROM charged a JOIN charged b ON b.payer = a.payer AND b.member = a.member AND b.start <= a.start
GROUP BY a.cluster, a.job_id, a.start, a.payer, a.member;

CREATE TEMP VIEW peaks AS
SELECT payer, member, count(*) AS starts, round(100 * max(drawn / granted), 1) AS peak_percent
FROM starts GROUP BY 1, 2;

CREATE TEMP VIEW balances AS
SELECT account,
       CAST(round(amount + (SELECT total(amount) FROM all_grants g WHERE g.account = f.account))
            AS INTEGER) AS granted,
       CAST(round((SELECT total(core_seconds) FROM charged WHERE payer = f.account AND member = ''))
            AS INTEGER) AS used
FROM figures f WHERE member = '';

CREATE TEMP VIEW totals AS
SELECT cluster, user, sum(NOT restart) AS jobs, CAST(round(sum(core_seconds)) AS INTEGER) AS used
FROM all_runs GROUP BY 1, 2 ORDER BY 1, 2;

CREATE TEMP VIEW faults AS
SELECT printf('With job %d on %s, %s %s had drawn %d of %d.', job_id, cluster, payer, member, drawn,
              granted)
FROM starts WHERE drawn > granted + 0.01
UNION ALL
SELECT 'Jobs ran on fewer than two clusters.' WHERE (SELECT count(DISTINCT cluster) FROM all_runs) < 2;
