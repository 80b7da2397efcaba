/* A chain compiled for given matrix types, which any number of threads may run at once. */
#pragma once

#include <jitcv/function.h>

G_BEGIN_DECLS

/* It keeps nothing from run to run: the frames of one run are a whole sequence. */
typedef struct JitcvKernel JitcvKernel;

/* Compiles the function's chain for the types, channels, order and arrangement of the matrices,
 * whose data is not read. A NULL `output` stands for what jitcv_function_query() gives.
 *
 * The kernel runs on other sizes too, with two exceptions: a side above JITCV_SMALL_SIDE needs an
 * example with one, and reducing several frames needs an example with several.
 *
 * It copies the function's parameters and thread count, and may outlive the function. */
JITCV_API JitcvKernel *jitcv_kernel_new(const JitcvFunction *function, const JitcvMatrix *inputs,
                                        guint n_inputs, const JitcvMatrix *output, GError **error);

/* No thread may still be running it. It accepts NULL. */
JITCV_API void jitcv_kernel_free(JitcvKernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitcvKernel, jitcv_kernel_free)

/* What may differ from run to run. Start from a zeroed structure. Parameters and measures are in
 * the order of the chain's text (see chain.h). */
typedef struct {
    const double *parameters; /* one for each parameter, or NULL for the kernel's own */
    double *measures;         /* room for every measure of every frame, frame by frame, or NULL */
    guint64 frame_number;     /* `n` on the first frame */
    double time;              /* `t` on the first frame */
    double frame_duration;
} JitcvRun;

/* As jitcv_function_apply_into(), but it never compiles: other types are an error. `run` may be
 * NULL. Each of the runs in progress at one time borrows its own scratch memory from the kernel, so
 * nothing is allocated unless the size changes or more threads overlap than ever did before. */
JITCV_API gboolean jitcv_kernel_run(JitcvKernel *kernel, const JitcvMatrix *inputs, guint n_inputs,
                                    const JitcvMatrix *output, const JitcvRun *run, GError **error);

G_END_DECLS
