/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The translation cache. */
#include "internal.h"

void dmio_engine_remap(struct dmio_engine *engine)
{
    engine->generation++;
    engine->spaces[DMIO_PORTS].count = 0;
    engine->spaces[DMIO_MEMORY].count = 0;
}

const struct dmio_region *dmio_translate_slow(struct dmio_engine *engine,
                                              enum dmio_space space,
                                              uint64_t addr, uint8_t *hint)
{
    struct dmio_regions *regions = &engine->spaces[space];
    struct dmio_region region = { 0 };

    for (unsigned i = 0; i < regions->count; i++) {
        if (region_holds(&regions->known[i], addr)) {
            *hint = i;
            return &regions->known[i];
        }
    }
    engine->bus->resolve(engine->opaque, space, addr, &region);
    if (regions->count == MAX_REGIONS) {
        regions->count = 0;
    }
    *hint = regions->count++;
    regions->known[*hint] = region;
    return &regions->known[*hint];
}
