qemu_support = declare_dependency(
  link_with: static_library('qemu-support', 'support.c', dependencies: guest_dep),
  dependencies: guest_dep,
  include_directories: include_directories('.'),
)

qemu_tests = {
  'differential': files(
    'differential/fw-cfg.c', 'differential/ide.c', 'differential/machine.c',
    'differential/main.c', 'differential/nic.c', 'differential/observe.c',
    'differential/pci.c', 'differential/platform.c', 'differential/shapes.c',
    'differential/transcript.c', 'differential/vga.c',
  ),
}

foreach name, sources : qemu_tests
  test(name, executable(name + '-test', sources, dependencies: qemu_support),
    suite: 'qemu',
    protocol: 'tap',
    depends: standin,
    timeout: 900,
  )
endforeach
