/* One run of the mail program, as `PROGRAM -s SUBJECT RECIPIENTS` with the body on its input. No
 * shell reads any of it, and no call here waits for the program. */
#ifndef LIB_NOTICE_MAILING_H
#define LIB_NOTICE_MAILING_H

#include "lib/notice/letter.h"

/* Never NULL: a program that cannot be started is a mailing that is over, and has failed. */
struct mailing *mailing_start(const char *program, const struct letter *letter, int limit_ms);

/* Whether the program has ended. Past its limit, it is killed with all that it started. */
bool mailing_is_over(struct mailing *mailing);

/* Brings that limit forward to now. */
void mailing_cut_short(struct mailing *mailing);

/* Once it is over: what went wrong, as a printable line; NULL if the mail was taken. */
const char *mailing_fault(const struct mailing *mailing);

void mailing_destroy(struct mailing *mailing);

#endif
