# Sanitizers have nothing to say about these.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

on_bed = find_program('on-bed')

# Suite, file of cases, Xen release, kind of hypervisor.
foreach run : [
  ['xen', 'short', '4.17', 'stock'],
  ['slow', 'guests', '4.17', 'patched'],
  ['slow', 'scenarios', '4.17', 'stock'],
  ['slow', 'latch', '4.17', 'stock'],
  ['slow', 'latch', '4.17', 'patched'],
  ['slow', 'latch', '4.20', 'patched'],
]
  test('xen-@0@-@1@-@2@'.format(run[1], run[2], run[3]), on_bed,
       args: [run[1], run[2], run[3]],
       suite: run[0], protocol: 'tap', timeout: 3600)
endforeach

test('xen-boot-command', find_program('boot-command'),
     suite: 'slow', protocol: 'tap', timeout: 1200)
