/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "namer.h"

#include <string.h>

#include "pci-bars.h"
#include "ranges.h"

#define CACHE_BITS 8
#define ADDRESS_SPACES (TRACE_PCI_CONFIG + 1)
#define FW_CFG_WRITE_CHANNEL 0x4000
/* MMIO accesses at a constant stride sweep memory once there are this many. */
#define SWEEP_LENGTH 8
/* A range with more addresses in use than this is memory too. */
#define MAX_REGISTERS 128
#define ATA_PACKET 0xa0
#define UNNAMED_PORTS 0x100
#define UNNAMED_MEMORY 0x100000
/* A scan of all buses probes 8,192 functions, which share this address. */
#define ABSENT_FUNCTION UINT32_MAX

struct namer {
    struct sites *sites;
    GTree *traced[ADDRESS_SPACES];
    GHashTable *files; /* fw_cfg key -> name */
    struct pci_bars bars;
    const char *ide_media[2]; /* "disk", "CD-ROM" or NULL, by channel */
    int32_t selected_item;
    uint64_t last_mmio, stride;
    unsigned strides;

    uint64_t generation; /* rises when a name changes */
    struct cached_site {
        uint64_t first, last, shape, generation;
        struct site *site;
    } cache[1 << CACHE_BITS], last_range;
};

static unsigned ide_channel(uint16_t port)
{
    return !(port & 0x80);
}

struct namer *namer_new(struct sites *sites)
{
    struct namer *namer = g_new0(struct namer, 1);

    namer->sites = sites;
    for (int i = 0; i < ADDRESS_SPACES; i++) {
        namer->traced[i] = ranges_new();
    }
    namer->files = g_hash_table_new(NULL, NULL);
    namer->selected_item = NO_ITEM;
    namer->generation = 1;
    return namer;
}

void namer_free(struct namer *namer)
{
    for (int i = 0; i < ADDRESS_SPACES; i++) {
        g_tree_unref(namer->traced[i]);
    }
    g_hash_table_unref(namer->files);
    g_free(namer);
}

static void learn_region(struct namer *namer, const struct trace_name *name)
{
    struct range range = {
        .first = name->addr,
        .last = name->addr + MIN(name->size - 1, UINT64_MAX - name->addr),
    };

    if (name->type >= ADDRESS_SPACES || !name->size) {
        return;
    }
    if (name->name) {
        range.name =
            sites_intern(namer->sites, *name->name ? name->name : "unnamed");
    }
    if (*name->device) {
        range.device = sites_intern(namer->sites, name->device);
    }
    ranges_replace(namer->traced[name->type], &range);
}

static const char *item_name(struct namer *namer, const char *item)
{
    g_autofree char *name = g_strconcat("fw_cfg ", item, NULL);

    return sites_intern(namer->sites, name);
}

void namer_learn(struct namer *namer, const struct trace_name *name)
{
    namer->generation++;
    switch (name->kind) {
    case TRACE_NAME_REGION:
        learn_region(namer, name);
        break;
    case TRACE_NAME_FW_CFG:
        g_hash_table_insert(namer->files,
                            GUINT_TO_POINTER((uint16_t)name->addr),
                            (void *)item_name(namer, name->name));
        break;
    case TRACE_NAME_RESET:
        for (int i = 0; i < ADDRESS_SPACES; i++) {
            g_tree_remove_all(namer->traced[i]);
        }
        g_hash_table_remove_all(namer->files);
        break;
    }
}

static const char *name_fw_cfg_item(struct namer *namer, uint16_t key)
{
    const char *file = g_hash_table_lookup(namer->files, GUINT_TO_POINTER(key));
    const char *known = pc_fw_cfg_item(key);
    char number[sizeof("item 0xffff")];

    if (file) {
        return file;
    }
    g_snprintf(number, sizeof(number), "item 0x%x", key);
    return item_name(namer, known ? known : number);
}

/* A range with the best name that there is, and the device that it is part of.
 */
struct place {
    struct range range;
    struct site_class class;
};

static void name_pci_register(struct namer *namer, struct place *place,
                              const struct pci_model *model,
                              const struct pci_block *block, uint64_t addr)
{
    place->class.family = model->family;
    place->class.group = model->name;
    place->class.qemu_type = model->qemu_type;
    if (block) {
        g_autofree char *name =
            pci_block_describe(model, block, addr, &place->class.role);

        place->range.name = sites_intern(namer->sites, name);
        if (role_is_memory(place->class.role)) {
            place->class.group = place->range.name;
        }
    }
}

static void place_in_region(struct namer *namer, struct place *place,
                            const struct range *region, uint64_t addr)
{
    const struct pci_model *model =
        pci_model_by_name(region->device, region->name);

    place->range = *region;
    if (model) {
        name_pci_register(namer, place, model,
                          pci_block_by_region(model, region->name), addr);
    }
}

static bool place_in_bar(struct namer *namer, struct place *place,
                         const struct site_key *key)
{
    struct pci_hit hit;
    const struct pci_model *model;
    g_autofree char *name = NULL;

    if (!pci_bars_find(&namer->bars, key->type, key->addr, &hit)) {
        return false;
    }
    pci_function_see_access(hit.function, key->addr - hit.first,
                            key->access != ACCESS_READ);
    model = hit.function->model;
    name = pci_bar_name(hit.function->sbdf, hit.bar);
    place->range = (struct range){ hit.first, hit.last,
                                   sites_intern(namer->sites, name), NULL };
    if (model) {
        name_pci_register(namer, place, model, pci_block_by_bar(model, hit.bar),
                          key->addr);
    } else if (hit.bar == PCI_ROM) {
        place->class.role = ROLE_OPTION_ROM;
    }
    return true;
}

/* Says "disk" or "CD-ROM" once the channel has had such a command. */
static void name_medium(struct namer *namer, struct place *place,
                        unsigned channel)
{
    const char *medium = namer->ide_media[channel];
    g_autofree char *name = NULL, *group = NULL;

    if (medium) {
        name = g_strconcat(medium, " ", place->range.name, NULL);
        group = g_strdup_printf("%s on IDE%u", medium, channel);
        place->range.name = sites_intern(namer->sites, name);
        place->class.group = sites_intern(namer->sites, group);
        place->class.medium = medium;
    }
}

static struct place find_place(struct namer *namer, const struct site_key *key,
                               const struct pc_range *known)
{
    const struct range *region =
        ranges_find(namer->traced[key->type], key->addr);
    bool is_port = key->type == TRACE_PIO;
    uint64_t mask = (is_port ? UNNAMED_PORTS : UNNAMED_MEMORY) - 1;
    struct place place = { 0 };

    if (known) {
        place.range = (struct range){
            .first = known->first,
            .last = known->last,
            .name = key->access != ACCESS_READ && known->write_name
                        ? known->write_name
                        : known->name,
            .device = region ? region->device : NULL,
        };
        place.class = (struct site_class){ .family = known->device->family,
                                           .group = known->device->name,
                                           .role = known->role };
    } else if (region) {
        place_in_region(namer, &place, region, key->addr);
    } else if (!place_in_bar(namer, &place, key)) {
        place.range = (struct range){
            .first = key->addr & ~mask,
            .last = key->addr | mask,
            .name = is_port ? "unknown port" : "unknown memory",
        };
    }
    if (g_strcmp0(place.class.family, "ide") == 0) {
        name_medium(namer, &place,
                    known ? ide_channel(key->addr) : (key->addr & 8) != 0);
    }
    return place;
}

/* Also widens @entry to the page's part of the range, if that is the site. */
static struct site *resolve_address(struct namer *namer, struct site_key key,
                                    struct cached_site *entry)
{
    const struct pc_range *known = pc_find_range(key.type, key.addr);
    struct place place = find_place(namer, &key, known);
    bool is_memory = key.is_range || role_is_memory(place.class.role);
    struct site_key whole;
    struct site *site;

    key.name = key.item == NO_ITEM ? place.range.name
                                   : name_fw_cfg_item(namer, key.item);
    key.device = place.range.device;
    if (!is_memory && known && key.type == TRACE_PIO) {
        return sites_get(namer->sites, &key, &place.class);
    }
    site = is_memory ? NULL : sites_find(namer->sites, &key);
    if (site) {
        return site;
    }
    whole = key;
    whole.addr = place.range.first;
    whole.is_range = true;
    site = sites_get(namer->sites, &whole, &place.class);
    if (is_memory) {
        /* The entry stops at the page's end, because a BAR's end is a guess. */
        entry->first = MAX(place.range.first, key.addr & ~UINT64_C(0xfff));
        entry->last = MIN(place.range.last, key.addr | 0xfff);
    } else if (site->registers < MAX_REGISTERS) {
        site->registers++;
        site = sites_get(namer->sites, &key, &place.class);
    }
    return site;
}

static struct site *resolve_config(struct namer *namer, struct site_key key)
{
    const struct range *region = ranges_find(namer->traced[key.type], key.addr);
    const struct pci_function *function =
        pci_bars_function(&namer->bars, key.addr >> 32);
    const struct pci_model *model = function ? function->model : NULL;
    g_autofree char *name = pci_function_name(key.addr >> 32, model);

    key.name = sites_intern(namer->sites, name);
    key.device = region ? region->device : NULL;
    return sites_get(
        namer->sites, &key,
        &(struct site_class){ .family = model ? model->family : NULL,
                              .group = PCI_CONFIGURATION });
}

static struct site *resolve(struct namer *namer, struct site_key key,
                            const struct trace_exit *exit,
                            struct cached_site *entry)
{
    struct site_class class = { 0 };

    switch (key.type) {
    case TRACE_PIO:
    case TRACE_MMIO:
        return resolve_address(namer, key, entry);
    case TRACE_PCI_CONFIG:
        if (key.addr != ABSENT_FUNCTION) {
            return resolve_config(namer, key);
        }
        key.name = "absent PCI functions";
        class.group = PCI_CONFIGURATION;
        break;
    case TRACE_INVALIDATE:
        key.name = "map cache";
        class.group = "map cache invalidations";
        break;
    case TRACE_TIME_OFFSET:
        key.name = "clock offset";
        break;
    case TRACE_EXIT:
        key.name = sites_intern(
            namer->sites, exit && exit->reason ? exit->reason : "unknown");
        class.role = ROLE_INCIDENTAL;
        break;
    case TRACE_HALT:
        key.name = "until an interrupt";
        class.role = ROLE_INCIDENTAL;
        break;
    case TRACE_SAMPLE:
        key.name = "guest code";
        break;
    default:
        key.name = "unknown request";
    }
    return sites_get(namer->sites, &key, &class);
}

static void see_ide_command(struct namer *namer, unsigned channel,
                            uint8_t command)
{
    static const uint8_t reads_and_writes[] = { 0x20, 0x24, 0x25, 0x29,
                                                0x30, 0x34, 0x35, 0x39,
                                                0xc4, 0xc5, 0xc8, 0xca };
    const char *medium = namer->ide_media[channel];

    if (command == ATA_PACKET) {
        medium = "CD-ROM";
    } else if (memchr(reads_and_writes, command, sizeof(reads_and_writes))) {
        medium = "disk";
    }
    if (medium != namer->ide_media[channel]) {
        namer->ide_media[channel] = medium;
        namer->generation++;
    }
}

static bool is_sweeping(struct namer *namer, uint64_t addr)
{
    uint64_t stride = addr - namer->last_mmio;

    namer->strides = stride && stride == namer->stride
                         ? MIN(namer->strides + 1, SWEEP_LENGTH)
                         : 1;
    namer->stride = stride;
    namer->last_mmio = addr;
    return namer->strides == SWEEP_LENGTH;
}

static bool finds_no_vendor(const struct dmio_trace_request *config_read)
{
    return (uint32_t)config_read->addr == 0 &&
           (uint16_t)config_read->data == UINT16_MAX;
}

/* Returns the key without its names, and keeps what later keys depend on. */
static struct site_key key_of(struct namer *namer,
                              const struct dmio_trace_request *request)
{
    bool is_read = request->flags & DMIO_TRACE_READ;
    bool is_immediate = !is_read && !(request->flags & DMIO_TRACE_POINTER);
    struct site_key key = {
        .addr = request->addr,
        .item = NO_ITEM,
        .type = request->type,
        .access = is_read ? ACCESS_READ : ACCESS_WRITE,
    };

    switch (request->type) {
    case TRACE_PIO:
        if (request->addr == PORT_FW_CFG_DATA) {
            key.item = namer->selected_item;
        } else if (request->addr == PORT_FW_CFG_SELECTOR && !is_read) {
            namer->selected_item =
                is_immediate ? (uint16_t)request->data & ~FW_CFG_WRITE_CHANNEL
                             : NO_ITEM;
        } else if ((request->addr | 0x80) == 0x1f7 && is_immediate) {
            see_ide_command(namer, ide_channel(request->addr), request->data);
        }
        break;
    case TRACE_MMIO:
        key.is_range = is_sweeping(namer, request->addr) || request->count > 1;
        if (is_immediate && request->count > 1) {
            key.access = ACCESS_FILL;
        }
        break;
    case TRACE_PCI_CONFIG:
        key.addr = is_read && finds_no_vendor(request)
                       ? ABSENT_FUNCTION
                       : key.addr & ~(uint64_t)UINT32_MAX;
        if (!is_read && pci_bars_watch(&namer->bars, request)) {
            namer->generation++;
        }
        break;
    case TRACE_EXIT:
        key.access = ACCESS_WRITE;
        break;
    default:
        key.addr = 0;
        key.access = ACCESS_WRITE;
    }
    return key;
}

static bool holds(const struct namer *namer, const struct cached_site *entry,
                  uint64_t addr, uint64_t shape)
{
    return entry->shape == shape && addr >= entry->first &&
           addr <= entry->last && entry->generation == namer->generation;
}

struct site *namer_site(struct namer *namer,
                        const struct dmio_trace_request *request,
                        const struct trace_exit *exit)
{
    struct site_key key = key_of(namer, request);
    uint64_t shape = (uint64_t)(uint32_t)key.item << 32 | key.type << 16 |
                     key.access << 8 | key.is_range;
    struct cached_site *entry =
        &namer->cache[(key.addr + shape * 31) * UINT64_C(0x9e3779b97f4a7c15) >>
                      (64 - CACHE_BITS)];

    if (holds(namer, entry, key.addr, shape)) {
        return entry->site;
    }
    if (holds(namer, &namer->last_range, key.addr, shape)) {
        return namer->last_range.site;
    }
    *entry = (struct cached_site){
        .first = key.addr,
        .last = key.addr,
        .shape = shape,
        .generation = namer->generation,
    };
    entry->site = resolve(namer, key, exit, entry);
    if (entry->first != entry->last) {
        namer->last_range = *entry;
    }
    return entry->site;
}
