/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "xen-recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <x86intrin.h>

#include "message.h"
#include "trace-reader.h"
#include "xen-buffers.h"
#include "xen-filter.h"
#include "xen-guest.h"

/* This is the most that a recording that is cut short can lack. */
#define DRAIN_INTERVAL (G_TIME_SPAN_SECOND / 5)
#define CLOCK_READINGS 3
#define OFFSET_PROBES 4

struct xen_recorder {
    xentoollog_logger *logger;
    xc_interface *xc;
    struct xen_guest guest;
    struct xen_buffers *buffers;
    struct xen_filter filter;
    struct xen_filter_cpu *cpus;
    GArray *kept; /* the words of the window that is being made */
    GArray *own;  /* the words of dmio's own records */
    FILE *file;
    char *path;
    unsigned sample_hz;
    uint32_t tsc_khz;
    uint64_t tsc_offset; /* Xen's TSC less dom0's */
    GThread *thread;
    gint stopping, failed;
};

static uint64_t host_tsc(const struct xen_recorder *recorder)
{
    _mm_lfence();
    return __rdtsc() + recorder->tsc_offset;
}

/* The reader uses these records to put LTTng's events on the TSC's scale. */
static void note_clock(struct xen_recorder *recorder)
{
    uint64_t least = UINT64_MAX, tsc = 0, ns = 0;

    /* The quickest reading is the one that nothing interrupted. */
    for (int i = 0; i < CLOCK_READINGS; i++) {
        uint64_t before = host_tsc(recorder), took;
        struct timespec now;

        clock_gettime(CLOCK_MONOTONIC, &now);
        took = host_tsc(recorder) - before;
        if (took < least) {
            least = took;
            tsc = before + took / 2;
            ns = now.tv_sec * NS_PER_SECOND + now.tv_nsec;
        }
    }
    xen_record_append(recorder->own, XEN_DMIO_CLOCK, tsc,
                      (const uint32_t[]){ ns, ns >> 32, recorder->tsc_khz,
                                          XEN_RECORDS_FORMAT },
                      4);
}

static void note_samples(struct xen_recorder *recorder)
{
    struct xen_guest *guest = &recorder->guest;
    unsigned domain = g_atomic_int_get(&guest->domain);

    for (unsigned vcpu = 0; domain && vcpu < guest->vcpus; vcpu++) {
        uint64_t start = host_tsc(recorder);
        struct xen_sample sample;

        if (xen_guest_sample(guest, vcpu, &sample)) {
            uint64_t took = host_tsc(recorder) - start;
            const uint32_t words[] = {
                xen_owner(domain, vcpu), MIN(took, UINT32_MAX), sample.ip,
                sample.ip >> 32,         sample.segment_base,   sample.bits,
            };

            xen_record_append(recorder->own, XEN_DMIO_SAMPLE, start, words,
                              G_N_ELEMENTS(words));
        }
    }
}

static bool wants_domain(void *guest, uint16_t domain)
{
    return xen_guest_is(guest, domain);
}

static void filter_records(void *opaque, unsigned cpu, const uint32_t *at,
                           const uint32_t *end)
{
    struct xen_recorder *recorder = opaque;

    recorder->cpus[cpu].number = cpu;
    xen_filter_run(&recorder->filter, &recorder->cpus[cpu], at, end,
                   recorder->kept);
}

/* A failure shows when the file is flushed. */
static void write_window(FILE *file, unsigned cpu, GArray *words)
{
    const struct xen_window_header header = {
        XEN_WINDOW_HEADER,
        cpu,
        words->len * sizeof(uint32_t),
    };

    if (words->len) {
        fwrite(&header, sizeof(header), 1, file);
        fwrite(words->data, header.bytes, 1, file);
        g_array_set_size(words, 0);
    }
}

static bool drain_cpus(struct xen_recorder *recorder)
{
    for (unsigned cpu = 0; cpu < xen_buffers_cpus(recorder->buffers); cpu++) {
        if (!xen_buffers_drain(recorder->buffers, cpu, filter_records,
                               recorder)) {
            return false;
        }
        write_window(recorder->file, cpu, recorder->kept);
    }
    return true;
}

static bool drain(struct xen_recorder *recorder)
{
    note_clock(recorder);
    if (!drain_cpus(recorder)) {
        return false;
    }
    write_window(recorder->file, xen_buffers_cpus(recorder->buffers),
                 recorder->own);
    return (fflush(recorder->file) == 0 && !ferror(recorder->file)) ||
           record_fail("cannot write %s: %s", recorder->path,
                       g_strerror(errno));
}

/*
 * A PV dom0 reads the same TSC as Xen, but a PVH dom0 has an offset.  Waking
 * from a sleep makes Xen write a record, which is then only just in the past.
 */
static bool measure_tsc_offset(struct xen_recorder *recorder)
{
    int64_t offset = INT64_MIN;

    for (int i = 0; i < OFFSET_PROBES; i++) {
        g_usleep(G_TIME_SPAN_MILLISECOND);
        if (!drain_cpus(recorder)) {
            return false;
        }
        offset = MAX(offset, (int64_t)(recorder->filter.newest_tsc -
                                       host_tsc(recorder)));
    }
    /* An offset is the time that Xen took to boot, far more than 100 ms. */
    if (offset > 0 || offset < -100 * (int64_t)recorder->tsc_khz) {
        recorder->tsc_offset = offset;
    }
    return true;
}

/* The intervals vary, so that the samples do not keep step with a timer. */
static GTimeSpan sample_interval(unsigned hz)
{
    return (GTimeSpan)(g_random_double_range(0.5, 1.5) * G_TIME_SPAN_SECOND /
                       hz);
}

static void *run(void *opaque)
{
    struct xen_recorder *recorder = opaque;
    gint64 next_sample = recorder->sample_hz ? 0 : G_MAXINT64;
    gint64 next_drain = 0;
    bool ok = true;

    while (ok && !g_atomic_int_get(&recorder->stopping)) {
        gint64 now = g_get_monotonic_time();

        /* Waking early means that a buffer is half full. */
        if (now >= next_drain || now < next_sample) {
            ok = drain(recorder);
            next_drain = now + DRAIN_INTERVAL;
        }
        if (now >= next_sample) {
            note_samples(recorder);
            next_sample = now + sample_interval(recorder->sample_hz);
        }
        xen_buffers_wait(recorder->buffers,
                         MIN(next_drain, next_sample) - g_get_monotonic_time());
    }
    g_atomic_int_set(&recorder->failed, !ok || !drain(recorder));
    return NULL;
}

static bool open_file(struct xen_recorder *recorder, const char *directory)
{
    int fd;

    recorder->path = g_build_filename(directory, XEN_RECORDS_FILE, NULL);
    fd = open(recorder->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    recorder->file = fd < 0 ? NULL : fdopen(fd, "w");
    return recorder->file || record_fail("cannot create %s: %s", recorder->path,
                                         g_strerror(errno));
}

static bool start(struct xen_recorder *recorder,
                  const struct xen_recorder_options *options)
{
    xc_physinfo_t host = { 0 };

    /* The library's own messages would only repeat ours. */
    recorder->logger = (xentoollog_logger *)xtl_createlogger_stdiostream(
        stderr, XTL_CRITICAL, 0);
    recorder->xc = xc_interface_open(recorder->logger, NULL, 0);
    if (!recorder->xc) {
        return record_fail("--xen needs root in Xen's dom0: %s",
                           g_strerror(errno));
    }
    if (xc_physinfo(recorder->xc, &host) != 0) {
        return record_fail("Xen refuses dmio's calls, as it does outside dom0 "
                           "and if dmio was built for another release: %s",
                           g_strerror(errno));
    }
    recorder->tsc_khz = host.cpu_khz;
    recorder->cpus = g_new0(struct xen_filter_cpu, host.max_cpu_id + 1);
    if (!xen_guest_init(&recorder->guest, recorder->xc, options->domain)) {
        return false;
    }
    recorder->buffers = xen_buffers_open(recorder->xc, host.max_cpu_id + 1,
                                         options->buffer_mib);
    if (!recorder->buffers || !open_file(recorder, options->directory) ||
        !measure_tsc_offset(recorder)) {
        return false;
    }
    note_clock(recorder);
    /* A vCPU that has a CPU to itself is named only once it has been paused. */
    note_samples(recorder);
    recorder->thread = g_thread_new("xen-recorder", run, recorder);
    return true;
}

static void release(struct xen_recorder *recorder)
{
    if (recorder->file) {
        fclose(recorder->file);
    }
    if (recorder->buffers) {
        xen_buffers_close(recorder->buffers);
    }
    if (recorder->xc) {
        xc_interface_close(recorder->xc);
    }
    xtl_logger_destroy(recorder->logger);
    g_array_unref(recorder->kept);
    g_array_unref(recorder->own);
    g_free(recorder->cpus);
    g_free(recorder->path);
    g_free(recorder);
}

struct xen_recorder *
xen_recorder_start(const struct xen_recorder_options *options)
{
    struct xen_recorder *recorder = g_new0(struct xen_recorder, 1);

    recorder->filter.wants = wants_domain;
    recorder->filter.opaque = &recorder->guest;
    recorder->kept = g_array_new(false, false, sizeof(uint32_t));
    recorder->own = g_array_new(false, false, sizeof(uint32_t));
    recorder->sample_hz = options->sample_hz;
    if (!start(recorder, options)) {
        release(recorder);
        return NULL;
    }
    return recorder;
}

unsigned xen_recorder_domain(struct xen_recorder *recorder)
{
    return xen_guest_find(&recorder->guest);
}

bool xen_recorder_failed(struct xen_recorder *recorder)
{
    return g_atomic_int_get(&recorder->failed);
}

bool xen_recorder_finish(struct xen_recorder *recorder, uint64_t *exits,
                         uint64_t *lost)
{
    bool ok;

    g_atomic_int_set(&recorder->stopping, true);
    g_thread_join(recorder->thread);
    ok = !recorder->failed;
    *exits = recorder->filter.exits;
    *lost = recorder->filter.lost;
    release(recorder);
    return ok;
}
