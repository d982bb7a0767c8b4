# SPDX-License-Identifier: GPL-2.0-or-later

if not (lttng_ctl.found() and lttng_ust.found())
  subdir_done()
endif

record_test = {
  'env': {'DMIO_TRACE': dmio_trace.full_path()},
  'depends': [dmio_trace, standin],
  'timeout': 1800,
}
test('record-usage', find_program('usage'), kwargs: record_test,
     suite: 'unit', protocol: 'tap')
test('record-on-xen', find_program('on-xen'), kwargs: record_test,
     suite: 'slow', protocol: 'tap')

isolated = find_program('isolated')
record_harness_deps = [guest_dep, trace_reader_dep, lttng_ctl]
record_harness = declare_dependency(
  link_with: static_library('record-harness', 'harness.c',
                            dependencies: record_harness_deps),
  dependencies: record_harness_deps,
)
foreach name, suite : {'commands': 'qemu', 'events': 'qemu', 'safety': 'qemu',
                       'simple-backend': 'slow'}
  test('record-' + name, isolated, kwargs: record_test,
       args: executable(name, name + '.c', dependencies: record_harness),
       suite: suite, protocol: 'tap')
endforeach

benchmark('record-flood', isolated, kwargs: record_test,
          args: executable('flood', 'flood.c', dependencies: record_harness))
