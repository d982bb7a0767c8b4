/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "builder.h"

#include <inttypes.h>
#include <string.h>

#include "code.h"
#include "ledger.h"
#include "namer.h"
#include "phase-signs.h"
#include "programs.h"

#define MAX_DOMAINS 256
#define MAX_VCPUS 512
#define PORT_COM1_LAST 0x3ff
#define MAX_GUEST_LINES 20000
/* Smaller steps back are the jitter of two clock readings. */
#define NOTABLE_STEP_BACK_NS 1000000
/* A guest that runs for this long without an exit is computing. */
#define COMPUTING_NS 1000000

struct vcpu {
    struct ledger_vcpu *books;
    uint16_t id;
    /* These are for Xen's trace, in which each vCPU has its own sequence. */
    uint64_t end_ns, losses;
};

struct domain {
    uint32_t id;
    struct namer *namer;
    struct phase_signs signs;
    struct console console;
    struct ledger_domain books;
    GHashTable *vcpus;
    struct vcpu *last_vcpu;
    bool has_ended;            /* by --until or --until-text */
    uint64_t losses;           /* builder->losses at its last request */
    uint64_t clock_correction; /* the sum of the clock's steps back */
    /* In QEMU's traces, a request's time is known when the next one starts. */
    struct trace_request open;
    struct site *open_site;
    enum trace_program open_phase;
};

struct builder {
    struct profile *profile;
    const struct filter *filter;
    struct ledger ledger;
    GPtrArray *domains, *vcpus;
    struct domain *last_domain;
    struct code_cache *code;
    bool has_origin, is_too_wide, has_found_end;
    uint64_t origin_ns;
    uint64_t losses; /* how often the reader has reported one */
    uint64_t steps_back, first_step_back_ns;
    uint64_t dropped_lines;
};

static void free_domain(void *pointer)
{
    struct domain *domain = pointer;

    namer_free(domain->namer);
    g_hash_table_unref(domain->vcpus);
    g_free(domain);
}

static void free_vcpu(void *pointer)
{
    struct vcpu *vcpu = pointer;

    g_free(vcpu->books);
    g_free(vcpu);
}

/* Returns NULL if the domain is filtered out, or is one too many. */
static inline struct domain *get_domain(struct builder *builder, uint32_t id)
{
    struct domain *domain = builder->last_domain;

    if (domain && domain->id == id) {
        return domain;
    }
    if (!filter_passes_domain(builder->filter, id)) {
        return NULL;
    }
    for (guint i = 0; i < builder->domains->len; i++) {
        domain = builder->domains->pdata[i];
        if (domain->id == id) {
            return builder->last_domain = domain;
        }
    }
    if (builder->domains->len == MAX_DOMAINS) {
        builder->is_too_wide = true;
        return NULL;
    }
    domain = g_new0(struct domain, 1);
    domain->id = id;
    domain->namer = namer_new(&builder->profile->sites);
    domain->vcpus = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(builder->domains, domain);
    return builder->last_domain = domain;
}

/* Returns NULL if the vCPU is one too many. */
static inline struct vcpu *get_vcpu(struct builder *builder,
                                    struct domain *domain, uint16_t id)
{
    struct vcpu *vcpu = domain->last_vcpu;

    if (vcpu && vcpu->id == id) {
        return vcpu;
    }
    vcpu = g_hash_table_lookup(domain->vcpus, GUINT_TO_POINTER(id));
    if (!vcpu) {
        if (builder->vcpus->len == MAX_VCPUS) {
            builder->is_too_wide = true;
            return NULL;
        }
        vcpu = g_new0(struct vcpu, 1);
        vcpu->id = id;
        vcpu->losses = builder->losses;
        vcpu->books =
            ledger_open_vcpu(&builder->ledger, &domain->books, domain->id, id);
        g_hash_table_insert(domain->vcpus, GUINT_TO_POINTER(id), vcpu);
        g_ptr_array_add(builder->vcpus, vcpu);
    }
    return domain->last_vcpu = vcpu;
}

static bool passes_phase(const struct filter *filter, enum trace_program phase)
{
    return (filter->phase == ANY || filter->phase == (int32_t)phase) &&
           !filter_ends_at(filter, phase);
}

static void keep_line(struct builder *builder, const struct domain *domain,
                      const struct console_line *line)
{
    GArray *lines = builder->profile->guest_lines;

    if (!lines || line->start_ns < builder->filter->from_ns ||
        line->start_ns > builder->filter->to_ns) {
        return;
    }
    if (lines->len == MAX_GUEST_LINES) {
        builder->dropped_lines++;
    } else {
        g_array_append_vals(lines, &(struct guest_line){ domain->id, *line },
                            1);
    }
}

/* A prompt has no newline, so the lines that are still open are searched. */
static bool has_just_printed(const struct console *console, const char *text)
{
    size_t length = strlen(text);

    for (int i = 0; i < CONSOLE_CHANNELS; i++) {
        const struct console_line *line = &console->open[i];

        if (line->length >= length &&
            memcmp(line->text + line->length - length, text, length) == 0) {
            return true;
        }
    }
    return false;
}

static inline void take_text(struct builder *builder, struct domain *domain,
                             const struct dmio_trace_request *io,
                             uint64_t now_ns)
{
    const char *last_words = builder->filter->until_text;
    const struct console_line *line;

    if (!last_words && !builder->profile->guest_lines &&
        (domain->signs.phase != TRACE_OVMF ||
         (io->addr | 7) != PORT_COM1_LAST)) {
        return;
    }
    line = console_take(&domain->console, io, now_ns);
    if (line) {
        phase_signs_take_line(&domain->signs, line->text);
        keep_line(builder, domain, line);
    }
    if (last_words && has_just_printed(&domain->console, last_words)) {
        domain->has_ended = builder->has_found_end = true;
    }
}

/* Books the open request, with the time until @next_ns if that is known. */
G_ALWAYS_INLINE static inline struct vcpu *
close_request(struct builder *builder, struct domain *domain,
              const uint64_t *next_ns)
{
    const struct trace_request *request = &domain->open;
    struct booking booking = {
        .site = domain->open_site,
        .phase = domain->open_phase,
        .start_ns = request->start_ns,
        .end_ns =
            next_ns ? *next_ns : request->start_ns + request->io.service_ns,
    };
    struct vcpu *vcpu;

    if (!booking.site || !filter_passes(builder->filter, booking.site,
                                        request->start_ns, request->io.vcpu)) {
        return NULL;
    }
    vcpu = get_vcpu(builder, domain, request->io.vcpu);
    if (vcpu && passes_phase(builder->filter, booking.phase)) {
        booking.vcpu = vcpu->books;
        ledger_book_request(&builder->ledger, &booking, request, next_ns);
    }
    return vcpu;
}

/* Returns the time since the trace's start.  It never runs back in a domain. */
static uint64_t elapsed(struct builder *builder, struct domain *domain,
                        uint64_t clock_ns)
{
    uint64_t now = clock_ns + domain->clock_correction;
    uint64_t least = builder->origin_ns + domain->open.start_ns;

    if (now >= least) {
        return now - builder->origin_ns;
    }
    if (domain->open_site && least - now >= NOTABLE_STEP_BACK_NS) {
        domain->clock_correction += least - now;
        if (!builder->steps_back++) {
            builder->first_step_back_ns = domain->open.start_ns;
        }
    }
    return domain->open.start_ns;
}

static void take_qemu_request(struct builder *builder, struct domain *domain,
                              const struct trace_request *request)
{
    const struct filter *filter = builder->filter;
    uint64_t now_ns = elapsed(builder, domain, request->start_ns);
    uint64_t served_ns = domain->open.start_ns + domain->open.io.service_ns;
    uint64_t gap_ns =
        domain->open_site ? subtract_or_zero(now_ns, served_ns) : 0;
    bool is_lost = gap_ns && domain->losses != builder->losses;
    bool is_silent = gap_ns >= SILENCE_NS && !is_lost;
    struct site *site = namer_site(domain->namer, &request->io, NULL);
    enum trace_program gap_phase =
        phase_signs_take(&domain->signs, site, &request->io, gap_ns, is_silent);
    struct vcpu *vcpu =
        close_request(builder, domain, is_silent || is_lost ? NULL : &now_ns);

    if (vcpu && (is_silent || is_lost) && passes_phase(filter, gap_phase)) {
        ledger_book_gap(
            &builder->ledger,
            &(struct booking){ vcpu->books, domain->open_site, gap_phase,
                               served_ns,
                               CLAMP(filter->to_ns, served_ns, now_ns) },
            is_lost ? LOOP_LOST : LOOP_SILENCE);
    }
    domain->losses = builder->losses;
    domain->open = *request;
    domain->open.start_ns = now_ns;
    domain->open_site = site;
    domain->open_phase = domain->signs.phase;
    if (filter_ends_at(filter, domain->open_phase)) {
        domain->has_ended = builder->has_found_end = true;
    } else {
        take_text(builder, domain, &request->io, now_ns);
    }
}

G_ALWAYS_INLINE static inline struct site *
exit_site(struct builder *builder, struct domain *domain,
          const struct dmio_trace_request *io, const struct trace_exit *exit)
{
    return code_site(builder->code, &builder->profile->sites,
                     namer_site(domain->namer, io, exit), exit);
}

/* Returns how much of the time before the exit was booked as computing. */
static uint64_t book_time_before(struct builder *builder, struct domain *domain,
                                 struct vcpu *vcpu, struct booking booking,
                                 const struct trace_request *request)
{
    uint64_t guest_ns = request->exit->spent_ns[TRACE_IN_GUEST];

    if (vcpu->losses != builder->losses && vcpu->end_ns < booking.start_ns) {
        ledger_book_gap(&builder->ledger,
                        &(struct booking){ booking.vcpu, booking.site,
                                           booking.phase, vcpu->end_ns,
                                           booking.start_ns },
                        LOOP_LOST);
        vcpu->losses = builder->losses;
    }
    if (guest_ns < COMPUTING_NS || request->io.type == TRACE_SAMPLE) {
        return 0;
    }
    booking.end_ns = booking.start_ns + guest_ns;
    booking.site = exit_site(
        builder, domain, &(struct dmio_trace_request){ .type = TRACE_SAMPLE },
        request->exit);
    ledger_book_gap(&builder->ledger, &booking, LOOP_COMPUTING);
    return guest_ns;
}

static void take_exit(struct builder *builder, struct domain *domain,
                      const struct trace_request *request)
{
    const struct filter *filter = builder->filter;
    struct booking booking = {
        .site = exit_site(builder, domain, &request->io, request->exit),
        .phase = request->exit->phase,
        .start_ns = subtract_or_zero(request->start_ns, builder->origin_ns),
    };
    struct vcpu *vcpu;
    uint64_t early_ns;

    if (filter_ends_at(filter, booking.phase)) {
        domain->has_ended = builder->has_found_end = true;
        return;
    }
    booking.end_ns = booking.start_ns;
    for (int i = 0; i < TRACE_STATES; i++) {
        booking.end_ns += request->exit->spent_ns[i];
    }
    take_text(builder, domain, &request->io, booking.end_ns);
    if (!passes_phase(filter, booking.phase) ||
        !filter_passes(filter, booking.site, booking.start_ns,
                       request->io.vcpu)) {
        return;
    }
    vcpu = get_vcpu(builder, domain, request->io.vcpu);
    if (!vcpu) {
        return;
    }
    booking.vcpu = vcpu->books;
    early_ns = book_time_before(builder, domain, vcpu, booking, request);
    booking.start_ns += early_ns;
    vcpu->end_ns = booking.end_ns;
    ledger_book_exit(&builder->ledger, &booking, request, early_ns);
}

static bool take_request(void *opaque, const struct trace_request *request)
{
    struct builder *builder = opaque;
    struct domain *domain = get_domain(builder, request->domain);

    /* A log's boots may be hours apart, so a chosen one starts at 0. */
    if (!builder->has_origin && (domain || builder->filter->boot == ANY)) {
        builder->has_origin = true;
        builder->origin_ns = request->start_ns;
    }
    if (domain && !domain->has_ended) {
        (request->exit ? take_exit : take_qemu_request)(builder, domain,
                                                        request);
    }
    return !builder->is_too_wide;
}

static void take_name(void *opaque, const struct trace_name *name)
{
    struct domain *domain = get_domain(opaque, name->domain);

    if (domain) {
        namer_learn(domain->namer, name);
    }
}

static void take_loss(void *opaque, uint64_t from_ns, uint64_t to_ns)
{
    ((struct builder *)opaque)->losses++;
}

static void take_progress(void *opaque, double fraction, uint64_t requests)
{
    const struct observer *observer =
        ((struct builder *)opaque)->ledger.observer;

    if (observer->progress) {
        observer->progress(observer->opaque, fraction, requests);
    }
}

static void add_warnings(const struct builder *builder)
{
    struct profile *profile = builder->profile;

    if (profile->info.boots > 1 && builder->filter->boot == ANY) {
        profile_warn(profile,
                     "the log holds %u boots, each with a QEMU of its own; "
                     "they are kept apart, and --boot N shows one",
                     profile->info.boots);
    }
    if (builder->steps_back) {
        profile_warn(profile,
                     "the clock steps back after %.3f s (%" PRIu64 " in all); "
                     "such a step counts as no time. Are these several traces "
                     "in one?",
                     (double)builder->first_step_back_ns / NS_PER_SECOND,
                     builder->steps_back);
    }
    if (builder->dropped_lines) {
        profile_warn(profile,
                     "the last %" PRIu64 " lines of the guest's text are left "
                     "out (--from shows them)",
                     builder->dropped_lines);
    }
}

static void finish(struct builder *builder)
{
    for (guint i = 0; i < builder->domains->len; i++) {
        struct domain *domain = builder->domains->pdata[i];
        const struct console_line *line;

        close_request(builder, domain, NULL);
        while ((line = console_flush(&domain->console))) {
            keep_line(builder, domain, line);
        }
    }
    for (guint i = 0; i < builder->vcpus->len; i++) {
        ledger_close_vcpu(((struct vcpu *)builder->vcpus->pdata[i])->books);
    }
    builder->profile->round_trip_ns =
        histogram_percentile(&builder->ledger.round_trips, 50);
    add_warnings(builder);
    profile_finish(builder->profile);
}

static bool check(const struct builder *builder, GError **error)
{
    const struct profile *profile = builder->profile;
    const struct filter *filter = builder->filter;

    if (!filter_check(filter, &profile->info, error)) {
        return false;
    }
    if (builder->is_too_wide) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                    "the trace has more than %d domains or %d vCPUs; choose "
                    "some with --domain, --vcpu or --boot",
                    MAX_DOMAINS, MAX_VCPUS);
    } else if (filter->until_text && !builder->has_found_end) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_EMPTY,
                    "the guest never prints '%s' (--guest-text shows what it "
                    "does print)",
                    filter->until_text);
    } else if (filter->until_phase != ANY && !builder->has_found_end) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_EMPTY,
                    "the trace ends before the phase '%s' can be seen",
                    program_id(filter->until_phase));
    } else if (!profile->total.requests && !profile->total.time_ns) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_EMPTY,
                    "none of the trace's %" PRIu64
                    " requests passes the filters",
                    profile->info.requests);
    } else {
        return true;
    }
    return false;
}

struct profile *profile_read(const char *path,
                             const struct read_options *options,
                             const struct observer *observer, GError **error)
{
    g_autoptr(Profile) profile = profile_new(path);
    g_autoptr(GPtrArray) domains = g_ptr_array_new_with_free_func(free_domain);
    g_autoptr(GPtrArray) vcpus = g_ptr_array_new_with_free_func(free_vcpu);
    g_autofree struct code_cache *code = g_new0(struct code_cache, 1);
    struct builder builder = {
        .profile = profile,
        .filter = &options->filter,
        .ledger = { .profile = profile, .observer = observer },
        .domains = domains,
        .vcpus = vcpus,
        .code = code,
    };
    const struct trace_sink sink = {
        .request = take_request,
        .name = take_name,
        .progress = take_progress,
        .loss = take_loss,
        .opaque = &builder,
        .symbols = options->symbols,
        .tsc_khz = options->tsc_khz,
    };

    profile->is_filtered = filter_is_set(&options->filter);
    if (options->keeps_guest_text) {
        profile->guest_lines =
            g_array_new(FALSE, FALSE, sizeof(struct guest_line));
    }
    if (!trace_read(path, &sink, &profile->info, error)) {
        return NULL;
    }
    finish(&builder);
    if (!check(&builder, error)) {
        g_prefix_error(error, "%s: ", profile->source);
        return NULL;
    }
    return g_steal_pointer(&profile);
}
