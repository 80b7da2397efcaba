subdir('library')

if get_option('gstreamer')
  example_deps = [gst_deps, dependency('gstreamer-app-1.0'), dependency('gstreamer-controller-1.0')]
  example_lib = static_library('example', 'example.c', dependencies: gst_deps)
  example_programs = []
  foreach name : ['fade', 'motion-alarm', 'preprocess']
    example_programs += executable(name, name + '.c',
      link_with: example_lib,
      dependencies: example_deps,
    )
  endforeach
endif
