# SPDX-License-Identifier: GPL-2.0-or-later

ioreq_sources = files(
  'bulk.c', 'engine.c', 'loop.c', 'poll.c', 'ram.c', 'regions.c',
  'ring.c',
)

libdmio = both_libraries('dmio', trace_sources, mapcache_sources, ioreq_sources,
  include_directories: dmio_include,
  dependencies: [trace_deps, mapcache_deps],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

dmio_dep = declare_dependency(
  link_with: libdmio.get_static_lib(),
  include_directories: dmio_include,
  dependencies: [trace_deps, mapcache_deps],
)
