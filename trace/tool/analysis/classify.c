/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "classify.h"

#include <string.h>

const char *loop_kind_name(enum loop_kind kind)
{
    static const char *const names[] = {
        [LOOP_TRANSFER] = "transfer",
        [LOOP_FILL] = "fill",
        [LOOP_POLLING] = "polling",
        [LOOP_WRITES] = "writes",
        [LOOP_CYCLE] = "cycle",
        [LOOP_PCI_SCAN] = "PCI scan",
        [LOOP_INVALIDATIONS] = "invalidation storm",
        [LOOP_SILENCE] = "silence",
        [LOOP_NONE] = "none",
    };

    return names[kind];
}

static bool carries_data(const struct site *site)
{
    return site->key.is_range ||
           (site->role != ROLE_NONE && site->role != ROLE_PCI_LATCH);
}

/* How well a step tells what its loop is for. */
static int significance(const struct leaf *leaf)
{
    if (leaf->cost.strings) {
        return 3;
    }
    if (carries_data(leaf->site) || leaf->site->key.type == TRACE_INVALIDATE) {
        return 2;
    }
    return leaf->site->role != ROLE_PCI_LATCH;
}

static const struct leaf *find_subject(const struct loop *loop)
{
    const struct leaf *best = &g_array_index(loop->leaves, struct leaf, 0);

    for (guint i = 1; i < loop->leaves->len; i++) {
        const struct leaf *leaf = &g_array_index(loop->leaves, struct leaf, i);

        if (significance(leaf) > significance(best) ||
            (significance(leaf) == significance(best) &&
             leaf->cost.bytes > best->cost.bytes)) {
            best = leaf;
        }
    }
    return best;
}

static bool only_reads(const struct loop *loop)
{
    for (guint i = 0; i < loop->leaves->len; i++) {
        if (g_array_index(loop->leaves, struct leaf, i).site->key.access !=
            ACCESS_READ) {
            return false;
        }
    }
    return true;
}

static enum loop_kind find_kind(const struct loop *loop)
{
    const struct site *subject = loop->subject;

    if (subject->key.type == TRACE_INVALIDATE) {
        return LOOP_INVALIDATIONS;
    }
    /* Xen answers the config access itself if there is no such function. */
    if (subject->role == ROLE_PCI_LATCH && !only_reads(loop)) {
        return LOOP_PCI_SCAN;
    }
    if (subject->key.access == ACCESS_FILL) {
        return LOOP_FILL;
    }
    if (loop->has_strings || (loop->period == 1 && carries_data(subject))) {
        return LOOP_TRANSFER;
    }
    if (only_reads(loop) && !carries_data(subject)) {
        return LOOP_POLLING;
    }
    return loop->period == 1 ? LOOP_WRITES : LOOP_CYCLE;
}

void classify_loop(struct loop *loop)
{
    GString *title;

    loop->subject = find_subject(loop)->site;
    loop->kind = find_kind(loop);
    title = g_string_new(loop_kind_name(loop->kind));
    if (loop->kind != LOOP_PCI_SCAN && loop->kind != LOOP_INVALIDATIONS) {
        g_string_append_printf(title, ": %s", loop->subject->label);
    }
    if (loop->kind == LOOP_POLLING && loop->leaves->len > 1) {
        g_string_append_printf(title, " and %u more", loop->leaves->len - 1);
    }
    loop->title = g_string_free(title, FALSE);
}

char *loop_describe_body(const struct loops *loops, const struct loop *loop)
{
    GString *text = g_string_new(NULL);

    for (unsigned i = 0; i < loop->period; i++) {
        const struct site *site = loops_step_site(loops, loop->body[i]);

        g_string_append(text, i ? ", " : "");
        if (site) {
            g_string_append(text, site->address);
        } else {
            g_string_append_printf(
                text, "[%s]", loops_step_loop(loops, loop->body[i])->title);
        }
    }
    return g_string_free(text, FALSE);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *loop_identity(const struct loop *loop)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; loop->period && i < loop->leaves->len; i++) {
        g_ptr_array_add(
            parts,
            site_identity(g_array_index(loop->leaves, struct leaf, i).site));
    }
    g_ptr_array_sort(parts, compare_strings);
    g_ptr_array_add(parts, g_strdup(loop_kind_name(loop->kind)));
    g_ptr_array_add(parts, NULL);
    return g_strjoinv(",", (char **)parts->pdata);
}
