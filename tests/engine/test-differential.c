/* Random chains, layouts, sizes and strides, on every backend and CPU level, against the oracle.
 * JITCV_CASES sets the number for each, and JITCV_FIRST_CASE where they start. */
#include "random-chain.h"
#include "trial.h"

enum {
    USUAL_CASES = 220,
    SIZES_PER_CHAIN = 2
};

static guint number_from(const char *variable, guint fallback)
{
    const char *text = g_getenv(variable);
    return text ? (guint)g_ascii_strtoull(text, NULL, 10) : fallback;
}

static JitcvLayout random_layout(GRand *random, GString *story)
{
    static const guint channels[] = {1, 1, 1, 2, 3, 3, 3, 4, 4, 5, 6, 19};
    if (g_rand_int_range(random, 0, 3)) {
        const NamedLayout *named =
            &video_layouts[g_rand_int_range(random, 0, (gint32)n_video_layouts)];
        JitcvLayout layout = named->layout;
        layout.interlaced = g_rand_int_range(random, 0, 4) == 0;
        g_string_append_printf(story, " %s%s", layout.interlaced ? "interlaced " : "", named->name);
        return layout;
    }
    const JitcvLayout layout = {.type = sample_types[g_rand_int_range(random, 0, 12)],
                                .channels =
                                    channels[g_rand_int_range(random, 0, G_N_ELEMENTS(channels))],
                                .planar = g_rand_int_range(random, 0, 4) == 0};
    g_string_append_printf(story, " %sx%u%s", jitcv_type_name(layout.type), layout.channels,
                           layout.planar ? " planar" : "");
    return layout;
}

static JitcvLayout choose_output(const Trial *trial, const JitcvResult *result, GRand *random,
                                 GString *story)
{
    const JitcvLayout *input = &trial->signature.inputs[0];
    const gboolean video = result->depth && result->model != JITCV_MODEL_PLAIN;
    const NamedLayout *other = &video_layouts[g_rand_int_range(random, 0, (gint32)n_video_layouts)];
    g_string_append(story, " to");
    if (video && other->layout.depth == result->depth) {
        g_string_append_printf(story, " %s", other->name);
        return other->layout;
    }
    const gboolean same = video && input->depth == result->depth;
    g_string_append(story, same ? " the same" : " a matrix");
    return same ? *input : result->plain;
}

/* Returns the number of sizes that the chain suited. */
static guint run_case(guint number, Coverage *coverage)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(number);
    g_autofree char *text = random_chain(random);
    g_autoptr(GString) story = g_string_new(NULL);
    g_string_printf(story, "case %u: %s on", number, text);
    g_autoptr(JitcvChain) chain = jitcv_chain_parse(text, -1, NULL);
    Trial trial = {chain,
                   {2, .batched = g_rand_boolean(random),
                    .large = g_rand_int_range(random, 0, 8) == 0, .keep_video_type = TRUE}};
    trial.signature.inputs[0] = trial.signature.inputs[1] = random_layout(random, story);
    if (g_rand_int_range(random, 0, 3) == 0)
        trial.signature.inputs[1] = random_layout(random, story);
    JitcvResult result;
    if (!chain || !jitcv_chain_infer(chain, &trial.signature, &result, NULL))
        return 0;
    trial.output = choose_output(&trial, &result, random, story);
    trial.n_frames = result.stateful || result.reduces_frames ? 3 : 1;
    guint suited = 0;
    for (guint i = 0; i < number_from("JITCV_SIZES", SIZES_PER_CHAIN); i++) {
        trial.width = (gsize)g_rand_int_range(random, 1,
                                              i % 2 ? 8 : (gint32)number_from("JITCV_WIDEST", 200));
        trial.height = (gsize)g_rand_int_range(random, 1, i % 2 ? 80 : 4);
        const JitcvImage sizes[] = {{trial.width, trial.height}, {trial.width, trial.height}};
        JitcvGeometry geometry;
        if (!jitcv_chain_geometry(chain, &trial.signature, sizes, &geometry, NULL))
            continue;
        if (g_test_verbose())
            g_printerr("%s\n", story->str);
        g_autofree char *fault = trial_run(&trial, random, coverage);
        suited++;
        if (fault) {
            g_test_message("%s, %" G_GSIZE_FORMAT "x%" G_GSIZE_FORMAT ": %s", story->str,
                           trial.width, trial.height, fault);
            g_test_fail();
            break;
        }
    }
    return suited;
}

static void test_level(gconstpointer data)
{
    static guint next;
    const char *level = data;
    const guint n_cases = number_from("JITCV_CASES", USUAL_CASES);
    const guint first = number_from("JITCV_FIRST_CASE", 0) + n_cases * next++;
    const gboolean interprets = g_str_equal(level, "interpreter");
    g_setenv("JITCV_BACKEND", interprets ? level : "llvm", TRUE);
    g_setenv("JITCV_CPU", interprets ? "native" : level, TRUE);
    Coverage coverage = {0};
    guint ran = 0;
    for (guint number = first; number < first + n_cases; number++)
        ran += run_case(number, &coverage);
    g_test_message("%u trials, %" G_GUINT64_FORMAT " samples, %" G_GUINT64_FORMAT
                   " of them held closely",
                   ran, coverage.samples, coverage.tight);
    /* Most chains must have run, and the oracle must have had something to say. */
    g_assert_cmpuint(ran, >=, n_cases);
    g_assert_cmpuint(coverage.tight, >=, coverage.samples * 3 / 4);
}

/* Each kind of loop ends its rows in its own way: flat, in phases, picked, padded, reducing, with
 * lanes out of order, with whole pixels in lanes, and with phases that join early. */
static void test_widths(void)
{
    static const char *const chains[] = {"scale(2)",
                                         "yuv,add(9)",
                                         "gaussian(3)",
                                         "resize(width*0.7,3)",
                                         "sum(channels=false)",
                                         "gamma(2),expr(max(v,v.b))",
                                         "expr(v*v.g/200)",
                                         "rgb,normalize(9,2),tensor(nchw)"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Coverage coverage = {0};
    g_unsetenv("JITCV_BACKEND");
    g_unsetenv("JITCV_CPU");
    for (guint i = 0; i < G_N_ELEMENTS(chains) * n_video_layouts; i++) {
        const NamedLayout *named = &video_layouts[i % n_video_layouts];
        g_autoptr(JitcvChain) chain = jitcv_chain_parse(chains[i / n_video_layouts], -1, NULL);
        Trial trial = {chain, {1, {named->layout}}, named->layout, .n_frames = 1};
        JitcvResult result;
        g_assert_true(jitcv_chain_infer(chain, &trial.signature, &result, NULL));
        trial.output = result.reduced || result.tensor ? result.plain : named->layout;
        for (trial.width = 1; trial.width <= 130; trial.width++) {
            trial.height = 1 + trial.width % 3;
            g_autofree char *fault = trial_run(&trial, random, &coverage);
            if (fault)
                g_error("%s on %s at width %" G_GSIZE_FORMAT ": %s", chains[i / n_video_layouts],
                        named->name, trial.width, fault);
        }
    }
    g_assert_cmpuint(coverage.tight, >=, coverage.samples * 9 / 10);
}

/* Which of two zeros is the least depends on the order that they are met in. */
static void test_signed_zeros(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(JitcvChain) chain = jitcv_chain_parse("expr(abs(v) < 1 ? v*0 : 1),min", -1, NULL);
    Coverage coverage = {0};
    g_unsetenv("JITCV_BACKEND");
    g_unsetenv("JITCV_CPU");
    Trial trial = {
        chain, {1, {layout_named("f32")}}, layout_named("f32"), .height = 9, .n_frames = 1};
    for (trial.width = 1; trial.width <= 130; trial.width++) {
        g_autofree char *fault = trial_run(&trial, random, &coverage);
        g_assert_cmpstr(fault, ==, NULL);
    }
}

int main(int argc, char **argv)
{
    static const char *const levels[] = {"native",    "x86-64",    "x86-64-v2",
                                         "x86-64-v3", "x86-64-v4", "interpreter"};
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (guint i = 0; i < G_N_ELEMENTS(levels); i++) {
        g_autofree char *path = g_strconcat("/random/", levels[i], NULL);
        g_test_add_data_func(path, levels[i], test_level);
    }
    g_test_add_func("/widths", test_widths);
    g_test_add_func("/signed-zeros", test_signed_zeros);
    return g_test_run();
}
