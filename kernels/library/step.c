#include "library/step.h"

#include "library/expression.h"
#include "syntax/diagnostic.h"

#include <string.h>

enum {
    MOST_STEPS = 1024
};

typedef struct {
    const SyntaxTree *tree;
    GArray *steps;
    GError **error;
} Binder;

G_GNUC_PRINTF(4, 5)
static gboolean refuse(const Binder *binder, JitcvError code, const Syntax *at, const char *format,
                       ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_propagate_error(binder->error,
                      diagnostic_new(code, binder->tree->text, at->start, at->end, message));
    return FALSE;
}

const Syntax *kernel_expression(const char *text)
{
    static GMutex lock;
    static GHashTable *trees;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!trees)
        trees = g_hash_table_new(NULL, NULL);
    SyntaxTree *tree = g_hash_table_lookup(trees, text);
    if (!tree) {
        g_autofree char *bracketed = g_strconcat("(", text, ")", NULL);
        tree = syntax_parse(bracketed, strlen(bracketed), NULL);
        g_hash_table_insert(trees, (gpointer)text, tree);
    }
    return syntax_child(tree->root, 0);
}

gint choice_index(const char *const *choices, const Syntax *syntax)
{
    for (gint i = 0; syntax_is_name(syntax) && choices[i]; i++)
        if (strcmp(choices[i], syntax->name) == 0)
            return i;
    return -1;
}

GArray *component_names_parse(const char *text)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(ComponentName));
    while (*text) {
        ComponentName name = {*text++, -1};
        if (name.letter == 'c' && g_ascii_isdigit(*text)) {
            char *end = NULL;
            const guint64 number = g_ascii_strtoull(text, &end, 10);
            name = (ComponentName){0, (gint)MIN(number, G_MAXINT)};
            text = end;
        } else if (!strchr("rgbayuv", name.letter)) {
            return NULL;
        }
        g_array_append_val(names, name);
    }
    return g_steal_pointer(&names);
}

GArray *component_names_of(const Syntax *syntax)
{
    if (syntax->kind != SYNTAX_LIST)
        return syntax_is_name(syntax) ? component_names_parse(syntax->name) : NULL;
    g_autoptr(GString) joined = g_string_new(NULL);
    FOR_EACH (const Syntax, item, syntax->children)
        g_string_append(joined, syntax_is_name(item) ? item->name : "?");
    return joined->len ? component_names_parse(joined->str) : NULL;
}

static gboolean check_components(const Binder *binder, const Syntax *value)
{
    g_autoptr(GArray) names = component_names_of(value);
    return names || refuse(binder, JITCV_ERROR_SYNTAX, value,
                           "expected components: letters from rgba or yuva, as in 'rb', or "
                           "channels, as in 'c2' or '[c0,c5]'");
}

static gboolean check_choice(const Binder *binder, const JitcvArgumentInfo *info,
                             const Syntax *value)
{
    if (info->kind == JITCV_ARGUMENT_CHOICES && value->kind == SYNTAX_LIST) {
        FOR_EACH (const Syntax, item, value->children)
            if (choice_index(info->choices, item) < 0)
                return check_choice(
                    binder, &(JitcvArgumentInfo){info->name, .choices = info->choices}, item);
        return TRUE;
    }
    if (choice_index(info->choices, value) >= 0)
        return TRUE;
    g_autofree char *all = g_strjoinv(", ", (char **)info->choices);
    g_autofree char *hint =
        diagnostic_suggest(syntax_is_name(value) ? value->name : "", info->choices,
                           g_strv_length((char **)info->choices));
    return refuse(binder, JITCV_ERROR_SYNTAX, value, "'%s' is one of %s%s", info->name, all, hint);
}

static gboolean refuse_extra(const Binder *binder, const Step *step, guint takes, guint index)
{
    const char *text = binder->tree->text;
    const char *name = step->kernel->info.name;
    const Syntax *extra = syntax_child(step->syntax, index);
    /* A comma with a digit close on each side was probably meant as a decimal point. */
    for (guint i = index; i > 0; i--) {
        const Syntax *before = syntax_child(step->syntax, i - 1);
        const Syntax *after = syntax_child(step->syntax, i);
        if (g_ascii_isdigit(text[before->end - 1]) && g_ascii_isdigit(text[after->start]) &&
            (after->start == before->end + 1 || takes == 1))
            return refuse(binder, JITCV_ERROR_SYNTAX, after,
                          "%s takes %u argument%s; for a fraction use a decimal point: %.*s.%.*s",
                          name, takes, takes == 1 ? "" : "s", (int)(before->end - before->start),
                          text + before->start, (int)(after->end - after->start),
                          text + after->start);
    }
    return refuse(binder, JITCV_ERROR_SYNTAX, extra, "%s takes %u argument%s%s", name, takes,
                  takes == 1 ? "" : "s", takes == 1 ? "; a list goes in square brackets" : "");
}

static gboolean place_arguments(const Binder *binder, Step *step)
{
    const JitcvKernelInfo *info = &step->kernel->info;
    const char *names[JITCV_MAX_ARGUMENTS + 1];
    guint takes = 0;
    for (; info->arguments[takes].name; takes++)
        names[takes] = info->arguments[takes].name;
    names[takes] = "on";

    gboolean labelled = FALSE;
    for (guint i = 0; i < step->syntax->children->len; i++) {
        const Syntax *value = syntax_child(step->syntax, i);
        guint place = value->label ? 0 : i;
        if (!value->label && i >= takes)
            return refuse_extra(binder, step, takes, i);
        if (!value->label && labelled)
            return refuse(binder, JITCV_ERROR_SYNTAX, value,
                          "an argument without a name cannot follow a named one%s",
                          diagnostic_comma_hint(binder->tree->text, value->start));
        labelled = value->label != NULL;
        while (labelled && place <= takes && strcmp(names[place], value->label) != 0)
            place++;
        if (place == takes && !info->takes_on)
            return refuse(binder, JITCV_ERROR_SYNTAX, value,
                          "%s takes no on=, as it acts on every component", info->name);
        if (place > takes && name_is_picture(value->label))
            return refuse(binder, JITCV_ERROR_SYNTAX, value,
                          "'=' names an argument; a comparison takes '=='");
        if (place > takes) {
            g_autofree char *hint = diagnostic_suggest(value->label, names, takes);
            return refuse(binder, JITCV_ERROR_SYNTAX, value, "%s has no argument '%s'%s",
                          info->name, value->label, hint);
        }
        const Syntax **slot = place == takes ? &step->on : &step->args[place];
        if (*slot)
            return refuse(binder, JITCV_ERROR_SYNTAX, value, "'%s' is given twice", names[place]);
        *slot = value;
    }
    return TRUE;
}

static gboolean check_arguments(const Binder *binder, Step *step)
{
    const JitcvKernelInfo *kernel = &step->kernel->info;
    for (guint i = 0; kernel->arguments[i].name; i++) {
        const JitcvArgumentInfo *info = &kernel->arguments[i];
        const Syntax *value = step->args[i];
        if (!value && !info->fallback)
            return refuse(binder, JITCV_ERROR_SYNTAX, step->syntax, "%s needs the argument '%s'",
                          kernel->name, info->name);
        if (!value)
            step->args[i] = *info->fallback ? kernel_expression(info->fallback) : NULL;
        else if (info->choices
                     ? !check_choice(binder, info, value)
                     : info->kind == JITCV_ARGUMENT_COMPONENTS && !check_components(binder, value))
            return FALSE;
    }
    return !step->on || (syntax_is_name(step->on) && strcmp(step->on->name, "all") == 0) ||
           check_components(binder, step->on);
}

static gboolean check_pairs(const Binder *binder, const Step *step)
{
    FOR_EACH (const Syntax, pair, step->syntax->children)
        if (!pair->label)
            return refuse(binder, JITCV_ERROR_SYNTAX, pair, "%s takes name=value pairs%s",
                          step->kernel->info.name,
                          diagnostic_comma_hint(binder->tree->text, pair->start));
    return TRUE;
}

static gboolean bind_step(const Binder *binder, const Syntax *syntax)
{
    if ((syntax->kind != SYNTAX_CALL && !syntax_is_name(syntax)) || syntax->label ||
        !g_ascii_isalpha(syntax->name[0]))
        return refuse(binder, JITCV_ERROR_SYNTAX, syntax,
                      "expected a kernel's name; a formula goes in expr(...)");
    if (binder->steps->len == MOST_STEPS)
        return refuse(binder, JITCV_ERROR_LIMIT, syntax, "a chain is limited to 1,024 steps");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    Step step = {.syntax = syntax};
    for (guint i = 0; (step.kernel = kernel_get(i)); i++) {
        if (strcmp(step.kernel->info.name, syntax->name) == 0)
            break;
        g_ptr_array_add(names, (gpointer)step.kernel->info.name);
    }
    if (!step.kernel) {
        g_ptr_array_add(names, (gpointer) "stitch");
        g_autofree char *hint =
            diagnostic_suggest(syntax->name, (const char *const *)names->pdata, names->len);
        return refuse(binder, JITCV_ERROR_SYNTAX, syntax, "there is no kernel '%.64s'%s",
                      syntax->name, *hint ? hint : "; jitcv-inspect lists them");
    }
    if (step.kernel->info.named
            ? !check_pairs(binder, &step)
            : !place_arguments(binder, &step) || !check_arguments(binder, &step))
        return FALSE;
    step.formula = step.kernel->formula ? kernel_expression(step.kernel->formula) : NULL;
    g_array_append_val(binder->steps, step);
    return TRUE;
}

static gboolean bind_group(const Binder *binder, const Syntax *group)
{
    FOR_EACH (const Syntax, item, group->children) {
        const gboolean is_stitch = (item->kind == SYNTAX_CALL || syntax_is_name(item)) &&
                                   strcmp(item->name, "stitch") == 0;
        if (!item->label && (is_stitch || item->kind == SYNTAX_LIST) ? !bind_group(binder, item)
                                                                     : !bind_step(binder, item))
            return FALSE;
    }
    return TRUE;
}

GArray *steps_bind(const SyntaxTree *tree, GError **error)
{
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    return bind_group(&(Binder){tree, steps, error}, tree->root) ? g_steal_pointer(&steps) : NULL;
}
