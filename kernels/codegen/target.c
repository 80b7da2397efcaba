/* Which CPU code is made for. */
#include "codegen/emitter.h"

#include <llvm-c/TargetMachine.h>

#define X86 "x86_64-unknown-linux-gnu"

static const struct {
    const char *name;
    Target target;
    const char *needs; /* beyond the level before */
} levels[] = {
    {"x86-64", {X86, "x86-64", "", ISA_SSE2}, "sse2"},
    {"x86-64-v2", {X86, "x86-64-v2", "", ISA_SSE4}, "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3"},
    {"x86-64-v3", {X86, "x86-64-v3", "", ISA_AVX2}, "avx avx2 bmi bmi2 f16c fma lzcnt movbe"},
    {"x86-64-v4",
     {X86, "x86-64-v4", "", ISA_AVX512},
     "avx512f avx512bw avx512cd avx512dq avx512vl"},
    {"x86-64-v4+vbmi", {X86, "x86-64-v4", "+avx512vbmi", ISA_AVX512_VBMI}, "avx512vbmi"},
    {"aarch64", {"aarch64-unknown-linux-gnu", "generic", "+neon", ISA_NEON}, "neon"},
};

static gboolean has_features(char **present, const char *needs)
{
    g_auto(GStrv) names = g_strsplit(needs, " ", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *enabled = g_strconcat("+", *name, NULL);
        if (!g_strv_contains((const char *const *)present, enabled))
            return FALSE;
    }
    return TRUE;
}

static gpointer detect_host(gpointer unused G_GNUC_UNUSED)
{
    static Target host;
    host = (Target){LLVMGetDefaultTargetTriple(), LLVMGetHostCPUName(), LLVMGetHostCPUFeatures(),
                    ISA_GENERIC};
    g_auto(GStrv) present = g_strsplit(host.features, ",", -1);
    if (g_str_has_prefix(host.triple, "aarch64"))
        host.isa = ISA_NEON;
    for (guint i = 0;
         g_str_has_prefix(host.triple, "x86_64") && has_features(present, levels[i].needs); i++)
        host.isa = levels[i].target.isa;
    return &host;
}

const Target *target_find(const char *name, gboolean listing, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const Target *host = g_once(&once, detect_host, NULL);
    listing = listing && name;
    name = name ? name : g_getenv("JITCV_CPU");
    if (!name || !*name || g_ascii_strcasecmp(name, "native") == 0)
        return host;
    for (guint i = 0; i < G_N_ELEMENTS(levels); i++) {
        const Target *target = &levels[i].target;
        if (g_ascii_strcasecmp(name, levels[i].name) == 0)
            return listing || (target->isa >= ISA_SSE2 && target->isa <= host->isa) ? target : host;
    }
    g_autofree char *shown = g_utf8_make_valid(name, -1);
    g_set_error(
        error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
        "there is no CPU '%s'; JITCV_CPU is x86-64, x86-64-v2, x86-64-v3, x86-64-v4 or native",
        shown);
    return NULL;
}

Lowering target_lowering(const Target *target)
{
    return target->isa == ISA_AVX512_VBMI ? LOWERING_TABLES
           : target->isa >= ISA_AVX2      ? LOWERING_SMALL_TABLES
                                          : LOWERING_ARITHMETIC;
}

guint target_vector_bits(const Target *target)
{
    return target->isa >= ISA_AVX512 ? 512 : target->isa == ISA_AVX2 ? 256 : 128;
}
