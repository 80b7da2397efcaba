/* There are two caches. Programs are found by chain text and layouts, which is quick. Code is found
 * by what its loops do, so another spelling, or a colour matrix that goes unread, compiles nothing.
 * Both keys are whole descriptions rather than hashes of them. */
#include "runtime/program.h"

#include "library/chain.h"
#include "runtime/cache.h"
#include "runtime/pick.h"

enum {
    MOST_CACHED = 256,
    MOST_CACHED_BYTES = 64 << 20,
    BYTES_PER_NODE = 256
};

static Cache programs = {g_atomic_rc_box_acquire, (GDestroyNotify)program_unref, MOST_CACHED,
                         MOST_CACHED_BYTES};
static Cache codes = {g_atomic_rc_box_acquire, (GDestroyNotify)code_unref, MOST_CACHED,
                      MOST_CACHED_BYTES};

static void clear_program(gpointer data)
{
    Program *program = data;
    g_clear_pointer(&program->code, code_unref);
    plan_free(program->plan);
    g_free(program->lanes);
    g_free(program->fallback);
}

void program_unref(Program *program)
{
    g_atomic_rc_box_release_full(program, clear_program);
}

/* What both keys start with. A NULL target stands for the interpreter. */
static GString *describe_layouts(const JitcvChain *chain, const JitcvSignature *signature,
                                 const JitcvLayout *output, const Target *target,
                                 gboolean with_colorimetry)
{
    GString *key = g_string_new_len((const char *)&target, sizeof(const Target *));
    for (guint i = 0; i <= signature->n_inputs; i++) {
        const JitcvLayout *layout = i < signature->n_inputs ? &signature->inputs[i] : output;
        if (layout != output && !(jitcv_chain_inputs_read(chain) >> i & 1))
            continue;
        const double colorimetry[] = {layout->full_range != 0, layout->kr, layout->kb,
                                      layout->interlaced != 0};
        g_string_append_c(key, (char)(layout == output ? 'o' : '0' + i));
        layout_describe(layout, key);
        if (with_colorimetry)
            g_string_append_len(key, (const char *)colorimetry, sizeof colorimetry);
    }
    return key;
}

static Code *find_code(const JitcvChain *chain, const Program *program, const Target *target,
                       gboolean *compiled, GError **error)
{
    const Plan *plan = program->plan;
    g_autoptr(GString) key =
        describe_layouts(chain, &plan->outline->signature, &plan->outline->output, target, FALSE);
    FOR_EACH (const Stage, stage, plan->stages) {
        g_string_append_len(key, (const char *)&program->lanes[stage->id], sizeof(guint));
        stage_append_key(stage, key);
    }
    Code *code = cache_find(&codes, key);
    *compiled = code == NULL;
    if (!code && (code = code_compile(plan, program->lanes, target, error)))
        cache_add(&codes, key, code, key->len);
    return code;
}

static Program *make_program(const JitcvChain *chain, const JitcvSignature *signature,
                             const JitcvLayout *output, const Target *target, gboolean *compiled,
                             GError **error)
{
    Outline *outline = chain_outline(chain, signature, output, target == NULL, error);
    if (!outline)
        return NULL;
    Program *program = g_atomic_rc_box_new0(Program);
    program->plan = plan_new(outline, target ? target_lowering(target) : LOWERING_NONE);
    program->lanes = codegen_choose_lanes(program->plan, target);
    program->backend = target ? JITCV_BACKEND_LLVM : JITCV_BACKEND_INTERPRETER;
    const Isa isa = target ? target->isa : ISA_GENERIC;
    program->pick_bytes = isa == ISA_AVX512_VBMI ? WIDE_PICK_BYTES
                          : isa >= ISA_AVX2      ? WORD_PICK_BYTES
                                                 : PICK_BYTES;
    g_autoptr(GError) refusal = NULL;
    program->code = find_code(chain, program, target, compiled, &refusal);
    if (program->code)
        return program;
    program_unref(program);
    program = make_program(chain, signature, output, NULL, compiled, error);
    program->fallback = g_strdup(refusal->message);
    return program;
}

static gboolean choose_target(const Target **target, GError **error)
{
    const char *backend = g_getenv("JITCV_BACKEND");
    if (backend && g_ascii_strcasecmp(backend, "interpreter") == 0)
        return TRUE;
    if (backend && *backend && g_ascii_strcasecmp(backend, "llvm") != 0) {
        g_set_error_literal(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                            "JITCV_BACKEND is llvm or interpreter");
        return FALSE;
    }
    return (*target = target_find(NULL, FALSE, error)) != NULL;
}

Program *program_get(const JitcvChain *chain, const JitcvSignature *signature,
                     const JitcvLayout *output, gboolean *compiled, GError **error)
{
    const Target *target = NULL;
    if (!choose_target(&target, error) || !chain_check_signature(chain, signature, output, error))
        return NULL;
    g_autoptr(GString) key = describe_layouts(chain, signature, output, target, TRUE);
    const char flags[] = {(char)signature->n_inputs, (char)!signature->batched,
                          (char)!signature->large, (char)!signature->keep_video_type};
    g_string_append(g_string_append_len(key, flags, sizeof flags), chain_text(chain));
    Program *program = cache_find(&programs, key);
    *compiled = FALSE;
    if (!program && (program = make_program(chain, signature, output, target, compiled, error)))
        cache_add(&programs, key, program,
                  (gsize)graph_count_nodes(program->plan->outline->graph) * BYTES_PER_NODE);
    return program;
}

char *jitcv_chain_list(JitcvChain *chain, const JitcvSignature *signature,
                       const JitcvLayout *output, JitcvListing listing, const char *cpu,
                       GError **error)
{
    g_return_val_if_fail(chain != NULL && signature != NULL && output != NULL, NULL);
    const Target *target = target_find(cpu, TRUE, error);
    Outline *outline = target ? chain_outline(chain, signature, output, FALSE, error) : NULL;
    if (!outline)
        return NULL;
    Plan *plan = plan_new(outline, target_lowering(target));
    g_autofree guint *lanes = codegen_choose_lanes(plan, target);
    char *text = NULL;
    if (listing == JITCV_LISTING_PLAN) {
        text = plan_print(plan, lanes);
    } else {
        g_autoptr(GBytes) bytes =
            codegen_emit(plan, lanes, target, listing == JITCV_LISTING_IR ? EMIT_IR : EMIT_ASSEMBLY,
                         "region", NULL, error);
        text = bytes ? g_strndup(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    }
    plan_free(plan);
    return text;
}
