/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "namer.h"

#include "bars.h"

#define CACHE_BITS 8
#define ADDRESS_SPACES (TRACE_PCI_CONFIG + 1)
#define FW_CFG_WRITE_CHANNEL 0x4000
/* MMIO accesses at a constant stride sweep memory once there are this many. */
#define SWEEP_LENGTH 8
/* A range with more addresses in use than this is memory too. */
#define MAX_REGISTERS 128
#define UNNAMED_PORTS 0x100
#define UNNAMED_MEMORY 0x100000

struct namer {
    struct sites *sites;
    GTree *traced[ADDRESS_SPACES];
    GHashTable *files; /* fw_cfg key -> name */
    struct bars bars;
    int32_t selected_item;
    uint64_t last_mmio, stride;
    unsigned strides;

    uint64_t generation; /* rises when a name changes */
    struct cached_site {
        uint64_t first, last, shape, generation;
        struct site *site;
    } cache[1 << CACHE_BITS], last_range;
};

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

/* The range around a port or an address, with the best name that there is. */
static struct range find_range(struct namer *namer, const struct site_key *key,
                               const struct pc_range *known)
{
    const struct range *range =
        ranges_find(namer->traced[key->type], key->addr);
    uint64_t mask =
        (key->type == TRACE_PIO ? UNNAMED_PORTS : UNNAMED_MEMORY) - 1;

    if (known) {
        return (struct range){
            .first = known->first,
            .last = known->last,
            .name = key->access != ACCESS_READ && known->write_name
                        ? known->write_name
                        : known->name,
            .device = range ? range->device : NULL,
        };
    }
    if (!range) {
        range = bars_find(&namer->bars, key->type, key->addr);
    }
    return range ? *range
                 : (struct range){
                       .first = key->addr & ~mask,
                       .last = key->addr | mask,
                       .name = key->type == TRACE_PIO ? "unknown port"
                                                      : "unknown memory",
                   };
}

/* Also widens @entry to the page's part of the range, if that is the site. */
static struct site *resolve_address(struct namer *namer, struct site_key key,
                                    struct cached_site *entry)
{
    const struct pc_range *known = pc_find_range(key.type, key.addr);
    struct range range = find_range(namer, &key, known);
    bool is_memory = key.is_range || (known && known->role == ROLE_MEMORY);
    struct site_key whole;
    struct site *site;

    key.name =
        key.item == NO_ITEM ? range.name : name_fw_cfg_item(namer, key.item);
    key.device = range.device;
    if (!is_memory && known && key.type == TRACE_PIO) {
        return sites_get(namer->sites, &key, known);
    }
    site = is_memory ? NULL : sites_find(namer->sites, &key);
    if (site) {
        return site;
    }
    whole = key;
    whole.addr = range.first;
    whole.is_range = true;
    site = sites_get(namer->sites, &whole, known);
    if (is_memory) {
        /* No further: a BAR's end is a guess. */
        entry->first = MAX(range.first, key.addr & ~UINT64_C(0xfff));
        entry->last = MIN(range.last, key.addr | 0xfff);
    } else if (site->registers < MAX_REGISTERS) {
        site->registers++;
        site = sites_get(namer->sites, &key, known);
    }
    return site;
}

static struct site *resolve(struct namer *namer, struct site_key key,
                            struct cached_site *entry)
{
    const struct range *function;

    switch (key.type) {
    case TRACE_PIO:
    case TRACE_MMIO:
        return resolve_address(namer, key, entry);
    case TRACE_PCI_CONFIG:
        function = ranges_find(namer->traced[key.type], key.addr);
        key.name = pci_function_name(namer->sites, key.addr >> 32, "");
        key.device = function ? function->device : NULL;
        break;
    case TRACE_INVALIDATE:
        key.name = "map cache";
        break;
    case TRACE_TIME_OFFSET:
        key.name = "clock offset";
        break;
    default:
        key.name = "unknown request";
    }
    return sites_get(namer->sites, &key, NULL);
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

/* All of the key but its names.  Follows the state that later keys need. */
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
        }
        break;
    case TRACE_MMIO:
        key.is_range = is_sweeping(namer, request->addr) || request->count > 1;
        if (is_immediate && request->count > 1) {
            key.access = ACCESS_FILL;
        }
        break;
    case TRACE_PCI_CONFIG:
        key.addr &= ~(uint64_t)UINT32_MAX;
        if (!is_read && bars_watch(&namer->bars, namer->sites, request)) {
            namer->generation++;
        }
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
                        const struct dmio_trace_request *request)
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
    entry->site = resolve(namer, key, entry);
    if (entry->first != entry->last) {
        namer->last_range = *entry;
    }
    return entry->site;
}
