/* The columns with which slices, draws and needs all begin; private to this folder. */
#ifndef LIB_LEDGER_SLICE_ROW_H
#define LIB_LEDGER_SLICE_ROW_H

#include "lib/ledger/database.h"
#include "lib/ledger/slices.h"

#define FIGURE_ID_COLUMNS "allocation, account, member, unit, period_start, period_end"
#define FIGURE_ID_TYPES "ttttii"
#define FIGURE_ID_VALUES(id)                                                                       \
    (id)->allocation, (id)->account, (id)->member, (id)->unit, (int64_t)(id)->period.start,        \
        (int64_t)(id)->period.end

struct figure_id db_figure_id(sqlite3_stmt *row);

#endif
