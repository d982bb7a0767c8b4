/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "support.h"

#include <sys/mman.h>

static const char *required(const char *variable)
{
    const char *value = g_getenv(variable);

    if (!value) {
        g_printerr("%s is not set; run tools/run-tests qemu-10.0\n", variable);
        exit(EXIT_FAILURE);
    }
    return value;
}

const char *stock_qemu(void)
{
    return required("DMIO_QEMU_STOCK");
}

const char *patched_qemu(void)
{
    return required("DMIO_QEMU_PATCHED");
}

bool qemu_is_at_least(unsigned major)
{
    return g_ascii_strtoull(required("DMIO_QEMU_RELEASE"), NULL, 10) >= major;
}

Guest *start_patched(struct guest_config config)
{
    config.qemu = patched_qemu();
    return guest_start(&config);
}

uint64_t dmio_stat(Guest *guest, const char *name)
{
    g_autoptr(JsonNode) stats = guest_qmp(
        guest, "qom-get",
        "{\"path\": \"/machine\", \"property\": \"dmio-stats\"}", NULL);

    return json_object_get_int_member(json_node_get_object(stats), name);
}

unsigned lines_with(Guest *guest, const char *text)
{
    g_autofree char *output = guest_qemu_output(guest);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    unsigned count = 0;

    for (char **line = lines; *line; line++) {
        count += **line && strstr(*line, text);
    }
    return count;
}

char *qemu_proc_file(Guest *guest, const char *name)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%d/%s", guest_qemu_pid(guest), name);
    char *text;

    g_assert_cmpstr(guest_error(guest), ==, NULL);
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* The main thread's context switches, or NULL unless it sleeps. */
static char *activity(Guest *guest)
{
    g_autofree char *status = qemu_proc_file(guest, "status");

    if (!strstr(status, "State:\tS")) {
        return NULL;
    }
    return g_strdup(strstr(status, "voluntary_ctxt_switches"));
}

/* The window outlasts two periods of the buffered ring's timer. */
void assert_idle(Guest *guest)
{
    for (unsigned tries = 0; tries < 40; tries++) {
        g_autofree char *before = activity(guest);
        g_autofree char *after = NULL;

        g_usleep(250 * G_TIME_SPAN_MILLISECOND);
        after = activity(guest);
        if (before && !g_strcmp0(before, after)) {
            return;
        }
    }
    g_test_fail_printf("QEMU keeps running while its guest is idle");
}

char *screen_digest(Guest *guest)
{
    int fd = memfd_create("screen", MFD_CLOEXEC);
    g_autofree char *arguments =
        g_strdup_printf("{\"filename\": \"/proc/%d/fd/%d\"}", getpid(), fd);
    g_autoptr(GMappedFile) picture = NULL;
    g_autoptr(GBytes) bytes = NULL;

    g_assert_no_errno(fd);
    if (!guest_qmp_run(guest, "screendump", arguments)) {
        close(fd);
        return g_strdup("");
    }
    picture = g_mapped_file_new_from_fd(fd, false, NULL);
    close(fd);
    bytes = g_mapped_file_get_bytes(picture);
    g_assert_cmpuint(g_bytes_get_size(bytes), >, 0);
    return g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes);
}

/* GRand would take longer to fill a guest than most tests take to run. */
void fill_noise(void *data, size_t size, uint64_t seed)
{
    uint64_t state = (seed * 2 + 1) * UINT64_C(0x9e3779b97f4a7c15);

    for (size_t done = 0; done < size; done += sizeof(state)) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        memcpy((uint8_t *)data + done, &state, MIN(size - done, sizeof(state)));
    }
}

GBytes *noise(size_t size, uint64_t seed)
{
    void *data = g_malloc(size);

    fill_noise(data, size, seed);
    return g_bytes_new_take(data, size);
}

int noise_file(size_t size, uint64_t seed)
{
    g_autoptr(GBytes) bytes = noise(size, seed);
    int fd = memfd_create("noise", MFD_CLOEXEC);

    g_assert_no_errno(fd);
    g_assert_cmpint(write(fd, g_bytes_get_data(bytes, NULL), size), ==, size);
    return fd;
}

void write_noise(Guest *guest, uint64_t address, size_t size, uint64_t seed)
{
    g_autoptr(GBytes) bytes = noise(size, seed);

    guest_write(guest, address, g_bytes_get_data(bytes, NULL), size);
}

void assert_memory(Guest *guest, uint64_t address, const void *expected,
                   size_t size)
{
    g_autofree uint8_t *actual = g_malloc(size);

    guest_read(guest, address, actual, size);
    g_assert_cmpmem(actual, size, expected, size);
}

void assert_all_ones(const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        g_assert_cmphex(((const uint8_t *)data)[i], ==, 0xff);
    }
}

bool disk_dma(Guest *guest, bool to_disk, uint32_t address, uint32_t size)
{
    ide_dma_start(guest, to_disk, 0, &(struct ide_segment){ address, size }, 1,
                  SCRATCH);
    return ide_dma_finish(guest);
}
