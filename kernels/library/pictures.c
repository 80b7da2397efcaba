/* Reading v, prev and the inputs in an expression, with their components and neighbours. */
#include "library/expression.h"

#include <math.h>
#include <string.h>

enum {
    MOST_OFFSET = 31
};

gboolean name_is_picture(const char *name)
{
    return strcmp(name, "v") == 0 || strcmp(name, "prev") == 0 ||
           (g_str_has_prefix(name, "in") && name[2] >= '0' && name[2] < '0' + JITCV_MAX_INPUTS &&
            !name[3]);
}

/* The input as it is stored, but on the grid of this step. */
static const Picture *input_picture(const Scope *scope, const Syntax *syntax)
{
    Builder *builder = scope->builder;
    Graph *graph = builder->graph;
    const guint input = (guint)(syntax->name[2] - '0');
    const JitcvSignature *signature = &builder->outline->signature;
    if (input >= signature->n_inputs || builder->closing) {
        if (builder->closing)
            builder_fail(builder, JITCV_ERROR_TYPE, syntax,
                         "an input cannot be read after frames are reduced");
        else
            builder_fail(builder, JITCV_ERROR_TYPE, syntax,
                         "there is no %s: the chain has %u input%s", syntax->name,
                         signature->n_inputs, signature->n_inputs == 1 ? "" : "s");
        return scope->picture;
    }
    Picture *picture = &builder->inputs[input];
    if (picture->channels)
        return picture;
    const Grid own = builder_input_grid(builder, input);
    const Grid grid = scope->picture->grid;
    const Node *same = constant(graph, 1);
    for (Axis axis = AXIS_X; axis <= AXIS_Y; axis++)
        if (own.size[axis] != grid.size[axis])
            same = binary(graph, OP_MIN, same,
                          binary(graph, OP_EQUAL, own.size[axis], grid.size[axis]));
    g_autofree char *message =
        g_strconcat(syntax->name, " is {}x{}, but the picture at this step is {}x{}", NULL);
    builder_require(builder, same, syntax, message,
                    (const Node *[]){own.size[AXIS_X], own.size[AXIS_Y], grid.size[AXIS_X],
                                     grid.size[AXIS_Y], NULL});
    *picture = picture_read(graph, &signature->inputs[input], input, grid);
    picture->as_yuv = scope->picture->as_yuv;
    return picture;
}

static Channel read_letter(const Scope *scope, const Picture *picture, char letter,
                           const Syntax *at)
{
    Builder *builder = scope->builder;
    const gboolean as_yuv = scope->picture->as_yuv;
    Picture view = *picture;
    if (letter == 'a')
        return *picture_ensure_alpha(&view);
    if (strchr("uv", letter) && !as_yuv && !picture_find(scope->picture, letter))
        builder_fail(builder, JITCV_ERROR_TYPE, at, "'.%c' exists only after the step yuv", letter);
    if (picture == scope->picture && picture_find(picture, letter) &&
        (as_yuv || picture->model != JITCV_MODEL_YUV))
        return *picture_find(picture, letter);
    if (!builder_has_colour(builder, picture, at))
        return *scope->channel;
    if (strchr("rgb", letter))
        view = colour_to_rgb(picture);
    else if (as_yuv || letter != 'y')
        view = colour_to_yuv(picture, scope->picture->colorimetry, NULL);
    else if (picture == scope->picture && builder->before.model == JITCV_MODEL_YUV)
        view = colour_to_gray(&builder->before);
    else
        view = colour_to_gray(picture);
    return *picture_find(&view, letter);
}

static Channel read_number(const Scope *scope, const Picture *picture, gint number,
                           const Syntax *at)
{
    const Picture view = colour_for_step(picture);
    const Channel *channel = picture_find_number(&view, number);
    if (!channel)
        builder_fail(scope->builder, JITCV_ERROR_TYPE, at, "there is no c%d: %s has %u channel%s",
                     number, at->name, view.n_channels, view.n_channels == 1 ? "" : "s");
    return channel ? *channel : *scope->channel;
}

/* The component of another input that goes with the one being computed. */
static Channel read_counterpart(const Scope *scope, const Picture *input, const Syntax *at)
{
    const Channel *own = scope->channel;
    if (own->former && input->model != JITCV_MODEL_GRAY && input->model != JITCV_MODEL_PLAIN)
        return read_letter(scope, input, 'y', at);
    if (input->model == JITCV_MODEL_PLAIN || !own->letter)
        return input->n_channels == 1
                   ? input->channels[0]
                   : read_number(scope, input, own->number >= 0 ? own->number : (gint)scope->index,
                                 at);
    if (own->letter == 'a' || scope->picture->model == JITCV_MODEL_PLAIN)
        return read_letter(scope, input, own->letter, at);
    const Picture view = colour_like(input, scope->picture);
    return *picture_find(&view, own->letter);
}

static gint read_offset(Builder *builder, const Syntax *syntax)
{
    const Real offset = expression_as(builder, syntax, JITCV_ARGUMENT_CONSTANT)->value;
    if (offset != rintl(offset)) {
        builder_fail(builder, JITCV_ERROR_SYNTAX, syntax, "an offset must be a whole number");
        return 0;
    }
    if (fabsl(offset) > MOST_OFFSET) {
        builder_fail(builder, JITCV_ERROR_LIMIT, syntax, "offsets are limited to 31 either way");
        return 0;
    }
    builder_reach(builder, (guint)fabsl(offset), syntax);
    return (gint)offset;
}

const Node *picture_expression(const Scope *scope, const Syntax *syntax)
{
    Builder *builder = scope->builder;
    const Picture *picture = syntax->name[0] == 'i' ? input_picture(scope, syntax) : scope->picture;
    Channel channel = *scope->channel;
    if (syntax->member) {
        g_autoptr(GArray) names = component_names_parse(syntax->member);
        if (!names || names->len != 1)
            return builder_fail(
                builder, JITCV_ERROR_SYNTAX, syntax,
                "there is no component '%.64s'; use r, g, b, a, y, u, v or c0, c1...",
                syntax->member);
        const ComponentName name = g_array_index(names, ComponentName, 0);
        channel = name.letter ? read_letter(scope, picture, name.letter, syntax)
                              : read_number(scope, picture, name.number, syntax);
    } else if (picture != scope->picture) {
        channel = read_counterpart(scope, picture, syntax);
    }

    const Grid grid = channel_grid(picture, &channel);
    const Node *node = channel.value;
    if (syntax->name[0] == 'p') {
        count_stateful(builder, builder->step->syntax);
        node = previous(builder, node, grid);
    }
    if (scope->windowed)
        node = keep(builder->graph, node, grid);
    if (syntax->children->len) {
        const gint dx = read_offset(builder, syntax_child(syntax, 0));
        const gint dy = read_offset(builder, syntax_child(syntax, 1));
        node = neighbour(builder->graph, node, grid, dx, dy, MAP_REFLECT);
    }
    return picture_regrid(picture, node, channel.shift, scope->channel->shift, FALSE);
}
