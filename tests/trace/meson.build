# SPDX-License-Identifier: GPL-2.0-or-later

trace_firmware = executable('firmware', 'firmware.c', dependencies: guest_dep)
trace_repeat = executable('repeat', 'repeat.c',
                          dependencies: [dmio_dep, trace_reader_dep])

if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzz-reader', 'fuzz-reader.c', 'exercise.c',
             dependencies: trace_report_dep, link_args: '-fsanitize=fuzzer')
endif
