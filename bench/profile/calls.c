/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "profile.h"

struct call *call_new(const char *symbol)
{
    struct call *call = g_new0(struct call, 1);

    call->symbol = g_intern_string(symbol);
    call->callees = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    return call;
}

struct call *call_count(struct call *caller, const char *symbol)
{
    struct call *callee = NULL;

    symbol = g_intern_string(symbol);
    for (unsigned i = 0; !callee && i < caller->callees->len; i++) {
        struct call *known = caller->callees->pdata[i];

        callee = known->symbol == symbol ? known : NULL;
    }
    if (!callee) {
        callee = call_new(symbol);
        g_ptr_array_add(caller->callees, callee);
    }
    callee->samples++;
    return callee;
}

void call_free(struct call *call)
{
    g_ptr_array_unref(call->callees);
    g_free(call);
}
