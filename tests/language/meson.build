language_test = executable(
  'language',
  'cases.cpp', 'colour.cpp', 'formats.cpp', 'geometry.cpp', 'harness.cpp', 'limits.cpp',
  'neighbourhood.cpp', 'opencv.cpp', 'picture.cpp', 'reductions.cpp', 'streams.cpp', 'types.cpp',
  cpp_args: [
    '-DCASES_FOLDER="@0@"'.format(meson.current_source_dir() / 'cases'),
    '-Wno-missing-field-initializers',
  ],
  dependencies: [jitcv_dep, opencv_dep],
)

locales = []
foreach name : ['de_DE', 'tr_TR']
  locales += custom_target(
    output: name + '.UTF-8',
    command: [find_program('localedef'), '-i', name, '-f', 'UTF-8', './@OUTPUT@'],
  )
endforeach

foreach backend, variables : {'llvm': {}, 'interpreter': {'JITCV_BACKEND': 'interpreter'}}
  test(
    'language-' + backend,
    language_test,
    env: test_variables + variables + {'LOCPATH': meson.current_build_dir()},
    depends: locales,
    protocol: 'tap',
    suite: 'language',
    timeout: 600,
  )
endforeach

# The oldest x86-64 has no instructions for half floats, rounding or fused multiplication.
if host_machine.cpu_family() == 'x86_64'
  test(
    'language-types-x86-64',
    language_test,
    args: ['-p', '/types'],
    env: test_variables + {'JITCV_CPU': 'x86-64'},
    suite: 'language',
    timeout: 600,
  )
endif
