/* Applies a chain to matrices of any type, compiling on demand.
 *
 * Wherever a call takes `inputs`, that is an array of `n_inputs` matrices: in0, in1, and so on.
 * Each has as many frames as the first, or one frame that serves them all. Their memory is only
 * read, and is not used after the call returns. */
#pragma once

#include <jitcv/matrix.h>
#include <jitcv/stream.h>

G_BEGIN_DECLS

/* A chain with its parameters, and with the state of one sequence of frames: `prev`, running
 * values and `n` carry on from call to call. One thread at a time may use a function; different
 * functions are independent, and share compiled code. */
typedef struct JitcvFunction JitcvFunction;

/* Parses the chain and compiles nothing. Free the function with jitcv_function_free(). */
JITCV_API JitcvFunction *jitcv_function_new(const char *text, GError **error);
JITCV_API void jitcv_function_free(JitcvFunction *function);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitcvFunction, jitcv_function_free)

/* Returns the result in a new matrix of the chain's result type, to free with
 * jitcv_matrix_free(). It compiles if the inputs' types and channels are new to the process. */
JITCV_API JitcvMatrix *jitcv_function_apply(JitcvFunction *function, const JitcvMatrix *inputs,
                                            guint n_inputs, GError **error);

/* Stores the result in the caller's matrix, rounded and saturated to its type, and allocates
 * nothing once it has run on these types and sizes. `output` has the sizes that
 * jitcv_function_query() gives, and its `order` is ignored. It may be the very memory of an input,
 * but may not partly overlap one. It may be NULL if the chain only measures. */
JITCV_API gboolean jitcv_function_apply_into(JitcvFunction *function, const JitcvMatrix *inputs,
                                             guint n_inputs, const JitcvMatrix *output,
                                             GError **error);

/* Sets `shape` to the matrix that jitcv_function_apply() would return, with NULL data. It compiles
 * nothing, and reads neither the inputs' data nor their row and frame strides. */
JITCV_API gboolean jitcv_function_query(JitcvFunction *function, const JitcvMatrix *inputs,
                                        guint n_inputs, JitcvMatrix *shape, GError **error);

/* Sets a number that the chain declares with `param`. This never causes a compile. */
JITCV_API gboolean jitcv_function_set_parameter(JitcvFunction *function, const char *name,
                                                double value, GError **error);

/* Reads a number that `measure` or `letterbox` reported for one frame of the last call. */
JITCV_API gboolean jitcv_function_get_measure(const JitcvFunction *function, const char *name,
                                              gsize frame, double *value, GError **error);

/* The chain's `t` is `seconds` on the next frame, and grows by `frame_duration` with each frame.
 * Both start as 0. */
JITCV_API void jitcv_function_set_time(JitcvFunction *function, double seconds,
                                       double frame_duration);

/* 0, the default, uses as many threads as help; 1 uses the caller's alone. */
JITCV_API void jitcv_function_set_threads(JitcvFunction *function, guint n_threads);

/* Starts a new sequence: forgets state and sets `n` to 0. A change of the matrices' types or sizes
 * forgets state too, but leaves `n`. */
JITCV_API void jitcv_function_reset(JitcvFunction *function);

/* The chain, which names the parameters and measures. It belongs to the function. */
JITCV_API JitcvChain *jitcv_function_get_chain(const JitcvFunction *function);

/* How many of this function's calls have compiled code, rather than found it cached. */
JITCV_API guint64 jitcv_function_count_compiles(const JitcvFunction *function);

/* The backend and any warning about the chain in the last call, or NULL if that failed or there
 * was none. It is valid until the function is next applied. */
JITCV_API const JitcvStreamInfo *jitcv_function_get_info(const JitcvFunction *function);

G_END_DECLS
