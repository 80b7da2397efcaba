element_test_deps = [
  dependency('gstreamer-app-1.0'),
  dependency('gstreamer-check-1.0'),
  dependency('gstreamer-controller-1.0'),
  dependency('gstreamer-video-1.0'),
  math_dep,
]
element_support = static_library('element-support',
  'support/bus.c', 'support/mixer.c', 'support/picture.c', 'support/rig.c',
  dependencies: element_test_deps,
)

element_tests = [
  'combine',
  'combine-changes',
  'control',
  'core',
  'formats',
  'geometry',
  'measure',
  'pipelines',
  'tensors',
]
foreach name : element_tests
  test('elements-' + name,
    executable('test-' + name, 'test-' + name + '.c',
      c_args: '-D_GNU_SOURCE',
      link_with: element_support,
      dependencies: element_test_deps,
    ),
    depends: jitcv_plugin,
    env: test_env,
    protocol: 'tap',
    suite: name == 'stress' ? ['elements', 'threads'] : 'elements',
    timeout: 600,
  )
endforeach
