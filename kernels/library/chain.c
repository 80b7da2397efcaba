#include "library/chain.h"

#include "graph/layout.h"
#include "library/expression.h"
#include "library/kernels.h"

#include <string.h>

struct JitcvChain {
    SyntaxTree *tree;
    GArray *steps;
    GArray *parameters;
    GPtrArray *measure_names;
    guint inputs_read;
};

static gboolean needs_f64(JitcvType type)
{
    return type_bits(type) >= 32 && type != JITCV_F32;
}

static gboolean is_precise(const JitcvChain *chain, const JitcvSignature *signature,
                           const JitcvLayout *output)
{
    gboolean precise = output && output->type == JITCV_F64 && !signature->keep_video_type;
    for (guint i = 0; i < signature->n_inputs; i++)
        precise |= chain->inputs_read >> i & 1 && needs_f64(signature->inputs[i].type);
    for (guint i = 0; i < chain->steps->len; i++) {
        const Step *step = &g_array_index(chain->steps, Step, i);
        if (step->kernel->build == build_cast)
            precise |= needs_f64(sample_types[choice_index(sample_type_names, step->args[0])]);
    }
    return precise;
}

/* A conversion gives r g b, but later lists and cN must still follow a BGR matrix's memory. */
static void restore_order(Builder *builder)
{
    Picture *picture = &builder->picture;
    if (builder->origin != JITCV_MODEL_PLAIN || !builder->outline->signature.inputs[0].bgr ||
        builder->ordered || picture->model != JITCV_MODEL_RGB || picture->channels[0].letter != 'r')
        return;
    *picture = picture_resized(picture, picture->n_channels);
    const Channel red = picture->channels[0];
    picture->channels[0] = picture->channels[2];
    picture->channels[2] = red;
}

static void run_step(Builder *builder, const Step *step)
{
    builder->step = step;
    builder->before = builder->picture;
    builder->step_radius = 0;
    memset(builder->inputs, 0, sizeof builder->inputs);
    g_hash_table_remove_all(builder->memo);
    (step->kernel->build ? step->kernel->build : build_formula)(builder, step);
    restore_order(builder);
    builder->radius += builder->step_radius;
    builder->step = NULL;
}

/* Leaves the outline, the error, the parameters and the measures' names for the caller to free. */
static Builder build(const JitcvChain *chain, const JitcvSignature *signature,
                     const JitcvLayout *output, gboolean precise)
{
    Graph *graph = graph_new(precise);
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){graph, *signature, .inputs_read = chain->inputs_read,
                         .requirements = g_array_new(FALSE, FALSE, sizeof(Requirement)),
                         .measures = g_ptr_array_new()};
    for (guint i = 0; i < PLACEMENT_COUNT; i++)
        outline->placement[i] = constant(graph, i < PLACEMENT_OFFSET || i == PLACEMENT_ASPECT);
    g_autoptr(GHashTable) statistics = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stateful = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) memo = g_hash_table_new(NULL, NULL);
    Builder builder = {graph,
                       outline,
                       chain->tree->text,
                       .origin = signature->inputs[0].model,
                       .planar = signature->inputs[0].planar,
                       .parameters = g_array_new(FALSE, FALSE, sizeof(Parameter)),
                       .measure_names = g_ptr_array_new(),
                       .statistics = statistics,
                       .stateful = stateful,
                       .memo = memo};
    builder.picture =
        picture_read(graph, &signature->inputs[0], 0, builder_input_grid(&builder, 0));
    for (guint i = 0; i < chain->steps->len && !builder_is_full(&builder); i++)
        if (!builder.error || builder.error->code == JITCV_ERROR_TYPE)
            run_step(&builder, &g_array_index(chain->steps, Step, i));
    builder_finish(&builder, output);
    if (!builder.error)
        outline_check(outline, NULL, &builder.error);
    return builder;
}

gboolean chain_check_signature(const JitcvChain *chain, const JitcvSignature *signature,
                               const JitcvLayout *output, GError **error)
{
    if (signature->n_inputs == 0 || signature->n_inputs > JITCV_MAX_INPUTS) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "a chain takes from 1 to 8 inputs, not %u", signature->n_inputs);
        return FALSE;
    }
    for (guint i = 0; i < signature->n_inputs; i++)
        if (chain->inputs_read >> i & 1 && !layout_check(&signature->inputs[i], error))
            return FALSE;
    return !output || layout_check(output, error);
}

Outline *chain_outline(const JitcvChain *chain, const JitcvSignature *signature,
                       const JitcvLayout *output, gboolean precise, GError **error)
{
    if (!chain_check_signature(chain, signature, output, error))
        return NULL;
    const Builder builder =
        build(chain, signature, output, precise || is_precise(chain, signature, output));
    g_array_unref(builder.parameters);
    g_ptr_array_unref(builder.measure_names);
    if (!builder.error)
        return builder.outline;
    g_propagate_error(error, builder.error);
    outline_free(builder.outline);
    return NULL;
}

static guint inputs_named(const SyntaxTree *tree)
{
    guint inputs = 1;
    FOR_EACH (const Syntax, syntax, tree->nodes)
        if (syntax->kind == SYNTAX_NAME && name_is_picture(syntax->name) && syntax->name[0] == 'i')
            inputs |= 1U << (syntax->name[2] - '0');
    return inputs;
}

/* Building for one stand-in type finds the faults that no input could cure. */
static gboolean check_meaning(JitcvChain *chain, GError **error)
{
    JitcvSignature signature = {JITCV_MAX_INPUTS, .batched = FALSE, .large = TRUE};
    for (guint i = 0; i < JITCV_MAX_INPUTS; i++)
        signature.inputs[i] = (JitcvLayout){.type = JITCV_U8, .channels = 3};
    const Builder builder = build(chain, &signature, NULL, FALSE);
    g_autoptr(GError) fault = builder.error;
    chain->parameters = builder.parameters;
    chain->measure_names = builder.measure_names;
    outline_free(builder.outline);
    if (!fault || fault->code == JITCV_ERROR_TYPE)
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&fault));
    return FALSE;
}

static void clear_chain(gpointer data)
{
    JitcvChain *chain = data;
    g_clear_pointer(&chain->tree, syntax_tree_free);
    g_clear_pointer(&chain->steps, g_array_unref);
    g_clear_pointer(&chain->parameters, g_array_unref);
    g_clear_pointer(&chain->measure_names, g_ptr_array_unref);
}

JitcvChain *jitcv_chain_parse(const char *text, gssize length, GError **error)
{
    g_return_val_if_fail(text != NULL, NULL);
    g_autoptr(JitcvChain) chain = g_atomic_rc_box_new0(JitcvChain);
    chain->tree = syntax_parse(text, length < 0 ? strlen(text) : (gsize)length, error);
    chain->steps = chain->tree ? steps_bind(chain->tree, error) : NULL;
    if (!chain->steps)
        return NULL;
    chain->inputs_read = inputs_named(chain->tree);
    return check_meaning(chain, error) ? g_steal_pointer(&chain) : NULL;
}

JitcvChain *jitcv_chain_ref(JitcvChain *chain)
{
    g_return_val_if_fail(chain != NULL, NULL);
    return g_atomic_rc_box_acquire(chain);
}

void jitcv_chain_unref(JitcvChain *chain)
{
    g_return_if_fail(chain != NULL);
    g_atomic_rc_box_release_full(chain, clear_chain);
}

const char *chain_text(const JitcvChain *chain)
{
    return chain->tree->text;
}

guint jitcv_chain_count_parameters(const JitcvChain *chain)
{
    g_return_val_if_fail(chain != NULL, 0);
    return chain->parameters->len;
}

const char *jitcv_chain_parameter_name(const JitcvChain *chain, guint index)
{
    g_return_val_if_fail(index < jitcv_chain_count_parameters(chain), NULL);
    return g_array_index(chain->parameters, Parameter, index).name;
}

double jitcv_chain_parameter_default(const JitcvChain *chain, guint index)
{
    g_return_val_if_fail(index < jitcv_chain_count_parameters(chain), 0);
    return g_array_index(chain->parameters, Parameter, index).fallback;
}

guint jitcv_chain_count_measures(const JitcvChain *chain)
{
    g_return_val_if_fail(chain != NULL, 0);
    return chain->measure_names->len;
}

const char *jitcv_chain_measure_name(const JitcvChain *chain, guint index)
{
    g_return_val_if_fail(index < jitcv_chain_count_measures(chain), NULL);
    return chain->measure_names->pdata[index];
}

guint jitcv_chain_inputs_read(const JitcvChain *chain)
{
    g_return_val_if_fail(chain != NULL, 0);
    return chain->inputs_read;
}

Real *chain_new_variables(const JitcvChain *chain)
{
    Real *variables = g_new0(Real, VARIABLE_PARAMETERS + chain->parameters->len);
    for (guint i = 0; i < chain->parameters->len; i++)
        variables[VARIABLE_PARAMETERS + i] = jitcv_chain_parameter_default(chain, i);
    variables[VARIABLE_BATCH_FRAMES] = 1;
    return variables;
}

gboolean jitcv_chain_infer(const JitcvChain *chain, const JitcvSignature *signature,
                           JitcvResult *result, GError **error)
{
    g_return_val_if_fail(chain != NULL && signature != NULL && result != NULL, FALSE);
    g_autoptr(Outline) outline = chain_outline(chain, signature, NULL, FALSE, error);
    if (outline)
        *result = outline->result;
    return outline != NULL;
}

gboolean jitcv_chain_geometry(const JitcvChain *chain, const JitcvSignature *signature,
                              const JitcvImage *inputs, JitcvGeometry *geometry, GError **error)
{
    g_return_val_if_fail(chain != NULL && signature != NULL, FALSE);
    g_return_val_if_fail(inputs != NULL && geometry != NULL, FALSE);
    g_autoptr(Outline) outline = chain_outline(chain, signature, NULL, FALSE, error);
    g_autofree Real *variables = chain_new_variables(chain);
    if (!outline || !outline_take_sizes(outline, inputs, variables, error))
        return FALSE;
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    outline_add_roots(outline, roots);
    g_autoptr(GPtrArray) order = graph_order((const Node *const *)roots->pdata, roots->len, NULL);
    g_autofree Real *values = g_new0(Real, graph_count_nodes(outline->graph));
    /* Only the offsets can depend on a statistic, and those are 0 until a frame has run. */
    FOR_EACH (const Node, node, order)
        values[node->id] = node_source(node) ? 0 : uniform_evaluate(node, variables, values);
    if (!outline_check(outline, values, error))
        return FALSE;
    *geometry = outline_geometry(outline, values);
    return TRUE;
}
