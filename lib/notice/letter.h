/* The mail for a notice: to whom it goes, and what it says. */
#ifndef LIB_NOTICE_LETTER_H
#define LIB_NOTICE_LETTER_H

#include "lib/notice/notice.h"

struct letter {
    char *to;          /* with commas between them */
    char *subject;     /* one printable line */
    char *body;        /* no line of it begins with a name */
    GStrv environment; /* all of the mail program's */
};

/* `domain` is Slurm's MailDomain, or NULL. The account has someone to mail. */
struct letter letter_write(const struct notice *notice, const struct policy *policy,
                           const char *cluster, const char *domain);
void letter_clear(struct letter *letter);

typedef struct letter letter_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(letter_t, letter_clear)

#endif
