bench_include = include_directories('.')

# Xen's headers declare what the stand-in defines; their libraries stay out.
standin = shared_module('dmio-standin',
  files(
    'standin/accounting.c', 'standin/devicemodel.c', 'standin/evtchn.c',
    'standin/memory.c', 'standin/probe.c',
    'standin/xenctrl.c', 'standin/xenstore.c',
  ),
  # It is loaded into a QEMU that has no sanitizer's run time.
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: threads,
  install: true,
  install_dir: pkglibdir,
)

# The ways from dmio-bench to its other files, once all are installed.
bench_args = ['-DDMIO_VERSION="@0@"'.format(meson.project_version())]
foreach name, directory : {'LIB': pkglibdir, 'DATA': pkgdatadir}
  way = run_command(
    'realpath', '--canonicalize-missing', '--no-symlinks',
    '--relative-to', get_option('prefix') / get_option('bindir'),
    get_option('prefix') / directory,
    check: true,
  ).stdout().strip()
  bench_args += '-D@0@_FROM_BINDIR="@1@"'.format(name, way)
endforeach

guest_library = static_library('dmio-guest',
  files(
    'guest/call.c', 'guest/domain.c', 'guest/fw-cfg.c', 'guest/ide.c',
    'guest/lifecycle.c', 'guest/memory.c', 'guest/observe.c', 'guest/pci.c',
    'guest/qmp.c', 'guest/request.c', 'guest/spawn.c', 'guest/vga.c',
  ),
  c_args: bench_args,
  dependencies: [glib, json_glib, dependency('libelf')],
  include_directories: bench_include,
)

# A test that uses this also needs `depends: standin`.
guest_dep = declare_dependency(
  link_with: guest_library,
  dependencies: [glib, json_glib],
  include_directories: [bench_include, include_directories('guest')],
)

bench_tool_include = include_directories('tool')
libm = cc.find_library('m')
bench_statistics = files('tool/statistics.c')

dmio_bench = executable('dmio-bench',
  bench_statistics,
  files(
    'profile/cachegrind.c',
    'profile/calls.c',
    'profile/counters.c',
    'profile/perf.c',
    'profile/profile.c',
    'tool/catalogue.c',
    'tool/chart.c',
    'tool/command.c',
    'tool/compare.c',
    'tool/cpus.c',
    'tool/json.c',
    'tool/main.c',
    'tool/measure.c',
    'tool/replay.c',
    'tool/run.c',
    'tool/scratch.c',
    'tool/table.c',
    'workloads/cache.c',
    'workloads/fw-cfg.c',
    'workloads/ide.c',
    'workloads/singles.c',
    'workloads/strings.c',
    'workloads/targets.c',
    'workloads/trace.c',
  ),
  c_args: bench_args,
  dependencies: [guest_dep, trace_reader_dep, libm],
  include_directories: bench_tool_include,
  install: true,
)

install_man('dmio-bench.1')
install_data('dmio-bench.bash', rename: 'dmio-bench', install_dir: completion_dir)

subdir('xen')
