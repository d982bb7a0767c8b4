/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A site is what the views call a port: one kind of access to one port, MMIO
 * register, stretch of device memory, PCI function or fw_cfg item.
 */
#ifndef TRACE_SITES_H
#define TRACE_SITES_H

#include "cost.h"
#include "histogram.h"
#include "pc.h"

#define MAX_SITES 8192
#define NO_ITEM (-1)

enum access {
    ACCESS_WRITE,
    ACCESS_READ,
    ACCESS_FILL, /* rep stos */
};

/* The strings come from sites_intern() or are static; pointers are compared. */
struct site_key {
    uint64_t addr;
    const char *name;
    const char *device; /* as the trace gives it, or NULL */
    int32_t item;       /* the selected fw_cfg key */
    uint8_t type;
    uint8_t access;
    bool is_range; /* it stands for addr and what follows */
};

struct site {
    struct site_key key;
    const char *family; /* the well-known class of device, or NULL */
    enum role role;
    uint16_t index;
    char *address; /* "read 0x3fd" */
    char *label;   /* "COM1 line status (isa-serial)" */

    struct cost cost;
    uint64_t paths[DMIO_PATH_BULK + 1];
    uint64_t misses;
    struct histogram latency; /* see profile_latency_is_service() */

    unsigned registers; /* of a range: how many have a site of their own */
    enum {
        SITE_UNTESTED,
        SITE_SELECTED,
        SITE_FILTERED_OUT,
    } selection;
    struct edge *last_edge; /* the one that last left this site */
};

struct sites {
    GPtrArray *all; /* by index */
    GHashTable *by_key;
    GStringChunk *strings;
    struct site *overflow; /* takes the place of all beyond MAX_SITES */
};

void sites_init(struct sites *sites);
void sites_clear(struct sites *sites);

/* Returns a printable copy of bounded length; equal texts share one. */
const char *sites_intern(struct sites *sites, const char *text);

struct site *sites_find(const struct sites *sites, const struct site_key *key);

/* Finds or adds.  @known may be NULL. */
struct site *sites_get(struct sites *sites, const struct site_key *key,
                       const struct pc_range *known);

/* Whether @word is the site's address, or part of its label or family. */
bool site_matches(const struct site *site, const char *word);

/* "read 0x3fd COM1 line status" */
char *site_describe(const struct site *site);

/* Equal for the same site in two traces, whatever names they have. */
char *site_identity(const struct site *site);

#endif
