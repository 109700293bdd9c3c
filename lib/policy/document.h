/* Reading a JSON file that a person wrote. Each mistake is reported with its place, and reading
 * goes on, so that one run shows them all. */
#ifndef LIB_POLICY_DOCUMENT_H
#define LIB_POLICY_DOCUMENT_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/util/text.h"

#define DOCUMENT_SIZE_MAX (4 << 20)
#define MISTAKES_SHOWN 100
#define NAME_SIZE_MAX 128
#define TEXT_SIZE_MAX 1000

/* A NULL-terminated list of names, written in place. */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A place in a table. Lines and columns count from 1, and are 0 where there is none to give. */
struct origin {
    const char *file;
    const char *heading; /* or NULL */
    unsigned line, column;
};

struct document {
    const char *file;
    GPtrArray *errors; /* gets a line (char *) for each mistake */
    unsigned mistakes;
    bool names_groups; /* a Unix group has been read from it */
    bool uses_account_under;
    GHashTable *origins; /* a value that a table gave -> struct origin; may be NULL */
};

/* A value and the way to it. `value` is NULL for a key that is absent: a function that reads one
 * then reports nothing, and returns its fallback, NULL or false, as it does after a mistake. */
struct place {
    struct document *document;
    json_t *value;
    const struct place *parent;
    const char *key; /* NULL in a list */
    size_t index;
};

/* NULL if the text is not JSON. */
json_t *document_parse(struct document *document, const char *text, size_t length);

void place_error(struct place place, const char *format, ...) G_GNUC_PRINTF(2, 3);

void origin_error(struct document *document, const struct origin *origin, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Adds a line (char *) to `warnings`, unless it has very many. */
void origin_warn(GPtrArray *warnings, const struct origin *origin, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Reports that the value is not `wanted`, as in "a list". */
void place_wrong(struct place place, const char *wanted);

struct place place_member(const struct place *object, const char *key);
struct place place_required(const struct place *object, const char *key);

/* Whether it is an object. Reports each key but `comment` that is not in `keys`, unless that is
 * NULL. */
bool place_object(struct place place, const char *const *keys);
bool place_list(struct place place, size_t limit);

/* These step a zeroed place through an object's entries, without `comment`; and through a list's
 * items, where any other value counts as a list of one. */
bool place_next_entry(const struct place *object, struct place *entry);
bool place_next_item(const struct place *list, struct place *item);

/* Text is one line, and not empty. A name also has no space at either end, where it would not be
 * seen, and would keep the name from matching. */
const char *place_text(struct place place, size_t limit);
const char *place_name(struct place place, size_t limit);
bool place_key_is_name(struct place entry, size_t limit);
GStrv place_texts(struct place place, size_t limit); /* of a list, or of one text */

bool place_flag(struct place place, bool fallback);
double place_number(struct place place, double least, double most, double fallback);
int64_t place_whole(struct place place, int64_t least, int64_t most, int64_t fallback);
int64_t place_time(struct place place, int64_t fallback); /* minutes, or UNLIMITED */
int64_t place_size(struct place place, int64_t fallback); /* megabytes */

/* The index of the value in `names`, letter case aside. */
int place_choice(struct place place, const char *const *names, int fallback);

#endif
