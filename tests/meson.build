# `test_env` is for programs that this project builds. `host_env` is for those that it does not,
# such as gst-launch-1.0 and Python, which must preload the runtime of a sanitized plugin.
# A test that shares something between threads joins the suite `threads`, which CI runs under
# ThreadSanitizer.
test_variables = {
  'GST_PLUGIN_PATH_1_0': meson.project_build_root() / 'plugin',
  'GST_REGISTRY_1_0': meson.current_build_dir() / 'registry.bin',
  'G_DEBUG': 'fatal-warnings',
  'G_SLICE': 'always-malloc',
  'CK_DEFAULT_TIMEOUT': '120',
  'JITCV_CLIP': sample_clip,
}
host_variables = {}

sanitizers = get_option('b_sanitize')
if sanitizers != 'none'
  # GCC 12's runtime takes a thread-local block that happens to lie 16 bytes into a page for one with
  # an old glibc's header, and crashes on the range that it reads there. LeakSanitizer still scans
  # such blocks, as the loader's.
  common_options = 'allocator_may_return_null=1:intercept_tls_get_addr=0'
  test_variables += {
    # The registry's helper process is not sanitized, so it cannot load the plugin.
    'GST_REGISTRY_FORK': 'no',
    'ASAN_OPTIONS': common_options,
    'LSAN_OPTIONS': 'suppressions=' + meson.current_source_dir() / 'suppressions/leaks.txt',
    'UBSAN_OPTIONS': 'halt_on_error=1:print_stacktrace=1',
    # GLib's tail calls make some unlocks look like ours, when the lock was suppressed as its own.
    'TSAN_OPTIONS': common_options + ':halt_on_error=1:report_mutex_bugs=0:suppressions='
      + meson.current_source_dir() / 'suppressions/threads.txt',
  }
endif
if sanitizers == 'thread'
  glib_locks = shared_module('glib-locks', 'tsan/glib-locks.c',
    dependencies: glib_dep,
    override_options: ['b_sanitize=none', 'c_std=gnu11'],
  )
  test_variables += {'LD_PRELOAD': glib_locks.full_path()}
endif
if sanitizers.contains('address')
  runtime = run_command(cc.cmd_array(), '-print-file-name=libasan.so', check: true)
  host_variables = {
    'LD_PRELOAD': runtime.stdout().strip(),
    'ASAN_OPTIONS': common_options + ':detect_leaks=0',
  }
endif

test_env = environment(test_variables)
host_env = environment(test_variables + host_variables)

# One line for each folder of tests.
subdir('engine')
if get_option('gstreamer')
  subdir('docs')
  subdir('pipelines')
  subdir('elements')
endif
subdir('library')
if have_opencv and opencv_dep.version().version_compare('< 5')
  subdir('language')
endif
