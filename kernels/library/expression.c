#include "library/expression.h"

#include "syntax/diagnostic.h"

#include <math.h>
#include <string.h>

typedef enum {
    FORM_PLAIN,   /* `op` of the arguments */
    FORM_SWAPPED, /* `op` of the two the other way round */
    FORM_LOGICAL, /* `op` of their truth */
    FORM_MANY,    /* `op` of two or more */
    FORM_FORMULA, /* `formula` of a, b and c */
    FORM_RUNNING,
    FORM_STATISTIC,
} Form;

typedef struct {
    const char *name;
    guint n_args;
    Form form;
    Op op;
    Statistic statistic;
    const char *formula;
} Function;

static const Function functions[] = {
    {"+", 2, FORM_PLAIN, OP_ADD},
    {"-", 2, FORM_PLAIN, OP_SUBTRACT},
    {"*", 2, FORM_PLAIN, OP_MULTIPLY},
    {"/", 2, FORM_PLAIN, OP_DIVIDE},
    {"%", 2, FORM_PLAIN, OP_MODULO},
    {"^", 2, FORM_PLAIN, OP_POWER},
    {"<", 2, FORM_PLAIN, OP_LESS},
    {"<=", 2, FORM_PLAIN, OP_LESS_EQUAL},
    {">", 2, FORM_SWAPPED, OP_LESS},
    {">=", 2, FORM_SWAPPED, OP_LESS_EQUAL},
    {"==", 2, FORM_PLAIN, OP_EQUAL},
    {"!=", 2, FORM_PLAIN, OP_NOT_EQUAL},
    {"&&", 2, FORM_LOGICAL, OP_MIN},
    {"||", 2, FORM_LOGICAL, OP_MAX},
    {"?", 3, FORM_PLAIN, OP_SELECT},
    {"+", 1, FORM_FORMULA, .formula = "a"},
    {"-", 1, FORM_FORMULA, .formula = "a * (0 - 1)"},
    {"!", 1, FORM_FORMULA, .formula = "a == 0"},
    {"abs", 1, FORM_PLAIN, OP_ABS},
    {"min", 2, FORM_MANY, OP_MIN},
    {"max", 2, FORM_MANY, OP_MAX},
    {"clamp", 3, FORM_FORMULA, .formula = "min(max(a, b), c)"},
    {"sqrt", 1, FORM_PLAIN, OP_SQRT},
    {"pow", 2, FORM_PLAIN, OP_POWER},
    {"exp", 1, FORM_PLAIN, OP_EXP},
    {"log", 1, FORM_PLAIN, OP_LOG},
    {"log10", 1, FORM_FORMULA, .formula = "log(a) / log(10)"},
    {"sin", 1, FORM_PLAIN, OP_SIN},
    {"cos", 1, FORM_PLAIN, OP_COS},
    {"floor", 1, FORM_PLAIN, OP_FLOOR},
    {"ceil", 1, FORM_PLAIN, OP_CEIL},
    {"round", 1, FORM_PLAIN, OP_ROUND},
    {"running_mean", 2, FORM_RUNNING, OP_ADD},
    {"running_min", 1, FORM_RUNNING, OP_MIN},
    {"running_max", 1, FORM_RUNNING, OP_MAX},
    {"frame_sum", 1, FORM_STATISTIC, .statistic = STATISTIC_SUM},
    {"frame_mean", 1, FORM_STATISTIC, .statistic = STATISTIC_MEAN},
    {"frame_min", 1, FORM_STATISTIC, .statistic = STATISTIC_MIN},
    {"frame_max", 1, FORM_STATISTIC, .statistic = STATISTIC_MAX},
    {"frame_stddev", 1, FORM_STATISTIC, .statistic = STATISTIC_STDDEV},
    {"frame_percentile", 2, FORM_STATISTIC, .statistic = STATISTIC_PERCENTILE},
};

typedef enum {
    NAME_X,
    NAME_Y,
    NAME_WIDTH,
    NAME_HEIGHT,
    NAME_N,
    NAME_T,
    NAME_BLACK,
    NAME_WHITE,
    NAME_MID,
    NAME_PEAK,
    NAME_PI,
    NAME_INF,
    NAME_TRUE,
    NAME_FALSE,
} Name;

static const char *const names[] = {"x",  "y",     "width", "height", "n",
                                    "t",  "black", "white", "mid",    "peak",
                                    "pi", "inf",   "true",  "false",  NULL};

/* Prefers the one that takes `n_args`, since a sign has the name of an operator. */
static const Function *find_function(const char *name, guint n_args)
{
    const Function *found = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(functions); i++)
        if (strcmp(functions[i].name, name) == 0 && (!found || functions[i].n_args == n_args))
            found = &functions[i];
    return found;
}

gboolean name_is_built_in(const char *name)
{
    return g_strv_contains(names, name) || name_is_picture(name) || find_function(name, 0);
}

guint syntax_uses(const Syntax *syntax, guint *list_length)
{
    guint uses = 0;
    FOR_EACH (const Syntax, child, syntax->children)
        uses |= syntax_uses(child, list_length);
    const gint name = choice_index(names, syntax);
    const Function *function = syntax->kind == SYNTAX_CALL ? find_function(syntax->name, 0) : NULL;
    if (syntax->kind == SYNTAX_LIST && list_length)
        *list_length = MAX(*list_length, syntax->children->len);
    if (syntax->kind == SYNTAX_LIST || (name >= NAME_BLACK && name <= NAME_PEAK))
        return uses | USES_COMPONENT;
    if (syntax->kind == SYNTAX_NAME && name_is_picture(syntax->name))
        return USES_PIXELS | (syntax->member ? 0 : USES_BARE) |
               (syntax->children->len ? USES_NEIGHBOURS : 0);
    if (function && function->form == FORM_STATISTIC)
        return uses & (USES_BARE | USES_COMPONENT) ? USES_COMPONENT : 0;
    if (name == NAME_X || name == NAME_Y || (function && function->form == FORM_RUNNING))
        return uses | USES_PIXELS;
    return uses;
}

static const Node *built_in(const Scope *scope, Name name)
{
    Graph *graph = scope->builder->graph;
    const Picture *picture = scope->picture;
    const Levels levels = channel_levels(scope->channel, picture->depth);
    const Real constants[] = {
        [NAME_BLACK] = levels.black, levels.white, levels.mid, levels.peak, G_PI, INFINITY, 1, 0};
    switch (name) {
    case NAME_X:
    case NAME_Y:
        return picture_regrid(picture, read_position(graph, (Axis)name, picture->grid.size[name]),
                              full_resolution, scope->channel->shift, FALSE);
    case NAME_WIDTH:
    case NAME_HEIGHT:
        return picture->grid.size[name - NAME_WIDTH];
    case NAME_N:
        return variable(graph, VARIABLE_FRAME_NUMBER, (Range){0, FRAME_NUMBERS - 1, FALSE},
                        KIND_INTEGER);
    case NAME_T:
        return variable(graph, VARIABLE_TIME, (Range){-INFINITY, INFINITY, TRUE}, KIND_F32);
    default:
        return constant(graph, constants[name]);
    }
}

static const Node *name_expression(const Scope *scope, const Syntax *syntax)
{
    Builder *builder = scope->builder;
    if (name_is_picture(syntax->name))
        return picture_expression(scope, syntax);
    if (!syntax_is_name(syntax))
        return builder_fail(builder, JITCV_ERROR_SYNTAX, syntax,
                            "only v, prev and in0 to in7 have components and neighbours");
    for (guint i = 0; scope->args && scope->arg_names[i].name; i++)
        if (strcmp(scope->arg_names[i].name, syntax->name) == 0)
            return scope->args[i];
    const gint name = choice_index(names, syntax);
    if (name >= 0)
        return built_in(scope, (Name)name);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < builder->parameters->len; i++) {
        const char *parameter = g_array_index(builder->parameters, Parameter, i).name;
        if (strcmp(parameter, syntax->name) == 0)
            return variable(builder->graph, VARIABLE_PARAMETERS + i,
                            (Range){-INFINITY, INFINITY, TRUE}, KIND_F32);
        g_ptr_array_add(known, (gpointer)parameter);
    }
    for (guint i = 0; names[i]; i++)
        g_ptr_array_add(known, (gpointer)names[i]);
    g_ptr_array_add(known, (gpointer) "prev");
    if (g_str_has_prefix(syntax->name, "in") && g_ascii_isdigit(syntax->name[2]))
        return builder_fail(builder, JITCV_ERROR_SYNTAX, syntax, "the inputs are in0 to in7");
    g_autofree char *hint =
        diagnostic_suggest(syntax->name, (const char *const *)known->pdata, known->len);
    return builder_fail(builder, JITCV_ERROR_SYNTAX, syntax, "the name '%.64s' is not declared%s",
                        syntax->name, *hint ? hint : "; declare it first with param(name=value)");
}

static const char *comma_hint(const Builder *builder, const Syntax *call)
{
    const char *hint = "";
    for (guint i = 1; i < call->children->len && !*hint; i++)
        hint = diagnostic_comma_hint(builder->text, syntax_child(call, i)->start);
    return hint;
}

static const Node *apply_function(const Scope *scope, const Function *function,
                                  const Node *const *args)
{
    static const JitcvArgumentInfo letters[] = {{"a"}, {"b"}, {"c"}, {NULL}};
    Graph *graph = scope->builder->graph;
    Scope inner = *scope;
    switch (function->form) {
    case FORM_SWAPPED:
        return binary(graph, function->op, args[1], args[0]);
    case FORM_LOGICAL:
        return binary(graph, function->op, truth(graph, args[0]), truth(graph, args[1]));
    case FORM_FORMULA:
        inner.args = args;
        inner.arg_names = letters;
        return expression(&inner, kernel_expression(function->formula));
    case FORM_RUNNING:
        return running(scope, function->op, args[0], args[1]);
    default:
        if (function->op == OP_SELECT)
            return choose(graph, args[0], args[1], args[2]);
        /* A user's own division stays exact, since floor(x/41) must not fall short. */
        return binary_with(graph, function->op, function->op == OP_DIVIDE && scope->args, args[0],
                           args[1]);
    }
}

static const Node *statistic_call(const Scope *scope, const Function *function, const Syntax *call,
                                  const Syntax *where)
{
    Builder *builder = scope->builder;
    const Node *result = scope->pooled ? g_hash_table_lookup(builder->memo, call) : NULL;
    if (result)
        return result;
    count_statistic(builder, call);
    const Node *percent = function->n_args > 1 ? expression(scope, syntax_child(call, 1)) : NULL;
    if (percent && !node_is_uniform(percent))
        percent = builder_fail(builder, JITCV_ERROR_SYNTAX, syntax_child(call, 1),
                               "a percentile must be one number for each frame");
    if (percent && node_is_constant(percent) && !(percent->value >= 0 && percent->value <= 100))
        percent = builder_fail(builder, JITCV_ERROR_SYNTAX, syntax_child(call, 1),
                               "a percentile is from 0 to 100");
    result = statistic(scope, function->statistic, syntax_child(call, 0), where, percent);
    if (scope->pooled)
        g_hash_table_insert(builder->memo, (gpointer)call, (gpointer)result);
    return result;
}

static const Node *refuse_function(Builder *builder, const Syntax *call)
{
    const char *known[G_N_ELEMENTS(functions)];
    for (guint i = 0; i < G_N_ELEMENTS(functions); i++)
        known[i] = functions[i].name;
    g_autofree char *hint = diagnostic_suggest(call->name, known, G_N_ELEMENTS(known));
    return builder_fail(builder, JITCV_ERROR_SYNTAX, call, "there is no function '%.64s'%s",
                        call->name, hint);
}

static const Node *call_expression(const Scope *scope, const Syntax *call)
{
    Builder *builder = scope->builder;
    guint n_args = call->children->len;
    const Function *function = find_function(call->name, n_args);
    if (!function)
        return refuse_function(builder, call);
    const Syntax *where = n_args ? syntax_child(call, n_args - 1) : NULL;
    if (function->form != FORM_STATISTIC || !where || g_strcmp0(where->label, "where") != 0)
        where = NULL;
    n_args -= where ? 1 : 0;
    if (function->form == FORM_MANY ? n_args < 2 : n_args != function->n_args)
        return builder_fail(builder, JITCV_ERROR_SYNTAX, call, "%s takes %u argument%s, not %u%s",
                            call->name, function->n_args, function->n_args == 1 ? "" : "s", n_args,
                            n_args > function->n_args ? comma_hint(builder, call) : "");
    for (guint i = 0; i < n_args; i++) {
        const char *label = syntax_child(call, i)->label;
        const char *second = function->form == FORM_RUNNING ? "alpha" : "p";
        if (label && (function->form < FORM_RUNNING || strcmp(label, i ? second : "e") != 0))
            return builder_fail(builder, JITCV_ERROR_SYNTAX, syntax_child(call, i),
                                "%s has no argument '%.64s' here", call->name, label);
    }
    if (function->form == FORM_STATISTIC)
        return statistic_call(scope, function, call, where);
    if (function->form == FORM_RUNNING)
        count_stateful(builder, scope->args ? builder->step->syntax : call);
    const Node *args[3] = {NULL};
    for (guint i = 0; i < n_args; i++) {
        if (i >= function->n_args)
            args[0] = apply_function(scope, function, args);
        args[MIN(i, function->n_args - 1)] = expression(scope, syntax_child(call, i));
    }
    return apply_function(scope, function, args);
}

static const Node *list_expression(const Scope *scope, const Syntax *list)
{
    const guint length = list->children->len;
    if (length == scope->count)
        return expression(scope, syntax_child(list, scope->index));
    if (length == 0 || scope->count == 0)
        return builder_fail(scope->builder, JITCV_ERROR_SYNTAX, list,
                            "expected one number here, not a list");
    return builder_fail(scope->builder, JITCV_ERROR_TYPE, list,
                        "the list has %u value%s, but the step acts on %u component%s", length,
                        length == 1 ? "" : "s", scope->count, scope->count == 1 ? "" : "s");
}

const Node *expression(const Scope *scope, const Syntax *syntax)
{
    Graph *graph = scope->builder->graph;
    if (builder_is_full(scope->builder))
        return constant(graph, 1);
    switch (syntax->kind) {
    case SYNTAX_NUMBER:
        return constant(graph, syntax->number);
    case SYNTAX_NAME:
        return name_expression(scope, syntax);
    case SYNTAX_CALL:
        return call_expression(scope, syntax);
    case SYNTAX_LIST:
        return list_expression(scope, syntax);
    case SYNTAX_OPERATORS:
        break;
    }
    const Node *args[3] = {expression(scope, syntax_child(syntax, 0))};
    for (guint i = 1; i < syntax->children->len; i++) {
        args[1] = expression(scope, syntax_child(syntax, i));
        args[0] = apply_function(scope, find_function(syntax_child(syntax, i)->joiner, 2), args);
    }
    return args[0];
}
