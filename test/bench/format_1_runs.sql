-- Adds @runs generated runs of the last 365 days to a ledger of format 1, which the suite no longer
-- writes. They are of 2,000 users in 400 accounts, an hour long, and end at an even rate.
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -500000;
BEGIN;
DROP INDEX runs_by_user;
DELETE FROM memos;
DELETE FROM memo_totals;
INSERT INTO texts SELECT 100 + value, 'user' || value FROM generate_series(0, 1999);
INSERT INTO profiles SELECT 100 + value, 'user' || value, 'account' || (value % 400), 'cpu', 'normal', '', '', 0
    FROM generate_series(0, 1999);
INSERT INTO runs SELECT 30000000 + value, until - 3600, 1, until, 3600, 28800, 0, 0, 0, 0, who, 3, who
    FROM (SELECT value, 100 + value % 2000 AS who, @now - 365 * 86400 * (@runs - value) / @runs AS until
          FROM generate_series(1, @runs));
INSERT INTO spans SELECT NULL, job_id, start, start, until, 1, profile, 8, 0, 0, 0, 0, 120, 32768, 1, 8, 0, 8, 3, 4
    FROM runs WHERE job_id > 30000000;
INSERT OR REPLACE INTO blocks SELECT id / 4096, min(start), max(until) FROM spans GROUP BY 1;
CREATE INDEX runs_by_user ON runs (user, until) WHERE state > 0;
COMMIT;
