/* Range analysis. It picks lane types and removes clamps, so a range must never be too small. */
#pragma once

#include "graph/graph.h"

/* The values that an operation can give for arguments within `args`. */
Range range_of(const Node *node, const Range *args);

/* A fraction's range covers the f32 on each side of it. */
Range range_of_constant(Real value, gboolean whole);
Range range_of_type(JitcvType type);
Range range_union(Range a, Range b);
Range range_widen(Range range, Real margin);

/* The fewest of 8, 16, 32, 64, 128 and 256 bits that hold it, signed only if it must be. */
guint range_bits(Range range);

/* The narrowest integer type that holds it, or else f64. */
JitcvType type_holding(Range range);

static inline gboolean range_holds(Range range, Real value)
{
    return range.lo <= value && value <= range.hi;
}

static inline gboolean range_within(Range range, Real lo, Real hi)
{
    return !range.nan && range.lo >= lo && range.hi <= hi;
}

static inline gboolean range_fits(Range range, JitcvType type)
{
    return range_within(range, type_min(type), type_max(type));
}

static inline Real range_magnitude(Range range)
{
    return MAX(-range.lo, range.hi);
}
