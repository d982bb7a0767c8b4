babeltrace = dependency('babeltrace2')
libarchive = dependency('libarchive')

# The readers, which dmio-bench links too.
trace_reader_sources = files(
  'read/ctf-events.c',
  'read/ctf-layout.c',
  'read/ctf.c',
  'read/input.c',
  'read/log.c',
  'read/reading.c',
  'read/simple.c',
  'read/stock.c',
)
trace_reader_include = [dmio_include, include_directories('read')]
trace_reader_deps = [glib, babeltrace, libarchive]
trace_reader_dep = declare_dependency(
  link_with: static_library('trace-reader', trace_reader_sources,
                            include_directories: trace_reader_include,
                            dependencies: trace_reader_deps),
  include_directories: trace_reader_include,
  dependencies: trace_reader_deps,
)
