# SPDX-License-Identifier: GPL-2.0-or-later
# Uses the installed libdmio, or else fetches and builds subprojects/dmio.wrap.

project('budget', 'c', meson_version: '>=1.0')

dmio = dependency('dmio',
  default_options: ['tools=false', 'tests=false', 'lttng=disabled'],
)

executable('budget', 'budget.c', dependencies: dmio)
