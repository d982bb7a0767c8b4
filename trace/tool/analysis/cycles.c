/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cycles.h"

#include <string.h>

/* Three turns of two ports are too often chance. */
#define MIN_LENGTH 8

static inline int16_t matches_needed(int16_t period)
{
    int16_t for_iterations = (MIN_ITERATIONS - 1) * period;
    int16_t for_length = MIN_LENGTH - period;

    return MAX(for_iterations, for_length);
}

static const struct token *take_oldest(struct cycle_finder *finder)
{
    const struct token *token = &finder->window[finder->oldest];

    finder->oldest = (finder->oldest + 1) % CYCLE_WINDOW;
    finder->waiting--;
    return token;
}

static void release_all_but(struct cycle_finder *finder, unsigned kept)
{
    while (finder->waiting > kept) {
        finder->sink.token(finder->sink.opaque, take_oldest(finder));
    }
}

static void forget_history(struct cycle_finder *finder)
{
    memset(finder->history, 0, sizeof(finder->history));
    memset(finder->matches, 0, sizeof(finder->matches));
}

/* Returns the shortest period that has now repeated enough, or 0. */
static unsigned match(struct cycle_finder *finder, uint16_t symbol)
{
    int16_t found = 0;
    int16_t period = 1;

    /* Without branches, so that it compiles to a few vector operations. */
    for (int i = 0; i < MAX_PERIOD; i++, period++) {
        int16_t matches =
            (finder->matches[i] + 1) & -(finder->history[i] == symbol);

        finder->matches[i] = matches;
        found |= -(matches >= matches_needed(period));
    }
    memmove(finder->history + 1, finder->history,
            sizeof(finder->history) - sizeof(symbol));
    finder->history[0] = symbol;
    if (!found) {
        return 0;
    }
    for (period = 1; finder->matches[period - 1] < matches_needed(period);) {
        period++;
    }
    return period;
}

static void continue_cycle(struct cycle_finder *finder,
                           const struct token *token)
{
    cost_add(&finder->steps[finder->position].cost, &token->cost);
    extent_extend(&finder->cycle.extent, &token->extent);
    if (++finder->position == finder->cycle.period) {
        finder->position = 0;
        finder->cycle.iterations++;
    }
}

static void begin_cycle(struct cycle_finder *finder, unsigned period)
{
    release_all_but(finder, period + finder->matches[period - 1]);
    for (unsigned i = 0; i < period; i++) {
        finder->steps[i] = *take_oldest(finder);
    }
    finder->position = 0;
    finder->cycle = (struct cycle){
        .steps = finder->steps,
        .period = period,
        .iterations = 1,
        .extent = finder->steps[0].extent,
    };
    while (finder->waiting) {
        continue_cycle(finder, take_oldest(finder));
    }
}

void cycle_finder_flush(struct cycle_finder *finder)
{
    if (finder->cycle.period) {
        finder->sink.cycle(finder->sink.opaque, &finder->cycle);
        finder->cycle.period = 0;
    }
    release_all_but(finder, 0);
    forget_history(finder);
}

void cycle_finder_push(struct cycle_finder *finder, const struct token *token)
{
    unsigned period;

    if (finder->cycle.period) {
        if (token->symbol == finder->steps[finder->position].symbol) {
            continue_cycle(finder, token);
            return;
        }
        cycle_finder_flush(finder);
    }
    release_all_but(finder, CYCLE_WINDOW - 1);
    finder->window[(finder->oldest + finder->waiting++) % CYCLE_WINDOW] =
        *token;
    period = match(finder, token->symbol);
    if (period) {
        begin_cycle(finder, period);
    }
}
