gst_deps = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-video-1.0']
  gst_deps += dependency(name, version: '>= 1.22')
endforeach

elements_lib = static_library('jitcv-elements',
  'buffers/allocator.c',
  'buffers/deskew.c',
  'buffers/frame.c',
  'buffers/metas.c',
  'buffers/pool.c',
  'caps/choice.c',
  'caps/colorimetry.c',
  'caps/fields.c',
  'caps/formats.c',
  'caps/input.c',
  'caps/output.c',
  'caps/port.c',
  'caps/route.c',
  'caps/tensor.c',
  'caps/video.c',
  'chain/parameter.c',
  'chain/properties.c',
  'chain/recipe.c',
  'chain/settings.c',
  'run/process.c',
  'run/report.c',
  'run/runner.c',
  'combine-events.c', 'combine-pad.c',
  'combine.c',
  'filter.c',
  'one-kernel.c',
  'stitch.c',
  dependencies: [jitcv_dep, gst_deps, math_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
elements_dep = declare_dependency(
  link_with: elements_lib,
  include_directories: include_directories('.'),
  dependencies: [jitcv_dep, gst_deps],
)
