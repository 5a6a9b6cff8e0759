#include "matting/plate_cut.h"

#include <stdbool.h>

#include "core/geometry.h"

enum { RIGHT, LEFT, DOWN, UP, WAYS, UNREACHED = INT32_MAX / 2 };

/* Excess flows downhill, towards the cells that lack some. */
typedef struct {
    int32_t excess, height, room[WAYS];
} node;

/* A row of idle nodes lies above and below, so every node has four neighbours. */
typedef struct {
    node *nodes;
    int *queue; /* a ring of `count` */
    int count, steps[WAYS];
} network;

/* Makes each height the distance to a node that lacks. */
static void survey(const network *net) {
    int end = 0;
    for (int i = 0; i < net->count; i++) {
        net->nodes[i].height = net->nodes[i].excess < 0 ? 0 : UNREACHED;
        if (net->nodes[i].excess < 0)
            net->queue[end++] = i;
    }
    for (int next = 0; next < end; next++) {
        const int at = net->queue[next];
        for (int way = 0; way < WAYS; way++) {
            node *other = &net->nodes[at + net->steps[way]];
            if (other->room[way ^ 1] > 0 && other->height == UNREACHED) {
                other->height = net->nodes[at].height + 1;
                net->queue[end++] = at + net->steps[way];
            }
        }
    }
}

/* Pushes until the heights are stale. False if there was nothing to push. */
static bool drain(const network *net) {
    int64_t end = 0;
    for (int i = 0; i < net->count; i++)
        if (net->nodes[i].excess > 0 && net->nodes[i].height < UNREACHED)
            net->queue[end++] = i;
    const int64_t most = end + net->count;
    for (int64_t next = 0; next < end && next < most; next++) {
        const int at = net->queue[next % net->count];
        node *here = &net->nodes[at];
        int32_t lowest = UNREACHED;
        for (int way = 0; way < WAYS && here->excess > 0; way++) {
            node *other = here + net->steps[way];
            if (here->room[way] > 0 && other->height < here->height) {
                const int32_t flow = LM_MIN(here->excess, here->room[way]);
                if (other->excess <= 0 && other->excess + flow > 0)
                    net->queue[end++ % net->count] = at + net->steps[way];
                here->excess -= flow, here->room[way] -= flow;
                other->excess += flow, other->room[way ^ 1] += flow;
            } else if (here->room[way] > 0) {
                lowest = LM_MIN(lowest, other->height);
            }
        }
        if (here->excess > 0) {
            here->height = lowest + 1;
            if (lowest < UNREACHED)
                net->queue[end++ % net->count] = at;
        }
    }
    return end > 0;
}

lm_status lm_cut_grid(const lm_cut_costs *costs, lm_size size, uint8_t *inside, lm_error *err) {
    const int width = size.width, count = width * size.height;
    LM_AUTO_FREE node *nodes = lm_alloc_zeroed(count + 2 * (size_t)width, sizeof *nodes);
    LM_AUTO_FREE int *queue = lm_alloc(count, sizeof *queue);
    if (!nodes || !queue)
        return LM_FAIL_MEMORY(err);
    const network net = {nodes + width, queue, count, {1, -1, width, -width}};
    for (int i = 0; i < count; i++) {
        node *here = &net.nodes[i];
        here->excess = costs[i].excess;
        if ((i + 1) % width)
            here->room[RIGHT] = here[1].room[LEFT] = costs[i].right;
        if (i + width < count)
            here->room[DOWN] = here[width].room[UP] = costs[i].down;
    }
    do
        survey(&net);
    while (drain(&net));
    for (int i = 0; i < count; i++)
        inside[i] = net.nodes[i].height == UNREACHED;
    return LM_OK;
}
