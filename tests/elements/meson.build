element_test_deps = [
  dependency('gstreamer-app-1.0'),
  dependency('gstreamer-check-1.0'),
  dependency('gstreamer-controller-1.0'),
  dependency('gstreamer-video-1.0'),
  math_dep,
]
element_support = static_library('element-support',
  'support/bus.c', 'support/mixer.c', 'support/picture.c', 'support/process.c', 'support/rig.c',
  dependencies: element_test_deps,
)

# The leaks tracer fails a test that leaves an object behind. It is off where its lock would hide
# a race, or its tables would count as growth.
traced_env = environment(test_variables + {'GST_TRACERS': 'leaks'})
element_tests = {
  'combine': {},
  'combine-changes': {},
  'confined': {},
  'control': {},
  'core': {},
  'fields': {},
  'formats': {},
  'geometry': {},
  'manners': {},
  'measure': {},
  'pipelines': {},
  'soak': {'env': test_env},
  'stress': {'env': test_env, 'suites': ['threads']},
  'tensors': {},
}
gl_deps = [dependency('egl', required: false), dependency('glesv2', required: false)]
if gl_deps[0].found() and gl_deps[1].found()
  # Mesa does not free all that it allocates.
  element_tests += {'mesa': {'env': host_env, 'dependencies': gl_deps}}
endif

foreach name, options : element_tests
  test('elements-' + name,
    executable('test-' + name, 'test-' + name + '.c',
      c_args: '-D_GNU_SOURCE',
      link_with: element_support,
      dependencies: element_test_deps + options.get('dependencies', []),
    ),
    depends: jitcv_plugin,
    env: options.get('env', traced_env),
    protocol: 'tap',
    suite: ['elements'] + options.get('suites', []),
    timeout: 600,
  )
endforeach
