engine_support = static_library('engine-support',
  'frames.c', 'oracle.c', 'random-chain.c', 'trial.c',
  dependencies: engine_dep,
)

foreach name : ['assembly', 'differential', 'graph', 'lowerings', 'threads']
  test('engine-' + name,
    executable('test-' + name, 'test-' + name + '.c', link_with: engine_support, dependencies: engine_dep),
    env: test_env,
    protocol: 'tap',
    suite: name == 'threads' ? ['engine', 'threads'] : 'engine',
    timeout: 600,
  )
endforeach

# tools/fuzz.sh links this with libFuzzer. Building it here keeps it compiling and linted.
static_library('fuzz-chain', 'fuzz-chain.c', dependencies: engine_dep)
