programs = {
  'matrix': ['library'],
  'function': ['library'],
  'arguments': ['library'],
  'kernel': ['library', 'threads'],
}
# A sanitizer replaces the allocator itself.
if sanitizers == 'none' and cc.has_function('__libc_malloc')
  programs += {'allocation': ['library']}
endif

foreach name, suites : programs
  sources = [name + '.c'] + (name == 'allocation' ? ['allocator.c'] : [])
  program = executable(name, sources, dependencies: jitcv_dep)
  test('library-' + name, program, env: test_env, protocol: 'tap', suite: suites, timeout: 120)
endforeach

if have_opencv
  program = executable('opencv', 'opencv.cpp', dependencies: jitcv_opencv_dep)
  test('library-opencv', program, env: test_env, protocol: 'tap', suite: 'library', timeout: 120)
endif

test(
  'library-exports',
  find_program('exports.sh'),
  args: [jitcv_lib, meson.project_source_root() / 'kernels/include/jitcv'],
  suite: 'library',
)

# The square of 20 rows moves 0, 1, 3 and 5 pixels, and differs at both of its ends. The region is a
# quarter of the image. The ball is 40 pixels across before it is halved.
example_lines = {
  'matrix': ['frame 0: 0 pixels moved', 'frame 1: 40 pixels moved', 'frame 3: 200 pixels moved'],
  'opencv-c-api': ['region: b=80 g=120 r=255', 'whole image: b=35 g=75 r=214'],
  'appsink-opencv': ['red ball of (19|20|21)x(19|20|21) at [0-9]+,[0-9]+'],
}
foreach name, program : get_variable('library_examples', {})
  test(
    'example-' + name,
    find_program('example.sh'),
    args: [program, example_lines[name]],
    depends: get_variable('jitcv_plugin', []),
    # As in the other GStreamer examples, the table of quarks that GLib abandons would count as a leak.
    env: name == 'appsink-opencv' ? host_env : test_env,
    suite: 'library',
    timeout: 120,
  )
endforeach
