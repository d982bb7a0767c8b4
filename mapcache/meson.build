# SPDX-License-Identifier: GPL-2.0-or-later

mapcache_sources = files(
  'budget.c', 'cache.c', 'fill.c', 'frames.c', 'grant.c', 'lookup.c',
  'mapping.c', 'pin.c', 'reader.c', 'reclaim.c', 'reverse.c', 'table.c',
  'xen.c',
)
mapcache_deps = [
  threads,
  dependency('xencontrol'),
  dependency('xenforeignmemory'),
  dependency('xengnttab'),
]
