/* The centre's tables and their versions. docs/centre.md explains them.
 *
 * MariaDB cannot roll a change of tables back, and several clusters may migrate at once. So each
 * statement must be safe to repeat, and the version is raised only after all of a step's. A step
 * that has been released is never edited: add another. */
#include "tools/sitepolicy/centre/database.h"

#define TABLE(name, columns)                                                                       \
    "CREATE TABLE IF NOT EXISTS sitepolicy_" name " (" columns ") ENGINE = InnoDB"

/* clang-format off */
static const char *const version_1[] = {
    TABLE("centre", "id INT PRIMARY KEY, version INT NOT NULL"),
    "INSERT IGNORE INTO sitepolicy_centre VALUES (1, 0)",

    TABLE("clusters",
          "id INT AUTO_INCREMENT PRIMARY KEY, name VARBINARY(255) NOT NULL UNIQUE,"
          " ledger VARBINARY(64) NOT NULL DEFAULT '', serial BIGINT NOT NULL DEFAULT 0,"
          " synced BIGINT NOT NULL DEFAULT 0, retired BOOL NOT NULL DEFAULT 0,"
          " unheard BOOL NOT NULL DEFAULT 0, grants VARBINARY(64) NOT NULL DEFAULT '',"
          " last_span BIGINT NOT NULL DEFAULT 0, scope VARBINARY(64) NOT NULL DEFAULT ''"),

    TABLE("names", "name VARBINARY(128) PRIMARY KEY, first_name VARBINARY(128) NOT NULL"),

    TABLE("allocations",
          "cluster INT NOT NULL, allocation VARBINARY(128) NOT NULL, shared BOOL NOT NULL,"
          " binds BOOL NOT NULL, PRIMARY KEY (cluster, allocation)"),

    TABLE("stakes",
          "allocation VARBINARY(128) NOT NULL, last_day INT NOT NULL, cluster INT NOT NULL,"
          " digest BINARY(16) NOT NULL, account BLOB NOT NULL, `member` BLOB NOT NULL,"
          " unit VARBINARY(128) NOT NULL, period_start BIGINT NOT NULL, period_end BIGINT NOT NULL,"
          " first_day INT NOT NULL, stated BOOL NOT NULL, takes BOOL NOT NULL,"
          " is_share BOOL NOT NULL, limits_members BOOL NOT NULL, figure DOUBLE,"
          " above BLOB NOT NULL, held DOUBLE NOT NULL, used DOUBLE NOT NULL,"
          " committed DOUBLE NOT NULL, wanted DOUBLE NOT NULL,"
          " PRIMARY KEY (allocation, last_day, cluster, digest)"),

    TABLE("grants",
          "cluster INT NOT NULL, number INT NOT NULL, unit VARBINARY(128) NOT NULL,"
          " allocation VARBINARY(128) NOT NULL, account BLOB NOT NULL, given_id BLOB NOT NULL,"
          " period_start BIGINT NOT NULL, period_end BIGINT NOT NULL, day INT NOT NULL,"
          " hours DOUBLE NOT NULL, made BIGINT NOT NULL, made_by BLOB NOT NULL,"
          " reason BLOB NOT NULL, PRIMARY KEY (cluster, number, unit)"),

    TABLE("charges", "digest VARBINARY(64) PRIMARY KEY, cluster INT NOT NULL"),

    TABLE("days",
          "cluster INT NOT NULL, running BOOL NOT NULL, day INT NOT NULL, start_day INT NOT NULL,"
          " digest BINARY(16) NOT NULL, account BLOB NOT NULL, user BLOB NOT NULL,"
          " partition_name BLOB NOT NULL, qos BLOB NOT NULL, unit VARBINARY(128) NOT NULL,"
          " cost DOUBLE NOT NULL, jobs BIGINT NOT NULL,"
          " PRIMARY KEY (cluster, running, day, start_day, digest)"),
    NULL,
};
/* clang-format on */

/* Entry N takes the tables from version N to N + 1. */
static const char *const *const steps[] = {version_1};

int64_t centre_latest_version(void)
{
    return G_N_ELEMENTS(steps);
}

void centre_migrate(struct centre *centre, int64_t from)
{
    for (int64_t version = MAX(from, 0); version < centre_latest_version(); version++) {
        for (const char *const *statement = steps[version]; *statement; statement++)
            centre_run(centre, *statement, "");
        centre_run(centre, "UPDATE sitepolicy_centre SET version = GREATEST(version, ?)", "i",
                   version + 1);
    }
}
