/* Searches generated assembly for the instructions that each fast path exists to reach. */
#include "frames.h"
#include "random-chain.h"

#include <jitcv/stream.h>

static const char *const cpus[] = {"x86-64-v2", "x86-64-v3", "x86-64-v4+vbmi", "aarch64"};

/* A pattern for each CPU. One that starts with "!" must not match. */
typedef struct {
    const char *name;
    const char *chain;
    const char *format;
    const char *patterns[G_N_ELEMENTS(cpus)];
} Expectation;

/* clang-format off */
static const Expectation expectations[] = {
    {"saturating-add", "scale(2),clamp(0,255)", "RGB",
     {"paddusb", "vpaddusb.*ymm", "vpaddusb.*zmm", "uqadd\\s+v\\d+\\.16b"}},
    {"line", "scale(1.37),add(-12)", "RGB",
     {"pmulhuw", "vpmulhuw.*ymm", "vperm[it]2b.*zmm", "umull2?\\s+v\\d+\\.4s"}},
    {"byte-table", "gamma(2.2)", "RGB",
     {"pshufb", "vpshufb.*ymm", "vperm[it]2b.*zmm", "tbx\\s+v\\d+\\.16b"}},
    {"curve", "yuv,gamma(2.2)", "I420_10LE",
     {"pmulhw", "vpmulhw.*ymm", "(?s)\\A(?=.*vpermw\\N*zmm).*vpmulhw\\N*zmm",
      "smull2?\\s+v\\d+\\.4s"}},
    {"deep-table-has-no-floats", "param(g=2),yuv,expr(min(pow(v,1/g),200))", "I420_10LE",
     {"!cvt", "!vcvt", "vperm[it]2w.*zmm", "!cvtf"}},
    {"fraction-table", "gamma(2.2),cast(f32)", "GRAY8",
     {"!mulps", "!vfmadd", "vperm[it]2w.*zmm", "!fmla"}},
    {"limits-have-no-floats", "param(a=9.5,b=99.5),clamp(a,b)", "RGB",
     {"!cvt", "!vcvt", "!vcvt", "!cvtf"}},
    {"rounding-before-erode", "scale(1.1),erode(3)", "GRAY8",
     {"pminub", "vpminub.*ymm", "vpminub.*zmm", "umin\\s+v\\d+\\.16b"}},
    {"resize", "resize(100,100)", "GRAY8",
     {"pmulhrsw", "vpmulhrsw.*ymm", "vpmulhrsw.*zmm", "sqrdmulh"}},
    {"formula-is-listed", "expr(v*sin(x/width)*cos(y/height))", "GRAY8",
     {"!addps", "!vfmadd", "!vfmadd", "!fmla"}},
    {"row-terms", "expr(v*(1-(x*x/3+y*y/3)/(width*width)))", "GRAY8",
     {"packuswb", "!vaddps", "!vaddps", "!fadd"}},
    {"ramp-has-no-floats", "param(g=1),scale(g)", "RGB",
     {"!cvt", "!vcvt", "!vcvt", "!cvtf"}},
    {"yuv-has-no-floats", "scale(2)", "I420",
     {"!cvt", "!vcvt", "!vcvt", "!cvtf"}},
    {"yuv-has-no-lanes-alone", "scale(2)", "YUY2",
     {"!p(ins|ext)r[bw]", "!vp(ins|ext)r[bw]", "!vp(ins|ext)r[bw]", "!umov"}},
    {"sum-has-no-lanes-alone", "sum(channels=false)", "RGB",
     {"!pinsrw", "!vpinsrw", "!vpinsrw", "uaddw2?\\s+v\\d+\\.8h"}},
    {"distance", "absdiff(in1),count(v>25)", "GRAY8",
     {"pmaxub|psubusb", "vpmaxub.*ymm", "vpmaxub.*zmm", "uabd\\s+v\\d+\\.16b"}},
    {"power", "pow(2.2)", "f32",
     {"mulps", "vfmadd\\d+ps.*ymm", "vfmadd\\d+ps.*zmm", "fmla\\s+v\\d+\\.4s"}},
    {"power-of-a-deep-sample", "param(g=2),gamma(g)", "GRAY16_LE",
     {"mulps", "vperm(ps|d)\\N*ymm", "vperm(ps|d)\\N*zmm", "fmla\\s+v\\d+\\.4s"}},
    {"adjacent-sums", "sobel", "GRAY8",
     {"pmaddubsw", "vpmaddubsw.*ymm", "vpmaddubsw.*zmm", "uaddl2?\\s+v\\d+\\.8h"}},
    {"interleaved", "gray", "RGB",
     {"!pinsrb", "!vpinsrb", "!vpinsrb", "ld3|tbl"}},
    {"median", "median(3)", "GRAY8",
     {"pminub", "vpminub.*ymm", "vpminub.*zmm", "umin\\s+v\\d+\\.16b"}},
    {"halves", "cast(f16)", "f32",
     {"!call", "vcvtps2ph.*ymm", "vcvtps2ph.*zmm", "fcvtn"}},
    {"streaming", "scale(1.5)", "f32",
     {"movntps", "vmovntps.*ymm", "vmovntps.*zmm", "stnp"}},
};
/* clang-format on */

/* NULL if the chain does not suit the layout. */
static char *assemble(const char *text, JitcvLayout layout, const char *cpu)
{
    g_autoptr(JitcvChain) chain = jitcv_chain_parse(text, -1, NULL);
    const JitcvSignature signature = {2, {layout, layout}, .keep_video_type = TRUE};
    JitcvResult result;
    if (!chain || !jitcv_chain_infer(chain, &signature, &result, NULL))
        return NULL;
    const gboolean same =
        result.model == layout.model && result.depth == layout.depth && result.depth;
    g_autoptr(GError) error = NULL;
    char *code = jitcv_chain_list(chain, &signature, same ? &layout : &result.plain,
                                  JITCV_LISTING_ASSEMBLY, cpu, &error);
    g_assert_no_error(error);
    return code;
}

static void test_expectation(gconstpointer data)
{
    const Expectation *expected = data;
    for (guint i = 0; i < G_N_ELEMENTS(cpus); i++) {
        g_autofree char *code = assemble(expected->chain, layout_named(expected->format), cpus[i]);
        const gboolean wanted = expected->patterns[i][0] != '!';
        g_assert_nonnull(code);
        if (g_regex_match_simple(expected->patterns[i] + !wanted, code, 0, 0) != wanted) {
            g_test_message("on %s the code does not fit %s", cpus[i], expected->patterns[i]);
            g_test_fail();
        }
    }
}

/* An instruction that a CPU lacks would abort here, and nothing would resolve a call to a symbol.
 */
static void test_any_chain(void)
{
    static const char *const others[] = {"x86-64", "x86-64-v4", "x86-64-v4+vbmi", "aarch64"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    guint assembled = 0;
    for (guint i = 0; i < 240; i++) {
        g_autofree char *text = random_chain(random);
        const JitcvLayout layout = i % 3 ? video_layouts[i % n_video_layouts].layout
                                         : layout_named(sample_type_names[i / 3 % 12]);
        g_autofree char *code =
            assemble(text, layout, others[g_rand_int_range(random, 0, G_N_ELEMENTS(others))]);
        assembled += code != NULL;
        if (code && g_regex_match_simple("\\s(callq?|bl)\\s+[a-z_]", code, 0, 0))
            g_error("%s calls a symbol", text);
    }
    g_assert_cmpuint(assembled, >, 150);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(expectations); i++) {
        g_autofree char *path = g_strconcat("/instructions/", expectations[i].name, NULL);
        g_test_add_data_func(path, &expectations[i], test_expectation);
    }
    g_test_add_func("/any-chain", test_any_chain);
    return g_test_run();
}
