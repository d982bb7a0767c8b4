/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Grants.  In the fake guest, reference N is page N. */
#include "cache-bed.h"

#define BASE ((uint64_t)1 << 63)

static uint8_t *lock_grant(struct bed *bed, uint64_t offset, size_t size,
                           bool writable)
{
    uint8_t *host =
        dmio_lock_grant(bed->cache, BASE, BASE + offset, size, writable);

    g_assert_true(fake_shows(bed->guest, host, offset, size));
    g_assert_true(fake_writable(bed->guest, host) == writable);
    g_assert_cmphex(dmio_addr_of(bed->cache, host), ==, BASE + offset);
    return host;
}

static void test_only_the_pages_asked_for_are_mapped(struct bed *bed)
{
    lock_grant(bed, 7 * PAGE + 9, 0, true);
    g_assert_cmpuint(bed_stats(bed).mapped_bytes, ==, PAGE);
    lock_grant(bed, 8 * PAGE - 1, 2, true);
    g_assert_cmpuint(bed_stats(bed).mapped_bytes, ==, 3 * PAGE);
}

static void test_the_last_release_unmaps(struct bed *bed)
{
    uint8_t *host = lock_grant(bed, PAGE, 8, false);

    g_assert_true(lock_grant(bed, PAGE + 8, 8, false) == host + 8);
    dmio_release(bed->cache, host);
    g_assert_true(fake_readable(bed->guest, host));
    dmio_release(bed->cache, host + 8);
    g_assert_false(fake_readable(bed->guest, host));

    /* The guest may now give the reference to another frame. */
    bed_give_page(bed, PAGE);
    lock_grant(bed, PAGE, 8, false);
}

/* QEMU 88fb705600. */
static void test_read_only_then_writable(struct bed *bed)
{
    lock_grant(bed, PAGE, PAGE, false);
    *(uint64_t *)lock_grant(bed, PAGE + 8, 8, true) = 42;
    g_assert_cmpuint(fake_load(bed->guest, 1, 8), ==, 42);
    lock_grant(bed, PAGE, PAGE, false);
}

static void test_invalidation_and_eviction_pass_by(struct bed *bed)
{
    uint8_t *host = lock_grant(bed, PAGE, 1, true);

    bed_evict_all(bed);
    dmio_invalidate(bed->cache);
    dmio_unpin(bed->cache, host);
    g_assert_true(lock_grant(bed, PAGE, 1, true) == host);
}

static void test_a_bad_reference_fails_whole(struct bed *bed)
{
    const uint64_t end = BASE + (PAGE << 32);

    bed_take_page(bed, 2 * PAGE);
    assert_fails(dmio_lock_grant(bed->cache, BASE, BASE, 3 * PAGE, true),
                 EINVAL);
    assert_fails(dmio_lock_grant(bed->cache, BASE, BASE - 1, 2, true), EINVAL);
    /* Cut to 32 bits, this one would be reference 0. */
    assert_fails(dmio_lock_grant(bed->cache, BASE, end, 1, true), EINVAL);
    g_assert_cmpuint(bed_maps(bed), ==, 0);
}

static void test_a_back_end_may_have_none(struct bed *bed)
{
    struct dmio_backend backend = { .map = fake_backend.map,
                                    .unmap = fake_backend.unmap };
    struct dmio_cache *cache = dmio_cache_new(&(struct dmio_cache_config){
        .backend = &backend, .opaque = bed->guest });

    assert_fails(dmio_lock_grant(cache, BASE, BASE, 1, true), ENODEV);
    g_assert_true(fake_shows(bed->guest, dmio_pin(cache, 0, 1), 0, 1));
    dmio_cache_free(cache);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    bed_add("/grant/only-the-pages-asked-for-are-mapped",
            test_only_the_pages_asked_for_are_mapped);
    bed_add("/grant/the-last-release-unmaps", test_the_last_release_unmaps);
    bed_add("/grant/read-only-then-writable", test_read_only_then_writable);
    bed_add("/grant/invalidation-and-eviction-pass-by",
            test_invalidation_and_eviction_pass_by);
    bed_add("/grant/a-bad-reference-fails-whole",
            test_a_bad_reference_fails_whole);
    bed_add("/grant/a-back-end-may-have-none", test_a_back_end_may_have_none);
    return g_test_run();
}
