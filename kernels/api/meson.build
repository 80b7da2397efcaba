api_sources = files('function.c', 'kernel.c', 'matrix.c', 'runner.c', 'shape.c', 'span.c')
