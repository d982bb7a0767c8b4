/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sends the same random requests to stock and patched QEMU, and compares all
 * that follows from them. Each round has its own seed and two fresh QEMUs.
 *
 *   DMIO_TEST_SEED      the first round's seed
 *   DMIO_TEST_REQUESTS  the least number of requests for each setting
 *   DMIO_TEST_SWEEP     requests between checks of all memory and disks
 */
#include "run.h"

#define ROUND_REQUESTS 20000

static const struct scene {
    const char *name;
    void (*play)(Run *run);
    unsigned weight;
} scenes[] = {
    { "fw_cfg", scene_fw_cfg, 40 },
    { "fw_cfg DMA", scene_fw_cfg_dma, 10 },
    { "disk", scene_disk, 25 },
    { "disk DMA", scene_disk_dma, 6 },
    { "CD-ROM", scene_cdrom, 20 },
    { "VGA", scene_vga, 60 },
    { "VGA remap", scene_vga_remap, 6 },
    { "blit", scene_blit, 10 },
    { "screen", scene_screen, 3 },
    { "ring", scene_ring, 10 },
    { "NE2000", scene_ne2000, 10 },
    { "RTL8139", scene_rtl8139, 10 },
    { "config", scene_config, 15 },
    { "moving BAR", scene_moving_bar, 6 },
    { "ioeventfd", scene_ioeventfd, 8 },
    { "synthetic devices", scene_synthetic, 60 },
    { "serial", scene_serial, 15 },
    { "ports", scene_ports, 30 },
    { "MMIO", scene_mmio, 30 },
    { "overlap", scene_overlap, 30 },
    { "balloon", scene_balloon, 2 },
    { "dirty log", scene_dirty_log, 6 },
};

/* What cannot be undone comes once, after a part of the round. */
static const struct {
    unsigned percent;
    struct scene scene;
} milestones[] = {
    { 50, { "hotplug", scene_hotplug, 0 } },
    { 95, { "unplug", scene_unplug, 0 } },
    { 99, { "reset", scene_reset, 0 } },
};

static const struct setting {
    const char *path;
    const char *machine_options;
    unsigned rounds;
    const char *reached[4]; /* members of dmio-stats that must have grown */
    const char *avoided[4];
} settings[] = {
    { "/differential/default",
      NULL,
      4,
      { "bulk", "loop", "fallback" },
      { "polled", "evictions" } },
    { "/differential/engine-off",
      "dmio=off",
      2,
      { "hits" },
      { "bulk", "loop" } },
    { "/differential/polling",
      "dmio-poll-us=50",
      2,
      { "bulk", "loop", "polled" },
      { NULL } },
    { "/differential/tiny-cache",
      "dmio-cache-size=2M",
      2,
      { "bulk", "loop", "evictions" },
      { NULL } },
};

static uint64_t number_from(const char *variable, uint64_t fallback)
{
    const char *text = g_getenv(variable);
    g_autoptr(GError) error = NULL;
    guint64 number = fallback;

    if (text &&
        !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &number, &error)) {
        g_printerr("%s: %s\n", variable, error->message);
        exit(EXIT_FAILURE);
    }
    return number;
}

static const struct scene *any_scene(Run *run)
{
    const struct scene *scene = scenes;
    unsigned total = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        total += scenes[i].weight;
    }
    for (unsigned left = below(run, total); left >= scene->weight; scene++) {
        left -= scene->weight;
    }
    return scene;
}

static void play(Run *run, const struct scene *scene)
{
    run->scene = scene->name;
    scene->play(run);
    run->busy_port = 0;
}

static void play_until(Run *run, unsigned requests)
{
    while (run->requests < requests) {
        play(run, any_scene(run));
    }
}

static void play_round(Run *run, const char *qemu)
{
    machine_start(run, qemu);
    for (size_t i = 0; i < G_N_ELEMENTS(milestones); i++) {
        play_until(run, ROUND_REQUESTS * milestones[i].percent / 100);
        play(run, &milestones[i].scene);
    }
    play_until(run, ROUND_REQUESTS);
}

/* Two runs would also agree if the patched QEMU never left its old path. */
static void check_paths(Guest *guest, const struct setting *setting)
{
    for (const char *const *name = setting->reached; *name; name++) {
        if (!dmio_stat(guest, *name)) {
            g_test_fail_printf("a whole round left '%s' at 0", *name);
        }
    }
    for (const char *const *name = setting->avoided; *name; name++) {
        if (dmio_stat(guest, *name)) {
            g_test_fail_printf("'%s' should have stayed at 0", *name);
        }
    }
    g_assert_cmpuint(dmio_stat(guest, "locks"), ==, 0);
}

/* Returns the number of requests compared. */
static unsigned compare_round(const struct setting *setting, uint32_t seed)
{
    g_autoptr(Transcript) transcript = transcript_new();
    Run stock = { .seed = seed,
                  .transcript = transcript,
                  .sweep_interval = number_from("DMIO_TEST_SWEEP", 500) };
    Run patched = stock;

    play_round(&stock, stock_qemu());
    machine_stop(&stock);

    transcript_rewind(transcript);
    patched.machine_options = setting->machine_options;
    play_round(&patched, patched_qemu());
    check_paths(patched.guest, setting);
    machine_stop(&patched);
    return patched.requests;
}

static void test_setting(const void *opaque)
{
    const struct setting *setting = opaque;
    uint32_t first = number_from("DMIO_TEST_SEED", 1000 * (setting - settings));
    uint64_t wanted =
        number_from("DMIO_TEST_REQUESTS", setting->rounds * ROUND_REQUESTS);
    uint64_t requests = 0;
    uint32_t seed = first;

    do {
        requests += compare_round(setting, seed++);
    } while (requests < wanted && !g_test_failed());
    g_test_message("%" PRIu64 " requests alike, with seeds %u to %u", requests,
                   first, seed - 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_test_add_data_func(settings[i].path, &settings[i], test_setting);
    }
    return g_test_run();
}
