install_headers('base.h', 'catalog.h', 'chain.h', 'layout.h', 'stream.h', subdir: 'jitcv')
