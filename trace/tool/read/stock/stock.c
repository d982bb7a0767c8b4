/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "stock.h"

void stock_flush(struct stock *stock)
{
    if (stock->is_open) {
        reading_emit(stock->reading, &stock->open);
        stock->is_open = false;
    }
}

/*
 * No event says that a write was posted.  But QEMU unpacks the buffered ring in
 * another place than the stack frame that holds all other requests.  A place
 * that has held anything but a single write is therefore not the ring's.
 */
static bool is_posted(struct stock *stock, const uint64_t *arguments)
{
    uint64_t place = arguments[STOCK_REQUEST];

    for (unsigned i = 0; i < stock->waited_count; i++) {
        if (stock->waited_places[i] == place) {
            return false;
        }
    }
    if (stock->waited_count == STOCK_WAITED_PLACES) {
        return false;
    }
    if (arguments[STOCK_DIRECTION] || arguments[STOCK_POINTER] ||
        arguments[STOCK_COUNT] > 1 ||
        arguments[STOCK_TYPE] == TRACE_PCI_CONFIG) {
        stock->waited_places[stock->waited_count++] = place;
        return false;
    }
    return place && is_on_stack(stock->waited_places[0]);
}

bool stock_begin(struct stock *stock, uint64_t time_ns,
                 const uint64_t arguments[STOCK_ARGUMENTS])
{
    stock_flush(stock);
    if ((arguments[STOCK_TYPE] > UINT8_MAX) ||
        (arguments[STOCK_SIZE] > UINT8_MAX) ||
        (arguments[STOCK_COUNT] > UINT32_MAX) ||
        (arguments[STOCK_DIRECTION] | arguments[STOCK_BACKWARDS] |
         arguments[STOCK_POINTER]) > 1) {
        return false;
    }
    stock->open.io = (struct dmio_trace_request){
        .addr = arguments[STOCK_ADDR],
        .data = arguments[STOCK_DATA],
        .count = arguments[STOCK_COUNT],
        .type = arguments[STOCK_TYPE],
        .size = arguments[STOCK_SIZE],
        .flags = (arguments[STOCK_DIRECTION] ? DMIO_TRACE_READ : 0) |
                 (arguments[STOCK_BACKWARDS] ? DMIO_TRACE_BACKWARDS : 0) |
                 (arguments[STOCK_POINTER] ? DMIO_TRACE_POINTER : 0) |
                 (is_posted(stock, arguments) ? DMIO_TRACE_BUFFERED : 0),
    };
    stock->open.start_ns = time_ns;
    stock->open.measured = false;
    stock->is_open = true;
    return true;
}

void stock_end_read(struct stock *stock, uint64_t time_ns,
                    const uint64_t arguments[STOCK_ARGUMENTS])
{
    struct trace_request *open = &stock->open;

    if (stock->is_open && (open->io.flags & DMIO_TRACE_READ) &&
        open->io.type == arguments[STOCK_TYPE] &&
        open->io.addr == arguments[STOCK_ADDR]) {
        open->io.data = arguments[STOCK_DATA];
        if (stock->reading->info->timed && time_ns >= open->start_ns) {
            open->io.service_ns = MIN(time_ns - open->start_ns, UINT32_MAX);
            open->measured = true;
        }
    }
    stock_flush(stock);
}
