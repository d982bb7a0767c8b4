/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "notes.h"

#include <inttypes.h>

#include "format.h"
#include "programs.h"

const char *trace_format_name(enum trace_format format)
{
    static const char *const names[] = {
        [TRACE_LOG] = "log",
        [TRACE_SIMPLE] = "simple",
        [TRACE_CTF] = "LTTng",
        [TRACE_XEN] = "xentrace",
    };

    return names[format];
}

char *describe_totals(const struct profile *profile)
{
    const struct trace_info *info = &profile->info;
    const struct cost *total = &profile->total;
    bool is_xen = info->format == TRACE_XEN;
    /* One exit can make two requests, and a filter counts those. */
    bool counts_exits = is_xen && !profile->is_filtered;
    GString *text = g_string_new(
        format_count(counts_exits ? info->exits : total->requests).text);

    if (profile->is_filtered) {
        g_string_append_printf(text, " of %s",
                               format_count(info->requests).text);
    }
    g_string_append_printf(text, " %s%s", counts_exits ? "exit" : "request",
                           plural(info->requests));
    if (is_xen || total->posted) {
        g_string_append_printf(text, " (%s round trip%s)",
                               format_count(cost_round_trips(total)).text,
                               plural(cost_round_trips(total)));
    }
    if (profile->vcpus->len > 1) {
        g_string_append_printf(text, " from %u %s", profile->vcpus->len,
                               profile_knows_vcpus(profile) ? "vCPUs"
                                                            : "boots");
    }
    if (info->timed) {
        g_string_append_printf(text, " in %s",
                               format_duration(profile_wall_ns(profile)).text);
    }
    if (total->measured) {
        g_string_append_printf(text, ", %s of it inside QEMU",
                               format_service(total).text);
    }
    return g_string_free(text, FALSE);
}

G_GNUC_PRINTF(2, 3) static void note(GPtrArray *notes, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

GPtrArray *list_notes(const struct profile *profile)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    const struct trace_info *info = &profile->info;

    if (!info->timed) {
        note(notes, "There are no timestamps (QEMU's -msg timestamp=on), so "
                    "ranks and shares go by requests.");
    } else if (!profile_knows_vcpus(profile) &&
               !cost_is_measured(&profile->total)) {
        note(notes,
             "Stock QEMU does not log when a %s ends, so its time runs to the "
             "next request.",
             profile->total.measured ? "write" : "request");
    }
    if (info->timed && profile_is_inflated(profile)) {
        note(notes, "Logging inflates these times, so only round trips and "
                    "waits are predicted.");
    }
    if (info->counts_elements) {
        note(notes, "These events count each element of a string as a request, "
                    "and leave out PCI configuration.");
    }
    if (info->answered_by_xen) {
        note(notes, "Xen answered %s reads in QEMU's place.",
             format_count(info->answered_by_xen).text);
    }
    if (info->posted_by_xen) {
        note(notes, "Xen posted %s writes to ports.",
             format_count(info->posted_by_xen).text);
    }
    if (info->format == TRACE_XEN && profile->vcpus->len > 1) {
        note(notes, "The times of loops and causes are summed over the vCPUs.");
    }
    return notes;
}

static enum trace_program last_phase(const struct profile *profile)
{
    enum trace_program phases[TRACE_PROGRAMS];

    return phases[profile_list_phases(profile, phases) - 1];
}

GPtrArray *list_comparison_notes(const struct comparison *comparison)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    const struct profile *a = comparison->profiles[0];
    const struct profile *b = comparison->profiles[1];

    if (comparison->timed && !comparison->times_compare) {
        note(notes,
             "The times of %s include the cost of logging, so their difference "
             "is not a gain. Go by the round trips.",
             !profile_is_inflated(b)   ? "A"
             : !profile_is_inflated(a) ? "B"
                                       : "A and B");
    }
    if (comparison->phases->len && last_phase(a) != last_phase(b)) {
        note(notes,
             "A ends in the phase '%s', and B in '%s'. --until or --until-text "
             "ends both at the same point.",
             program_name(last_phase(a)), program_name(last_phase(b)));
    }
    return notes;
}

char *describe_answer(const struct findings *findings)
{
    const struct profile *profile = findings->profile;
    const struct cause *cause = findings->causes->pdata[0];
    const struct loop *loop = cause->main_loop;
    GString *text;

    if (cause->nature == NATURE_IDLE) {
        return g_strdup("The guest is idle.");
    }
    text = g_string_new(NULL);
    g_string_append_printf(text, "Biggest cost: %s, with ", cause->name);
    if (profile->info.timed) {
        g_string_append(text, format_duration(cause->cost.time_ns).text);
    } else {
        g_string_append_printf(text, "%s request%s",
                               format_count(cause->cost.requests).text,
                               plural(cause->cost.requests));
    }
    g_string_append_printf(text, " (%s).",
                           format_weight(profile, &cause->cost).text);
    if (loop && profile->info.timed) {
        g_string_append_printf(
            text, "\nIts longest run begins at %s",
            format_moment(loop->longest[0].extent.start_ns).text);
        if (loop->owner.phase) {
            g_string_append_printf(text, ", in the %s phase",
                                   program_name(loop->owner.phase));
        }
        g_string_append_c(text, '.');
    }
    if (cause->nature == NATURE_WAIT) {
        g_string_append(text, "\nNo faster I/O shortens this wait.");
    } else if (cause->nature == NATURE_SILENT) {
        g_string_append(text, "\nQEMU cannot see what the guest does then, but "
                              "`dmio-trace record --xen` can.");
    }
    return g_string_free(text, FALSE);
}

char *describe_saving(const struct advice *advice)
{
    GString *text = g_string_new(NULL);

    if (advice->round_trips) {
        g_string_append_printf(text, "saves about %s round trip%s",
                               format_count(advice->round_trips).text,
                               plural(advice->round_trips));
    }
    if (advice->predicts_time && advice->saving_ns) {
        g_string_append_printf(text, "%s %s",
                               text->len ? " and" : "saves about",
                               format_duration(advice->saving_ns).text);
    }
    if (!text->len) {
        g_string_append_printf(text, "makes %s request%s faster",
                               format_count(advice->requests).text,
                               plural(advice->requests));
    }
    return g_string_free(text, FALSE);
}

char *describe_owner(const struct profile *profile, const struct loop *loop)
{
    g_autofree char *domain = NULL;

    if (profile->vcpus->len <= 1) {
        return NULL;
    }
    domain = profile_describe_domain(profile, loop->owner.domain);
    return profile_knows_vcpus(profile)
               ? g_strdup_printf("%s vCPU %u", domain, loop->owner.vcpu)
               : g_steal_pointer(&domain);
}

char *describe_code(const struct site *site)
{
    g_autofree char *code = site ? site_describe_code(site) : NULL;

    return code && site->has_symbol
               ? g_strdup_printf("%s (0x%" PRIx64 ")", code, site->ip)
               : g_steal_pointer(&code);
}
