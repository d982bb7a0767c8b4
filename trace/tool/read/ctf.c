/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs Babeltrace's graph: a source for each trace -> muxer -> our sink. */
#include <glib/gstdio.h>
#include <string.h>

#include "crash-guard.h"
#include "ctf-events.h"
#include "ctf-files.h"

#define MAX_DEPTH 8
#define PROGRESS_INTERVAL 1024
/* The size of a request in a stream, which is good enough for progress. */
#define REQUEST_BYTES 40

struct ctf {
    struct reading *reading;
    struct ctf_decoder *decoder;
    GError *refusal;
    GPtrArray *folders;
    GPtrArray *salvages; /* one for each folder; NULL if it is sound */
    GHashTable *traces;  /* the indexes of each one's folders */
    uint64_t stream_bytes, batches;
    const bt_plugin *ctf_plugin, *utils_plugin;
    bt_graph *graph;
    const bt_component_filter *muxer;
    const char *opening; /* the folder that is being added to the graph */
    bool step_succeeded;
};

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static void find_traces(struct ctf *ctf, const char *folder, int depth)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, &error);
    uint64_t bytes = 0;
    bool is_trace = false;
    const char *name;

    if (!entries) {
        reading_damage(ctf->reading, "%s", error->message);
        return;
    }
    while ((name = g_dir_read_name(entries))) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf file;

        if (g_lstat(path, &file) != 0) {
            continue;
        }
        if (!S_ISDIR(file.st_mode)) {
            is_trace |= g_str_equal(name, "metadata");
            bytes += file.st_size;
        } else if (depth < MAX_DEPTH) {
            find_traces(ctf, path, depth + 1);
        }
    }
    if (is_trace) {
        g_ptr_array_add(ctf->folders, g_strdup(folder));
        ctf->stream_bytes += bytes;
        ctf_check_lengths(ctf->reading, folder);
    }
}

/* Takes Babeltrace's error.  Its first cause is the most precise. */
static char *take_failure(void)
{
    const bt_error *error = bt_current_thread_take_error();
    char *message, *details;

    if (!error) {
        return g_strdup("no reason given");
    }
    message = g_strdup(
        bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0)));
    bt_error_release(error);
    /* What follows the sentence is the state of Babeltrace's objects. */
    details = strstr(message, ": ");
    if (details && strchr(details, '=')) {
        *details = '\0';
    }
    return message;
}

static bt_graph_simple_sink_component_consume_func_status
consume(bt_message_iterator *iterator, void *opaque)
{
    struct ctf *ctf = opaque;
    bt_message_array_const messages;
    uint64_t count;

    switch (bt_message_iterator_next(iterator, &messages, &count)) {
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_OK:
        break;
    case BT_MESSAGE_ITERATOR_NEXT_STATUS_END:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
    default:
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
    }
    bt_current_thread_clear_error();
    crash_guard_pause(true);
    for (uint64_t i = 0; i < count; i++) {
        if (!ctf->refusal) {
            ctf_decode(ctf->decoder, messages[i], &ctf->refusal);
        }
        bt_message_put_ref(messages[i]);
    }
    if (++ctf->batches % PROGRESS_INTERVAL == 0) {
        reading_progress(ctf->reading,
                         MIN(1, (double)ctf->reading->info->requests *
                                    REQUEST_BYTES / ctf->stream_bytes));
    }
    crash_guard_pause(false);
    return ctf->refusal || ctf->reading->stopped
               ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END
               : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

static const bt_component_class_source *source_class(const struct ctf *ctf)
{
    return bt_plugin_borrow_source_component_class_by_name_const(
        ctf->ctf_plugin, "fs");
}

static const char *readable_folder(const struct ctf *ctf, guint index)
{
    const struct salvage *salvage = ctf->salvages->pdata[index];

    return salvage ? salvage->folder : ctf->folders->pdata[index];
}

/* Copies and chunks of one trace share its UUID.  Without one, the folder. */
static char *identify_trace(const struct ctf *ctf, const char *folder)
{
    bt_value *parameters = bt_value_map_create();
    const bt_value *result = NULL, *group = NULL;
    bt_query_executor *query = NULL;
    char *identity;

    if (parameters &&
        !bt_value_map_insert_string_entry(parameters, "type", "directory") &&
        !bt_value_map_insert_string_entry(parameters, "input", folder)) {
        query = bt_query_executor_create(
            bt_component_class_source_as_component_class_const(
                source_class(ctf)),
            "babeltrace.support-info", parameters);
    }
    if (query && !bt_query_executor_query(query, &result) &&
        bt_value_is_map(result)) {
        group = bt_value_map_borrow_entry_value_const(result, "group");
    }
    identity = g_strdup(group ? bt_value_string_get(group) : folder);
    /* Opening the folder will report the same. */
    bt_current_thread_clear_error();
    bt_value_put_ref(result);
    bt_query_executor_put_ref(query);
    bt_value_put_ref(parameters);
    return identity;
}

/* One source reads all folders of a trace, and each packet only once. */
static bool add_source(struct ctf *ctf, const GArray *indexes)
{
    const bt_component_source *source;
    bt_value *parameters = bt_value_map_create();
    bt_value *inputs;
    bool ok = parameters && !bt_value_map_insert_empty_array_entry(
                                parameters, "inputs", &inputs);

    ctf->opening = ctf->folders->pdata[g_array_index(indexes, guint, 0)];
    for (guint i = 0; ok && i < indexes->len; i++) {
        ok = !bt_value_array_append_string_element(
            inputs, readable_folder(ctf, g_array_index(indexes, guint, i)));
    }
    ok = ok && !bt_graph_add_source_component(ctf->graph, source_class(ctf),
                                              ctf->opening, parameters,
                                              BT_LOGGING_LEVEL_NONE, &source);
    bt_value_put_ref(parameters);
    if (ok) {
        /* Babeltrace leaves behind errors that it has recovered from. */
        bt_current_thread_clear_error();
    }

    for (uint64_t i = 0;
         ok && i < bt_component_source_get_output_port_count(source); i++) {
        /* The muxer keeps its last port free. */
        uint64_t last =
            bt_component_filter_get_input_port_count(ctf->muxer) - 1;

        ok = !bt_graph_connect_ports(
            ctf->graph,
            bt_component_source_borrow_output_port_by_index_const(source, i),
            bt_component_filter_borrow_input_port_by_index_const(ctf->muxer,
                                                                 last),
            NULL);
    }
    return ok;
}

static bool find_plugin(const char *name, const bt_plugin **plugin)
{
    /* From the system's folder only, and not a user's home. */
    return bt_plugin_find(name, true, false, true, true, false, plugin) ==
           BT_PLUGIN_FIND_STATUS_OK;
}

static bool add_muxer_and_sink(struct ctf *ctf)
{
    const bt_component_sink *sink;

    ctf->graph = bt_graph_create(0);
    return ctf->graph &&
           !bt_graph_add_filter_component(
               ctf->graph,
               bt_plugin_borrow_filter_component_class_by_name_const(
                   ctf->utils_plugin, "muxer"),
               "muxer", NULL, BT_LOGGING_LEVEL_NONE, &ctf->muxer) &&
           !bt_graph_add_simple_sink_component(ctf->graph, "sink", NULL,
                                               consume, NULL, ctf, &sink) &&
           !bt_graph_connect_ports(
               ctf->graph,
               bt_component_filter_borrow_output_port_by_index_const(ctf->muxer,
                                                                     0),
               bt_component_sink_borrow_input_port_by_index_const(sink, 0),
               NULL);
}

static bool find_plugins(struct ctf *ctf, GError **error)
{
    bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
    if (find_plugin("ctf", &ctf->ctf_plugin) &&
        find_plugin("utils", &ctf->utils_plugin)) {
        return true;
    }
    bt_current_thread_clear_error();
    g_set_error_literal(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                        "Babeltrace 2's ctf and utils plugins are missing");
    return false;
}

/* Returns why a step failed, or NULL.  A graph that has failed is gone. */
static char *take_step(struct ctf *ctf, void (*step)(void *ctf))
{
    char *failure = NULL;

    if (!crash_guard_run(step, ctf)) {
        failure = g_strdup("a fault inside Babeltrace");
        ctf->graph = NULL;
    } else if (!ctf->step_succeeded) {
        failure = take_failure();
        BT_GRAPH_PUT_REF_AND_RESET(ctf->graph);
    }
    bt_current_thread_clear_error();
    return failure;
}

static void group_folders(struct ctf *ctf)
{
    for (guint i = 0; i < ctf->folders->len; i++) {
        g_autofree char *identity = NULL;
        GArray *indexes;

        ctf->opening = ctf->folders->pdata[i];
        /* Babeltrace 2.0 leaks a descriptor for each time that it is asked. */
        identity = ctf->folders->len > 1
                       ? identify_trace(ctf, readable_folder(ctf, i))
                       : g_strdup("");
        indexes = g_hash_table_lookup(ctf->traces, identity);
        if (!indexes) {
            indexes = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(ctf->traces, g_steal_pointer(&identity),
                                indexes);
        }
        g_array_append_val(indexes, i);
    }
}

static void add_components(void *opaque)
{
    struct ctf *ctf = opaque;
    GHashTableIter traces;
    void *indexes;

    group_folders(ctf);
    ctf->opening = "its graph";
    ctf->step_succeeded = add_muxer_and_sink(ctf);
    g_hash_table_iter_init(&traces, ctf->traces);
    while (ctf->step_succeeded &&
           g_hash_table_iter_next(&traces, NULL, &indexes)) {
        ctf->step_succeeded = add_source(ctf, indexes);
    }
}

static bool build_graph(struct ctf *ctf, GError **error)
{
    g_autofree char *failure = take_step(ctf, add_components);

    if (failure) {
        g_set_error(error, TRACE_ERROR, TRACE_ERROR_UNREADABLE,
                    "Babeltrace cannot open %s, whose metadata or packet "
                    "headers are cut or damaged: %s",
                    ctf->opening, failure);
    }
    return !failure;
}

static bool salvage_folders(struct ctf *ctf, GError **error)
{
    for (guint i = 0; i < ctf->folders->len; i++) {
        const char *folder = ctf->folders->pdata[i];
        struct salvage *salvage = NULL;

        if (ctf_needs_salvage(folder)) {
            salvage = ctf_salvage(ctf->reading, folder, error);
            if (!salvage) {
                return false;
            }
        }
        g_ptr_array_add(ctf->salvages, salvage);
    }
    return true;
}

static void read_messages(void *opaque)
{
    struct ctf *ctf = opaque;

    ctf->step_succeeded = bt_graph_run(ctf->graph) == BT_GRAPH_RUN_STATUS_OK;
}

static bool run_graph(struct ctf *ctf, GError **error)
{
    g_autofree char *failure = NULL;

    ctf->decoder = ctf_decoder_new(ctf->reading);
    failure = take_step(ctf, read_messages);
    if (failure) {
        reading_damage(ctf->reading,
                       "the trace is damaged after %.3f s, and the rest cannot "
                       "be read: %s",
                       ctf_decoder_position(ctf->decoder), failure);
    }
    ctf_decoder_finish(ctf->decoder);
    if (ctf->refusal) {
        g_propagate_error(error, ctf->refusal);
        return false;
    }
    return true;
}

bool read_ctf(struct reading *reading, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) salvages =
        g_ptr_array_new_with_free_func(salvage_free);
    g_autoptr(GHashTable) traces = g_hash_table_new_full(
        g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    struct ctf ctf = { .reading = reading,
                       .folders = folders,
                       .salvages = salvages,
                       .traces = traces };
    bool ok;

    reading->info->format = TRACE_CTF;
    reading->info->timed = true;
    find_traces(&ctf, folder, 0);
    if (!folders->len && !reading->info->damaged) {
        g_set_error_literal(error, TRACE_ERROR, TRACE_ERROR_EMPTY,
                            "this folder holds no LTTng trace: there is no "
                            "file named metadata in or below it");
        return false;
    }
    ok = find_plugins(&ctf, error) && salvage_folders(&ctf, error) &&
         build_graph(&ctf, error) && run_graph(&ctf, error);
    bt_graph_put_ref(ctf.graph);
    bt_plugin_put_ref(ctf.ctf_plugin);
    bt_plugin_put_ref(ctf.utils_plugin);
    return ok;
}
