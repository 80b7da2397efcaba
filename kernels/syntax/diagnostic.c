#include "syntax/diagnostic.h"

#include <string.h>

enum {
    CONTEXT_CHARACTERS = 36,
    LONGEST_NAME = 32
};

static gboolean ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static void quote_line(GString *out, const char *line, const char *start, const char *end)
{
    const glong before = g_utf8_pointer_to_offset(line, start);
    const gboolean cut = before > CONTEXT_CHARACTERS;
    const char *at = cut ? g_utf8_offset_to_pointer(start, -CONTEXT_CHARACTERS) : line;
    g_autoptr(GString) marks = g_string_new(cut ? "\n     " : "\n  ");
    g_string_append(out, cut ? "\n  ..." : "\n  ");
    for (guint after = 0; !ends_line(*at) && after < CONTEXT_CHARACTERS;
         at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(out, g_unichar_isgraph(c) ? c : ' ');
        if (at < end)
            g_string_append_c(marks, at < start ? ' ' : '^');
        after += at >= start;
    }
    if (!strchr(marks->str, '^'))
        g_string_append_c(marks, '^');
    g_string_append(out, ends_line(*at) ? "" : "...");
    g_string_append(out, marks->str);
}

GError *diagnostic_new(JitcvError code, const char *text, guint start, guint end,
                       const char *message)
{
    const char *line = g_str_has_prefix(text, "\xEF\xBB\xBF") && start >= 3 ? text + 3 : text;
    guint number = 1;
    for (const char *at = text; at < text + start; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            number++;
            line = at + 1;
        }
    }
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "line %u, column %ld: %s", number,
                    g_utf8_pointer_to_offset(line, text + start) + 1, message);
    quote_line(out, line, text + start, text + end);
    return g_error_new_literal(JITCV_ERROR, (gint)code, out->str);
}

const char *diagnostic_comma_hint(const char *text, guint start)
{
    const gboolean splits_digits = start >= 2 && g_ascii_isdigit(text[start - 2]) &&
                                   text[start - 1] == ',' && g_ascii_isdigit(text[start]);
    return splits_digits ? "; a fraction takes a decimal point" : "";
}

/* Insertions, deletions, substitutions and swaps of neighbours. */
static guint edit_distance(const char *a, const char *b)
{
    const guint rows = (guint)strlen(a);
    const guint columns = (guint)strlen(b);
    guint cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    if (rows > LONGEST_NAME || columns > LONGEST_NAME)
        return G_MAXUINT;
    for (guint i = 0; i <= rows; i++) {
        for (guint j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(cost[i][j], cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

char *diagnostic_suggest(const char *name, const char *const *candidates, guint n_candidates)
{
    const char *nearest = NULL;
    guint least = (guint)strlen(name) / 3 + 2;
    for (guint i = 0; i < n_candidates; i++) {
        const guint distance = edit_distance(name, candidates[i]);
        if (distance < least && distance < strlen(name)) {
            least = distance;
            nearest = candidates[i];
        }
    }
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}
