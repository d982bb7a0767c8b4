# SPDX-License-Identifier: GPL-2.0-or-later
# Installs `apply` with all it reads, laid out as in the checkout.

fs = import('fs')
installed_patches = pkgdatadir / 'patches'

install_data('apply', install_dir: installed_patches, install_mode: 'rwxr-xr-x')
install_data('transaction.sh', install_dir: installed_patches)
install_data('glue/files', install_dir: installed_patches / 'glue')
foreach project : ['qemu', 'xen']
  install_subdir(project, install_dir: installed_patches)
endforeach

foreach line : fs.read('glue/files').split('\n')
  words = line.split()
  if words.length() > 0 and not words[0].startswith('#')
    install_data('..' / words[0], install_dir: pkgdatadir / fs.parent(words[0]))
  endif
endforeach

# A relative link lets the installation move.
apply_from_bindir = run_command(
  'realpath', '--canonicalize-missing', '--no-symlinks',
  '--relative-to', get_option('prefix') / get_option('bindir'),
  get_option('prefix') / installed_patches / 'apply',
  check: true,
).stdout().strip()
install_symlink('dmio-apply', install_dir: get_option('bindir'),
                pointing_to: apply_from_bindir)

install_man('dmio-apply.1')
install_data('dmio-apply.bash', rename: 'dmio-apply', install_dir: completion_dir)
