jitcv_inspect = executable('jitcv-inspect', 'catalog.c', 'main.c',
  dependencies: elements_dep,
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)
