project('jitcv', 'c',
  version: '0.1.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.63',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wvla', '-Wundef',
    '-Wwrite-strings', '-Wpointer-arith', '-Wno-missing-field-initializers',
    # The interpreter is the reference: each of its steps must round on its own.
    '-ffp-contract=off',
  ),
  language: 'c',
)

glib_dep = dependency('glib-2.0', version: '>= 2.68')
math_dep = cc.find_library('m', required: false)

subdir('kernels')
if get_option('gstreamer')
  subdir('elements')
  subdir('plugin')
  subdir('tools/inspect')
endif
if get_option('examples')
  subdir('pipelines')
endif

# Real H.264 for the tests and benchmarks, from Debian's forensics-samples-files.
sample_clip = '/usr/share/forensics-samples/original-files/movie2/movie-hello.mp4'

if get_option('tests')
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif
