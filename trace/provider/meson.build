# SPDX-License-Identifier: GPL-2.0-or-later

trace_sources = files('loader.c')
# For dlopen() before glibc 2.34.
trace_deps = [dependency('dl')]

lttng_ust = dependency('lttng-ust', version: '>=2.13',
                       required: get_option('lttng'))
if lttng_ust.found()
  trace_provider = shared_module('dmio-lttng', 'lttng.c',
    name_prefix: '',
    include_directories: dmio_include,
    dependencies: lttng_ust,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: pkglibdir,
  )
endif
