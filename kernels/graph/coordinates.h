/* What coordinate maps and resamplings give once sizes are known. In each function, `values` holds
 * the value of each uniform integer, by id. */
#pragma once

#include "graph/access.h"

static inline gint64 value_of(const gint64 *values, const Node *node)
{
    return values[node->id];
}

gint64 border_index(MapKind border, gint64 index, gint64 size);

gint64 map_index(const Map *map, gint64 index, const gint64 *values);

/* The weight of the second tap of a linear resampling. */
double resampling_weight(const Resampling *resampling, gint64 index, const gint64 *values);

/* What a read of a position or of a weight gives at an index. */
Real coordinate_read(const Node *read, gint64 index, const gint64 *values);

/* No output of an area or antialias resampling has more taps than this. */
gint64 resampling_most_taps(const Resampling *resampling, const gint64 *values);

/* Writes the weights of one output's taps and returns how many it has, from source index `first`.
 */
gint64 resampling_taps(const Resampling *resampling, gint64 index, const gint64 *values,
                       gint64 *first, double *weights);
