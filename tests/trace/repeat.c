/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Usage: repeat TRACE REQUESTS (log | simple | PROVIDER DOMAIN)
 * Repeats a trace's requests up to a number: on standard output in one of stock
 * QEMU's formats, or through dmio's LTTng provider.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "trace-reader.h"

#define EPOCH_NS (UINT64_C(1800000000) * NS_PER_SECOND)
#define STEP_NS 7000
#define REQUEST_ADDRESS UINT64_C(0x7ffd963f5550)

typedef void writer(const struct dmio_trace_request *io, uint64_t time_ns);

static bool keep(void *requests, const struct trace_request *request)
{
    g_array_append_val(requests, request->io);
    return true;
}

static bool has(const struct dmio_trace_request *io, unsigned flag)
{
    return io->flags & flag;
}

static void write_log(const struct dmio_trace_request *io, uint64_t time_ns)
{
    printf("746@%" PRIu64 ".%06" PRIu64 ":handle_ioreq I/O=0x%" PRIx64
           " type=%d dir=%d df=%d ptr=%d port=0x%" PRIx64 " data=0x%" PRIx64
           " count=%u size=%d\n",
           time_ns / NS_PER_SECOND, time_ns % NS_PER_SECOND / 1000,
           REQUEST_ADDRESS, io->type, has(io, DMIO_TRACE_READ),
           has(io, DMIO_TRACE_BACKWARDS), has(io, DMIO_TRACE_POINTER), io->addr,
           io->data, io->count, io->size);
}

static void write_simple_header(void)
{
    static const char name[] = "handle_ioreq";
    const uint64_t words[] = { UINT64_MAX, UINT64_C(0xf2b177cb0aa429b4), 4, 0,
                               1 };
    const uint32_t length = strlen(name);

    fwrite(words, sizeof(words), 1, stdout);
    fwrite(&length, sizeof(length), 1, stdout);
    fputs(name, stdout);
}

static void write_simple(const struct dmio_trace_request *io, uint64_t time_ns)
{
    uint64_t words[] = {
        1,
        1,
        time_ns,
        0,
        REQUEST_ADDRESS,
        io->type,
        has(io, DMIO_TRACE_READ),
        has(io, DMIO_TRACE_BACKWARDS),
        has(io, DMIO_TRACE_POINTER),
        io->addr,
        io->data,
        io->count,
        io->size,
    };

    words[3] = sizeof(words) - sizeof(words[0]);
    fwrite(words, sizeof(words), 1, stdout);
}

static void write_lttng(const struct dmio_trace_request *io, uint64_t time_ns)
{
    struct dmio_trace_request served = *io;

    served.service_ns = 40;
    dmio_trace_request(&served);
}

static writer *choose_writer(int count, char **words)
{
    static struct dmio_trace_source source = { .program = "repeat",
                                               .vcpus = 1 };
    const char *failure;

    if (count == 2) {
        source.domid = g_ascii_strtoull(words[1], NULL, 10);
        failure = dmio_trace_load(words[0], &source);
        if (failure) {
            fprintf(stderr, "%s\n", failure);
            return NULL;
        }
        dmio_trace_enable(true);
        return write_lttng;
    }
    if (count == 1 && g_str_equal(words[0], "simple")) {
        write_simple_header();
        return write_simple;
    }
    return count == 1 && g_str_equal(words[0], "log") ? write_log : NULL;
}

int main(int argc, char **argv)
{
    g_autoptr(GArray) requests =
        g_array_new(FALSE, FALSE, sizeof(struct dmio_trace_request));
    const struct trace_sink sink = { .request = keep, .opaque = requests };
    writer *write_one = choose_writer(argc - 3, argv + MIN(argc, 3));
    g_autoptr(GError) error = NULL;
    struct trace_info info;
    guint64 count;

    if (!write_one || !g_ascii_string_to_unsigned(argv[2], 10, 1, G_MAXUINT64,
                                                  &count, NULL)) {
        fputs("Usage: repeat TRACE REQUESTS (log | simple | PROVIDER DOMAIN)\n",
              stderr);
        return EXIT_FAILURE;
    }
    trace_read(argv[1], &sink, &info, &error);
    trace_info_clear(&info);
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    for (guint64 i = 0; i < count; i++) {
        write_one(&g_array_index(requests, struct dmio_trace_request,
                                 i % requests->len),
                  EPOCH_NS + i * STEP_NS);
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
