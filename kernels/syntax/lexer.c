#include "syntax/lexer.h"

#include "syntax/diagnostic.h"

#include <errno.h>
#include <string.h>

/* Longer symbols come before their prefixes. */
static const char *const symbols[] = {"<=", ">=", "==", "!=", "&&", "||", "(", ")",
                                      "[",  "]",  ",",  "=",  "+",  "-",  "*", "/",
                                      "%",  "^",  "<",  ">",  "!",  "?",  ":", "."};

static const struct {
    const char *characters;
    const char *message;
} strays[] = {
    {"\u2212\u2010\u2011\u2012\u2013\u2014", "is a typographic minus or dash; type a plain '-'"},
    {"\u2018\u2019\u201A\u201C\u201D\u201E\u00AB\u00BB",
     "is a typographic quote; a chain takes no quotes, and a shell needs plain ones"},
    {"\"'`", "is a quote; a chain takes no quotes"},
    {"\u00D7\u00B7", "is a typographic multiplication sign; type '*'"},
    {";\uFF0C", "does not separate steps or arguments; type ','"},
    {"&", "is not an operator; type '&&'"},
    {"|", "is not an operator; type '||', or ',' between steps"},
};

static const char *skip_blanks(const char *at)
{
    while (*at) {
        const gunichar c = g_utf8_get_char(at);
        if (c == '#')
            at += strcspn(at, "\r\n");
        else if (g_unichar_isspace(c) || c == '\v' || c == 0xFEFF || c == 0x200B)
            at = g_utf8_next_char(at);
        else
            break;
    }
    return at;
}

static const char *skip_word(const char *at)
{
    while (g_ascii_isalnum(*at) || *at == '_')
        at++;
    return at;
}

/* Whole numbers are read as integers, since f64 would round those above 2^53. */
static const char *read_number(const char *at, Real *number)
{
    char *fraction_end = NULL;
    char *whole_end = NULL;
    const gboolean hex = at[0] == '0' && g_ascii_tolower(at[1]) == 'x';
    *number = g_ascii_strtod(at, &fraction_end);
    errno = 0;
    const guint64 whole = g_ascii_strtoull(at, &whole_end, hex ? 16 : 10);
    if (errno == 0 && whole_end == fraction_end)
        *number = (Real)whole;
    return fraction_end;
}

static char *describe_stray(const char *at)
{
    const gunichar c = g_utf8_get_char(at);
    const char *message = "is not part of the language";
    for (guint i = 0; i < G_N_ELEMENTS(strays); i++)
        if (g_utf8_strchr(strays[i].characters, -1, c))
            message = strays[i].message;
    if (!g_unichar_isgraph(c))
        return g_strdup_printf("the character U+%04X %s", c, message);
    return g_strdup_printf("the character '%.*s' (U+%04X) %s", (int)(g_utf8_next_char(at) - at), at,
                           c, message);
}

/* Returns what is wrong with the token, or NULL. */
static char *read_token(const char *text, Token *token)
{
    const char *at = text + token->start;
    const char *end = g_utf8_next_char(at);
    char *fault = NULL;
    if (g_ascii_isdigit(at[0]) || (at[0] == '.' && g_ascii_isdigit(at[1]))) {
        token->kind = TOKEN_NUMBER;
        const char *number_end = read_number(at, &token->number);
        end = skip_word(number_end + (*number_end == '.' ? 1 : 0));
        if (end != number_end)
            fault = g_strdup_printf("'%.*s' is not a number", (int)(end - at), at);
    } else if (skip_word(at) != at) {
        token->kind = TOKEN_NAME;
        end = skip_word(at);
    } else {
        token->kind = TOKEN_SYMBOL;
        for (guint i = 0; i < G_N_ELEMENTS(symbols) && !token->symbol; i++)
            if (strncmp(at, symbols[i], strlen(symbols[i])) == 0)
                token->symbol = symbols[i];
        if (token->symbol)
            end = at + strlen(token->symbol);
        else
            fault = describe_stray(at);
    }
    token->end = (guint)(end - text);
    return fault;
}

GArray *tokenize(const char *text, GError **error)
{
    g_autoptr(GArray) tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    guint end = 0;
    for (const char *at = skip_blanks(text); *at; at = skip_blanks(text + end)) {
        Token token = {.start = (guint)(at - text)};
        g_autofree char *fault = read_token(text, &token);
        if (fault) {
            g_propagate_error(
                error, diagnostic_new(JITCV_ERROR_SYNTAX, text, token.start, token.end, fault));
            return NULL;
        }
        g_array_append_val(tokens, token);
        end = token.end;
    }
    const Token last = {.kind = TOKEN_END, .start = end, .end = end};
    g_array_append_val(tokens, last);
    return g_steal_pointer(&tokens);
}
