/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads QEMU's log backend, among any other lines.
 *
 * A file may hold several runs of QEMU, one after another or interleaved.  Each
 * run is one boot, because Xen starts a new QEMU when a guest reboots.  A
 * boot's requests get its index as their domain.
 */
#include <inttypes.h>

#include "log-events.h"
#include "log-prefix.h"

/* Two addresses in one stack are closer than this, and ASLR's steps are wider.
 */
#define STACK_REACH (256 * 1024)
#define NAMED_ADDRESSES 256
#define PAGE_SIZE 4096

struct boot {
    struct stock stock;
    uint32_t pid;   /* or 0 */
    uint64_t stack; /* an address in its stack, or 0 */
    bool has_ended;
};

struct log {
    struct reading *reading;
    uint64_t line;
    struct log_prefix prefix;
    GPtrArray *boots;
    struct boot *last_boot;
    /* The most complete family that has been seen for each type of request. */
    enum log_family best, best_for_ports;
    uint64_t last_event_line;
    bool warned_of_mixture;
    /* Where a failed move has left video memory, until a request follows. */
    struct trace_name framebuffer;
    /* Hashes of the regions' names that the sink already has. */
    uint64_t named[NAMED_ADDRESSES];
};

static bool is_same_boot(const struct boot *boot, uint32_t pid, uint64_t stack)
{
    return !boot->has_ended && (!pid || !boot->pid || pid == boot->pid) &&
           (!stack || !boot->stack ||
            stack - boot->stack + STACK_REACH < 2 * STACK_REACH);
}

/* Returns NULL if there are too many boots. */
static struct boot *find_boot(struct log *log, const struct log_event *event)
{
    struct trace_info *info = log->reading->info;
    uint64_t place = event->arguments[STOCK_REQUEST];
    uint64_t stack = is_on_stack(place) ? place : 0;
    uint32_t pid = event->is_on_vcpu ? 0 : log->prefix.pid;
    struct boot *boot = log->last_boot;

    if (boot && is_same_boot(boot, pid, stack)) {
        boot->stack = boot->stack ? boot->stack : stack;
        return boot;
    }
    /* Times count from the first request that the sink gets. */
    if (boot && !info->requests) {
        stock_flush(&boot->stock);
    }
    for (guint i = log->boots->len; i--;) {
        if (is_same_boot(log->boots->pdata[i], pid, stack)) {
            return log->last_boot = log->boots->pdata[i];
        }
    }
    /* Any thread of a patched QEMU may carry out a posted write. */
    if (boot && boot->stack && !boot->has_ended && place && !stack) {
        return boot;
    }
    if (log->boots->len == TRACE_MAX_BOOTS) {
        return NULL;
    }
    boot = g_new(struct boot, 1);
    *boot = (struct boot){
        .stock = { .reading = log->reading, .open.domain = log->boots->len },
        .pid = pid,
        .stack = stack,
    };
    g_ptr_array_add(log->boots, boot);
    info->boot_pids[info->boots++] = pid;
    return log->last_boot = boot;
}

static void flush_boots(struct log *log)
{
    for (guint i = 0; i < log->boots->len; i++) {
        stock_flush(&((struct boot *)log->boots->pdata[i])->stock);
    }
}

static void check_timestamps(struct log *log)
{
    struct reading *reading = log->reading;
    bool is_timed = log->prefix.is_timed;

    if (!log->last_event_line) {
        reading->info->timed = is_timed;
    } else if (is_timed != reading->info->timed && !log->warned_of_mixture) {
        log->warned_of_mixture = true;
        reading_warn(reading, "line %" PRIu64 " %s", log->line,
                     is_timed ? "has a timestamp but the first request has "
                                "none, so all timestamps are ignored"
                              : "has no timestamp; such lines get the time of "
                                "the one before");
    }
}

static void send_name(struct log *log, struct boot *boot,
                      struct trace_name *name)
{
    const struct trace_sink *sink = log->reading->sink;

    stock_flush(&boot->stock);
    name->kind = TRACE_NAME_REGION;
    name->domain = boot->stock.open.domain;
    if (sink->name) {
        sink->name(sink->opaque, name);
    }
}

/* The event does not say where its region ends, so a port or a page is named.
 */
static void name_region(struct log *log, struct boot *boot,
                        const struct log_event *event)
{
    uint8_t type = event->arguments[STOCK_TYPE];
    uint64_t size = type == TRACE_PIO ? 1 : PAGE_SIZE;
    uint64_t number = event->arguments[STOCK_ADDR] / size;
    uint64_t hash = number << 16 | boot->stock.open.domain;
    g_autofree char *text = NULL;

    for (const char *next = event->region.next; next < event->region.end;
         next++) {
        hash = hash * 33 + (unsigned char)*next;
    }
    if (log->named[number % NAMED_ADDRESSES] == hash) {
        return;
    }
    log->named[number % NAMED_ADDRESSES] = hash;
    text =
        g_strndup(event->region.next, event->region.end - event->region.next);
    send_name(log, boot,
              &(struct trace_name){ .type = type,
                                    .addr = number * size,
                                    .size = size,
                                    .name = text,
                                    .device = text });
}

/* Whether no more complete family has described the event's access already. */
static bool is_first_description(struct log *log, const struct log_event *event)
{
    log->best = MIN(log->best, event->family);
    if (event->arguments[STOCK_TYPE] != TRACE_PIO) {
        return true;
    }
    log->best_for_ports = MIN(log->best_for_ports, event->family);
    return event->family == log->best_for_ports;
}

/* Fails if the event's numbers do not fit a request. */
static bool take_event(struct log *log, const struct log_event *event)
{
    struct reading *reading = log->reading;
    struct boot *boot;

    log_prefix_parse(&log->prefix, event->prefix);
    boot = find_boot(log, event);
    if (!boot) {
        reading_damage(reading,
                       "the log holds more than %d boots; it was read up to "
                       "line %" PRIu64,
                       TRACE_MAX_BOOTS, log->line);
        flush_boots(log);
        reading->stopped = true;
        return true;
    }
    if (!event->begins_request || !is_first_description(log, event)) {
        if (event->ends_read) {
            stock_end_read(&boot->stock,
                           log->prefix.is_timed ? log->prefix.time_ns : 0,
                           event->arguments);
        }
        return true;
    }
    check_timestamps(log);
    log->last_event_line = log->line;
    if (log->framebuffer.size) {
        send_name(log, boot, &log->framebuffer);
        log->framebuffer.size = 0;
    }
    if (event->region.next != event->region.end) {
        name_region(log, boot, event);
    }
    return stock_begin(&boot->stock,
                       reading->info->timed ? log->prefix.time_ns : 0,
                       event->arguments);
}

/* Finds "@before N@after" in @line. */
static bool find_count(struct text line, const char *before, const char *after,
                       uint64_t *count)
{
    return text_skip_past(&line, before) && text_number(&line, 10, count) &&
           text_skip(&line, after);
}

/* Counts the lines that the journal or syslog says it has left out. */
static bool take_loss(struct log *log, struct text line)
{
    struct reading *reading = log->reading;
    struct text search = line;
    uint64_t count;
    bool is_repeat = find_count(line, "message repeated ", " times", &count);

    if (is_repeat
            ? log->last_event_line + 1 != log->line
            : !find_count(line, "Suppressed ", " messages", &count) &&
                  !find_count(line, " lost ", " messages", &count) &&
                  !find_count(line, "imjournal: ", " messages lost", &count)) {
        if (text_skip_past(&search, "begin") &&
            text_skip_past(&search, " to drop messages")) {
            reading_warn(reading,
                         "line %" PRIu64 " says that syslog began to drop "
                         "lines, which may be QEMU's",
                         log->line);
            flush_boots(log);
            reading_loss(reading, log->prefix.time_ns, log->prefix.time_ns);
        }
        return false;
    }
    reading_warn(reading,
                 "line %" PRIu64 " says that the logger left out %" PRIu64
                 " lines, which are counted as lost events; let QEMU write to "
                 "a file with -D",
                 log->line, count);
    reading->info->lost_events += MIN(count, UINT32_MAX);
    flush_boots(log);
    reading_loss(reading, log->prefix.time_ns, log->prefix.time_ns);
    return true;
}

static void take_failed_move(struct log *log, struct text line)
{
    uint64_t pages, from, to;

    if (text_skip_past(&line, "relocate_memory ") &&
        text_number(&line, 10, &pages) &&
        text_skip(&line, " pages from GFN ") && text_number(&line, 16, &from) &&
        text_skip(&line, " to GFN ") && text_number(&line, 16, &to) &&
        text_skip(&line, " failed")) {
        log->framebuffer = (struct trace_name){
            .type = TRACE_MMIO,
            .addr = to * PAGE_SIZE,
            .size = pages * PAGE_SIZE,
            .name = "vga.vram",
            .device = "",
        };
        reading_warn(log->reading,
                     "line %" PRIu64 " is QEMU's \"relocate_memory ... "
                     "failed\": it could not move video memory to 0x%" PRIx64
                     ", so every access there traps",
                     log->line, log->framebuffer.addr);
    }
}

static void take_other_line(struct log *log, struct text line)
{
    struct text search = line;

    /* xenconsoled writes this when a stubdomain starts. */
    if (text_skip_past(&search, "Logfile Opened")) {
        flush_boots(log);
        for (guint i = 0; i < log->boots->len; i++) {
            ((struct boot *)log->boots->pdata[i])->has_ended = true;
        }
    } else if (!take_loss(log, line)) {
        take_failed_move(log, line);
    }
}

/* Warns if @text, which is about to be dropped, holds an event. */
static bool hides_events(struct log *log, struct text text)
{
    if (!log_skip_event(&text)) {
        return false;
    }
    reading_damage(log->reading,
                   "line %" PRIu64 " runs several events together, which were "
                   "left out: lines must end in LF or CR LF",
                   log->line);
    return true;
}

static void take_damaged_line(struct log *log, struct text line,
                              const char *name, bool is_whole)
{
    struct text rest = line;

    /* Syslog quotes the line whose repeats it has left out. */
    if (take_loss(log, line) ||
        (log_skip_event(&rest) && hides_events(log, rest))) {
        return;
    }
    if (is_whole) {
        reading_damage(log->reading,
                       "line %" PRIu64
                       " is a damaged %s%s event, and was left out",
                       log->line, name, g_str_has_suffix(name, "_") ? "*" : "");
    } else {
        reading_damage(log->reading,
                       "line %" PRIu64 " is cut short, and was left out",
                       log->line);
    }
}

static void take_line(struct log *log, struct text line, bool is_whole)
{
    struct log_event event;
    enum log_match match = log_event_parse(&event, line, is_whole, log->best);

    if (match == LOG_NO_EVENT) {
        take_other_line(log, line);
    } else if (match == LOG_DAMAGED_EVENT || !take_event(log, &event)) {
        take_damaged_line(log, line, event.name, is_whole);
    }
}

/* Drops all but the end of a line that fills the window. */
static void shorten_line(struct log *log, struct input *input)
{
    size_t dropped = INPUT_WINDOW - 1024;

    hides_events(log, (struct text){ input->next, input->next + dropped });
    input_consume(input, dropped);
}

void read_log(struct reading *reading, struct input *input)
{
    g_autoptr(GPtrArray) boots = g_ptr_array_new_with_free_func(g_free);
    struct log log = {
        .reading = reading,
        .line = 1,
        .boots = boots,
        .best = LOG_FAMILIES,
        .best_for_ports = LOG_FAMILIES,
    };

    reading->info->format = TRACE_LOG;
    while (!reading->stopped) {
        const char *end = memchr(input->next, '\n', input_available(input));

        if (end) {
            take_line(&log, (struct text){ input->next, end }, true);
            input_consume(input, end + 1 - input->next);
            log.line++;
        } else if (input_available(input) == INPUT_WINDOW) {
            shorten_line(&log, input);
        } else if (input_refill(input)) {
            reading_progress(reading, input_fraction(input));
        } else {
            take_line(&log, (struct text){ input->next, input->end }, false);
            break;
        }
    }
    flush_boots(&log);
    reading->info->counts_elements = log.best == LOG_REGION_OPS;
}
