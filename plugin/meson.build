jitcv_plugin = shared_library('gstjitcv', 'plugin.c',
  c_args: ['-DPACKAGE="jitcv"', '-DVERSION="@0@"'.format(meson.project_version())],
  dependencies: elements_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
  # The plugin finds the library that was installed with it, under any prefix.
  install_rpath: '$ORIGIN/..',
)
