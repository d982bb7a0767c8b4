# SPDX-License-Identifier: GPL-2.0-or-later

# tests/stress/fuzz sets up such a build.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')

test_bed_dep = declare_dependency(
  link_with: static_library('test-bed',
    'cache-bed.c', 'fake-guest.c', 'fuzz-engine.c', 'toy-machine.c',
    # The fuzzer's time and coverage should go to the library.
    c_args: fuzzing ? '-fno-sanitize=all' : [],
    dependencies: [dmio_dep, glib],
  ),
  include_directories: '.',
  dependencies: [dmio_dep, glib],
)

unit_tests = {
  'mapcache': ['budget', 'counters', 'grant', 'holes', 'invalidate', 'lock',
               'lookup', 'model', 'no-memory', 'pin', 'xen'],
  'ioreq': ['engine', 'engine-random', 'poll', 'ring'],
}

foreach part, names : unit_tests
  foreach name : names
    test(part + '-' + name,
      executable('test-' + name, 'test-@0@.c'.format(name),
        dependencies: test_bed_dep,
        link_args: name == 'no-memory' ? '-Wl,--wrap=calloc' : [],
      ),
      protocol: 'tap',
      suite: 'unit',
      timeout: 300,
    )
  endforeach
endforeach

if fuzzing
  executable('fuzz-engine', 'fuzz-engine.c',
    dependencies: test_bed_dep,
    link_args: '-fsanitize=fuzzer',
  )
endif

test('example-ioreq-server',
  executable('ioreq-server', '../../examples/ioreq-server.c',
    dependencies: dmio_dep,
  ),
  suite: 'unit',
)
