# `dmio-bench boot` runs these scripts, which keep their places when installed.
install_data('boot', 'run', 'measure-here', 'images.sh',
             install_dir: pkgdatadir / 'bench/xen')
foreach folder : ['dom0', 'guest', 'helpers', 'linux']
  install_subdir(folder, install_dir: pkgdatadir / 'bench/xen')
endforeach

tools = meson.project_source_root() / 'tools'
install_data(tools / 'debian-source', tools / 'install-packages',
             tools / 'lib.sh', tools / 'xen-lib.sh',
             install_dir: pkgdatadir / 'tools')
install_data(tools / 'packages/fetch.list', tools / 'packages/xen.list',
             install_dir: pkgdatadir / 'tools/packages')
