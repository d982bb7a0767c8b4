/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tree.h"

#include <inttypes.h>

static void free_node(void *pointer)
{
    struct tree_node *node = pointer;

    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node->name);
    g_free(node);
}

static struct tree_node *add_child(struct tree_node *parent,
                                   enum tree_level level, char *name)
{
    struct tree_node *node = g_new0(struct tree_node, 1);

    node->level = level;
    node->name = name;
    node->parent = level == TREE_DOMAIN ? NULL : parent;
    if (!parent->children) {
        parent->children = g_ptr_array_new();
    }
    g_ptr_array_add(parent->children, node);
    return node;
}

/* Finds or adds a child, and charges it.  Takes @name. */
static struct tree_node *charge_child(struct tree_node *parent,
                                      enum tree_level level, char *name,
                                      const struct cost *cost)
{
    struct tree_node *node = NULL;

    for (guint i = 0; !node && parent->children && i < parent->children->len;
         i++) {
        struct tree_node *child = parent->children->pdata[i];

        node = g_str_equal(child->name, name) ? child : NULL;
    }
    if (node) {
        g_free(name);
    } else {
        node = add_child(parent, level, name);
    }
    cost_add(&node->cost, cost);
    return node;
}

static void add_loop(struct tree_node *root, const struct profile *profile,
                     const struct loop *loop)
{
    bool knows_owner = profile->info.format == TRACE_CTF;
    struct tree_node *node;

    node = charge_child(
        root, TREE_DOMAIN,
        knows_owner ? g_strdup_printf("domain %" PRIu32, loop->owner.domain)
                    : g_strdup("domain"),
        &loop->cost);
    node =
        charge_child(node, TREE_VCPU,
                     knows_owner ? g_strdup_printf("vCPU %u", loop->owner.vcpu)
                                 : g_strdup("all vCPUs"),
                     &loop->cost);
    node = add_child(node, TREE_LOOP, g_strdup(loop->title));
    node->cost = loop->cost;
    for (guint i = 0; i < loop->leaves->len; i++) {
        const struct leaf *leaf = &g_array_index(loop->leaves, struct leaf, i);
        g_autofree char *port = site_describe(leaf->site);

        add_child(
            node, TREE_PORT,
            g_strconcat(loop->kind == LOOP_SILENCE ? "after " : "", port, NULL))
            ->cost = leaf->cost;
    }
}

static int compare_nodes(const void *a, const void *b)
{
    return cost_compare(&(*(struct tree_node *const *)a)->cost,
                        &(*(struct tree_node *const *)b)->cost);
}

static void push_children(GPtrArray *stack, const struct tree_node *node)
{
    if (node->children) {
        g_ptr_array_sort(node->children, compare_nodes);
        for (guint i = node->children->len; i > 0; i--) {
            g_ptr_array_add(stack, node->children->pdata[i - 1]);
        }
    }
}

GPtrArray *tree_build(const struct profile *profile)
{
    GPtrArray *nodes = g_ptr_array_new_with_free_func(free_node);
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    struct tree_node root = { .children = g_ptr_array_new() };

    for (guint i = 0; i < profile->ranked_loops->len; i++) {
        add_loop(&root, profile, profile->ranked_loops->pdata[i]);
    }
    push_children(stack, &root);
    while (stack->len) {
        struct tree_node *node = g_ptr_array_steal_index(stack, stack->len - 1);

        g_ptr_array_add(nodes, node);
        push_children(stack, node);
    }
    g_ptr_array_unref(root.children);
    return nodes;
}
