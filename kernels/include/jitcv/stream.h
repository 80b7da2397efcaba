/* Runs a chain on a sequence of frames, in any layout. */
#pragma once

#include <jitcv/chain.h>

G_BEGIN_DECLS

/* Compiled code, which is shared, with one sequence's parameters, state and scratch memory. One
 * thread at a time may use a stream; different streams are independent. */
typedef struct JitcvStream JitcvStream;

/* Compiles the chain, or finds its code in the process's cache. `output` must be able to hold the
 * result (see JitcvResult); YUV output is converted to the matrix and range that it names. */
JITCV_API JitcvStream *jitcv_stream_new(JitcvChain *chain, const JitcvSignature *signature,
                                        const JitcvLayout *output, GError **error);
JITCV_API void jitcv_stream_free(JitcvStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitcvStream, jitcv_stream_free)

typedef enum {
    JITCV_BACKEND_LLVM,
    JITCV_BACKEND_INTERPRETER,
} JitcvBackend;

typedef struct {
    JitcvResult result;
    /* The output would be the first input's bytes: jitcv_stream_push() takes a NULL output. */
    gboolean passthrough;
    /* The output may be the very memory of the first input, with the same strides. Apart from
     * that, an output must never overlap an input. */
    gboolean in_place;
    gboolean compiled;    /* making this stream compiled code, rather than finding it cached */
    guint64 compile_time; /* in nanoseconds, if it did */
    JitcvBackend backend;
    const char *fallback; /* why the interpreter runs though it was not asked for, or NULL */
    const char *warning;  /* a likely mistake in the chain, with its cure, or NULL */
} JitcvStreamInfo;

/* Valid, with its strings, for as long as the stream is. */
JITCV_API const JitcvStreamInfo *jitcv_stream_info(const JitcvStream *stream);

/* 0, the default, uses as many threads as help; 1 uses the caller's alone. */
JITCV_API void jitcv_stream_set_threads(JitcvStream *stream, guint n_threads);

/* These take effect on the next frame and never compile. `seconds` is the chain's `t`. */
JITCV_API void jitcv_stream_set_parameter(JitcvStream *stream, guint index, double value);
JITCV_API void jitcv_stream_set_time(JitcvStream *stream, double seconds);

/* Bit i says that frames of input i are progressive from now on, though its layout is interlaced.
 */
JITCV_API void jitcv_stream_set_progressive(JitcvStream *stream, guint inputs);

/* The chain's `n` on the next frame. It starts at 0 and each frame adds 1. */
JITCV_API void jitcv_stream_set_frame_number(JitcvStream *stream, guint64 number);

/* Forgets state between frames and any unfinished batch, and sets `n` to 0. A change of an input's
 * size forgets them too, but leaves `n`. */
JITCV_API void jitcv_stream_reset(JitcvStream *stream);

/* Runs one frame. `inputs` has one image for each input of the signature, and `output` has the size
 * that jitcv_chain_geometry() gives. It is NULL if the result reduces frames. Memory is allocated
 * only on the first frame of a size. On failure the output's contents are unspecified. */
JITCV_API gboolean jitcv_stream_push(JitcvStream *stream, const JitcvImage *inputs,
                                     const JitcvImage *output, GError **error);

/* For a result that reduces frames: writes the output for the one or more frames pushed since the
 * last call, and starts a new batch. */
JITCV_API gboolean jitcv_stream_finish(JitcvStream *stream, const JitcvImage *output,
                                       GError **error);

/* These describe the last frame that ran. The totals are a single-pixel result's channels. */
JITCV_API double jitcv_stream_get_measure(const JitcvStream *stream, guint index);
JITCV_API double jitcv_stream_get_total(const JitcvStream *stream, guint channel);
JITCV_API void jitcv_stream_get_geometry(const JitcvStream *stream, JitcvGeometry *geometry);

typedef enum {
    JITCV_LISTING_PLAN, /* regions, value ranges, lane types, tables and scratch rows */
    JITCV_LISTING_IR,
    JITCV_LISTING_ASSEMBLY,
} JitcvListing;

/* Text about the code for a chain, to free with g_free(); its form may change between releases.
 * `cpu` is NULL for the CPU in use, a value of JITCV_CPU, or "aarch64". The code is not run, so
 * `cpu` may be above the host. */
JITCV_API char *jitcv_chain_list(JitcvChain *chain, const JitcvSignature *signature,
                                 const JitcvLayout *output, JitcvListing listing, const char *cpu,
                                 GError **error);

G_END_DECLS
