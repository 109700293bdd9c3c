/* Finds users and groups that a policy names in vain, by asking the name service. */
#include <errno.h>
#include <grp.h>
#include <pwd.h>

#include "lib/check/parts.h"

#define LOOK_UP_SECONDS 5 /* for all names together; then no more are begun */
#define ENTRY_SIZE (1 << 16)

enum answer {
    ANSWER_FOUND,
    ANSWER_MISSING,
    ANSWER_NONE, /* the name service failed, or time ran out */
};

struct people_search {
    GHashTable *users, *groups; /* name -> enum answer */
    char *entry;
    gint64 deadline;
    guint unanswered;
};

static enum answer ask(struct people_search *search, const char *name, bool is_group)
{
    if (g_get_monotonic_time() > search->deadline)
        return ANSWER_NONE;
    struct passwd user;
    struct passwd *found_user = NULL;
    struct group group;
    struct group *found_group = NULL;
    int failure;
    if (is_group)
        failure = getgrnam_r(name, &group, search->entry, ENTRY_SIZE, &found_group);
    else
        failure = getpwnam_r(name, &user, search->entry, ENTRY_SIZE, &found_user);
    /* A group whose members do not fit is there all the same. */
    if (found_user || found_group || failure == ERANGE)
        return ANSWER_FOUND;
    if (failure && failure != ENOENT)
        return ANSWER_NONE;
    return ANSWER_MISSING;
}

static bool is_missing(struct people_search *search, const char *name, bool is_group)
{
    GHashTable *answers = search->users;
    if (is_group)
        answers = search->groups;
    enum answer *answer = g_hash_table_lookup(answers, name);
    if (!answer) {
        answer = g_new(enum answer, 1);
        *answer = ask(search, name, is_group);
        if (*answer == ANSWER_NONE)
            search->unanswered++;
        g_hash_table_insert(answers, g_strdup(name), answer);
    }
    return *answer == ANSWER_MISSING;
}

static void check_mention(struct check *check, const struct mention *mention, void *search)
{
    const struct cluster_facts *facts = check->facts;
    bool person = mention->field == FIELD_USER || mention->field == FIELD_GROUP;
    bool personal_account = mention->field == FIELD_ACCOUNT && mention->use == MENTION_FIGURES &&
                            facts->accounting_known && !facts->slurmdbd &&
                            !check->policy->has_accounts;
    if (!person && !personal_account)
        return;
    for (GStrv name = mention->globs; *name; name++) {
        if (!glob_is_literal(*name)) {
            if (person && mention->use == MENTION_FIGURES)
                check_add(check, check->warnings,
                          "%s: \"%s\" is taken for one user's name, not a glob.", mention->path,
                          *name);
            continue;
        }
        if (!is_missing(search, *name, mention->field == FIELD_GROUP))
            continue;
        if (person)
            check_add(check, check->warnings, "%s: this machine knows no %s \"%s\".", mention->path,
                      fields[mention->field].name, *name);
        else
            check_add(check, check->warnings,
                      "%s: \"%s\" is no user, and jobs are charged to each user's personal "
                      "account. Add an \"accounts\" section.",
                      mention->path, *name);
    }
}

void check_people(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                  struct check_findings *findings)
{
    struct check check = check_begin(file, policy, facts, findings);
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) groups = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree char *entry = g_malloc(ENTRY_SIZE);
    struct people_search search = {.users = users,
                                   .groups = groups,
                                   .entry = entry,
                                   .deadline = g_get_monotonic_time() +
                                               LOOK_UP_SECONDS * G_TIME_SPAN_SECOND};
    check_each_mention(&check, check_mention, &search);
    if (search.unanswered)
        check_add(&check, check.notes,
                  "not checked: %u of its users and groups, as the name service failed or took "
                  "over %d seconds.",
                  search.unanswered, LOOK_UP_SECONDS);
    check_end(&check);
}
