/* Which sample stands at each position of a stream. It is a pure function of the position, so a
 * stream starts anywhere, and neither threads nor the sizes of reads change it.
 *
 * A stream is a series of hands. A hand is some spans, each from a visit to one source, with their
 * samples shuffled together. Visits are dealt from decks that hold each source by its weight. If
 * the pool has room for every source, a visit is one span; if not, `pool` long visits take turns.
 */
#ifndef LM_GEN_STREAM_ORDER_H
#define LM_GEN_STREAM_ORDER_H

#include "store/plan.h"

/* Start it zeroed but for the first group. */
typedef struct {
    int64_t seed;
    const lm_share *shares; /* each is in a deck as often as it has samples; borrowed */
    int share_count;
    int pool;  /* sources in use at once */
    int visit; /* samples from a source before it leaves the pool */
    int span;  /* consecutive samples that are rendered together */
    int spans; /* in a hand; at most `pool` */

    /* The last two decks, since visits in progress may come from both. */
    struct lm_deck {
        int64_t number;
        lm_part reader;
        struct lm_card *cards;
    } decks[2];
} lm_stream_order;

typedef struct {
    int share;
    int64_t ordinal, position;
} lm_pick;

static inline int lm_stream_hand_size(const lm_stream_order *order) {
    return order->spans * order->span;
}
/* Fills a hand's picks, span after span. Readers of the same count never get the same sample. */
lm_status lm_stream_deal(lm_stream_order *order, lm_part reader, int64_t hand, lm_pick *picks,
                         lm_error *err) LM_CHECKED;
void lm_stream_order_free(lm_stream_order *order);

#endif
