#include "gen/stream_order.h"

#include "core/geometry.h"
#include "core/memory.h"
#include "core/random.h"

/* Visits that end together, so that as many threads can load their successors. */
enum { SHIFT = 8 };

typedef struct lm_card {
    double time;
    int share, copy;
} card;

static lm_random random_of(const lm_stream_order *order, lm_part reader, const char *purpose) {
    return lm_random_for(lm_random_start(order->seed, (lm_hash){0}, reader.index), purpose);
}

static int64_t deck_size(const lm_stream_order *order) {
    const lm_share *last = &order->shares[order->share_count - 1];
    return last->first + last->samples - order->shares->first;
}

static int by_time(const void *first, const void *second) {
    const card *a = first, *b = second;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : a->share - b->share;
}

/* Each copy of a source falls somewhere in its own stretch of the deck, so all sources of one
 * weight are seen before any is seen again. */
static void shuffle_deck(const lm_stream_order *order, lm_part reader, int64_t number,
                         struct lm_deck *deck) {
    deck->number = number, deck->reader = reader;
    lm_random random = lm_random_at(random_of(order, reader, "deck"), number);
    card *next = deck->cards;
    for (int share = 0; share < order->share_count; share++) {
        lm_random own = lm_random_at(random, order->shares[share].hash.low);
        int copies = (int)order->shares[share].samples;
        for (int copy = 0; copy < copies; copy++)
            *next++ = (card){(copy + lm_random_unit(&own)) / copies, share, copy};
    }
    qsort(deck->cards, next - deck->cards, sizeof(card), by_time);
}

static lm_status pick_span(lm_stream_order *order, lm_part reader, int64_t span, lm_pick *first,
                           lm_error *err) {
    int pool = order->pool, seat = (int)(span % pool);
    int64_t length = order->share_count <= pool ? 1 : LM_MAX(order->visit / order->span, 1);
    int64_t turn = span / pool + seat / SHIFT * SHIFT * length / pool;
    int64_t visit = turn / length * pool + seat, number = visit / deck_size(order);
    struct lm_deck *deck = &order->decks[number % 2];
    if (!deck->cards)
        *deck = (struct lm_deck){-1, .cards = lm_alloc(deck_size(order), sizeof(card))};
    if (!deck->cards)
        return LM_FAIL_MEMORY(err);
    if (deck->number != number || deck->reader.index != reader.index)
        shuffle_deck(order, reader, number, deck);
    card drawn = deck->cards[visit % deck_size(order)];
    int64_t earlier = number * order->shares[drawn.share].samples + drawn.copy;
    int64_t spans = (earlier * reader.count + reader.index) * length + turn % length;
    *first = (lm_pick){drawn.share, spans * order->span};
    return LM_OK;
}

lm_status lm_stream_deal(lm_stream_order *order, lm_part reader, int64_t hand, lm_pick *picks,
                         lm_error *err) {
    lm_random random = lm_random_at(random_of(order, reader, "hand"), hand);
    lm_pick first = {0};
    for (int i = 0; i < lm_stream_hand_size(order); i++) {
        if (i % order->span == 0)
            LM_TRY(pick_span(order, reader, hand * order->spans + i / order->span, &first, err));
        int64_t position = hand * lm_stream_hand_size(order) + i;
        picks[i] = (lm_pick){first.share, first.ordinal + i % order->span, position};
        lm_pick *other = &picks[lm_random_below(&random, i + 1)];
        picks[i].position = other->position;
        other->position = position;
    }
    return LM_OK;
}

void lm_stream_order_free(lm_stream_order *order) {
    free(order->decks[0].cards);
    free(order->decks[1].cards);
}
