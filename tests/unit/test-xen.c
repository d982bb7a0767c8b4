/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Xen back end.  The functions here take the place of Xen's libraries. */
#include <sys/mman.h>
#include <xenctrl.h>
#include <xenforeignmemory.h>
#include <xengnttab.h>

#include "cache-bed.h"
#include "dmio/xen.h"

#define DOMID 7
#define LAST_GFN 0xffff

void *xenforeignmemory_map2(xenforeignmemory_handle *fmem, uint32_t dom,
                            void *addr, int prot, int flags, size_t pages,
                            const xen_pfn_t arr[], int err[])
{
    g_assert_cmpuint(dom, ==, DOMID);
    g_assert_cmpint(prot, ==, PROT_READ | PROT_WRITE);
    g_assert_cmpint(flags, ==, addr ? MAP_FIXED : 0);
    for (size_t i = 0; i < pages; i++) {
        g_assert_cmpuint(arr[i], ==, arr[0] + i);
    }
    return fake_backend.map(fmem, addr, arr[0], pages, err);
}

int xenforeignmemory_unmap(xenforeignmemory_handle *fmem, void *addr,
                           size_t pages)
{
    fake_backend.unmap(fmem, addr, pages);
    return 0;
}

void *xengnttab_map_domain_grant_refs(xengnttab_handle *xgt, uint32_t count,
                                      uint32_t domid, uint32_t *refs, int prot)
{
    g_assert_cmpuint(domid, ==, DOMID);
    for (size_t i = 0; i < count; i++) {
        g_assert_cmpuint(refs[i], ==, refs[0] + i);
    }
    return fake_backend.map_grants(xgt, refs[0], count, prot & PROT_WRITE);
}

int xengnttab_unmap(xengnttab_handle *xgt, void *start_address, uint32_t count)
{
    fake_backend.unmap_grants(xgt, start_address, count);
    return 0;
}

int xc_domain_maximum_gpfn(xc_interface *xch, uint32_t domid, xen_pfn_t *gpfns)
{
    *gpfns = LAST_GFN;
    return domid == DOMID ? 0 : -1;
}

static struct dmio_cache *xen_cache(struct bed *bed, struct dmio_xen *xen)
{
    *xen = (struct dmio_xen){ DOMID, (void *)bed->guest, (void *)bed->guest };
    return dmio_cache_new(&(struct dmio_cache_config){
        .backend = &dmio_xen_backend, .opaque = xen });
}

static void test_frames(struct bed *bed)
{
    struct dmio_xen xen;
    struct dmio_cache *cache = xen_cache(bed, &xen);
    void *host = dmio_pin(cache, 5 * PAGE, 3 * PAGE);
    bool placeholder;

    g_assert_true(fake_shows(bed->guest, host, 5 * PAGE, 3 * PAGE));
    dmio_repin(cache, 5 * PAGE, COLLIDING, 3 * PAGE, &placeholder);
    g_assert_true(fake_shows(bed->guest, host, COLLIDING, 3 * PAGE));
    bed_take_page(bed, 2 * PAGE);
    g_assert_cmpuint(dmio_present(cache, 0, BUCKET), ==, 2 * PAGE);
    dmio_cache_free(cache);
}

/* Where xen_pfn_t has 32 bits, this one could pass for frame 0. */
static void test_a_frame_number_is_never_cut(struct bed *bed)
{
    struct dmio_xen xen;
    struct dmio_cache *cache = xen_cache(bed, &xen);

    assert_fails(dmio_pin(cache, PAGE << 32, PAGE), ENXIO);
    dmio_cache_free(cache);
}

static void test_grants(struct bed *bed)
{
    struct dmio_xen xen;
    struct dmio_cache *cache = xen_cache(bed, &xen);

    for (int writable = 0; writable < 2; writable++) {
        void *host = dmio_lock_grant(cache, 0, 5 * PAGE, 2 * PAGE, writable);

        g_assert_true(fake_shows(bed->guest, host, 5 * PAGE, 2 * PAGE));
        g_assert_cmpint(fake_writable(bed->guest, host), ==, writable);
    }
    dmio_cache_free(cache);
}

static void test_a_host_without_a_grant_device(struct bed *bed)
{
    struct dmio_xen xen;
    struct dmio_cache *cache = xen_cache(bed, &xen);

    xen.grants = NULL;
    assert_fails(dmio_lock_grant(cache, 0, 0, 1, true), ENODEV);
    g_assert_true(fake_shows(bed->guest, dmio_pin(cache, 0, 1), 0, 1));
    dmio_cache_free(cache);
}

static void test_the_budget_follows_the_domain(void)
{
    g_assert_cmpuint(dmio_xen_default_budget(NULL, DOMID), ==,
                     dmio_default_budget((LAST_GFN + 1) * PAGE));
    g_assert_cmpuint(dmio_xen_default_budget(NULL, DOMID + 1), ==,
                     dmio_default_budget(0));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    bed_add("/xen/frames", test_frames);
    bed_add("/xen/a-frame-number-is-never-cut",
            test_a_frame_number_is_never_cut);
    bed_add("/xen/grants", test_grants);
    bed_add("/xen/a-host-without-a-grant-device",
            test_a_host_without_a_grant_device);
    g_test_add_func("/xen/the-budget-follows-the-domain",
                    test_the_budget_follows_the_domain);
    return g_test_run();
}
