/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shares a run between a device's bulk hook and its handlers. */
#include <string.h>

#include "internal.h"

/* Repeats the run's value for @count elements, or as many as fit. */
static uint32_t fill_pattern(struct dmio_engine *engine,
                             const struct dmio_run *run, uint32_t count)
{
    size_t bytes = smaller((size_t)count * run->size, sizeof(engine->pattern));
    uint64_t word = 0;

    memcpy(&word, run->data, run->size);
    for (unsigned size = run->size; size < sizeof(word); size *= 2) {
        word |= word << (8 * size);
    }
    for (size_t at = 0; at < bytes; at += sizeof(word)) {
        memcpy(engine->pattern + at, &word, sizeof(word));
    }
    return bytes / run->size;
}

uint32_t dmio_run_bulk(struct dmio_engine *engine, struct dmio_run *run,
                       uint32_t count, dmio_bulk_hook *hook, void *opaque,
                       bool *hooked)
{
    bool repeats = run->data_stride == 0;
    uint32_t done = 0, burst = 1;

    if (repeats) {
        uint32_t filled = fill_pattern(engine, run, count);

        run->last = run->last && filled == count;
        count = filled;
    }
    while (done < count && !run_is_stale(run)) {
        struct dmio_span span = {
            .offset = run->offset,
            .data = repeats ? engine->pattern : run->data,
            .count = count - done,
            .size = run->size,
            .read = run->read,
            .last = run->last,
        };
        uint32_t taken = hook(opaque, &span);

        if (taken) {
            run_advance(run, taken);
            done += taken;
            burst = 1;
            *hooked = true;
        }
        if (done < count) {
            done += dmio_run_loop(run, smaller(burst, count - done));
            /* A hook that keeps refusing is asked less and less often. */
            burst *= 2;
        }
    }
    return done;
}
