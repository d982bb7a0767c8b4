qemu_support = declare_dependency(
  link_with: static_library('qemu-support', 'inside.c', 'support.c',
    dependencies: guest_dep,
  ),
  dependencies: guest_dep,
  include_directories: [dmio_include, include_directories('.')],
)

# Like the stand-in, it is loaded into a QEMU that has no sanitizer's run time.
qemu_probe = shared_module('probe', 'probe.c', 'probe-device.c',
  c_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: glib,
)

qemu_tests = {
  'absent-pages': files('absent-pages.c'),
  'budget': files('budget.c'),
  'differential': files(
    'differential/fw-cfg.c', 'differential/ide.c', 'differential/machine.c',
    'differential/main.c', 'differential/nic.c', 'differential/observe.c',
    'differential/pci.c', 'differential/platform.c', 'differential/shapes.c',
    'differential/synthetic.c', 'differential/transcript.c',
    'differential/vga.c',
  ),
  'ide-blocks': files('ide-blocks.c'),
  'mappings': files('mappings.c'),
  'options': files('options.c'),
  'polling': files('polling.c'),
  'pvh': files('pvh.c'),
  'requests': files('requests.c'),
  'restore': files('restore.c'),
  'ring': files('ring.c'),
  'virtio': files('virtio.c'),
}

foreach name, sources : qemu_tests
  test(name, executable(name + '-test', sources, dependencies: qemu_support),
    suite: 'qemu',
    protocol: 'tap',
    depends: [standin, qemu_probe],
    timeout: 900,
  )
endforeach
