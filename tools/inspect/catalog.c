#include "catalog.h"

#include <jitcv/catalog.h>

static void append_call(GString *out, const JitcvKernelInfo *kernel)
{
    g_string_append(out, kernel->name);
    if (kernel->named)
        g_string_append(out, "(name=value, ...)");
    for (const JitcvArgumentInfo *argument = kernel->arguments; argument->name; argument++) {
        g_string_append_printf(out, "%s%s", argument == kernel->arguments ? "(" : ", ",
                               argument->name);
        if (argument->fallback)
            g_string_append_printf(out, "=%s", *argument->fallback ? argument->fallback : "...");
        g_string_append(out, argument[1].name ? "" : ")");
    }
}

static void append_kernel(GString *out, const JitcvKernelInfo *kernel, gboolean markdown)
{
    static const char *const kinds[] = {"expression or list",
                                        "one number for each frame",
                                        "size",
                                        "constant",
                                        "true or false",
                                        NULL,
                                        NULL,
                                        "components",
                                        "list"};
    g_string_append(out, markdown ? "\n### `" : "  ");
    append_call(out, kernel);
    g_string_append_printf(out, markdown ? "`\n\n%s" : "\n      %s", kernel->help);
    g_string_append(out, kernel->mixing     ? " A mixing kernel."
                         : kernel->takes_on ? " Takes on=."
                                            : "");
    g_string_append(out, markdown && kernel->arguments[0].name
                             ? "\n\n| Argument | Kind | Meaning |\n|---|---|---|\n"
                             : "\n");
    for (const JitcvArgumentInfo *argument = kernel->arguments; argument->name; argument++) {
        g_autofree char *kind = argument->choices ? g_strjoinv(", ", (char **)argument->choices)
                                                  : g_strdup(kinds[argument->kind]);
        g_string_append_printf(out, markdown ? "| `%s` | %s | %s |\n" : "      %s (%s): %s\n",
                               argument->name, kind, argument->help);
    }
    g_string_append_printf(out, markdown ? "\nExample: `%s`\n" : "      Example: %s\n",
                           kernel->example);
}

char *describe_kernels(gboolean markdown)
{
    GString *out = g_string_new(
        markdown ? "# Kernels\n\n`tools/update-docs.sh` writes this page from the kernel table. "
                   "[The language](language.md) explains\nexpressions, lists, `on=` and mixing "
                   "kernels.\n"
                 : "");
    const JitcvKernelInfo *kernel = NULL;
    const char *group = NULL;
    for (guint i = 0; (kernel = jitcv_catalog_get(i)); i++) {
        if (g_strcmp0(group, kernel->group) != 0)
            g_string_append_printf(out, "%s%s%s\n", out->len ? "\n" : "", markdown ? "## " : "",
                                   kernel->group);
        group = kernel->group;
        append_kernel(out, kernel, markdown);
    }
    return g_string_free(out, FALSE);
}
