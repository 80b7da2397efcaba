install_headers(
  'base.h', 'catalog.h', 'chain.h', 'layout.h', 'stream.h',
  'function.h', 'jitcv.h', 'kernel.h', 'matrix.h',
  subdir: 'jitcv',
)
