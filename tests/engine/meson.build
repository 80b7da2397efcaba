engine_support = static_library('engine-support',
  'frames.c', 'oracle.c', 'random-chain.c', 'trial.c',
  dependencies: engine_dep,
)

foreach name : ['differential']
  test('engine-' + name,
    executable('test-' + name, 'test-' + name + '.c', link_with: engine_support, dependencies: engine_dep),
    env: test_env,
    protocol: 'tap',
    suite: name == 'threads' ? ['engine', 'threads'] : 'engine',
    timeout: 600,
  )
endforeach
