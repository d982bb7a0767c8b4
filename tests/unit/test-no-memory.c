/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fails each of the cache's allocations in turn, through ld's --wrap=calloc. */
#include "cache-bed.h"

#define HOLE (BUCKET - PAGE)

void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);

/* Negative once the failure has happened, or if none is planned. */
static int until_failure = -1;

void *__wrap_calloc(size_t count, size_t size)
{
    if (until_failure >= 0 && until_failure-- == 0) {
        errno = ENOMEM;
        return NULL;
    }
    return __real_calloc(count, size);
}

/* The call may recover or fail, but must leave the cache whole. */
static void fail_each_allocation(struct bed *bed, void *(*get)(struct bed *))
{
    bool failed = true;
    int allocation;

    bed_take_page(bed, HOLE);
    for (allocation = 0; failed; allocation++) {
        void *host;

        bed_set_budget(bed, BUDGET);
        until_failure = allocation;
        host = get(bed);
        failed = until_failure < 0;
        until_failure = -1;
        if (!host) {
            g_assert_cmpint(errno, ==, ENOMEM);
            g_assert_true(failed);
            g_assert_cmpuint(bed_stats(bed).mapped_bytes, ==, 0);
            host = get(bed);
        }
        g_assert_true(fake_shows(bed->guest, host, PAGE, PAGE));
        g_assert_cmphex(dmio_addr_of(bed->cache, host), ==, PAGE);
        assert_fails(dmio_lookup(&bed->reader, HOLE, 1), ENXIO);
    }
    /* At least a descriptor, and two nodes of the reverse tree. */
    g_assert_cmpint(allocation, >, 3);
}

static void *get_lock(struct bed *bed)
{
    return dmio_lock(&bed->reader, PAGE, PAGE);
}

static void *get_pin(struct bed *bed)
{
    return dmio_pin(bed->cache, PAGE, PAGE);
}

static void *get_grant(struct bed *bed)
{
    return dmio_lock_grant(bed->cache, 0, PAGE, PAGE, true);
}

static void test_lock(struct bed *bed)
{
    fail_each_allocation(bed, get_lock);
}

static void test_pin(struct bed *bed)
{
    fail_each_allocation(bed, get_pin);
}

static void test_grant(struct bed *bed)
{
    fail_each_allocation(bed, get_grant);
}

static void test_new_cache(void)
{
    const struct dmio_cache_config config = { .backend = &fake_backend };

    until_failure = 0;
    assert_fails(dmio_cache_new(&config), ENOMEM);
    dmio_cache_free(NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    bed_add("/no-memory/lock", test_lock);
    bed_add("/no-memory/pin", test_pin);
    bed_add("/no-memory/grant", test_grant);
    g_test_add_func("/no-memory/new-cache", test_new_cache);
    return g_test_run();
}
