# SPDX-License-Identifier: GPL-2.0-or-later

lttng_ctl = dependency('lttng-ctl', version: '>=2.13',
                       required: get_option('lttng'))
record_deps = [lttng_ctl]
if lttng_ctl.found()
  record_sources = files(
    'counters.c',
    'daemon.c',
    'interrupt.c',
    'message.c',
    'options.c',
    'process.c',
    'record.c',
    'recording.c',
    'session.c',
    'top.c',
  )
else
  record_sources = files('unsupported.c')
endif
