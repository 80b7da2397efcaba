jitcv_include = include_directories('include')

subdir('include/jitcv')

llvm_major = get_option('llvm')
llvm_config = find_program('llvm-config-@0@'.format(llvm_major), 'llvm-config',
  version: ['>= @0@'.format(llvm_major), '< @0@'.format(llvm_major + 1)],
)
llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
llvm_dep = declare_dependency(
  compile_args: ['-isystem', run_command(llvm_config, '--includedir', check: true).stdout().strip()],
  link_args: ['-L' + llvm_libdir]
    + run_command(llvm_config, '--link-shared', '--libs', check: true).stdout().split(),
)

engine_sources = files(
  'syntax/diagnostic.c',
  'syntax/lexer.c',
  'syntax/parser.c',
  'library/builder.c',
  'library/catalog.c',
  'library/chain.c',
  'library/colormaps.c',
  'library/colour.c',
  'library/components.c',
  'library/expression.c',
  'library/filters.c',
  'library/geometry.c',
  'library/mistakes.c',
  'library/neighbourhood.c',
  'library/picture.c',
  'library/pictures.c',
  'library/reductions.c',
  'library/result.c',
  'library/scope.c',
  'library/statistics.c',
  'library/step.c',
  'library/tone.c',
  'graph/access.c',
  'graph/aggregate.c',
  'graph/arithmetic.c',
  'graph/coordinates.c',
  'graph/evaluate.c',
  'graph/graph.c',
  'graph/layout.c',
  'graph/outline.c',
  'graph/range.c',
  'graph/sample.c',
  'graph/simplify.c',
  'plan/cheapen.c',
  'plan/curve.c',
  'plan/fixed.c',
  'plan/flatten.c',
  'plan/instructions.c',
  'plan/linear.c',
  'plan/lower.c',
  'plan/order.c',
  'plan/outputs.c',
  'plan/plan.c',
  'plan/power.c',
  'plan/print.c',
  'plan/ramp.c',
  'plan/recast.c',
  'plan/resize.c',
  'plan/schedule.c',
  'plan/tabulate.c',
  'codegen/elementary.c',
  'codegen/fractions.c',
  'codegen/groups.c',
  'codegen/integers.c',
  'codegen/ir.c',
  'codegen/isa.c',
  'codegen/jit.c',
  'codegen/lanes.c',
  'codegen/loop.c',
  'codegen/memory.c',
  'codegen/module.c',
  'codegen/shuffle.c',
  'codegen/sinks.c',
  'codegen/target.c',
  'codegen/values.c',
  'runtime/bind.c',
  'runtime/cache.c',
  'runtime/interpreter.c',
  'runtime/memory.c',
  'runtime/passes.c',
  'runtime/pick.c',
  'runtime/pool.c',
  'runtime/prefetch.c',
  'runtime/program.c',
  'runtime/ring.c',
  'runtime/rows.c',
  'runtime/setup.c',
  'runtime/spans.c',
  'runtime/stream.c',
  'runtime/totals.c',
)

# The engine's own tests link this, to reach what the shared library hides.
engine_lib = static_library('jitcv-engine', engine_sources,
  include_directories: jitcv_include,
  dependencies: [glib_dep, math_dep, llvm_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
engine_dep = declare_dependency(
  link_with: engine_lib,
  include_directories: [jitcv_include, include_directories('.')],
  dependencies: [glib_dep, math_dep],
)

subdir('api')

jitcv_lib = shared_library('jitcv', api_sources,
  link_whole: engine_lib,
  include_directories: jitcv_include,
  dependencies: [glib_dep, math_dep, llvm_dep],
  gnu_symbol_visibility: 'hidden',
  # Helper threads and generated code outlive any one user, so the library is never unloaded.
  link_args: ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'jitcv.map'],
  link_depends: 'jitcv.map',
  version: meson.project_version(),
  soversion: 0,
  install: true,
)
jitcv_dep = declare_dependency(
  link_with: jitcv_lib,
  include_directories: jitcv_include,
  dependencies: glib_dep,
)
meson.override_dependency('jitcv', jitcv_dep)
import('pkgconfig').generate(
  name: 'jitcv',
  description: 'Chains of image kernels, compiled into one vectorised loop',
  version: meson.project_version(),
  libraries: ['-L${libdir}', '-ljitcv'],
  requires: 'glib-2.0',
)

subdir('opencv')
