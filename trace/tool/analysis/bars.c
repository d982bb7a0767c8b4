/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "bars.h"

#define FIRST_BAR 0x10
#define LAST_BAR 0x24
#define ROM_BAR 0x30
#define PORTS 0x10000
#define MAX_PORT_BAR_SIZE 256U
/* Nothing is placed this high: the guest is asking for the size. */
#define SIZING 0xffff0000

const char *pci_function_name(struct sites *sites, uint32_t sbdf,
                              const char *suffix)
{
    const char *known = pc_pci_function(sbdf);
    g_autoptr(GString) name = g_string_new("PCI ");

    if (sbdf >> 16) {
        g_string_append_printf(name, "%04x:", sbdf >> 16);
    }
    g_string_append_printf(name, "%02x:%02x.%x%s%s%s", sbdf >> 8 & 0xff,
                           sbdf >> 3 & 0x1f, sbdf & 7, known ? " " : "",
                           known ? known : "", suffix);
    return sites_intern(sites, name->str);
}

static struct bar *get_bar(struct bars *bars, struct sites *sites,
                           uint64_t config_addr)
{
    uint32_t offset = config_addr;
    g_autofree char *suffix = NULL;

    for (unsigned i = 0; i < bars->count; i++) {
        if (bars->all[i].config_addr == config_addr) {
            return &bars->all[i];
        }
    }
    if (bars->count == MAX_BARS) {
        return NULL;
    }
    suffix = offset == ROM_BAR
                 ? g_strdup(" option ROM")
                 : g_strdup_printf(" BAR %u", (offset - FIRST_BAR) / 4);
    bars->all[bars->count] = (struct bar){
        .config_addr = config_addr,
        .range.name = pci_function_name(sites, config_addr >> 32, suffix),
    };
    return &bars->all[bars->count++];
}

bool bars_watch(struct bars *bars, struct sites *sites,
                const struct dmio_trace_request *write)
{
    uint32_t offset = write->addr, value = write->data;
    bool is_port = value < PORTS;
    uint32_t base = value & (is_port ? ~0x3U : ~0xfU);
    /* A log does not show the size, but a BAR is aligned to it. */
    uint32_t most = base & -base;
    struct bar *bar;

    if (write->size != 4 || (write->flags & DMIO_TRACE_POINTER) || offset % 4 ||
        (offset != ROM_BAR && (offset < FIRST_BAR || offset > LAST_BAR)) ||
        !base || value >= SIZING) {
        return false;
    }
    bar = get_bar(bars, sites, write->addr);
    if (!bar || bar->range.first == base) {
        return false;
    }
    bar->type = is_port ? TRACE_PIO : TRACE_MMIO;
    bar->range.first = base;
    bar->range.last =
        base + (is_port ? MIN(most, MAX_PORT_BAR_SIZE) : most) - 1;
    return true;
}

const struct range *bars_find(const struct bars *bars, uint8_t type,
                              uint64_t addr)
{
    const struct range *nearest = NULL;

    for (unsigned i = 0; i < bars->count; i++) {
        const struct range *range = &bars->all[i].range;

        if (bars->all[i].type == type && addr >= range->first &&
            addr <= range->last &&
            (!nearest || range->first >= nearest->first)) {
            nearest = range;
        }
    }
    return nearest;
}
