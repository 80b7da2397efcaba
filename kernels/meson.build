jitcv_include = include_directories('include')

subdir('include/jitcv')

engine_sources = files()

jitcv_dep = declare_dependency(include_directories: jitcv_include, dependencies: glib_dep)
