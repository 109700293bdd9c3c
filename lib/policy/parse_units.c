/* Parses the sections that say what a job costs: units, rates and refund_states. */
#include <string.h>

#include "lib/policy/formula.h"
#include "lib/policy/parse.h"

#define KEY_SIZE_MAX 24
#define LABEL_SIZE_MAX 32
#define CURRENCY_SIZE_MAX 16
#define TARIFFS_MAX 256
#define RATES_MAX 256
#define FACTOR_MAX 1e6
#define MONEY_MAX 1e9
#define MINIMUM_MINUTES_MAX (366 * 24 * 60)

/* A unit's key stands beside these: in a policy's figures, in the columns of tables and reports,
 * in JSON and Lua, and as a metric's `resource`. */
static const char *const taken_keys[] = {
    "account",  "allocation", "amounts",  "awarded",   "awards",      "by",
    "carried",  "cluster",    "comment",  "committed", "core",        "currency",
    "dry_run",  "end",        "enforced", "from",      "gpu",         "granted",
    "id",       "job",        "jobs",     "kind",      "made",        "member",
    "members",  "money",      "month",    "name",      "period",      "partition",
    "qos",      "reason",     "seconds",  "shares",    "start",       "state",
    "to",       "total",      "units",    "usage",     "used",        "user",
    "users",    "cores",      "nodes",    "added",     "known",       "running",
    "repeated", "refunded",   "warnings", "changed",   "not_started", "other_clusters",
    "parent",   "job_id",     "runs",     NULL};

static void tariff_destroy(void *data)
{
    struct tariff *tariff = data;
    selector_clear(&tariff->selector);
    formula_destroy(tariff->per_hour);
    g_free(tariff);
}

static struct formula *parse_formula(struct place place)
{
    g_autofree char *text = NULL;
    if (json_is_number(place.value)) {
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        double number = place_number(place, 0, FACTOR_MAX, 0);
        text = g_strdup(g_ascii_formatd(digits, sizeof digits, "%.9f", number));
        /* The formula is shown to users, so 2.500000000 becomes 2.5. */
        size_t length = strlen(text);
        while (text[length - 1] == '0')
            length--;
        text[text[length - 1] == '.' ? length - 1 : length] = '\0';
    } else {
        text = g_strdup(place_text(place, FORMULA_LENGTH_MAX));
    }
    if (!text)
        return NULL;
    g_autofree char *mistake = NULL;
    struct formula *formula = formula_parse(text, &mistake);
    if (!formula)
        place_error(place, "%s", mistake);
    return formula;
}

static void parse_tariffs(struct place list, struct policy *policy, GPtrArray *tariffs)
{
    if (!list.value || (json_is_array(list.value) && !place_list(list, TARIFFS_MAX)))
        return;
    if (json_is_array(list.value) && !json_array_size(list.value))
        place_wrong(list, "one entry or more");
    for (struct place item = {0}; place_next_item(&list, &item);) {
        if (!place_object(item, NAMES("when", "unless", "per_hour", "minimum_time")))
            continue;
        struct tariff *tariff = g_new0(struct tariff, 1);
        g_ptr_array_add(tariffs, tariff);
        parse_selector(&item, policy, &tariff->selector);
        tariff->per_hour = parse_formula(place_required(&item, "per_hour"));
        struct place minimum = place_member(&item, "minimum_time");
        int64_t minutes = parse_amount(minimum, FIELD_TIME, true, 0);
        if (minutes > MINIMUM_MINUTES_MAX)
            place_wrong(minimum, "a time of a year at most, such as \"15:00\"");
        else
            tariff->minimum = (int32_t)minutes * 60;
    }
}

static bool check_key(struct place entry, const struct units *units)
{
    const char *key = entry.key;
    if (!place_key_is_name(entry, KEY_SIZE_MAX))
        return false;
    if (!g_ascii_islower(*key) || key[strspn(key, G_CSET_a_2_z G_CSET_DIGITS "_")])
        place_error(entry, "a unit's key has only small letters, digits and _, and starts with a "
                           "letter, as in \"su\". Put other text in its \"label\".");
    else if (unit_with_key(units, key) >= 0)
        place_error(entry, "\"%s\" is built in. Give your unit another key.", key);
    else if (g_strv_contains(taken_keys, key))
        place_error(entry, "\"%s\" is the name of a column in reports. Give the unit another key.",
                    key);
    else if (units->count == UNITS_MAX)
        place_error(entry, "a policy may have %d units of its own.", UNITS_MAX - UNITS_BUILT_IN);
    else
        return true;
    return false;
}

static const char *keep_text(struct policy *policy, const char *text)
{
    if (!text)
        return NULL;
    return g_string_chunk_insert(policy->unit_texts, text);
}

static void parse_unit(struct place entry, struct policy *policy)
{
    if (!check_key(entry, &policy->units))
        return;
    struct unit *unit = &policy->units.of[policy->units.count++];
    unit->key = unit->resource = keep_text(policy, entry.key);
    unit->tariffs = g_ptr_array_new_with_free_func(tariff_destroy);
    unit->label = keep_text(policy, place_name(place_member(&entry, "label"), LABEL_SIZE_MAX));
    if (!unit->label)
        unit->label = unit->key;
    unit->heading = unit->label;
    if (!place_object(entry, NAMES("label", "price", "charge")))
        return;
    struct place price = place_member(&entry, "price");
    if (place_object(price, NAMES("amount", "currency"))) {
        unit->money = place_number(place_required(&price, "amount"), 0, MONEY_MAX, 0);
        unit->currency =
            keep_text(policy, place_name(place_required(&price, "currency"), CURRENCY_SIZE_MAX));
    }
    parse_tariffs(place_required(&entry, "charge"), policy, unit->tariffs);
}

static void parse_refund_states(struct place list, struct policy *policy)
{
    for (struct place item = {0}; place_next_item(&list, &item);) {
        int choice = place_choice(item, &end_state_names[END_UNKNOWN + 1], -1);
        if (choice >= 0)
            policy->refunds[END_UNKNOWN + 1 + choice] = true;
    }
}

void parse_units(const struct place *top, struct policy *policy)
{
    struct place units = place_member(top, "units");
    place_object(units, NULL);
    for (struct place entry = {0}; place_next_entry(&units, &entry);)
        parse_unit(entry, policy);
    parse_refund_states(place_member(top, "refund_states"), policy);
}

void parse_rates(struct place list, struct policy *policy)
{
    if (!place_list(list, RATES_MAX))
        return;
    for (struct place item = {0}; place_next_item(&list, &item);) {
        if (!place_object(item, NAMES("when", "unless", "factor")))
            continue;
        struct rate *rate = g_new0(struct rate, 1);
        g_ptr_array_add(policy->rates, rate);
        parse_selector(&item, policy, &rate->selector);
        rate->factor = place_number(place_required(&item, "factor"), 0, FACTOR_MAX, 1);
    }
}
