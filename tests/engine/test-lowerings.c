/* Each fast form against its definition, on every input that it can meet, at each CPU level. */
#include "frames.h"

#include <jitcv/stream.h>
#include <math.h>

static const char *const levels[] = {"native", "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};

typedef struct {
    JitcvStream *stream;
    Frame *input;
    Frame *output;
    gint64 n;
} Row;

/* A stream on one row, which for integers holds 0 to n - 1. */
static Row row_to(const char *text, JitcvLayout layout, JitcvLayout output, gint64 n)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(JitcvChain) chain = jitcv_chain_parse(text, -1, &error);
    g_assert_no_error(error);
    const Row row = {
        jitcv_stream_new(chain, &(JitcvSignature){1, {layout}, .large = TRUE}, &output, &error),
        frame_new(&layout, (gsize)n, 1, 0, TRUE), frame_new(&output, (gsize)n, 1, 0, TRUE), n};
    g_assert_no_error(error);
    for (gint64 x = 0; x < n; x++)
        sample_write(frame_sample(row.input, 0, x, 0), layout.type, (Real)x);
    return row;
}

static Row row_new(const char *text, JitcvLayout layout, gint64 n)
{
    return row_to(text, layout, layout, n);
}

static void row_run(const Row *row)
{
    g_assert_true(jitcv_stream_push(row->stream, &row->input->image, &row->output->image, NULL));
}

static double sample(const Frame *frame, gint64 x)
{
    return (double)sample_read(frame_sample(frame, 0, x, 0), frame->layout.type);
}

static void row_free(const Row *row)
{
    jitcv_stream_free(row->stream);
    frame_free(row->input);
    frame_free(row->output);
}

static void assert_within_tolerance(double result, double reference, double peak)
{
    g_assert_cmpfloat(fabs(result - (isnan(reference) ? 0 : CLAMP(reference, 0, peak))), <=,
                      0.5 + 1.0 / 32);
}

static void test_lines(gconstpointer level)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_setenv("JITCV_CPU", level, TRUE);
    for (guint i = 0; i < 60; i++) {
        /* Short decimals are what people type, and are full of ties. */
        const gint tenths = g_rand_int_range(random, -30, 60);
        const gint divisor = i % 3 == 0 ? 10 : i % 3 == 1 ? 100 : 4;
        const gint bias = g_rand_int_range(random, -60, 200);
        g_autofree char *text = g_strdup_printf("scale(%d/%d),add(%d)", tenths, divisor, bias);
        const Row row = row_new(text, layout_named("u8"), 256);
        row_run(&row);
        for (gint x = 0; x < 256; x++)
            g_assert_cmpfloat(sample(row.output, x), ==,
                              CLAMP(rint(x * ((double)tenths / divisor) + bias), 0, 255));
        row_free(&row);
    }
}

static void test_ramps(gconstpointer level)
{
    static const double odd[] = {0, 1, -1, 255, 256, -300, 1e-9, 1e5, -1e12, NAN};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_setenv("JITCV_CPU", level, TRUE);
    for (guint deep = 0; deep < 2; deep++) {
        const Row row = row_new("param(a=1,b=0),scale(a),add(b),clamp(0,255)",
                                layout_named(deep ? "u16" : "u8"), deep ? 65536 : 256);
        for (guint i = 0; i < (deep ? 60 : 3000); i++) {
            const double a =
                i % 5 ? ldexp(g_rand_double_range(random, -1, 1), g_rand_int_range(random, -10, 11))
                      : odd[i / 5 % G_N_ELEMENTS(odd)];
            /* The slope passes through the range at some sample, or just misses the row. */
            const double b =
                g_rand_double_range(random, -20, 280) -
                (fabs(a) < 1e6 ? a * g_rand_int_range(random, -2, (gint)row.n + 2) : 0);
            jitcv_stream_set_parameter(row.stream, 0, a);
            jitcv_stream_set_parameter(row.stream, 1, b);
            row_run(&row);
            for (gint64 x = 0; x < row.n; x++)
                assert_within_tolerance(sample(row.output, x), (double)x * a + b, 255);
        }
        row_free(&row);
    }
}

static void test_curves(gconstpointer level)
{
    JitcvLayout ten_bits = layout_named("GRAY16_LE");
    ten_bits.depth = 10;
    g_setenv("JITCV_CPU", level, TRUE);
    for (gint tenths = 2; tenths < 40; tenths += 3) {
        g_autofree char *text = g_strdup_printf("gamma(%d/10),scale(%d/9)", tenths, 7 + tenths % 4);
        const Row row = row_new(text, ten_bits, 1024);
        row_run(&row);
        for (gint x = 0; x < 1024; x++)
            assert_within_tolerance(sample(row.output, x),
                                    1023 * pow(x / 1023.0, 10.0 / tenths) * (7 + tenths % 4) / 9,
                                    1023);
        row_free(&row);
    }
}

static void test_limits(gconstpointer level)
{
    static const double limits[] = {-3, 0, 0.5, 17.5, 18.5, 99.49, 254.6, 300, INFINITY, NAN};
    const guint n = G_N_ELEMENTS(limits);
    g_setenv("JITCV_CPU", level, TRUE);
    const Row row = row_new("param(a=0,b=1),expr(min(max(v,a),b))", layout_named("u16"), 400);
    for (guint i = 0; i < n * n; i++) {
        const double a = limits[i % n];
        const double b = limits[i / n];
        jitcv_stream_set_parameter(row.stream, 0, a);
        jitcv_stream_set_parameter(row.stream, 1, b);
        row_run(&row);
        for (gint x = 0; x < row.n; x++)
            g_assert_cmpfloat(sample(row.output, x), ==,
                              isnan(a) || isnan(b) ? 0 : CLAMP(rint(MIN(MAX(x, a), b)), 0, 65535));
    }
    row_free(&row);
}

static void test_scaled_comparisons(gconstpointer level)
{
    g_setenv("JITCV_CPU", level, TRUE);
    for (gint bound = -4; bound <= 4; bound++) {
        g_autofree char *text = g_strdup_printf(
            "expr((v-9)*3),expr((v<%d)+2*(v<=%d)+4*(v>%d)+8*(v>=%d))", bound, bound, bound, bound);
        const Row row = row_new(text, layout_named("u16"), 20);
        row_run(&row);
        for (gint x = 0; x < row.n; x++) {
            const gint scaled = (x - 9) * 3;
            g_assert_cmpfloat(sample(row.output, x), ==,
                              scaled < bound    ? 1 + 2
                              : scaled == bound ? 2 + 8
                                                : 4 + 8);
        }
        row_free(&row);
    }
}

static void test_deep_tables(gconstpointer level)
{
    JitcvLayout ten_bits = layout_named("GRAY16_LE");
    ten_bits.depth = 10;
    g_setenv("JITCV_CPU", level, TRUE);
    /* Results of 8 and of 10 bits take different tables. */
    for (gint top = 200; top <= 1000; top += 800) {
        g_autofree char *text = g_strdup_printf("param(p=1),expr(%d*abs(sin(v*p)))", top);
        const Row row = row_new(text, ten_bits, 1024);
        for (gint eighths = 1; eighths < 9; eighths++) {
            jitcv_stream_set_parameter(row.stream, 0, eighths / 8.0);
            row_run(&row);
            for (gint x = 0; x < 1024; x++)
                assert_within_tolerance(sample(row.output, x), top * fabs(sin(x * eighths / 8.0)),
                                        top);
        }
        row_free(&row);
    }
}

/* The planes share one table, which must follow the parameter in each of them. */
static void test_shared_tables(gconstpointer level)
{
    g_setenv("JITCV_CPU", level, TRUE);
    const Row row = row_new("param(g=1),gamma(g)", layout_named("GBR_10LE"), 1024);
    for (guint i = 0; i < 3 * 1024; i++)
        sample_write(frame_sample(row.input, i / 1024, i % 1024, 0), JITCV_U16, i % 1024);
    for (gint halves = 1; halves < 7; halves++) {
        jitcv_stream_set_parameter(row.stream, 0, halves / 2.0);
        row_run(&row);
        for (guint i = 0; i < 3 * 1024; i++)
            assert_within_tolerance(
                (double)sample_read(frame_sample(row.output, i / 1024, i % 1024, 0), JITCV_U16),
                1023 * pow(i % 1024 / 1023.0, 2.0 / halves), 1023);
    }
    row_free(&row);
}

/* A table's steps are exact even where a double would not be. */
static void test_wide_tables(gconstpointer level)
{
    g_setenv("JITCV_CPU", level, TRUE);
    const Row row = row_new("expr((v*(2^55+1))%251*1.5)", layout_named("u8"), 256);
    row_run(&row);
    for (gint x = 0; x < 256; x++)
        g_assert_cmpfloat(
            sample(row.output, x), ==,
            MIN(rint((double)((guint64)x * ((G_GUINT64_CONSTANT(1) << 55) + 1) % 251) * 1.5), 255));
    row_free(&row);
}

static void assert_powers(const Row *row, double factor, gint black, double y)
{
    row_run(row);
    for (gint x = 0; x < row->n; x++) {
        const double exact = pow(MAX(x - black, 0) * factor, y);
        const double found = sample(row->output, x);
        if (found != (float)exact && !(isnan(exact) && isnan(found)) &&
            !(fabs(found - exact) <= 1e-5 * MAX(exact, FLT_MIN)))
            g_error("the power %g of sample %d is %.9g, not %.9g", y, x, found, exact);
    }
}

static void test_powers(gconstpointer level)
{
    /* On both sides of each end of the exponents that a table serves. */
    static const double exponents[] = {0x1p-140, 0x1p-10, 0.25, 0.375, 0.4375,  1,
                                       1.5,      2.25,    3.5,  4,     4.125,   5.625,
                                       0,        -0.25,   -2,   NAN,   INFINITY};
    static const struct {
        const char *base;
        double factor;
        gint black;
    } bases[] = {{"v", 1}, {"v/65536", 0x1p-16}, {"max(0,(v-4096)*3/2^17)", 0x3p-17, 4096}};
    g_setenv("JITCV_CPU", level, TRUE);
    for (guint b = 0; b < G_N_ELEMENTS(bases); b++) {
        g_autofree char *text = g_strdup_printf("param(p=1),expr(pow(%s,p))", bases[b].base);
        const Row steered = row_to(text, layout_named("u16"), layout_named("f32"), 65536);
        for (guint i = 0; i < G_N_ELEMENTS(exponents); i++) {
            jitcv_stream_set_parameter(steered.stream, 0, exponents[i]);
            assert_powers(&steered, bases[b].factor, bases[b].black, exponents[i]);
        }
        row_free(&steered);
        for (gint eighths = -5; eighths < 48; eighths += 8) {
            g_autofree char *fixed = g_strdup_printf("expr(pow(%s,%d/8))", bases[b].base, eighths);
            const Row row = row_to(fixed, layout_named("u16"), layout_named("f32"), 65536);
            assert_powers(&row, bases[b].factor, bases[b].black, eighths / 8.0);
            row_free(&row);
        }
    }
}

/* A cast that overflows is no factor that a later one could undo. */
static void test_power_of_an_overflow(gconstpointer level)
{
    g_setenv("JITCV_CPU", level, TRUE);
    const Row row = row_to("scale(1.5e35),cast(f32),scale(1e-35),pow(0.3)", layout_named("u16"),
                           layout_named("f32"), 4000);
    row_run(&row);
    g_assert_cmpfloat_with_epsilon(sample(row.output, 2000), pow(3000, 0.3), 1e-4);
    g_assert_cmpfloat(sample(row.output, 3000), ==, INFINITY);
    row_free(&row);
}

static double by_library(const char *name, double x, double y)
{
    switch (name[0]) {
    case 'p':
        return pow(x, y);
    case 'e':
        return exp(x);
    case 'l':
        return log(x);
    case 's':
        return sin(x);
    case 'c':
        return cos(x);
    default:
        return fmod(x, y);
    }
}

static void test_elementary(gconstpointer level)
{
    static const double special[] = {0,       -0.0,     1,         -1,  -2,   1e-42, FLT_MIN,
                                     FLT_MAX, INFINITY, -INFINITY, NAN, 88.7, -103,  1e7};
    static const struct {
        const char *text;
        double y;
    } cases[] = {{"exp(v)"},
                 {"log(v)"},
                 {"sin(v)"},
                 {"cos(v)"},
                 {"pow(v,0.4375)", 0.4375},
                 {"pow(v,-1.25)", -1.25},
                 {"pow(v,5.75)", 5.75},
                 {"pow(v,p)", 2.25},
                 {"pow(v,p)", -3},
                 {"pow(v,p)", 0},
                 {"pow(v,p)", 700.5},
                 {"pow(v,p)", NAN},
                 {"(v%p)", 0.375},
                 {"(v%p)", -1e-3F},
                 {"(v%p)", 0}};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_setenv("JITCV_CPU", level, TRUE);
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdup_printf("param(p=0),expr(%s)", cases[i].text);
        const Row row = row_new(text, layout_named("f32"), 60000);
        for (gint64 x = 0; x < row.n; x++) {
            const double spread[] = {exp2(g_rand_double_range(random, -130, 128)),
                                     g_rand_double_range(random, -110, 110),
                                     g_rand_double_range(random, 0.8, 1.2),
                                     g_rand_double_range(random, -4e4, 4e4)};
            sample_write(frame_sample(row.input, 0, x, 0), JITCV_F32,
                         x % 97 ? spread[x % 4] : special[x / 97 % G_N_ELEMENTS(special)]);
        }
        jitcv_stream_set_parameter(row.stream, 0, cases[i].y);
        row_run(&row);
        const char kind = cases[i].text[0];
        for (gint64 x = 0; x < row.n; x++) {
            const double exact = by_library(cases[i].text, sample(row.input, x), cases[i].y);
            const double found = sample(row.output, x);
            const double least = kind == 'l' || kind == 's' || kind == 'c' ? 1 : FLT_MIN;
            if (found != (float)exact && !(isnan(exact) && isnan(found)) &&
                !(kind != '(' && fabs(found - exact) <= 1e-5 * MAX(fabs(exact), least)))
                g_error("%s of %.9g with p=%g is %.9g, not %.9g", cases[i].text,
                        sample(row.input, x), cases[i].y, found, exact);
        }
        row_free(&row);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {{"lines", test_lines},
                 {"ramps", test_ramps},
                 {"curves", test_curves},
                 {"limits", test_limits},
                 {"scaled-comparisons", test_scaled_comparisons},
                 {"deep-tables", test_deep_tables},
                 {"shared-tables", test_shared_tables},
                 {"wide-tables", test_wide_tables},
                 {"powers", test_powers},
                 {"power-of-an-overflow", test_power_of_an_overflow},
                 {"elementary", test_elementary}};
    g_test_init(&argc, &argv, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(tests) * G_N_ELEMENTS(levels); i++) {
        const char *level = levels[i % G_N_ELEMENTS(levels)];
        g_autofree char *path =
            g_strdup_printf("/%s/%s", tests[i / G_N_ELEMENTS(levels)].name, level);
        g_test_add_data_func(path, level, tests[i / G_N_ELEMENTS(levels)].run);
    }
    return g_test_run();
}
