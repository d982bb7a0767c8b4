/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends a recorded boot's requests to two QEMUs, each a fresh one for each run.
 */
#include "command.h"

#include <inttypes.h>

#include "trace-reader.h"

#define MAX_REQUESTS 20000000
#define DRIVE_SIZE (2 * GiB)
#define FW_CFG_DMA_START 0x518
#define IDE_COMMAND_OFFSET 7

/* Ways in which the replay differs from the recording. */
enum gap {
    GAP_MALFORMED,
    GAP_NO_DEVICE,
    GAP_NO_MEMORY,
    GAP_DMA,
    GAP_WRITTEN_DATA,
    GAP_READ_DATA,
    GAPS,
};

static const char *const gap_texts[GAPS] = {
    [GAP_MALFORMED] =
        "not sent: Xen sends no request of that type, size or count",
    [GAP_NO_DEVICE] =
        "not sent: the replay's machine has no device at the address",
    [GAP_NO_MEMORY] = "not sent: the buffer lies outside the replay's memory",
    [GAP_DMA] =
        "start fw_cfg or IDE DMA, whose descriptors a trace does not hold",
    [GAP_WRITTEN_DATA] =
        "write from guest memory, whose bytes a trace does not hold",
    [GAP_READ_DATA] = "read a blank drive or the replay's own fw_cfg items",
};

struct replay {
    GArray *requests; /* struct dmio_trace_request */
    uint32_t domain;
    uint64_t of_other_domains;
};

struct tally {
    uint64_t sent, gaps[GAPS];
};

static bool keep_request(void *opaque, const struct trace_request *request)
{
    struct replay *replay = opaque;

    if (!replay->requests->len) {
        replay->domain = request->domain;
    }
    if (request->domain == replay->domain) {
        g_array_append_val(replay->requests, request->io);
    } else {
        replay->of_other_domains++;
    }
    return replay->requests->len <= MAX_REQUESTS;
}

static void load(struct replay *replay, const char *path)
{
    struct trace_sink sink = { .request = keep_request, .opaque = replay };
    g_autoptr(GError) error = NULL;
    struct trace_info info;

    if (!trace_read(path, &sink, &info, &error)) {
        die(EXIT_FAILURE, "%s", error->message);
    }
    if (replay->requests->len > MAX_REQUESTS) {
        die(EXIT_FAILURE, "%s has more than %d requests, which is the limit",
            path, MAX_REQUESTS);
    }
    for (unsigned i = 0; i < info.warnings->len; i++) {
        fprintf(stderr, "dmio-bench: %s\n", (char *)info.warnings->pdata[i]);
    }
    if (replay->of_other_domains) {
        fprintf(stderr,
                "dmio-bench: replaying domain %u, and not the %" PRIu64
                " requests of others\n",
                replay->domain, replay->of_other_domains);
    }
    trace_info_clear(&info);
}

static ioreq_t to_ioreq(const struct dmio_trace_request *traced)
{
    bool reads = traced->flags & DMIO_TRACE_READ;
    bool has_buffer = traced->flags & DMIO_TRACE_POINTER;

    return (ioreq_t){ .type = traced->type,
                      .addr = traced->addr,
                      .data = reads && !has_buffer ? 0 : traced->data,
                      .count = traced->count,
                      .size = traced->size,
                      .dir = reads ? IOREQ_READ : IOREQ_WRITE,
                      .df = !!(traced->flags & DMIO_TRACE_BACKWARDS),
                      .data_is_ptr = has_buffer };
}

static bool is_access(const ioreq_t *request)
{
    return request->type <= IOREQ_TYPE_PCI_CONFIG;
}

/* Stock QEMU aborts on anything else. */
static bool is_well_formed(const ioreq_t *request)
{
    ioreq_t rest = *request;

    if (!is_access(request)) {
        return request->type == IOREQ_TYPE_TIMEOFFSET ||
               request->type == IOREQ_TYPE_INVALIDATE;
    }
    if (__builtin_popcount(request->size) != 1 ||
        request->size > (request->type == IOREQ_TYPE_COPY ? 8 : 4) ||
        !request->count) {
        return false;
    }
    guest_cut_rep(&rest);
    return request->type == IOREQ_TYPE_PCI_CONFIG ? request->count == 1
                                                  : !rest.count;
}

static bool has_memory(Guest *guest, const ioreq_t *request)
{
    return !request->data_is_ptr ||
           (guest_memory(guest, request->data) &&
            guest_memory(guest, request->data + request->size - 1));
}

static bool is_port(const ioreq_t *request, uint16_t port)
{
    return request->type == IOREQ_TYPE_PIO && request->addr == port;
}

static bool is_drive_data(const ioreq_t *request)
{
    return is_port(request, IDE_DISK) || is_port(request, IDE_CDROM);
}

static bool starts_dma(const ioreq_t *request)
{
    /* READ and WRITE DMA, plain and EXT. */
    static const uint8_t commands[] = { 0xc8, 0xca, 0x25, 0x35 };

    if (request->dir != IOREQ_WRITE) {
        return false;
    }
    if (is_port(request, IDE_DISK + IDE_COMMAND_OFFSET) ||
        is_port(request, IDE_CDROM + IDE_COMMAND_OFFSET)) {
        return memchr(commands, (uint8_t)request->data, sizeof(commands));
    }
    return is_port(request, FW_CFG_DMA_START);
}

/* Returns GAPS for a faithful request. */
static enum gap gap_of(Guest *guest, const ioreq_t *request)
{
    if (!is_well_formed(request)) {
        return GAP_MALFORMED;
    }
    if (!is_access(request)) {
        return GAPS;
    }
    if (!guest_is_claimed(guest, request)) {
        return GAP_NO_DEVICE;
    }
    if (!has_memory(guest, request)) {
        return GAP_NO_MEMORY;
    }
    if (starts_dma(request)) {
        return GAP_DMA;
    }
    if (request->dir == IOREQ_WRITE) {
        return request->data_is_ptr ? GAP_WRITTEN_DATA : GAPS;
    }
    return is_drive_data(request) || is_port(request, FW_CFG_DATA)
               ? GAP_READ_DATA
               : GAPS;
}

/* Other devices' answers may depend on the time. */
static void receive(Run *run, const ioreq_t *request, uint64_t reply)
{
    uint64_t bytes = (uint64_t)request->count * request->size;

    if (request->dir != IOREQ_READ ||
        !(is_port(request, FW_CFG_DATA) ||
          request->type == IOREQ_TYPE_PCI_CONFIG)) {
        return;
    }
    if (request->data_is_ptr) {
        run_receive_memory(
            run, request->data - (request->df ? bytes - request->size : 0),
            NULL, bytes);
    } else {
        run_receive(run, &reply, NULL, request->size);
    }
}

static bool fits_ring(const ioreq_t *request)
{
    return request->type <= IOREQ_TYPE_COPY && request->dir == IOREQ_WRITE &&
           !request->data_is_ptr && request->count == 1 && request->addr < MiB;
}

static void send_request(Run *run, const ioreq_t *request, bool buffered)
{
    if (buffered && fits_ring(request) &&
        guest_ring_push(run->guest, request->type, request->addr, request->size,
                        request->data)) {
        guest_ring_notify(run->guest);
        return;
    }
    /* The recorded number of status polls may be too few for this drive. */
    if (is_drive_data(request) && request->data_is_ptr) {
        ide_wait(run->guest, request->addr);
    }
    receive(run, request, guest_request(run->guest, request));
}

static void configure(Run *run)
{
    static const char *const args[] = { "-serial", "null", "-no-shutdown",
                                        NULL };

    run->config.ram = 64 * GiB;
    run->config.backing = 256 * MiB;
    run->config.fw_cfg = pattern_bytes();
    run->config.disk_size = DRIVE_SIZE;
    run->config.cdrom_size = DRIVE_SIZE;
    run->config.vga = "VGA";
    run->config.args = args;
    run->state = g_new0(struct tally, 1);
}

static uint64_t work(Run *run)
{
    const GArray *requests = ((const struct replay *)run->params)->requests;
    struct tally *tally = run->state;

    *tally = (struct tally){ 0 };
    for (unsigned i = 0; i < requests->len && !run_error(run); i++) {
        const struct dmio_trace_request *traced =
            &g_array_index(requests, struct dmio_trace_request, i);
        ioreq_t request = to_ioreq(traced);
        enum gap gap = gap_of(run->guest, &request);

        if (gap != GAPS) {
            tally->gaps[gap]++;
        }
        if (gap > GAP_NO_MEMORY) {
            send_request(run, &request, traced->flags & DMIO_TRACE_BUFFERED);
            tally->sent++;
        }
    }
    /* Drains the ring. */
    guest_round_trip(run->guest);
    if (!tally->sent) {
        run_skip(run, "could take none of the requests");
    }
    return tally->sent;
}

static void describe_gaps(Run *run)
{
    const GArray *requests = ((const struct replay *)run->params)->requests;
    const struct tally *tally = run->state;
    GString *note = g_string_new(NULL);

    g_string_printf(note,
                    "sent %" PRIu64
                    " of %u requests, from one vCPU and without their pauses",
                    tally->sent, requests->len);
    for (enum gap gap = 0; gap < GAPS; gap++) {
        if (tally->gaps[gap]) {
            g_string_append_printf(note, "\n%12" PRIu64 " %s", tally->gaps[gap],
                                   gap_texts[gap]);
        }
    }
    run->note = g_string_free(note, false);
}

int replay_main(int argc, char **argv)
{
    static const struct syntax syntax = {
        "QEMU-A QEMU-B TRACE",
        "Times a recorded trace's requests on two QEMUs. TRACE is anything "
        "that\n"
        "dmio-trace report reads.",
        OPTIONS_TWO_QEMUS | OPTIONS_RESULTS,
        1,
        1,
    };
    static const struct activity activity = {
        .unit = "ns/request",
        .configure = configure,
        .work = work,
        .finish = describe_gaps,
        .needs_fresh_qemu = true,
    };
    struct invocation *invocation = command_parse(&syntax, argc, argv);
    g_autoptr(GArray) requests =
        g_array_new(false, false, sizeof(struct dmio_trace_request));
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    struct replay replay = { .requests = requests };
    struct workload workload = {
        .name = (char *)"replay",
        .summary = invocation->operands[0],
        .jobs = { { SIDE_A, &activity, &replay, NULL },
                  { SIDE_B, &activity, &replay, NULL } },
        .target = { .metric = METRIC_SERVICE, .ratio = 1 },
    };

    load(&replay, invocation->operands[0]);
    command_examine_qemus(invocation);
    g_ptr_array_add(workloads, &workload);
    return command_compare(invocation, workloads);
}
