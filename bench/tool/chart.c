/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Draws the ratios in a stored result as an SVG bar chart. */
#include "command.h"

#include <math.h>

#define LEFT 250
#define PLOT_WIDTH 480
#define WIDTH 980
#define TOP 76
#define ROW 22
#define BAR 14
#define MAX_RATIO 1e9

struct bar {
    const char *name, *summary, *unit, *metric;
    double a, b, ratio, target;
};

struct scale {
    double low, high; /* powers of ten */
};

static JsonNode *member(JsonObject *object, const char *name)
{
    return object ? json_object_get_member(object, name) : NULL;
}

static JsonObject *as_object(JsonNode *node)
{
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node)
                                                : NULL;
}

static JsonObject *object_in(JsonObject *object, const char *name)
{
    return as_object(member(object, name));
}

static const char *text_in(JsonObject *object, const char *name)
{
    JsonNode *node = member(object, name);

    return node && json_node_get_value_type(node) == G_TYPE_STRING
               ? json_node_get_string(node)
               : "";
}

static double number_in(JsonObject *object, const char *name)
{
    JsonNode *node = member(object, name);
    GType type = node ? json_node_get_value_type(node) : G_TYPE_INVALID;

    return type == G_TYPE_DOUBLE || type == G_TYPE_INT64
               ? json_node_get_double(node)
               : NAN;
}

static bool is_drawable(double ratio)
{
    return ratio >= 1 / MAX_RATIO && ratio <= MAX_RATIO;
}

/* The metric is the target's, or else the first that has a ratio. */
static bool read_bar(JsonObject *workload, struct bar *bar)
{
    JsonObject *target = object_in(workload, "target");
    JsonObject *ratios = object_in(workload, "ratio");
    const char *metric = text_in(target, "metric");

    for (enum metric i = 0; i < METRICS && !member(ratios, metric); i++) {
        metric = metric_names[i];
    }
    *bar = (struct bar){
        .name = text_in(workload, "name"),
        .summary = text_in(workload, "summary"),
        .unit = text_in(workload, "unit"),
        .metric = metric,
        .a = number_in(object_in(object_in(workload, "a"), metric), "median"),
        .b = number_in(object_in(object_in(workload, "b"), metric), "median"),
        .ratio = number_in(ratios, metric),
        .target = number_in(target, "ratio"),
    };
    return is_drawable(bar->ratio);
}

static GArray *read_bars(JsonObject *top, const char *path)
{
    GArray *bars = g_array_new(false, false, sizeof(struct bar));
    JsonNode *list = member(top, "workloads");
    JsonArray *workloads =
        list && JSON_NODE_HOLDS_ARRAY(list) ? json_node_get_array(list) : NULL;

    for (unsigned i = 0; workloads && i < json_array_get_length(workloads);
         i++) {
        struct bar bar;

        if (read_bar(as_object(json_array_get_element(workloads, i)), &bar)) {
            g_array_append_val(bars, bar);
        } else {
            g_autofree char *name = g_strescape(bar.name, NULL);

            fprintf(stderr, "dmio-bench: left out '%s', which has no ratio\n",
                    name);
        }
    }
    if (!bars->len) {
        g_array_unref(bars);
        die(EXIT_FAILURE, "%s holds no ratio to draw", path);
    }
    return bars;
}

/* The result lives as long as the program. */
static JsonObject *read_results(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    static JsonNode *root;

    if (!g_file_get_contents(g_str_equal(path, "-") ? "/dev/stdin" : path,
                             &text, NULL, &error)) {
        die(EXIT_FAILURE, "%s", error->message);
    }
    root = json_from_string(
        text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), &error);
    if (error) {
        g_autofree char *reason = g_strescape(error->message, "\"");

        die(EXIT_FAILURE, "%s is not JSON: %s", path, reason);
    }
    if (!g_str_equal(text_in(as_object(root), "format"), RESULT_FORMAT)) {
        die(EXIT_FAILURE, "%s is not the output of dmio-bench --json", path);
    }
    if (!(number_in(as_object(root), "version") <= RESULT_VERSION)) {
        die(EXIT_FAILURE,
            "%s has format version %g; this release reads up to %d", path,
            number_in(as_object(root), "version"), RESULT_VERSION);
    }
    return as_object(root);
}

/* Escapes the arguments. XML has no way to hold a control character. */
G_GNUC_PRINTF(1, 2) static void emit(const char *format, ...)
{
    g_autofree char *markup = NULL;
    g_autofree char *clean = NULL;
    g_autoptr(GRegex) control =
        g_regex_new("&#x1?[0-9a-f];|[\\x{fffe}\\x{ffff}]", 0, 0, NULL);
    g_autofree char *valid = NULL;
    va_list args;

    va_start(args, format);
    markup = g_markup_vprintf_escaped(format, args);
    va_end(args);
    valid = g_utf8_make_valid(markup, -1);
    clean = g_regex_replace_literal(control, valid, -1, 0, " ", 0, NULL);
    puts(clean);
}

static struct scale choose_scale(const GArray *bars)
{
    struct scale scale = { 0, 1 };

    for (unsigned i = 0; i < bars->len; i++) {
        const struct bar *bar = &g_array_index(bars, struct bar, i);
        double target = is_drawable(bar->target) ? bar->target : 1;

        scale.low = MIN(scale.low, log10(MIN(bar->ratio, target)) - 0.1);
        scale.high = MAX(scale.high, log10(MAX(bar->ratio, target)) + 0.1);
    }
    return scale;
}

static double x_of(struct scale scale, double ratio)
{
    return LEFT +
           PLOT_WIDTH * (log10(ratio) - scale.low) / (scale.high - scale.low);
}

static const char *kind_of(JsonObject *qemu)
{
    JsonNode *patched = member(qemu, "patched");

    return patched && JSON_NODE_HOLDS_VALUE(patched) &&
                   json_node_get_boolean(patched)
               ? "patched"
               : "stock";
}

static void draw_frame(JsonObject *top, struct scale scale, unsigned bottom)
{
    JsonObject *a = object_in(top, "a"), *b = object_in(top, "b");

    emit("<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %u' "
         "width='%d' font-family='sans-serif' font-size='12' fill='#222'>",
         WIDTH, bottom + 12, WIDTH);
    emit("<rect width='100%%' height='100%%' fill='#fff'/>");
    emit("<text x='12' y='24' font-size='15' font-weight='bold'>"
         "%s QEMU %s (A) over %s QEMU %s (B)</text>",
         kind_of(a), text_in(a, "version"), kind_of(b), text_in(b, "version"));
    emit("<text x='12' y='44' fill='#555'>Longer is better for B; a tick marks "
         "the target. Median of %g runs, %s hypervisor, %s.</text>",
         number_in(top, "runs"), text_in(top, "hypervisor"),
         text_in(top, "cpu"));
    for (int power = (int)ceil(scale.low); power <= scale.high; power++) {
        double x = x_of(scale, pow(10, power));

        emit("<path d='M%.1f %dV%u' stroke='%s'/>", x, TOP - 4, bottom,
             power ? "#ddd" : "#888");
        emit(
            "<text x='%.1f' y='%d' text-anchor='middle' fill='#555'>%gx</text>",
            x, TOP - 9, pow(10, power));
    }
}

static void draw_bar(const struct bar *bar, struct scale scale, unsigned y)
{
    g_autofree char *ratio = format_figure(bar->ratio);
    g_autofree char *a = format_figure(bar->a);
    g_autofree char *b = format_figure(bar->b);
    double origin = x_of(scale, 1), end = x_of(scale, bar->ratio);
    unsigned text_y = y + BAR - 3;

    emit("<g><title>%s</title>", bar->summary);
    emit("<text x='%d' y='%u' text-anchor='end'>%s%s</text>", LEFT - 8, text_y,
         bar->name, g_str_equal(bar->metric, "wall") ? " (wall)" : "");
    emit("<rect x='%.1f' y='%u' width='%.1f' height='%d' fill='%s'/>",
         MIN(origin, end), y, MAX(fabs(end - origin), 1), BAR,
         bar->ratio >= 1 ? "#4c8fd0" : "#d9822b");
    if (is_drawable(bar->target) && bar->target != 1) {
        emit("<path d='M%.1f %uv%d' stroke='#222' stroke-width='2'/>",
             x_of(scale, bar->target), y - 2, BAR + 4);
    }
    emit("<text x='%d' y='%u' text-anchor='end' font-weight='bold'>%sx</text>",
         LEFT + PLOT_WIDTH + 56, text_y, ratio);
    emit("<text x='%d' y='%u' fill='#555'>%s to %s %s</text></g>",
         LEFT + PLOT_WIDTH + 68, text_y, a, b, bar->unit);
}

int chart_main(int argc, char **argv)
{
    static const struct syntax syntax = {
        "RESULTS.json",
        "Prints an SVG chart of what --json printed; - is standard input.",
        0,
        1,
        1,
    };
    const char *path = command_parse(&syntax, argc, argv)->operands[0];
    JsonObject *top = read_results(path);
    g_autoptr(GArray) bars = read_bars(top, path);
    struct scale scale = choose_scale(bars);

    draw_frame(top, scale, TOP + bars->len * ROW);
    for (unsigned i = 0; i < bars->len; i++) {
        draw_bar(&g_array_index(bars, struct bar, i), scale, TOP + i * ROW);
    }
    emit("</svg>");
    return EXIT_SUCCESS;
}
