/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "ctf-events.h"

#include <inttypes.h>

#include "ctf-layout.h"

/* How many requests may wait for the first state dump, which names them. */
#define MAX_HELD_REQUESTS 4096

struct ctf_decoder {
    struct reading *reading;
    GHashTable *layouts; /* bt_event_class -> struct ctf_layout */
    const bt_event_class *last_class;
    const struct ctf_layout *last_layout;
    GHashTable *totals; /* domain -> its counters at its last request */
    GArray *held;       /* NULL once they are released */
    bool seen_dump, seen_request;
    uint64_t first_ns, last_ns;
};

/* One event's payload. */
struct payload {
    const bt_field *structure;
    const struct ctf_layout *layout;
};

static inline const bt_field *member(struct payload payload,
                                     enum ctf_field field)
{
    return bt_field_structure_borrow_member_field_by_index_const(
        payload.structure, payload.layout->fields[field]);
}

static inline uint64_t number(struct payload payload, enum ctf_field field)
{
    return bt_field_integer_unsigned_get_value(member(payload, field));
}

static const char *text(struct payload payload, enum ctf_field field)
{
    const bt_field *string = member(payload, field);

    /* In Babeltrace 2.0.4, an empty string keeps an earlier event's text. */
    return bt_field_string_get_length(string)
               ? bt_field_string_get_value(string)
               : "";
}

static void unref_class(void *class)
{
    bt_event_class_put_ref(class);
}

struct ctf_decoder *ctf_decoder_new(struct reading *reading)
{
    struct ctf_decoder *decoder = g_new0(struct ctf_decoder, 1);

    decoder->reading = reading;
    decoder->layouts = g_hash_table_new_full(NULL, NULL, unref_class, g_free);
    decoder->totals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    decoder->held = g_array_new(false, false, sizeof(struct trace_request));
    return decoder;
}

static void release_held(struct ctf_decoder *decoder)
{
    for (guint i = 0; i < decoder->held->len; i++) {
        reading_emit(decoder->reading,
                     &g_array_index(decoder->held, struct trace_request, i));
    }
    g_clear_pointer(&decoder->held, g_array_unref);
}

void ctf_decoder_finish(struct ctf_decoder *decoder)
{
    if (decoder->held) {
        release_held(decoder);
    }
    g_hash_table_unref(decoder->layouts);
    g_hash_table_unref(decoder->totals);
    g_free(decoder);
}

double ctf_decoder_position(const struct ctf_decoder *decoder)
{
    return (double)(decoder->last_ns - decoder->first_ns) / NS_PER_SECOND;
}

/* The first class of requests decides which counters the trace has. */
static void choose_counters(struct ctf_decoder *decoder,
                            const bt_event_class *class)
{
    GPtrArray *names = decoder->reading->info->counters;

    ctf_list_counters(class, names);
    if (names->len > TRACE_MAX_COUNTERS) {
        reading_warn(decoder->reading,
                     "only the first %d of the trace's %u counters are read",
                     TRACE_MAX_COUNTERS, names->len);
        g_ptr_array_set_size(names, TRACE_MAX_COUNTERS);
    }
}

static const struct ctf_layout *find_layout(struct ctf_decoder *decoder,
                                            const bt_event_class *class,
                                            GError **error)
{
    struct ctf_layout *layout = g_hash_table_lookup(decoder->layouts, class);

    if (layout) {
        return layout;
    }
    layout = g_new0(struct ctf_layout, 1);
    if (!ctf_layout_init(layout, class, error)) {
        g_free(layout);
        return NULL;
    }
    if (layout->event == CTF_REQUEST) {
        if (!decoder->seen_request) {
            choose_counters(decoder, class);
        }
        ctf_find_counters(layout, class, decoder->reading->info->counters);
    }
    /* The reference keeps another class from getting the same address. */
    bt_event_class_get_ref(class);
    g_hash_table_insert(decoder->layouts, (void *)class, layout);
    return layout;
}

static void read_counters(struct ctf_decoder *decoder, const bt_event *event,
                          const struct ctf_layout *layout,
                          struct trace_request *request)
{
    const bt_field *context = bt_event_borrow_common_context_field_const(event);
    void *key = GUINT_TO_POINTER(request->domain);
    uint64_t *totals = g_hash_table_lookup(decoder->totals, key);
    bool is_first = !totals;

    if (is_first) {
        totals = g_new0(uint64_t, TRACE_MAX_COUNTERS);
        g_hash_table_insert(decoder->totals, key, totals);
    }
    for (guint i = 0; i < decoder->reading->info->counters->len; i++) {
        uint64_t total;

        if (layout->counters[i] == NO_MEMBER) {
            continue;
        }
        total = bt_field_integer_unsigned_get_value(
            bt_field_structure_borrow_member_field_by_index_const(
                context, layout->counters[i]));
        if (!is_first && total > totals[i]) {
            request->counters[i] = total - totals[i];
        }
        totals[i] = total;
    }
}

static uint64_t nanoseconds(const bt_clock_snapshot *snapshot)
{
    int64_t ns;

    if (bt_clock_snapshot_get_ns_from_origin(snapshot, &ns) !=
        BT_CLOCK_SNAPSHOT_GET_NS_FROM_ORIGIN_STATUS_OK) {
        bt_current_thread_clear_error();
        return 0;
    }
    return MAX(ns, 0);
}

static void decode_request(struct ctf_decoder *decoder,
                           const bt_message *message, const bt_event *event,
                           struct payload payload)
{
    uint64_t end_ns = nanoseconds(
        bt_message_event_borrow_default_clock_snapshot_const(message));
    struct trace_request request = {
        .io.addr = number(payload, FIELD_ADDR),
        .io.data = number(payload, FIELD_DATA),
        .io.count = number(payload, FIELD_COUNT),
        .io.service_ns = number(payload, FIELD_SERVICE_NS),
        .io.vcpu = number(payload, FIELD_VCPU),
        .io.misses = number(payload, FIELD_MISSES),
        .io.type = number(payload, FIELD_TYPE),
        .io.size = number(payload, FIELD_SIZE),
        .io.flags = number(payload, FIELD_FLAGS),
        .io.path = number(payload, FIELD_PATH),
        .domain = (uint16_t)number(payload, FIELD_DOMID),
        .measured = true,
    };

    request.start_ns = end_ns - MIN(end_ns, request.io.service_ns);
    if (decoder->reading->info->counters->len) {
        read_counters(decoder, event, payload.layout, &request);
    }
    if (!decoder->seen_request) {
        decoder->seen_request = true;
        decoder->first_ns = request.start_ns;
    }
    decoder->last_ns = MAX(end_ns, decoder->first_ns);

    if (decoder->held) {
        if (!decoder->seen_dump && decoder->held->len < MAX_HELD_REQUESTS) {
            g_array_append_val(decoder->held, request);
            return;
        }
        release_held(decoder);
    }
    reading_emit(decoder->reading, &request);
}

static bool decode_name(struct ctf_decoder *decoder, struct payload payload,
                        GError **error)
{
    const struct trace_sink *sink = decoder->reading->sink;
    struct trace_name name = {
        .domain = (uint16_t)number(payload, FIELD_DOMID),
        .device = "",
    };

    switch (payload.layout->event) {
    case CTF_DOMAIN:
        if (number(payload, FIELD_FORMAT) > DMIO_TRACE_FORMAT) {
            g_set_error(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                        "the trace has format %" PRIu64 ", but this release "
                        "of dmio-trace reads only up to %d",
                        number(payload, FIELD_FORMAT), DMIO_TRACE_FORMAT);
            return false;
        }
        decoder->seen_dump = true;
        name.kind = TRACE_NAME_RESET;
        break;
    case CTF_REGION:
        name.kind = TRACE_NAME_REGION;
        name.type = number(payload, FIELD_TYPE);
        name.addr = number(payload, FIELD_ADDR);
        name.size = number(payload, FIELD_SIZE);
        name.device = text(payload, FIELD_DEVICE);
        if (number(payload, FIELD_PRESENT)) {
            name.name = text(payload, FIELD_NAME);
        }
        break;
    default:
        name.kind = TRACE_NAME_FW_CFG;
        name.addr = number(payload, FIELD_KEY);
        name.name = text(payload, FIELD_NAME);
    }
    if (sink->name) {
        sink->name(sink->opaque, &name);
    }
    return true;
}

static bool decode_event(struct ctf_decoder *decoder, const bt_message *message,
                         GError **error)
{
    const bt_event *event = bt_message_event_borrow_event_const(message);
    const bt_event_class *class = bt_event_borrow_class_const(event);
    struct payload payload;

    if (class != decoder->last_class) {
        const struct ctf_layout *layout = find_layout(decoder, class, error);

        if (!layout) {
            return false;
        }
        decoder->last_class = class;
        decoder->last_layout = layout;
    }
    payload.layout = decoder->last_layout;
    if (payload.layout->event == CTF_OTHER) {
        return true;
    }
    payload.structure = bt_event_borrow_payload_field_const(event);
    if (payload.layout->event == CTF_REQUEST) {
        decode_request(decoder, message, event, payload);
        return true;
    }
    return decode_name(decoder, payload, error);
}

static void note_lost_events(struct ctf_decoder *decoder,
                             const bt_message *message)
{
    uint64_t lost;

    if (bt_message_discarded_events_get_count(message, &lost) !=
        BT_PROPERTY_AVAILABILITY_AVAILABLE) {
        reading_damage(decoder->reading,
                       "LTTng lost an unknown number of events after %.3f s",
                       ctf_decoder_position(decoder));
        return;
    }
    decoder->reading->info->lost_events += lost;
    reading_warn(decoder->reading, "LTTng lost %" PRIu64 " events after %.3f s",
                 lost, ctf_decoder_position(decoder));
}

static void note_lost_packets(struct ctf_decoder *decoder,
                              const bt_message *message)
{
    uint64_t lost;

    if (bt_message_discarded_packets_get_count(message, &lost) !=
        BT_PROPERTY_AVAILABILITY_AVAILABLE) {
        lost = 1;
    }
    reading_damage(decoder->reading,
                   "%" PRIu64 " whole packets of events were lost after %.3f s",
                   lost, ctf_decoder_position(decoder));
}

bool ctf_decode(struct ctf_decoder *decoder, const bt_message *message,
                GError **error)
{
    switch (bt_message_get_type(message)) {
    case BT_MESSAGE_TYPE_EVENT:
        return decode_event(decoder, message, error);
    case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
        note_lost_events(decoder, message);
        return true;
    case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
        note_lost_packets(decoder, message);
        return true;
    default:
        return true;
    }
}
