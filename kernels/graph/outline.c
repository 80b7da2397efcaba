#include "graph/outline.h"

#include "graph/evaluate.h"

void outline_free(Outline *outline)
{
    for (guint i = 0; i < outline->requirements->len; i++)
        g_free(g_array_index(outline->requirements, Requirement, i).message);
    g_array_unref(outline->requirements);
    g_ptr_array_unref(outline->measures);
    g_free(outline->warning);
    graph_free(outline->graph);
    g_free(outline);
}

void outline_add_roots(const Outline *outline, GPtrArray *roots)
{
    for (guint i = 0; i < outline->requirements->len; i++) {
        const Requirement *requirement = &g_array_index(outline->requirements, Requirement, i);
        g_ptr_array_add(roots, (gpointer)requirement->holds);
        for (guint v = 0; v < G_N_ELEMENTS(requirement->values) && requirement->values[v]; v++)
            g_ptr_array_add(roots, (gpointer)requirement->values[v]);
    }
    for (guint i = 0; i < PLACEMENT_COUNT; i++)
        g_ptr_array_add(roots, (gpointer)outline->placement[i]);
    g_ptr_array_add(roots, (gpointer)outline->grid.size[AXIS_X]);
    g_ptr_array_add(roots, (gpointer)outline->grid.size[AXIS_Y]);
}

Real uniform_evaluate(const Node *node, const Real *variables, const Real *values)
{
    if (node->n_args == 0)
        return node_is_constant(node) ? node->value : variables[node->detail];
    Real args[3] = {0};
    for (guint i = 0; i < node->n_args; i++)
        args[i] = values[node->args[i]->id];
    return evaluate(node, args);
}

gboolean outline_check(const Outline *outline, const Real *values, GError **error)
{
    for (guint i = 0; i < outline->requirements->len; i++) {
        const Requirement *requirement = &g_array_index(outline->requirements, Requirement, i);
        const Node *holds = requirement->holds;
        if (values ? values[holds->id] != 0 : !node_is(holds, 0))
            continue;
        g_autoptr(GString) message = g_string_new(requirement->message);
        for (guint v = 0; v < G_N_ELEMENTS(requirement->values) && requirement->values[v]; v++) {
            const Node *node = requirement->values[v];
            char number[G_ASCII_DTOSTR_BUF_SIZE] = "?";
            if (values || node_is_constant(node))
                format_real(number, values ? values[node->id] : node->value);
            g_string_replace(message, "{}", number, 1);
        }
        g_set_error_literal(error, JITCV_ERROR, JITCV_ERROR_SIZE, message->str);
        return FALSE;
    }
    return TRUE;
}

JitcvGeometry outline_geometry(const Outline *outline, const Real *values)
{
    const Node *const *placement = outline->placement;
    return (JitcvGeometry){(gsize)values[outline->grid.size[AXIS_X]->id],
                           (gsize)values[outline->grid.size[AXIS_Y]->id],
                           (double)values[placement[PLACEMENT_SCALE + AXIS_X]->id],
                           (double)values[placement[PLACEMENT_SCALE + AXIS_Y]->id],
                           (double)values[placement[PLACEMENT_OFFSET + AXIS_X]->id],
                           (double)values[placement[PLACEMENT_OFFSET + AXIS_Y]->id],
                           (double)values[placement[PLACEMENT_ASPECT]->id]};
}

gboolean outline_take_sizes(const Outline *outline, const JitcvImage *inputs, Real *variables,
                            GError **error)
{
    const gsize most = outline->signature.large ? LARGEST_SIDE : JITCV_SMALL_SIDE;
    for (guint i = 0; i < outline->signature.n_inputs; i++) {
        const JitcvImage *image = &inputs[i];
        if (!(outline->inputs_read >> i & 1))
            continue;
        if (MIN(image->width, image->height) == 0 || MAX(image->width, image->height) > most) {
            g_set_error(error, JITCV_ERROR, JITCV_ERROR_SIZE,
                        "in%u is %" G_GSIZE_FORMAT "x%" G_GSIZE_FORMAT
                        ", but each side must be from 1 to %" G_GSIZE_FORMAT,
                        i, image->width, image->height, most);
            return FALSE;
        }
        variables[VARIABLE_SIZES + 2 * i] = (Real)image->width;
        variables[VARIABLE_SIZES + 2 * i + 1] = (Real)image->height;
    }
    return TRUE;
}
