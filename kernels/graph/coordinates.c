#include "graph/coordinates.h"

#include <math.h>

typedef struct {
    gint64 from;
    gint64 to;
    gint64 index; /* within the resampled part */
} Position;

static Position locate(const Resampling *resampling, gint64 index, const gint64 *values)
{
    const gint64 to = value_of(values, resampling->to);
    const gint64 inner = index - value_of(values, resampling->start);
    return (Position){value_of(values, resampling->from), to, CLAMP(inner, 0, to - 1)};
}

/* The centre of an output sample, in 1 / (2 * to) of a source sample. Integers keep it exact. */
static gint64 linear_centre(Position at)
{
    const gint64 centre = (2 * at.index + 1) * at.from - at.to;
    return CLAMP(centre, 0, 2 * at.to * (at.from - 1));
}

static gint64 sample_index(const Map *map, gint64 index, const gint64 *values)
{
    const Position at = locate(map->resampling, index, values);
    if (map->resampling->method == METHOD_NEAREST) {
        /* OpenCV's own rounding, which now and then falls just short of a whole number. */
        const double step = 1 / ((double)at.to / (double)at.from);
        return MIN((gint64)floor((double)at.index * step), at.from - 1);
    }
    /* A second tap with no weight reads the first again, so its sample is never computed. */
    const gint64 centre = linear_centre(at);
    return centre / (2 * at.to) + (map->a && centre % (2 * at.to) ? 1 : 0);
}

double resampling_weight(const Resampling *resampling, gint64 index, const gint64 *values)
{
    const Position at = locate(resampling, index, values);
    return (double)(linear_centre(at) % (2 * at.to)) / (double)(2 * at.to);
}

gint64 border_index(MapKind border, gint64 index, gint64 size)
{
    if (index >= 0 && index < size)
        return index;
    if (border == MAP_REPEAT || size == 1)
        return CLAMP(index, 0, size - 1);
    const gint64 period = 2 * (size - 1);
    const gint64 phase = ABS(index) % period;
    return phase < size ? phase : period - phase;
}

static gint64 weave_index(const Map *map, gint64 index, gint64 size)
{
    const gint64 half = (gint64)1 << map->a;
    const gint64 place = index & (2 * half - 1);
    if (index - place + 2 * half > size)
        return index;
    return index - place +
           (map->b ? place % 2 * half + place / 2 : 2 * (place & (half - 1)) + (place >> map->a));
}

static gint64 map_once(const Map *map, gint64 index, const gint64 *values)
{
    switch ((MapKind)map->kind) {
    case MAP_REFLECT:
    case MAP_REPEAT:
        return border_index((MapKind)map->kind, index + map->a, value_of(values, map->node));
    case MAP_UP:
        return index >> map->a;
    case MAP_DOWN:
        return border_index(MAP_REPEAT, (index << map->a) + map->b, value_of(values, map->node));
    case MAP_OFFSET:
        return index + value_of(values, map->node);
    case MAP_SAMPLE:
        return sample_index(map, index, values);
    case MAP_WEAVE:
        return weave_index(map, index, value_of(values, map->node));
    case MAP_FIRST:
        break;
    }
    return 0;
}

gint64 map_index(const Map *map, gint64 index, const gint64 *values)
{
    for (; map; map = map->next)
        index = map_once(map, index, values);
    return index;
}

Real coordinate_read(const Node *read, gint64 index, const gint64 *values)
{
    const Source *source = node_source(read);
    index = map_index(node_access(read)->maps[source->axis], index, values);
    if (source->kind != SOURCE_WEIGHT)
        return (Real)index;
    const double weight = resampling_weight(source->resampling, index, values);
    return type_is_float(source->type) ? weight
                                       : MIN(rint(weight * WHOLE_WEIGHT), WHOLE_WEIGHT - 1);
}

gint64 resampling_most_taps(const Resampling *resampling, const gint64 *values)
{
    const Position at = locate(resampling, 0, values);
    const gint64 span = (resampling->method == METHOD_AREA ? 1 : 2) * MAX(at.from, at.to);
    const gint64 aligned = resampling->method == METHOD_AREA && at.from % at.to == 0;
    return MIN((span + at.to - 1) / at.to + (aligned ? 0 : 1), at.from);
}

/* The unscaled weight of a source sample. Both shapes are whole numbers in these units. */
static gint64 tap_weight(Method method, Position at, gint64 source)
{
    if (method == METHOD_AREA)
        return MIN((source + 1) * at.to, (at.index + 1) * at.from) -
               MAX(source * at.to, at.index * at.from);
    return 2 * MAX(at.from, at.to) - ABS((2 * source + 1) * at.to - (2 * at.index + 1) * at.from);
}

gint64 resampling_taps(const Resampling *resampling, gint64 index, const gint64 *values,
                       gint64 *first, double *weights)
{
    const Position at = locate(resampling, index, values);
    const Method method = (Method)resampling->method;
    gint64 source = (2 * at.index + 1) * at.from / (2 * at.to);
    while (source > 0 && tap_weight(method, at, source - 1) > 0)
        source--;
    gint64 count = 0;
    double total = 0;
    for (*first = source; source < at.from && tap_weight(method, at, source) > 0; source++)
        total += weights[count++] = (double)tap_weight(method, at, source);
    for (gint64 i = 0; i < count; i++)
        weights[i] /= total;
    return count;
}
