# SPDX-License-Identifier: GPL-2.0-or-later

test('checkpatch', find_program('checkpatch'),
     suite: 'builds', protocol: 'tap', timeout: 900)
test('installed', find_program('installed'),
     suite: 'builds', protocol: 'tap', timeout: 1800, is_parallel: false)

foreach build : ['debian', 'stubdomain', 'all_accelerators', 'without_xen']
  test('matrix-' + build, find_program('matrix'), args: build,
       env: {'DMIO_BENCH': dmio_bench.full_path()},
       suite: 'matrix', protocol: 'tap', timeout: 3600, is_parallel: false)
endforeach
