/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The memory side of an ioreq server, without QEMU: one device that gives back
 * on `rep insb` what it was given on `rep outsb`.
 *
 * So that it runs anywhere, main() plays Xen and a file is the guest's memory.
 * On Xen, pass &dmio_xen_backend and a struct dmio_xen from <dmio/xen.h>.
 */
#include <dmio/ioreq.h>
#include <dmio/mapcache.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUEST_PAGES 4096
#define ECHO_PORT 0x300

struct server {
    struct dmio_cache *cache;
    struct dmio_reader reader; /* one for each thread */
    char echo[DMIO_MAX_COUNT];
};

static void serve_string(struct server *server, const struct ioreq *req)
{
    /*
     * Good until this reader's next call.  A device that keeps the pointer, for
     * asynchronous I/O, would use dmio_lock() and dmio_release().
     */
    void *buffer = dmio_lookup(&server->reader, req->data, req->count);

    if (!buffer) {
        warn("dropping an access to 0x%llx", (unsigned long long)req->data);
    } else if (req->dir == IOREQ_READ) {
        memcpy(buffer, server->echo, req->count);
    } else {
        memcpy(server->echo, buffer, req->count);
    }
    /* Or an idle server would keep the pages from being ballooned out. */
    dmio_reader_drop(&server->reader);
}

/* @req is a copy, which Xen can't change any more. */
static void serve(struct server *server, struct ioreq req)
{
    if (dmio_ioreq_flaw(&req)) {
        warnx("dropping a malformed request");
    } else if (req.type == IOREQ_TYPE_INVALIDATE) {
        dmio_invalidate(server->cache);
    } else if (req.type == IOREQ_TYPE_PIO && req.addr == ECHO_PORT &&
               req.data_is_ptr && req.size == 1 && !req.df) {
        serve_string(server, &req);
    }
}

static void *map_file(void *opaque, void *at, uint64_t gfn, size_t pages,
                      int *errors)
{
    void *host = mmap(at, pages * DMIO_PAGE_SIZE, PROT_READ | PROT_WRITE,
                      MAP_SHARED | (at ? MAP_FIXED : 0), *(int *)opaque,
                      gfn * DMIO_PAGE_SIZE);

    for (size_t i = 0; i < pages; i++) {
        errors[i] = gfn + i >= GUEST_PAGES;
    }
    return host == MAP_FAILED ? NULL : host;
}

static void unmap_file(void *opaque, void *host, size_t pages)
{
    munmap(host, pages * DMIO_PAGE_SIZE);
}

static struct ioreq string_io(int dir, uint64_t buffer, uint32_t count)
{
    return (struct ioreq){ .type = IOREQ_TYPE_PIO,
                           .addr = ECHO_PORT,
                           .dir = dir,
                           .size = 1,
                           .count = count,
                           .data = buffer,
                           .data_is_ptr = 1 };
}

int main(void)
{
    static const struct dmio_backend backend = { .map = map_file,
                                                 .unmap = unmap_file };
    static const char sent[] = "hello";
    static struct server server;
    const off_t from = 0x7c00, to = 0x800000;
    int memory = memfd_create("guest", 0);
    char got[sizeof(sent)];

    if (memory < 0 || ftruncate(memory, GUEST_PAGES * DMIO_PAGE_SIZE) ||
        pwrite(memory, sent, sizeof(sent), from) < 0) {
        err(EXIT_FAILURE, "guest memory");
    }
    server.cache = dmio_cache_new(
        &(struct dmio_cache_config){ .backend = &backend, .opaque = &memory });
    if (!server.cache) {
        err(EXIT_FAILURE, "map cache");
    }
    dmio_reader_attach(&server.reader, server.cache);

    serve(&server, string_io(IOREQ_WRITE, from, sizeof(sent)));
    serve(&server, (struct ioreq){ .type = IOREQ_TYPE_INVALIDATE });
    serve(&server, string_io(IOREQ_READ, to, sizeof(sent)));

    dmio_reader_detach(&server.reader);
    dmio_cache_free(server.cache);

    if (pread(memory, got, sizeof(got), to) < 0 ||
        memcmp(got, sent, sizeof(sent)) != 0) {
        errx(EXIT_FAILURE, "the guest did not get its bytes back");
    }
    printf("the guest got \"%s\" back\n", got);
    return EXIT_SUCCESS;
}
