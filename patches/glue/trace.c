/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The dmio-trace machine property: finds the provider module and loads it. */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/config-file.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "qemu/option.h"
#include "qemu/thread.h"

#include "compat.h"
#include "dmio/trace.h"
#include "trace.h"

#define PROVIDER_FILE "dmio-lttng.so"

static enum {
    PROVIDER_TOO_EARLY, /* there is no ioreq server yet */
    PROVIDER_ABSENT,
    PROVIDER_LOADING,
    PROVIDER_LOADED,
} provider_state;

static bool wanted;

typedef struct ProviderLoad {
    char *path;
    struct dmio_trace_source source;
    Error *error;
} ProviderLoad;

static int denies_spawn(void *opaque, QemuOpts *opts, Error **errp)
{
    return qemu_opt_get_bool(opts, "enable", false) &&
           g_strcmp0(qemu_opt_get(opts, "spawn"), "deny") == 0;
}

static bool check_sandbox(Error **errp)
{
    QemuOptsList *sandbox = qemu_find_opts_err("sandbox", NULL);

    if (sandbox && qemu_opts_foreach(sandbox, denies_spawn, NULL, NULL)) {
        error_setg(errp, "dmio-trace cannot work with -sandbox spawn=deny: "
                         "LTTng forks to set up its link to the daemon");
        return false;
    }
    return true;
}

/* Looks where QEMU looks for its own modules. */
static char *find_provider(Error **errp)
{
    g_autofree char *module_dir = get_relocated_path(CONFIG_QEMU_MODDIR);
    g_autofree char *program_dir = get_relocated_path(CONFIG_BINDIR);
    const char *dirs[] = { getenv("QEMU_MODULE_DIR"), module_dir, program_dir };

    for (size_t i = 0; i < ARRAY_SIZE(dirs); i++) {
        g_autofree char *path = NULL;

        if (!dirs[i]) {
            continue;
        }
        path = g_build_filename(dirs[i], PROVIDER_FILE, NULL);
        if (access(path, F_OK) == 0) {
            return g_steal_pointer(&path);
        }
    }
    error_setg(errp,
               "dmio-trace needs " PROVIDER_FILE ", which is in neither %s nor "
               "%s: QEMU was built without LTTng-UST, or is in a chroot by now "
               "and needed dmio-trace=on from its start",
               module_dir, program_dir);
    return NULL;
}

static ProviderLoad *prepare_load(Error **errp)
{
    char *path = check_sandbox(errp) ? find_provider(errp) : NULL;
    ProviderLoad *load;

    if (!path) {
        return NULL;
    }
    load = g_new0(ProviderLoad, 1);
    load->path = path;
    load->source = (struct dmio_trace_source){
        .program = "QEMU " QEMU_VERSION,
        .domid = xen_domid,
        .vcpus = current_machine->smp.max_cpus,
        .describe = xen_dmio_trace_dump_names,
    };
    provider_state = PROVIDER_LOADING;
    return load;
}

/* Needs no BQL. */
static void run_load(ProviderLoad *load)
{
    const char *reason = dmio_trace_load(load->path, &load->source);

    if (reason) {
        error_setg(&load->error, "dmio-trace cannot load %s: %s", load->path,
                   reason);
    }
}

static bool finish_load(ProviderLoad *load, Error **errp)
{
    Error *error = load->error;

    g_free(load->path);
    g_free(load);
    if (error) {
        provider_state = PROVIDER_ABSENT;
        wanted = false;
        error_propagate(errp, error);
        return false;
    }
    provider_state = PROVIDER_LOADED;
    xen_dmio_trace_watch_names();
    dmio_trace_enable(wanted);
    return true;
}

static void finish_background_load(void *opaque)
{
    Error *error = NULL;

    if (!finish_load(opaque, &error)) {
        error_report_err(error);
    }
}

static void *load_thread(void *opaque)
{
    run_load(opaque);
    aio_bh_schedule_oneshot(iohandler_get_aio_context(), finish_background_load,
                            opaque);
    return NULL;
}

/* Loading waits for the session daemon, which a running guest must not. */
static bool load_in_background(Error **errp)
{
    ProviderLoad *load = prepare_load(errp);
    QemuThread thread;

    if (!load) {
        return false;
    }
    qemu_thread_create(&thread, "dmio-trace", load_thread, load,
                       QEMU_THREAD_DETACHED);
    return true;
}

void xen_dmio_trace_start(void)
{
    provider_state = PROVIDER_ABSENT;
    if (wanted) {
        ProviderLoad *load = prepare_load(&error_fatal);

        run_load(load);
        finish_load(load, &error_fatal);
    }
}

static bool get_trace(Object *obj, Error **errp)
{
    return wanted;
}

static void set_trace(Object *obj, bool value, Error **errp)
{
    switch (provider_state) {
    case PROVIDER_TOO_EARLY:
        if (value && phase_check(PHASE_MACHINE_INITIALIZED)) {
            error_setg(errp, "dmio-trace needs a Xen ioreq server, "
                             "and this machine has none");
            return;
        }
        break;
    case PROVIDER_ABSENT:
        if (value && !load_in_background(errp)) {
            return;
        }
        break;
    case PROVIDER_LOADING:
        break;
    case PROVIDER_LOADED:
        dmio_trace_enable(value);
        break;
    }
    wanted = value;
}

void xen_dmio_trace_add_properties(ObjectClass *oc)
{
    object_class_property_add_bool(oc, "dmio-trace", get_trace, set_trace);
    object_class_property_set_description(
        oc, "dmio-trace", "Offer Xen I/O requests to LTTng sessions");
}
