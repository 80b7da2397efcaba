add_languages('cpp', native: false)
cpp = meson.get_compiler('cpp')

# Debian's Halide has no pkg-config file. Of OpenCV, only what is called is linked.
halide_version = '14'
halide_dep = declare_dependency(
  compile_args: ['-isystem', '/usr/include/halide' + halide_version],
  dependencies: cpp.find_library('Halide' + halide_version),
)

executable('jitcv-bench',
  files(
    'main.cpp', '../tests/library/allocator.c',
    'harness/compare.cpp', 'harness/element.cpp', 'harness/floor.cpp', 'harness/frame.cpp',
    'harness/library.cpp', 'harness/output.cpp', 'harness/process.cpp', 'harness/timing.cpp',
    'peers/ffmpeg.cpp', 'peers/gstreamer.cpp', 'peers/halide.cpp', 'peers/halide-colour.cpp',
    'peers/halide-sketch.cpp', 'peers/opencv.cpp', 'peers/opencv-kernels.cpp',
    'sections/cliffs.cpp', 'sections/expressions.cpp', 'sections/geometry.cpp',
    'sections/latency.cpp', 'sections/main-table.cpp', 'sections/neighbourhood.cpp',
    'sections/sweep.cpp', 'sections/threads.cpp', 'sections/workloads.cpp',
  ),
  # The floor's loops must use the host's widest vectors.
  cpp_args: ['-march=native', '-ftree-vectorize', '-Wno-missing-field-initializers',
             '-DHALIDE_VERSION="@0@"'.format(halide_version)],
  override_options: ['cpp_std=c++17', 'optimization=2', 'debug=false'],
  dependencies: [
    elements_dep, halide_dep, dependency('threads'), dependency('opencv4', include_type: 'system'),
    dependency('gstreamer-check-1.0'), dependency('gstreamer-video-1.0'),
    dependency('libavfilter'), dependency('libavutil'), dependency('libswscale'),
  ],
)

configure_file(input: sample_clip, output: 'clip.mp4', copy: true)
