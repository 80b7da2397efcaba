#include "syntax/diagnostic.h"
#include "syntax/lexer.h"
#include "syntax/syntax.h"

#include <string.h>

/* After an error the parser sees only the end of the text, so every rule unwinds by itself. */
typedef struct {
    SyntaxTree *tree;
    const Token *token;
    const Token *last;
    guint previous_end;
    guint depth;
    guint operators;
    GError *error;
} Parser;

/* From the loosest to the tightest. */
static const char *const precedence[][5] = {
    {"||"}, {"&&"}, {"==", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "/", "%"},
};

static Syntax *parse_expression(Parser *parser);

G_GNUC_PRINTF(4, 5)
static void fail(Parser *parser, JitcvError code, const Token *at, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!parser->error)
        parser->error = diagnostic_new(code, parser->tree->text, at->start, at->end, message);
    parser->token = parser->last;
}

static void fail_expecting(Parser *parser, const char *wanted)
{
    const Token *at = parser->token;
    if (at->kind == TOKEN_END)
        fail(parser, JITCV_ERROR_SYNTAX, at, "expected %s, but the chain ends", wanted);
    else
        fail(parser, JITCV_ERROR_SYNTAX, at, "expected %s before '%.*s'", wanted,
             (int)MIN(at->end - at->start, 40), parser->tree->text + at->start);
}

static const Token *advance(Parser *parser)
{
    const Token *token = parser->token;
    parser->previous_end = token->end;
    parser->token += token != parser->last;
    return token;
}

static gboolean is_symbol(const Token *token, const char *symbol)
{
    return token->kind == TOKEN_SYMBOL && strcmp(token->symbol, symbol) == 0;
}

static gboolean accept(Parser *parser, const char *symbol)
{
    return is_symbol(parser->token, symbol) && advance(parser);
}

static gboolean accept_operator(Parser *parser, const char *symbol)
{
    if (is_symbol(parser->token, symbol) && ++parser->operators > MOST_OPERATORS)
        fail(parser, JITCV_ERROR_LIMIT, parser->token, "a chain is limited to 16,384 operators");
    return accept(parser, symbol);
}

static const char *take_name(Parser *parser)
{
    const Token *token = advance(parser);
    g_autofree char *name =
        g_ascii_strdown(parser->tree->text + token->start, token->end - token->start);
    return g_string_chunk_insert_const(parser->tree->names, name);
}

static void free_syntax(gpointer data)
{
    Syntax *syntax = data;
    g_ptr_array_unref(syntax->children);
    g_free(syntax);
}

static Syntax *begin(Parser *parser, SyntaxKind kind, const char *name, Syntax *first)
{
    Syntax *syntax = g_new(Syntax, 1);
    *syntax = (Syntax){.kind = kind,
                       .name = name,
                       .children = g_ptr_array_new(),
                       .start = first ? first->start : parser->token->start};
    if (first)
        g_ptr_array_add(syntax->children, first);
    g_ptr_array_add(parser->tree->nodes, syntax);
    return syntax;
}

static Syntax *finish(const Parser *parser, Syntax *syntax)
{
    syntax->end = MAX(parser->previous_end, syntax->start);
    return syntax;
}

static Syntax *parse_nested(Parser *parser, Syntax *(*rule)(Parser *))
{
    if (++parser->depth > MOST_NESTING)
        fail(parser, JITCV_ERROR_LIMIT, parser->token, "nesting is limited to 64 levels");
    Syntax *syntax = rule(parser);
    parser->depth--;
    return syntax;
}

static Syntax *parse_item(Parser *parser)
{
    if (parser->token->kind != TOKEN_NAME || !is_symbol(parser->token + 1, "="))
        return parse_expression(parser);
    const guint start = parser->token->start;
    const char *label = take_name(parser);
    advance(parser);
    Syntax *item = parse_expression(parser);
    item->label = label;
    item->start = start;
    return item;
}

static void close_bracket(Parser *parser, const Token *opening, const char *wanted)
{
    const char *closing = is_symbol(opening, "(") ? ")" : "]";
    if (accept(parser, closing))
        return;
    if (parser->token->kind == TOKEN_END)
        fail(parser, JITCV_ERROR_SYNTAX, opening, "this '%s' is never closed; add the missing '%s'",
             opening->symbol, closing);
    else
        fail_expecting(parser, wanted);
}

static Syntax *parse_bracketed(Parser *parser, Syntax *syntax)
{
    const Token *opening = advance(parser);
    const gboolean round = is_symbol(opening, "(");
    while (parser->token->kind != TOKEN_END && !is_symbol(parser->token, round ? ")" : "]")) {
        g_ptr_array_add(syntax->children, parse_nested(parser, parse_item));
        if (!accept(parser, ","))
            break;
    }
    close_bracket(parser, opening, round ? "',' or ')'" : "',' or ']'");
    return finish(parser, syntax);
}

static Syntax *parse_name(Parser *parser)
{
    Syntax *syntax = begin(parser, SYNTAX_NAME, NULL, NULL);
    syntax->name = take_name(parser);
    if (is_symbol(parser->token, "(")) {
        syntax->kind = SYNTAX_CALL;
        return parse_bracketed(parser, syntax);
    }
    if (accept(parser, ".")) {
        if (parser->token->kind != TOKEN_NAME)
            fail_expecting(parser, "a component's name");
        syntax->member = take_name(parser);
    }
    const Token *opening = parser->token;
    if (is_symbol(opening, "[") && parse_bracketed(parser, syntax)->children->len != 2)
        fail(parser, JITCV_ERROR_SYNTAX, opening,
             "a neighbour takes two offsets, as v[dx,dy], and arguments take round brackets");
    return finish(parser, syntax);
}

static Syntax *parse_primary(Parser *parser)
{
    const Token *token = parser->token;
    if (token->kind == TOKEN_NAME)
        return parse_name(parser);
    if (is_symbol(token, "["))
        return parse_bracketed(parser, begin(parser, SYNTAX_LIST, NULL, NULL));
    if (accept(parser, "(")) {
        Syntax *inner = parse_nested(parser, parse_expression);
        close_bracket(parser, token, "')'");
        inner->start = token->start;
        return finish(parser, inner);
    }
    Syntax *number = begin(parser, SYNTAX_NUMBER, NULL, NULL);
    if (token->kind != TOKEN_NUMBER)
        fail_expecting(parser, parser->depth ? "a number, a name or '('" : "a kernel's name");
    number->number = advance(parser)->number;
    return finish(parser, number);
}

static Syntax *parse_unary(Parser *parser)
{
    static const char *const prefixes[] = {"-", "+", "!"};
    for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        if (is_symbol(parser->token, prefixes[i])) {
            Syntax *call = begin(parser, SYNTAX_CALL, prefixes[i], NULL);
            accept_operator(parser, prefixes[i]);
            g_ptr_array_add(call->children, parse_nested(parser, parse_unary));
            return finish(parser, call);
        }
    }
    Syntax *base = parse_primary(parser);
    if (!accept_operator(parser, "^"))
        return base;
    Syntax *power = begin(parser, SYNTAX_CALL, "^", base);
    g_ptr_array_add(power->children, parse_nested(parser, parse_unary));
    return finish(parser, power);
}

static const char *accept_any(Parser *parser, const char *const *symbols)
{
    while (*symbols && !accept_operator(parser, *symbols))
        symbols++;
    return *symbols;
}

/* A flat list, rather than a tree that leans left, keeps a long sum from deepening the stack. */
static Syntax *parse_operators(Parser *parser, guint level)
{
    if (level == G_N_ELEMENTS(precedence))
        return parse_unary(parser);
    Syntax *first = parse_operators(parser, level + 1);
    Syntax *series = NULL;
    for (const char *joiner; (joiner = accept_any(parser, precedence[level]));) {
        if (!series)
            series = begin(parser, SYNTAX_OPERATORS, NULL, first);
        Syntax *next = parse_operators(parser, level + 1);
        next->joiner = joiner;
        g_ptr_array_add(series->children, next);
    }
    return series ? finish(parser, series) : first;
}

static Syntax *parse_expression(Parser *parser)
{
    Syntax *condition = parse_operators(parser, 0);
    if (!accept_operator(parser, "?"))
        return condition;
    Syntax *choice = begin(parser, SYNTAX_CALL, "?", condition);
    g_ptr_array_add(choice->children, parse_nested(parser, parse_expression));
    if (!accept(parser, ":"))
        fail_expecting(parser, "':'");
    g_ptr_array_add(choice->children, parse_nested(parser, parse_expression));
    return finish(parser, choice);
}

static Syntax *parse_chain(Parser *parser)
{
    Syntax *chain = begin(parser, SYNTAX_LIST, NULL, NULL);
    while (parser->token->kind != TOKEN_END) {
        g_ptr_array_add(chain->children, parse_primary(parser));
        const Token *next = parser->token;
        if (is_symbol(next, ")") || is_symbol(next, "]"))
            fail(parser, JITCV_ERROR_SYNTAX, next, "this '%s' closes nothing; remove it or open it",
                 next->symbol);
        else if (next->kind != TOKEN_END && !accept(parser, ","))
            fail_expecting(parser, next->kind == TOKEN_NUMBER || is_symbol(next, "=")
                                       ? "arguments in round brackets, or ','"
                                       : "',' between steps");
    }
    return finish(parser, chain);
}

static gboolean check_text(const char *text, gsize length, GError **error)
{
    const char *end = NULL;
    if (length > MOST_TEXT_BYTES) {
        g_set_error_literal(error, JITCV_ERROR, JITCV_ERROR_LIMIT,
                            "a chain's text is limited to 64 KiB");
        return FALSE;
    }
    if (g_utf8_validate_len(text, length, &end))
        return TRUE;
    const guint valid = (guint)(end - text);
    g_autofree char *start = g_strndup(text, valid);
    const char *message = *end ? "the text is not UTF-8 here; save it as UTF-8"
                               : "the text has a NUL byte here; save it as UTF-8, not UTF-16";
    g_propagate_error(error, diagnostic_new(JITCV_ERROR_SYNTAX, start, valid, valid, message));
    return FALSE;
}

SyntaxTree *syntax_parse(const char *text, gsize length, GError **error)
{
    if (!check_text(text, length, error))
        return NULL;
    SyntaxTree *tree = g_new(SyntaxTree, 1);
    *tree = (SyntaxTree){g_strndup(text, length), g_ptr_array_new_with_free_func(free_syntax),
                         g_string_chunk_new(128), NULL};
    Parser parser = {.tree = tree};
    g_autoptr(GArray) tokens = tokenize(tree->text, &parser.error);
    if (tokens) {
        parser.token = &g_array_index(tokens, Token, 0);
        parser.last = parser.token + tokens->len - 1;
        tree->root = parse_chain(&parser);
    }
    if (!parser.error)
        return tree;
    g_propagate_error(error, parser.error);
    syntax_tree_free(tree);
    return NULL;
}

void syntax_tree_free(SyntaxTree *tree)
{
    g_free(tree->text);
    g_ptr_array_unref(tree->nodes);
    g_string_chunk_free(tree->names);
    g_free(tree);
}
