# The system's Python, because that is the one with GStreamer's bindings.
docs_python = find_program('/usr/bin/python3', 'python3', required: false)
if docs_python.found()
  test('manual', docs_python,
    args: [files('check_manual.py'), meson.project_source_root(), meson.project_build_root(), jitcv_inspect],
    depends: jitcv_plugin,
    env: host_env,
    protocol: 'tap',
    suite: 'docs',
    timeout: 300,
  )
endif
