/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stock QEMU's log backend.  An event follows one of these, or neither:
 *
 *   120@1798804104.320826:          7.2 and 10.0
 *   2027-01-01T11:48:24.320826Z     11.1, then a space
 *
 * Anything may come before that, such as a journal's prefix or a guest's
 * console output.  The parser is written out because sscanf is ten times
 * slower.
 */
#include <inttypes.h>
#include <string.h>

#include "stock.h"

#define EVENT "handle_ioreq"
#define ISO_SECONDS_LENGTH (sizeof("2027-01-01T11:48:24") - 1)

struct log {
    struct stock stock;
    uint64_t line;
    uint64_t time_ns; /* of the last event that had a timestamp */
    bool seen_request, warned_of_mixture;
    /* Calendar arithmetic is slow, so it is done once for each second. */
    char iso_text[ISO_SECONDS_LENGTH + 1];
    uint64_t iso_seconds;
};

/* What is left of a line. */
struct text {
    const char *next, *end;
};

static inline bool skip(struct text *text, const char *word)
{
    size_t length = strlen(word);

    if ((size_t)(text->end - text->next) < length ||
        memcmp(text->next, word, length) != 0) {
        return false;
    }
    text->next += length;
    return true;
}

static inline unsigned digit_value(unsigned char c)
{
    if (c - (unsigned)'0' < 10) {
        return c - '0';
    }
    return (c | 0x20U) - 'a' < 6 ? (c | 0x20U) - 'a' + 10 : UINT_MAX;
}

static inline bool number(struct text *text, unsigned base, uint64_t *value)
{
    const char *first = text->next, *next = first;
    uint64_t sum = 0;

    for (; next < text->end && digit_value(*next) < base; next++) {
        sum = sum * base + digit_value(*next);
    }
    text->next = next;
    *value = sum;
    return next > first && next - first <= (base == 16 ? 16 : 19);
}

/* Inlined so that the label's length is a constant. */
G_ALWAYS_INLINE static inline bool field(struct text *text, const char *label,
                                         unsigned base, uint64_t *value)
{
    return skip(text, label) && number(text, base, value);
}

static bool parse_arguments(struct text text, bool is_end, uint64_t *arguments)
{
    uint64_t address;

    if (!field(&text, "0x", 16, &address) ||
        (is_end && !skip(&text, " read")) ||
        !field(&text, " type=", 10, &arguments[STOCK_TYPE]) ||
        (!is_end && !field(&text, " dir=", 10, &arguments[STOCK_DIRECTION])) ||
        !field(&text, " df=", 10, &arguments[STOCK_BACKWARDS]) ||
        !field(&text, " ptr=", 10, &arguments[STOCK_POINTER]) ||
        !field(&text, " port=0x", 16, &arguments[STOCK_ADDR]) ||
        !field(&text, " data=0x", 16, &arguments[STOCK_DATA]) ||
        !field(&text, " count=", 10, &arguments[STOCK_COUNT]) ||
        !field(&text, " size=", 10, &arguments[STOCK_SIZE])) {
        return false;
    }
    while (text.next < text.end && g_ascii_isspace(*text.next)) {
        text.next++;
    }
    return text.next == text.end;
}

/* Takes the digits off the end of @text, and returns how many there were. */
static unsigned take_digits(struct text *text, uint64_t *value)
{
    uint64_t scale = 1;
    unsigned digits = 0;

    for (*value = 0; text->end > text->next && g_ascii_isdigit(text->end[-1]);
         digits++) {
        *value += (*--text->end - '0') * scale;
        scale *= 10;
    }
    return digits;
}

static bool take_char(struct text *text, char c)
{
    if (text->end == text->next || text->end[-1] != c) {
        return false;
    }
    text->end--;
    return true;
}

static bool take_microseconds(struct text *text, uint64_t *microseconds)
{
    return take_digits(text, microseconds) == 6 && take_char(text, '.');
}

static bool take_iso_seconds(struct log *log, const struct text *text,
                             uint64_t *seconds)
{
    if ((size_t)(text->end - text->next) < ISO_SECONDS_LENGTH) {
        return false;
    }
    if (memcmp(log->iso_text, text->end - ISO_SECONDS_LENGTH,
               ISO_SECONDS_LENGTH) != 0) {
        g_autofree char *copy =
            g_strndup(text->end - ISO_SECONDS_LENGTH, ISO_SECONDS_LENGTH);
        g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
        g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(copy, utc);

        if (!time) {
            return false;
        }
        memcpy(log->iso_text, copy, ISO_SECONDS_LENGTH);
        log->iso_seconds = g_date_time_to_unix(time);
    }
    *seconds = log->iso_seconds;
    return true;
}

/* Reads the timestamp at the end of @prefix, backwards, into log->time_ns. */
static bool parse_time(struct log *log, struct text prefix)
{
    uint64_t seconds, microseconds;

    if (take_char(&prefix, ':')) {
        if (!take_microseconds(&prefix, &microseconds) ||
            !take_digits(&prefix, &seconds) || !take_char(&prefix, '@')) {
            return false;
        }
    } else if (take_char(&prefix, ' ') && take_char(&prefix, 'Z')) {
        struct text whole_second = prefix;

        if (!take_microseconds(&prefix, &microseconds)) {
            prefix = whole_second;
            microseconds = 0;
        }
        if (!take_iso_seconds(log, &prefix, &seconds)) {
            return false;
        }
    } else {
        return false;
    }
    log->time_ns = seconds * NS_PER_SECOND + microseconds * 1000;
    return true;
}

static void check_timestamps(struct log *log, bool timed)
{
    struct reading *reading = log->stock.reading;

    if (!log->seen_request) {
        log->seen_request = true;
        reading->info->timed = timed;
    } else if (timed != reading->info->timed && !log->warned_of_mixture) {
        log->warned_of_mixture = true;
        reading_warn(reading, "line %" PRIu64 " %s", log->line,
                     timed ? "has a timestamp but the first request has none, "
                             "so all timestamps are ignored"
                           : "has no timestamp; such lines get the time of "
                             "the one before");
    }
}

/* Warns if there is an event in what is left of a line. */
static bool hides_events(struct log *log, const char *text, size_t length)
{
    if (!memmem(text, length, EVENT " I/O=", strlen(EVENT " I/O="))) {
        return false;
    }
    reading_damage(log->stock.reading,
                   "line %" PRIu64 " runs several events together, which were "
                   "left out: lines must end in LF or CR LF",
                   log->line);
    return true;
}

static void parse_line(struct log *log, struct text line, bool is_whole)
{
    struct reading *reading = log->stock.reading;
    const char *event =
        memmem(line.next, line.end - line.next, EVENT, strlen(EVENT));
    struct text prefix = { line.next, event };
    uint64_t arguments[STOCK_ARGUMENTS];
    bool is_end, timed;

    if (!event) {
        return;
    }
    line.next = event + strlen(EVENT);
    is_end = skip(&line, "_read");
    /* A mere mention, as in QEMU's command line, is no damage. */
    if (!skip(&line, " I/O=") && (is_whole || line.end - line.next > 4)) {
        return;
    }
    if (parse_arguments(line, is_end, arguments)) {
        timed = parse_time(log, prefix);
        if (is_end) {
            stock_end_read(&log->stock, timed ? log->time_ns : 0, arguments);
            return;
        }
        check_timestamps(log, timed);
        if (stock_begin(&log->stock, reading->info->timed ? log->time_ns : 0,
                        arguments)) {
            return;
        }
    }
    if (!hides_events(log, line.next, line.end - line.next)) {
        reading_damage(reading, "line %" PRIu64 " is %s, and was left out",
                       log->line,
                       is_whole ? "a damaged " EVENT " event" : "cut short");
    }
}

/* Drops all but the end of a line that fills the window. */
static void shorten_line(struct log *log, struct input *input)
{
    size_t dropped = INPUT_WINDOW - 1024;

    hides_events(log, input->next, dropped);
    input_consume(input, dropped);
}

void read_log(struct reading *reading, struct input *input)
{
    struct log log = { .stock.reading = reading, .line = 1, .iso_text = "?" };

    reading->info->format = TRACE_LOG;
    while (!reading->stopped) {
        const char *end = memchr(input->next, '\n', input_available(input));

        if (end) {
            parse_line(&log, (struct text){ input->next, end }, true);
            input_consume(input, end + 1 - input->next);
            log.line++;
        } else if (input_available(input) == INPUT_WINDOW) {
            shorten_line(&log, input);
        } else if (input_refill(input)) {
            reading_progress(reading, input_fraction(input));
        } else {
            parse_line(&log, (struct text){ input->next, input->end }, false);
            break;
        }
    }
    stock_flush(&log.stock);
}
