/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Pins, such as VRAM, and the placeholders that stand for them on restore. */
#include <sys/mman.h>

#include "cache-bed.h"

#define VRAM (32 * BUCKET)
#define VRAM_SIZE (2 * BUCKET + 3 * PAGE)
#define BAR (64 * BUCKET)

static uint8_t *pin_vram(struct bed *bed)
{
    uint8_t *host = dmio_pin(bed->cache, VRAM, VRAM_SIZE);

    g_assert_true(fake_shows(bed->guest, host, VRAM, VRAM_SIZE));
    return host;
}

static void move_vram_to_its_bar(struct bed *bed)
{
    for (uint64_t at = 0; at < VRAM_SIZE; at += PAGE) {
        fake_set_frame(bed->guest, BAR + at, fake_frame(bed->guest, VRAM + at));
        bed_take_page(bed, VRAM + at);
    }
}

/* What the end of a DMA into the second page of a framebuffer does. */
static void test_releases_are_ignored(struct bed *bed)
{
    uint8_t *host = pin_vram(bed);

    g_assert_cmphex(dmio_addr_of(bed->cache, host + PAGE), ==, VRAM + PAGE);
    dmio_release(bed->cache, host + PAGE);
    dmio_release(bed->cache, host);
    g_assert_true(fake_shows(bed->guest, host, VRAM, VRAM_SIZE));
    g_assert_cmpuint(bed_stats(bed).locked_bytes, ==, VRAM_SIZE);
}

static void test_it_keeps_frames_that_move(struct bed *bed)
{
    uint8_t *host = pin_vram(bed);

    move_vram_to_its_bar(bed);
    dmio_invalidate(bed->cache);
    bed_evict_all(bed);
    g_assert_true(fake_shows(bed->guest, host, BAR, VRAM_SIZE));
    g_assert_cmphex(dmio_addr_of(bed->cache, host), ==, VRAM);
    assert_fails(dmio_lookup(&bed->reader, VRAM, 1), ENXIO);
}

static void test_unpin_ends_pins_alone(struct bed *bed)
{
    uint8_t *host = pin_vram(bed);
    uint8_t *locked = bed_lock(bed, VRAM, 1);

    dmio_unpin(bed->cache, locked);
    dmio_unpin(bed->cache, host + PAGE);
    g_assert_false(fake_readable(bed->guest, host));
    g_assert_cmphex(dmio_addr_of(bed->cache, host), ==, DMIO_NO_ADDR);
    g_assert_true(fake_shows(bed->guest, locked, VRAM, 1));
}

static void test_a_hole_fails_it(struct bed *bed)
{
    bed_take_page(bed, VRAM + VRAM_SIZE - PAGE);
    assert_fails(dmio_pin(bed->cache, VRAM, VRAM_SIZE), ENXIO);
    assert_fails(dmio_pin(bed->cache, UINT64_MAX, 2), EINVAL);
    g_assert_cmpuint(bed_stats(bed).mapped_bytes, ==, 0);
}

static void test_a_placeholder_serves_no_lookup(struct bed *bed)
{
    uint8_t *host = dmio_pin_placeholder(bed->cache, VRAM, VRAM_SIZE);

    g_assert_cmpuint(host[VRAM_SIZE - 1], ==, 0);
    g_assert_true(fake_writable(bed->guest, host));
    g_assert_cmphex(dmio_addr_of(bed->cache, host + 1), ==, VRAM + 1);
    g_assert_cmpuint(fake_counts(bed->guest).announced, ==, 0);
    bed_lookup(bed, VRAM, 1);
    dmio_unpin(bed->cache, host);
    g_assert_cmpuint(bed_stats(bed).locked_bytes, ==, 0);
}

static void repin_vram(struct bed *bed, uint8_t *host, bool expect_placeholder)
{
    bool placeholder = !expect_placeholder;

    g_assert_true(dmio_repin(bed->cache, VRAM, BAR, VRAM_SIZE, &placeholder) ==
                  host);
    g_assert_true(placeholder == expect_placeholder);
    g_assert_cmphex(dmio_addr_of(bed->cache, host), ==, VRAM);
    g_assert_cmpuint(fake_counts(bed->guest).announced, ==, !placeholder);
}

static void test_repin_replaces_in_place(struct bed *bed)
{
    uint8_t *host = dmio_pin_placeholder(bed->cache, VRAM, VRAM_SIZE);

    move_vram_to_its_bar(bed);
    repin_vram(bed, host, false);
    g_assert_true(fake_shows(bed->guest, host, BAR, VRAM_SIZE));
    repin_vram(bed, host, false);
    g_assert_cmpuint(fake_counts(bed->guest).unmaps, ==, 0);
}

static void test_repin_over_a_hole_leaves_a_placeholder(struct bed *bed)
{
    uint8_t *host = pin_vram(bed);

    bed_take_page(bed, BAR + PAGE);
    repin_vram(bed, host, true);
    g_assert_true(fake_writable(bed->guest, host + PAGE));
    bed_give_page(bed, BAR + PAGE);
    repin_vram(bed, host, false);
    g_assert_true(fake_shows(bed->guest, host, BAR, VRAM_SIZE));
}

static void test_repin_takes_the_newest_pin(struct bed *bed)
{
    uint8_t *older = pin_vram(bed);
    uint8_t *newer = pin_vram(bed);
    bool placeholder;

    g_assert_true(dmio_repin(bed->cache, VRAM, BAR, VRAM_SIZE, &placeholder) ==
                  newer);
    g_assert_true(fake_shows(bed->guest, older, VRAM, VRAM_SIZE));
}

static void test_a_bad_repin_changes_nothing(struct bed *bed)
{
    uint8_t *host = pin_vram(bed);
    bool placeholder;

    bed_lock(bed, 0, 1);
    assert_fails(dmio_repin(bed->cache, 0, BAR, PAGE, &placeholder), ENOENT);
    assert_fails(dmio_repin(bed->cache, VRAM, BAR, VRAM_SIZE + 1, &placeholder),
                 ENOENT);
    assert_fails(dmio_repin(bed->cache, VRAM, BAR + 1, PAGE, &placeholder),
                 EINVAL);
    g_assert_true(fake_shows(bed->guest, host, VRAM, VRAM_SIZE));
}

struct squatter {
    void *wanted;
    unsigned tries;
    bool stop;
};

static void *squat(void *opaque)
{
    struct squatter *squatter = opaque;

    while (!__atomic_load_n(&squatter->stop, __ATOMIC_RELAXED)) {
        void *got = mmap(squatter->wanted, PAGE, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

        g_assert_true(got != squatter->wanted);
        munmap(got, PAGE);
        __atomic_fetch_add(&squatter->tries, 1, __ATOMIC_RELAXED);
    }
    return NULL;
}

/* XCP-ng's restore race. */
static void test_repin_never_frees_the_address(struct bed *bed)
{
    uint8_t *host = dmio_pin_placeholder(bed->cache, VRAM, VRAM_SIZE);
    struct squatter squatter = { .wanted = host };
    pthread_t thread;

    fake_faults(bed->guest)->reuse_soon = true;
    g_assert_cmpint(pthread_create(&thread, NULL, squat, &squatter), ==, 0);
    for (int i = 0;
         i < 200 || __atomic_load_n(&squatter.tries, __ATOMIC_RELAXED) < 200;
         i++) {
        fake_faults(bed->guest)->error = ESRCH;
        repin_vram(bed, host, true);
        fake_faults(bed->guest)->error = 0;
        repin_vram(bed, host, false);
    }
    __atomic_store_n(&squatter.stop, true, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    g_assert_true(fake_shows(bed->guest, host, BAR, VRAM_SIZE));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    bed_add("/pin/releases-are-ignored", test_releases_are_ignored);
    bed_add("/pin/it-keeps-frames-that-move", test_it_keeps_frames_that_move);
    bed_add("/pin/unpin-ends-pins-alone", test_unpin_ends_pins_alone);
    bed_add("/pin/a-hole-fails-it", test_a_hole_fails_it);
    bed_add("/pin/a-placeholder-serves-no-lookup",
            test_a_placeholder_serves_no_lookup);
    bed_add("/pin/repin-replaces-in-place", test_repin_replaces_in_place);
    bed_add("/pin/repin-over-a-hole-leaves-a-placeholder",
            test_repin_over_a_hole_leaves_a_placeholder);
    bed_add("/pin/repin-takes-the-newest-pin", test_repin_takes_the_newest_pin);
    bed_add("/pin/a-bad-repin-changes-nothing",
            test_a_bad_repin_changes_nothing);
    bed_add("/pin/repin-never-frees-the-address",
            test_repin_never_frees_the_address);
    return g_test_run();
}
