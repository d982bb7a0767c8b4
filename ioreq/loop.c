/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The element loops, compiled once for each size. */
#include <string.h>

#include "calls.h"

static ALWAYS_INLINE uint32_t read_loop(struct dmio_run *run, uint32_t count,
                                        unsigned size, unsigned step)
{
    const struct dmio_handler handler = run->handler;
    bool *busy = run->busy;
    uint64_t offset = run->offset;
    uint8_t *data = run->data;

    for (uint32_t done = 0; done < count; done++) {
        uint64_t value = read_element(&handler, busy, offset, size, step);

        if (run_is_stale(run)) {
            run->holding = true;
            run->held = value;
            return done + 1;
        }
        memcpy(data, &value, size);
        offset += run->offset_stride;
        data += run->data_stride;
    }
    return count;
}

static ALWAYS_INLINE uint32_t write_loop(struct dmio_run *run, uint32_t count,
                                         unsigned size, unsigned step)
{
    const struct dmio_handler handler = run->handler;
    bool *busy = run->busy;
    uint64_t offset = run->offset;
    const uint8_t *data = run->data;

    for (uint32_t done = 0; done < count; done++) {
        uint64_t value = 0;

        memcpy(&value, data, size);
        write_element(&handler, busy, offset, value, size, step);
        if (run_is_stale(run)) {
            return done + 1;
        }
        offset += run->offset_stride;
        data += run->data_stride;
    }
    return count;
}

static ALWAYS_INLINE uint32_t stepped_loop(struct dmio_run *run, uint32_t count,
                                           unsigned size, unsigned step)
{
    return run->read ? read_loop(run, count, size, step)
                     : write_loop(run, count, size, step);
}

static ALWAYS_INLINE uint32_t sized_loop(struct dmio_run *run, uint32_t count,
                                         unsigned size)
{
    if (size == 1 || run->step == size) {
        return stepped_loop(run, count, size, size);
    }
    return stepped_loop(run, count, size, run->step);
}

uint32_t dmio_run_loop(struct dmio_run *run, uint32_t count)
{
    uint32_t done;

    switch (run->size) {
    case 1:
        done = sized_loop(run, count, 1);
        break;
    case 2:
        done = sized_loop(run, count, 2);
        break;
    case 4:
        done = sized_loop(run, count, 4);
        break;
    default:
        done = sized_loop(run, count, 8);
        break;
    }
    *run->busy = false;
    run_advance(run, done);
    return done;
}
