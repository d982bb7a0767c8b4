bench_include = include_directories('.')

# Xen's headers declare what the stand-in defines; their libraries stay out.
standin = shared_module('dmio-standin',
  files(
    'standin/accounting.c', 'standin/devicemodel.c', 'standin/evtchn.c',
    'standin/memory.c', 'standin/xenctrl.c', 'standin/xenstore.c',
  ),
  # It is loaded into a QEMU that has no sanitizer's run time.
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: threads,
  install: true,
  install_dir: pkglibdir,
)

# The way from dmio-bench to the stand-in, once both are installed.
standin_from_bindir = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / pkglibdir,
  check: true,
).stdout().strip()

guest_library = static_library('dmio-guest',
  files(
    'guest/call.c', 'guest/domain.c', 'guest/fw-cfg.c', 'guest/ide.c',
    'guest/lifecycle.c', 'guest/memory.c', 'guest/observe.c', 'guest/pci.c',
    'guest/qmp.c', 'guest/request.c', 'guest/spawn.c', 'guest/vga.c',
  ),
  c_args: '-DSTANDIN_FROM_BINDIR="@0@"'.format(standin_from_bindir),
  dependencies: [glib, json_glib, dependency('libelf')],
  include_directories: bench_include,
)

# A test that uses this also needs `depends: standin`.
guest_dep = declare_dependency(
  link_with: guest_library,
  dependencies: [glib, json_glib],
  include_directories: [bench_include, include_directories('guest')],
)
