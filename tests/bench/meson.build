test('guest', executable('guest-test', 'guest-test.c', dependencies: guest_dep),
  depends: standin,
  protocol: 'tap',
  suite: 'qemu',
  timeout: 120,
)
