/* The scopes in which expressions are built, and arguments that must not vary. */
#include "library/expression.h"

Scope scope_for_pixel(const Scope *scope)
{
    /* Levels are those of the first component, and the grid is the whole picture's. */
    Channel *whole = graph_allocate(scope->builder->graph, sizeof *whole);
    *whole = scope->picture->channels[0];
    whole->shift[AXIS_X] = whole->shift[AXIS_Y] = 0;
    Scope pixel = *scope;
    pixel.channel = whole;
    return pixel;
}

Scope scope_for_frame(Builder *builder, Picture *picture)
{
    *picture = colour_for_step(&builder->picture);
    return (Scope){builder, picture, &picture->channels[0], .pooled = TRUE};
}

GArray *scopes_for_components(const Scope *scope)
{
    GArray *scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    for (guint c = 0; c < scope->picture->n_channels; c++) {
        Scope one = *scope;
        one.channel = &scope->picture->channels[c];
        one.index = scopes->len;
        if (one.channel->pictorial)
            g_array_append_val(scopes, one);
    }
    for (guint i = 0; i < scopes->len; i++)
        g_array_index(scopes, Scope, i).count = scopes->len;
    return scopes;
}

const Node *expression_as(Builder *builder, const Syntax *syntax, JitcvArgumentKind kind)
{
    if (syntax->kind == SYNTAX_NUMBER)
        return constant(builder->graph, syntax->number);
    Picture picture;
    const Scope scope = scope_for_frame(builder, &picture);
    const Node *node = expression(&scope, syntax);
    const gboolean per_pixel = syntax_uses(syntax, NULL) & USES_PIXELS || !node_is_uniform(node);
    const char *fault = NULL;
    if (kind == JITCV_ARGUMENT_PER_FRAME)
        fault = per_pixel ? "this must be one number for each frame, such as frame_mean(v)" : NULL;
    else if (kind == JITCV_ARGUMENT_SIZE)
        fault = per_pixel || node->traits & TRAIT_FRAME
                    ? "a size must be made of constants, width and height"
                    : NULL;
    else
        fault = per_pixel || !node_is_constant(node) ? "this must be a constant" : NULL;
    return fault ? builder_fail(builder, JITCV_ERROR_SYNTAX, syntax, "%s", fault) : node;
}

const Node *step_argument(Builder *builder, guint index)
{
    const Step *step = builder->step;
    return expression_as(builder, step->args[index], step->kernel->info.arguments[index].kind);
}

gint step_choice(const Builder *builder, guint index)
{
    const Step *step = builder->step;
    return choice_index(step->kernel->info.arguments[index].choices, step->args[index]);
}
