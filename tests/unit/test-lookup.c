/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unlocked lookups: what they return, and how long it lasts. */
#include "cache-bed.h"

static void test_one_map_serves_a_bucket(struct bed *bed)
{
    uint8_t *first = bed_lookup(bed, 3 * BUCKET + 5 * PAGE + 7, 1);

    g_assert_true(bed_lookup(bed, 3 * BUCKET, BUCKET) + 5 * PAGE + 7 == first);
    bed_lookup(bed, 4 * BUCKET - 1, 1);
    bed_lookup(bed, 4 * BUCKET - 1, 0);
    g_assert_cmpuint(bed_maps(bed), ==, 1);
}

static void test_writes_reach_the_guest(struct bed *bed)
{
    *(uint64_t *)bed_lookup(bed, 9 * PAGE + 24, 8) = 0x1122334455667788;
    g_assert_cmphex(fake_load(bed->guest, 9, 24), ==, 0x1122334455667788);
}

/* QEMU 09ab48ee6c, 360e607b88. */
static void test_across_page_and_bucket_ends(struct bed *bed)
{
    static const size_t lengths[] = { 1,        2,      PAGE - 1,  PAGE,
                                      PAGE + 1, BUCKET, BUCKET + 1 };
    static const uint64_t edges[] = { 4 * BUCKET + PAGE, 4 * BUCKET };

    for (size_t e = 0; e < G_N_ELEMENTS(edges); e++) {
        for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
            for (size_t j = 0; j < G_N_ELEMENTS(lengths); j++) {
                bed_lookup(bed, edges[e] - lengths[i], lengths[j]);
                dmio_release(bed->cache, bed_lock(bed, edges[e] - lengths[j],
                                                  lengths[i] + lengths[j]));
            }
            dmio_invalidate(bed->cache);
        }
    }
}

static void test_a_crossing_range_is_cached(struct bed *bed)
{
    for (int i = 0; i < 10; i++) {
        bed_lookup(bed, BUCKET - 1, 2);
        bed_lookup(bed, 0, 1);
        bed_lookup(bed, BUCKET, 1);
    }
    g_assert_cmpuint(bed_maps(bed), ==, 2);
}

static void test_colliding_buckets_stay_mapped(struct bed *bed)
{
    /* More than a reader walks without the mutex. */
    const unsigned buckets = 12;

    bed_set_budget(bed, buckets * BUCKET);
    for (unsigned i = 0; i < 3 * buckets; i++) {
        bed_lookup(bed, i % buckets * COLLIDING + PAGE, 8);
    }
    g_assert_cmpuint(bed_maps(bed), ==, buckets);
}

/* Xen 93bce41b77. */
static void test_an_absent_collision_changes_nothing(struct bed *bed)
{
    bed_lookup(bed, PAGE, 4);
    assert_fails(dmio_lookup(&bed->reader, FAKE_ISLANDS * COLLIDING + PAGE, 4),
                 ENXIO);
    bed_lookup(bed, PAGE, 4);
}

static void test_a_wrapping_range_costs_nothing(struct bed *bed)
{
    assert_fails(dmio_lookup(&bed->reader, UINT64_MAX, 2), EINVAL);
    assert_fails(dmio_lock(&bed->reader, UINT64_MAX - PAGE, 2 * PAGE), EINVAL);

    bed_lookup(bed, PAGE + 1, 1);
    assert_fails(dmio_lookup(&bed->reader, PAGE + 1, SIZE_MAX), EINVAL);
    bed_lookup(bed, PAGE + 1, 1);
    g_assert_cmpuint(bed_maps(bed), ==, 1);
}

static void test_back_end_errors_pass_through(struct bed *bed)
{
    fake_faults(bed->guest)->error = ESRCH;
    assert_fails(dmio_lookup(&bed->reader, 0, 1), ESRCH);
    assert_fails(dmio_lock(&bed->reader, 0, 1), ESRCH);
    assert_fails(dmio_pin(bed->cache, 0, 1), ESRCH);
    fake_faults(bed->guest)->error = 0;
    bed_lookup(bed, 0, 1);
}

static void test_a_pointer_outlives_eviction(struct bed *bed)
{
    struct dmio_reader other;
    void *host;

    dmio_reader_attach(&other, bed->cache);
    host = dmio_lookup(&other, PAGE, 1);
    bed_evict_all(bed);
    dmio_invalidate(bed->cache);
    g_assert_true(fake_shows(bed->guest, host, PAGE, 1));
    g_assert_cmphex(dmio_addr_of(bed->cache, host), ==, PAGE);

    dmio_reader_drop(&other);
    bed_lookup(bed, BUCKET, 1);
    g_assert_false(fake_readable(bed->guest, host));
    dmio_reader_detach(&other);
}

static void test_detaching_ends_a_pointer(struct bed *bed)
{
    struct dmio_reader other;
    void *host;

    dmio_reader_attach(&other, bed->cache);
    host = dmio_lookup(&other, 0, 1);
    dmio_invalidate(bed->cache);
    g_assert_true(fake_readable(bed->guest, host));
    dmio_reader_detach(&other);
    g_assert_false(fake_readable(bed->guest, host));
}

static void test_a_zeroed_reader_never_hits(void)
{
    struct dmio_reader reader = { 0 };
    void *host;

    g_assert_false(dmio_hit(&reader, 0, 1, &host));
}

/* Debian 871702. */
static void test_millions_leave_nothing_behind(struct bed *bed)
{
    struct dmio_cache_stats stats;

    for (uint64_t i = 0; i < 2000000; i++) {
        g_assert_nonnull(dmio_lookup(&bed->reader, i * 520 % BUDGET, 8));
    }
    stats = bed_stats(bed);
    g_assert_cmpuint(stats.locks, ==, 0);
    g_assert_cmpuint(stats.mapped_bytes, ==, BUDGET);
    g_assert_cmpuint(bed_maps(bed), ==, BUDGET_BUCKETS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    bed_add("/lookup/one-map-serves-a-bucket", test_one_map_serves_a_bucket);
    bed_add("/lookup/writes-reach-the-guest", test_writes_reach_the_guest);
    bed_add("/lookup/across-page-and-bucket-ends",
            test_across_page_and_bucket_ends);
    bed_add("/lookup/a-crossing-range-is-cached",
            test_a_crossing_range_is_cached);
    bed_add("/lookup/colliding-buckets-stay-mapped",
            test_colliding_buckets_stay_mapped);
    bed_add("/lookup/an-absent-collision-changes-nothing",
            test_an_absent_collision_changes_nothing);
    bed_add("/lookup/a-wrapping-range-costs-nothing",
            test_a_wrapping_range_costs_nothing);
    bed_add("/lookup/back-end-errors-pass-through",
            test_back_end_errors_pass_through);
    bed_add("/lookup/a-pointer-outlives-eviction",
            test_a_pointer_outlives_eviction);
    bed_add("/lookup/detaching-ends-a-pointer", test_detaching_ends_a_pointer);
    g_test_add_func("/lookup/a-zeroed-reader-never-hits",
                    test_a_zeroed_reader_never_hits);
    bed_add("/lookup/millions-leave-nothing-behind",
            test_millions_leave_nothing_behind);
    return g_test_run();
}
