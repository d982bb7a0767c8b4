# Sanitizers have nothing to say about these.
if get_option('b_sanitize') != 'none'
  subdir_done()
endif

on_bed = find_program('on-bed')

# Suite, time limit, and on-bed's arguments.
foreach run : [
  ['xen', 300, ['short', '4.17', 'stock']],
  ['slow', 900, ['scenarios', '4.17', 'stock']],
  ['bed', 900, ['--cpus', '2', 'scenarios', '4.17', 'patched']],
  ['bed', 3000, ['guests', '4.17', 'stock']],
  ['bed', 900, ['stubdom', '4.17', 'stock']],
  ['bed', 900, ['stubdom', '4.17', 'patched']],
  ['slow', 900, ['latch', '4.17', 'patched']],
  ['bed', 900, ['latch', '4.17', 'stock']],
  ['bed', 900, ['latch', '4.20', 'patched']],
  ['bed', 900, ['--cpus', '2', 'latch', '4.17', 'patched']],
]
  test('-'.join(['xen'] + run[2]).replace('---', '-'), on_bed, args: run[2],
       suite: run[0], protocol: 'tap', timeout: run[1])
endforeach

test('xen-between-hypervisors', find_program('between-hypervisors'),
     suite: 'bed', protocol: 'tap', timeout: 600)

boot_command = find_program('boot-command')
foreach suite, cases : {
  'xen': ['bad_options_are_named', 'bad_configurations_are_named',
          'missing_packages_are_named_and_not_installed'],
  'slow': ['comparison', 'users_guest_keeps_its_disk', 'real_host'],
  'bed': ['added_sides', 'recording'],
}
  functions = []
  foreach name : cases
    functions += 'test_' + name
  endforeach
  test('xen-boot-command-' + suite, boot_command, args: [dmio_bench, functions],
       suite: suite, protocol: 'tap', timeout: suite == 'xen' ? 300 : 600)
endforeach
