/* A round of sync for one cluster. */
#include "tools/sitepolicy/centre/round.h"

#include "lib/accounting/slices.h"
#include "tools/sitepolicy/centre/charges.h"
#include "tools/sitepolicy/centre/clusters.h"
#include "tools/sitepolicy/centre/days.h"

#define POLL_US 20000

static gint64 deadline_from_now(void)
{
    return g_get_monotonic_time() + ANSWER_SECONDS_MAX * G_TIME_SPAN_SECOND;
}

/* If none comes in time, the answer's lists stay NULL. */
static bool await_answer(struct ledger *ledger, int64_t serial, gint64 deadline,
                         struct ledger_answer *answer, GError **error)
{
    while (ledger_read_answer(ledger, serial, answer, error)) {
        if (answer->draws || g_get_monotonic_time() > deadline)
            return true;
        g_usleep(POLL_US);
    }
    return false;
}

/* An answer under a policy that shares other figures is none. The controller takes a moment to load
 * an edit, so it is asked again. */
static bool ask_controller_for_draws(const struct round *round, struct ledger_sync *question,
                                     struct ledger_answer *answer, GError **error)
{
    gint64 deadline = deadline_from_now();
    do {
        ledger_sync_clear(question);
        if (!ledger_ask(round->ledger, question, error) ||
            !await_answer(round->ledger, question->serial, deadline, answer, error))
            return false;
        if (answer->scope != shared_scope(round->policy))
            ledger_answer_clear(answer);
    } while (!answer->draws && g_get_monotonic_time() < deadline);
    return true;
}

static struct move_input move_input_of(const struct round *round,
                                       const struct ledger_sync *question,
                                       const struct ledger_answer *answer, const GPtrArray *grants)
{
    struct move_input input = {round->centre, round->policy, round->cluster,
                               time(NULL),    question,      .grants = grants};
    if (answer->draws)
        input.answer = answer;
    return input;
}

static GArray *peers_among(const GArray *clusters, const char *own)
{
    GArray *peers = g_array_new(FALSE, FALSE, sizeof(struct ledger_peer));
    for (guint i = 0; i < clusters->len; i++) {
        const struct centre_cluster *cluster = &g_array_index(clusters, struct centre_cluster, i);
        struct ledger_peer peer = {cluster->name, cluster->synced, cluster->retired};
        if (cluster != cluster_named(clusters, own))
            g_array_append_val(peers, peer);
    }
    return peers;
}

/* Fills `next` with what it has put in the ledger. */
static bool move_and_put(const struct round *round, const struct move_input *input,
                         struct move_result *result, struct ledger_sync *next, GError **error)
{
    if (!move_at_centre(input, result, error))
        return false;
    *next = (struct ledger_sync){
        .id = input->question->id,
        .wants_draws = result->plan.gives_back,
        .agreed = input->question->serial,
        .synced = input->now,
        .disagreements = (int)result->plan.disagreements->len,
        .peers = peers_among(result->clusters, round->cluster),
        .slices = g_array_ref(result->plan.slices),
    };
    return ledger_put_slices(round->ledger, input->question, next, error);
}

/* Waits until the controller has the slices that were put, so that whoever ran sync sees them. If
 * another cluster may lack hours that they give back, those are then freed in a second move. */
static bool see_slices_in_force(const struct round *round, const struct ledger_sync *question,
                                const GPtrArray *grants, GError **error)
{
    g_auto(ledger_answer_t) answer = {0};
    if (!await_answer(round->ledger, question->serial, deadline_from_now(), &answer, error))
        return false;
    if (!question->wants_draws || answer.scope != shared_scope(round->policy))
        return true;
    struct move_input input = move_input_of(round, question, &answer, grants);
    input.keeps_sizes = true;
    g_auto(move_result_t) result = {0};
    g_auto(ledger_sync_t) next = {0};
    return move_and_put(round, &input, &result, &next, error);
}

/* This comes before any question, as enough of those would make an old ledger seem new. */
static bool check_ledger(const struct round *round, GError **error)
{
    centre_begin(round->centre, CENTRE_WRITE);
    g_autoptr(GArray) clusters = clusters_read(round->centre);
    g_auto(ledger_sync_t) sync = {0};
    if (!centre_end(round->centre, error) || !ledger_peek_sync(round->ledger, &sync, error))
        return false;
    if (cluster_may_sync(clusters, round->cluster, &sync, error))
        return true;
    /* Should this fail, the next round tries again. */
    ledger_disown(round->ledger, NULL);
    return false;
}

static GPtrArray *read_grants(const struct round *round, GError **error)
{
    ledger_use_units(round->ledger, &round->policy->units);
    return ledger_grants(round->ledger, error);
}

bool round_run(const struct round *round, struct round_result *result, GError **error)
{
    *result = (struct round_result){0};
    g_auto(ledger_sync_t) question = {0};
    g_auto(ledger_answer_t) answer = {0};
    if (!check_ledger(round, error) || !ask_controller_for_draws(round, &question, &answer, error))
        return false;
    result->answered = answer.draws != NULL;
    g_autoptr(GPtrArray) grants = read_grants(round, error);
    if (!grants)
        return false;
    struct move_input input = move_input_of(round, &question, &answer, grants);
    g_auto(ledger_sync_t) next = {0};
    if (!move_and_put(round, &input, &result->move, &next, error))
        return false;
    if (result->answered && !see_slices_in_force(round, &next, grants, error))
        return false;
    return charges_send(round->centre, round->cluster, round->ledger, round->policy, error) &&
           days_send(round->centre, round->cluster, round->ledger, round->policy, error);
}

/* The ledger counts as a copy until the last step, so no ordinary round can get in before then. */
bool round_recover(const struct round *round, bool forced, GPtrArray *losses, GError **error)
{
    g_auto(ledger_sync_t) question = {0};
    g_auto(ledger_answer_t) answer = {0};
    if (!ledger_disown(round->ledger, error) ||
        !ask_controller_for_draws(round, &question, &answer, error))
        return false;
    if (!answer.draws) {
        g_set_error(error, CENTRE_ERROR, CENTRE_ERROR_OTHER,
                    "slurmctld did not say what this cluster has used. Start it, and try again.");
        return false;
    }
    g_autoptr(GPtrArray) grants = read_grants(round, error);
    if (!grants)
        return false;
    struct move_input input = move_input_of(round, &question, &answer, grants);
    int64_t serial;
    return recover_at_centre(&input, forced, losses, &serial, error) &&
           ledger_adopt(round->ledger, serial, error);
}
