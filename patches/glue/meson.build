# SPDX-License-Identifier: GPL-2.0-or-later
# Becomes hw/xen/dmio/meson.build.

dmio_system_ss = get_variable(is_variable('system_ss') ? 'system_ss'
                                                       : 'softmmu_ss')
dmio_system_ss.add(when: ['CONFIG_XEN', xen], if_false: files('stubs.c'))

if not (have_system and xen.found())
  subdir_done()
endif

# Distributions backport, so look at the headers and not at the version.
dmio_headers = ''
foreach header : ['exec/memory.h', 'system/memory.h', 'sysemu/xen-mapcache.h',
                  'system/xen-mapcache.h']
  header = meson.project_source_root() / 'include' / header
  if fs.exists(header)
    dmio_headers += fs.read(header)
  endif
endforeach

dmio_features = configuration_data()
foreach feature, text : {
  'GRANTS': 'ram_addr_t ram_addr_offset',
  'OPTIONAL_CACHE': 'xen_map_cache_enabled',
  'REENTRANCY_GUARD': 'disable_reentrancy_guard',
}
  dmio_features.set10('XEN_DMIO_HAS_' + feature, dmio_headers.contains(text))
endforeach
dmio_features.set('XEN_DMIO_REGION_TYPE',
  dmio_headers.contains('xen_map_cache(const') ? 'const MemoryRegion'
                                               : 'MemoryRegion')
configure_file(output: 'qemu-features.h', configuration: dmio_features)

dmio_include = include_directories('.')
subdir('provider')

dmio_library_sources = ['provider/loader.c']
dmio_glue_sources = []
foreach line : fs.read('files').split('\n')
  words = line.split()
  if words.length() == 2 and words[1].endswith('.c')
    if words[1].startswith('mapcache/') or words[1].startswith('ioreq/')
      dmio_library_sources += words[1]
    elif not words[1].contains('/') and words[1] != 'stubs.c'
      dmio_glue_sources += words[1]
    endif
  endif
endforeach

# A library of its own, since it includes none of QEMU's headers.
dmio_deps = [xen, dependency('threads'), cc.find_library('dl', required: false)]
dmio_library = static_library('dmio', dmio_library_sources,
                              include_directories: dmio_include,
                              dependencies: dmio_deps,
                              build_by_default: false)

specific_ss.add(when: ['CONFIG_XEN', xen], if_true: [
  declare_dependency(link_with: dmio_library),
  files(dmio_glue_sources),
])
