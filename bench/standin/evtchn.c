/* SPDX-License-Identifier: GPL-2.0-or-later */
/* libxenevtchn, and the clock that gives service time. */
#include "standin.h"

#include <xenevtchn.h>

typedef uint64_t call_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                               uint64_t, uint64_t, uint64_t);

/* When QEMU last took an event or replied. Its main thread does both. */
static uint64_t started_ns;

xenevtchn_handle *xenevtchn_open(struct xentoollog_logger *logger,
                                 unsigned int flags)
{
    return standin_open();
}

int xenevtchn_close(xenevtchn_handle *xce)
{
    return 0;
}

int xenevtchn_fd(xenevtchn_handle *xce)
{
    return domain->event_read_fd;
}

xenevtchn_port_or_error_t xenevtchn_bind_interdomain(xenevtchn_handle *xce,
                                                     uint32_t domid,
                                                     evtchn_port_t remote_port)
{
    return remote_port ? (int)remote_port : fail(EINVAL);
}

int xenevtchn_unbind(xenevtchn_handle *xce, evtchn_port_t port)
{
    return 0;
}

/* Blocks when nothing is pending, as the real device does. */
xenevtchn_port_or_error_t xenevtchn_pending(xenevtchn_handle *xce)
{
    uint32_t port;

    if (read(domain->event_read_fd, &port, sizeof(port)) != sizeof(port)) {
        return -1;
    }
    started_ns = now_ns();
    return port;
}

int xenevtchn_unmask(xenevtchn_handle *xce, evtchn_port_t port)
{
    unsigned masked = PORT_MASKED;
    atomic_uint *state;

    if (port >= PORT_OF_VCPU(domain->vcpus)) {
        return fail(EINVAL);
    }
    state = &domain->ports[port].state;
    if (atomic_compare_exchange_strong(state, &masked, PORT_OPEN) ||
        masked == PORT_OPEN) {
        return 0;
    }
    *state = PORT_MASKED;
    return domain_deliver(domain, port) ? 0 : -1;
}

static void run_call(struct domain_call *call)
{
    call_function *function = (call_function *)(uintptr_t)call->function;
    const uint64_t *args = call->args;

    call->pending = false;
    call->result = function(args[0], args[1], args[2], args[3], args[4],
                            args[5], args[6], args[7]);
}

int xenevtchn_notify(xenevtchn_handle *xce, evtchn_port_t port)
{
    uint64_t finished_ns = now_ns();
    uint32_t vcpu = port - PORT_OF_VCPU(0);
    struct domain_reply *reply;

    if (vcpu >= domain->vcpus) {
        return fail(EINVAL);
    }
    if (domain->call.pending) {
        run_call(&domain->call);
    }
    reply = &domain->replies[vcpu];
    reply->started_ns = started_ns;
    reply->finished_ns = finished_ns;
    started_ns = finished_ns;

    /* Count, then look for a sleeper. Pairs with guest_await_change(). */
    reply->count++;
    if (reply->sleeping) {
        futex_wake(&reply->count);
    }
    return 0;
}
