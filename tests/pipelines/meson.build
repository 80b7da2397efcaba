# Debian's NumPy and PyGObject serve its own Python, which need not be the first on the path.
examples_python = find_program('/usr/bin/python3', 'python3')

example_tests = {'chains': [], 'scripts': [], 'inspect': [jitcv_inspect]}
if get_option('examples')
  example_tests += {'applications': example_programs}
endif

foreach name, programs : example_tests
  test(name, examples_python,
    args: [files('test_@0@.py'.format(name)), programs],
    depends: jitcv_plugin,
    env: host_env,
    protocol: 'tap',
    suite: 'pipelines',
    timeout: 180,
  )
endforeach
