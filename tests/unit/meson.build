# SPDX-License-Identifier: GPL-2.0-or-later

cache_bed_dep = declare_dependency(
  link_with: static_library('cache-bed', 'cache-bed.c', 'fake-guest.c',
    dependencies: [dmio_dep, glib],
  ),
  include_directories: '.',
  dependencies: [dmio_dep, glib],
)

foreach name : ['budget', 'counters', 'grant', 'holes', 'invalidate', 'lock',
                'lookup', 'model', 'pin', 'xen']
  test('mapcache-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      dependencies: cache_bed_dep,
    ),
    protocol: 'tap',
    suite: 'unit',
    timeout: 300,
  )
endforeach
