/* Short ways to make corrections, for the ledger's tests. */
#ifndef TEST_UNIT_LEDGER_CORRECTING_H
#define TEST_UNIT_LEDGER_CORRECTING_H

#include "test/unit/ledger_fixture.h"

#include "lib/ledger/correct.h"

/* Each is made by root for the reason "Test", and returns the number of runs that it changed. */
int64_t refund(struct ledger *ledger, uint32_t id, double percent);
int64_t transfer(struct ledger *ledger, uint32_t id, const char *account);
int64_t reprice(struct ledger *ledger, struct ledger_repricing *repricing);

/* Prices by a policy that has these keys beside its version. Clear it with repricing_clear. */
struct ledger_repricing repricing_by(const char *keys, struct period period);
void repricing_clear(struct ledger_repricing *repricing);

/* What those functions ask with. */
extern struct ledger_request test_request;

#endif
