/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recorder keeps all of one guest's records, and none of another's. */
#include "script.h"
#include "xen-filter.h"

#define OTHER 9
#define SECRET 0x5ec2e7

static bool wants_guest(void *opaque, uint16_t domain)
{
    return domain == GUEST;
}

static void put_turn(Script *script, uint16_t domain, uint32_t value)
{
    script->owner = xen_owner(domain, 0);
    put_runstate(script, 1, XEN_RUNNABLE, XEN_RUNNING);
    put_entry(script, 1);
    put_exit(script, 1, intel.port, value);
    put_untimed(script, TRC_HVM_IOPORT_WRITE, WORDS(0x60, value));
    put_entry(script, 1);
}

static void test_one_guest(void)
{
    g_autoptr(Script) script = script_new(&intel);
    g_autoptr(GArray) all = script->windows[0];
    g_autoptr(Result) result = NULL;
    struct xen_filter filter = { .wants = wants_guest };
    const uint32_t *words;
    struct xen_filter_cpu cpu = { 0 };

    put_runstate(script, 1, XEN_RUNNING, XEN_RUNNABLE);
    put_turn(script, OTHER, SECRET);
    put_runstate(script, 1, XEN_RUNNING, XEN_RUNNABLE);
    put_turn(script, GUEST, 1);
    /* The switch to the other guest is among the lost records. */
    put_timed(script, 1, TRC_LOST_RECORDS, WORDS(5, OTHER, 0, 0));
    put_untimed(script, TRC_HVM_IOPORT_READ, WORDS(0x60, SECRET));
    put_turn(script, GUEST, 2);

    script->windows[0] = g_array_new(false, false, sizeof(uint32_t));
    words = (const uint32_t *)all->data;
    xen_filter_run(&filter, &cpu, words, words + all->len, script->windows[0]);
    for (guint i = 0; i < script->windows[0]->len; i++) {
        uint32_t word = g_array_index(script->windows[0], uint32_t, i);

        g_assert_true(word != SECRET && word != OTHER &&
                      word != xen_owner(OTHER, 0));
    }
    g_assert_cmpuint(filter.exits, ==, 2);
    g_assert_cmpuint(filter.lost, ==, 5);

    result = script_read(script, NULL);
    g_assert_cmpuint(result->seen->len, ==, 2);
    g_assert_cmpuint(seen_at(result, 1)->request.io.data, ==, 2);
    g_assert_cmpuint(result->info.lost_events, ==, 5);
}

/* xenalyze needs to see each CPU vacated before the guest comes to it. */
static void test_first_switch(void)
{
    g_autoptr(Script) script = script_new(&intel);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(uint32_t));
    struct xen_filter filter = { .wants = wants_guest };
    struct xen_filter_cpu cpu = { .number = 3 };
    struct xen_record record;
    const uint32_t *at;
    unsigned place = 0, idle_records = 0;

    put_turn(script, OTHER, SECRET);
    put_runstate(script, 1, XEN_RUNNING, XEN_RUNNABLE);
    put_turn(script, GUEST, 1);
    put_runstate(script, 1, XEN_RUNNING, XEN_RUNNABLE);
    put_turn(script, GUEST, 2);
    at = (const uint32_t *)script->windows[0]->data;
    xen_filter_run(&filter, &cpu, at, at + script->windows[0]->len, kept);

    at = (const uint32_t *)kept->data;
    for (const uint32_t *end = at + kept->len;
         (at = xen_record_parse(at, end, &record)); place++) {
        if (record.count && record.words[0] == xen_owner(XEN_IDLE_DOMAIN, 3)) {
            g_assert_cmphex(record.event, ==, 0x21011);
            g_assert_cmpuint(place, ==, 0);
            idle_records++;
        }
    }
    g_assert_cmpuint(idle_records, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/filter/one-guest", test_one_guest);
    g_test_add_func("/filter/first-switch", test_first_switch);
    return g_test_run();
}
