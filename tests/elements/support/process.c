#include "process.h"

#include <string.h>

static char *read_file(const char *path)
{
    char *text = NULL;
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

gint64 process_status(const char *field)
{
    g_autofree char *text = read_file("/proc/self/status");
    const char *line = strstr(text, field);
    g_assert_nonnull(line);
    return g_ascii_strtoll(line + strlen(field) + 1, NULL, 10);
}

gint64 process_mappings(void)
{
    g_autofree char *text = read_file("/proc/self/maps");
    gint64 lines = 0;
    for (const char *c = text; *c != '\0'; c++)
        lines += *c == '\n';
    return lines;
}
