/* What each operation means. This is the specification: the constant folder, the per-frame setup,
 * table filling and the interpreter all call it, and generated code is tested against it. */
#pragma once

#include "graph/access.h"

/* The value of an operation, given its arguments' values. */
Real evaluate(const Node *node, const Real *args);

/* Fills `entries` with table->function, where `values` holds each uniform's value by node id. It
 * may be NULL if the function reads only constants. */
void evaluate_table(const Table *table, const Real *values, Real *entries);

/* The first `count` values of a table's function, or of a formula of a coordinate that is read
 * through `map`, with `wholes` as in coordinates.h. Only making the steps allocates. Free them with
 * g_free(). */
typedef struct TableStep TableStep;
TableStep *table_steps_new(const Node *function);
void table_steps_run(TableStep *steps, const Real *values, const gint64 *wholes, const Map *map,
                     gsize count, Real *results);

/* Text that reads the same in every locale. `buffer` holds G_ASCII_DTOSTR_BUF_SIZE bytes. */
const char *format_real(char *buffer, Real value);

const char *op_name(Op op);
