/* Builds a chain's graph one step at a time. After an error, building goes on with harmless values
 * and the first error is reported at the end, so kernels need not check after every call. */
#pragma once

#include "graph/arithmetic.h"
#include "graph/outline.h"
#include "library/colour.h"
#include "library/step.h"

typedef struct {
    const char *name;
    double fallback;
} Parameter;

struct Builder {
    Graph *graph;
    Outline *outline;
    const char *text;
    const Step *step;
    GError *error;

    Picture picture;
    Picture before; /* this step, and before any conversion that it made */
    JitcvModel origin;
    gboolean ordered; /* the order of the channels was chosen, so store them as they are */
    gboolean planar;
    gboolean closing;       /* frames have been reduced */
    gboolean holds_indices; /* small values are no mistake */
    guint reduced_axes;
    guint radius; /* summed over the steps so far */
    guint step_radius;

    GArray *parameters;
    GPtrArray *measure_names;
    GHashTable *statistics; /* the syntax of each, to count it once */
    GHashTable *stateful;
    GHashTable *memo; /* for this step: pooled statistics by syntax, and states by node */
    Picture inputs[JITCV_MAX_INPUTS]; /* for this step, converted when first read */
};

/* Returns a node to go on with. */
G_GNUC_PRINTF(4, 5)
const Node *builder_fail(Builder *builder, JitcvError code, const Syntax *at, const char *format,
                         ...);

/* Whether to give up, as the graph has grown past all use. */
gboolean builder_is_full(Builder *builder);

/* `values` ends with NULL. See Requirement. */
void builder_require(Builder *builder, const Node *holds, const Syntax *at, const char *message,
                     const Node *const *values);

void builder_measure(Builder *builder, const char *name, const Node *value);
void builder_warn(Builder *builder, const char *message);
void builder_reach(Builder *builder, guint radius, const Syntax *at);
Grid builder_input_grid(Builder *builder, guint input);

/* Whether the picture has colours to convert; if not, that is an error at `at`. */
gboolean builder_has_colour(Builder *builder, const Picture *picture, const Syntax *at);

/* The channel that a name stands for, after converting the picture or adding alpha if need be. */
Channel *builder_claim(Builder *builder, ComponentName name, const Syntax *at);

/* The channels that the step acts on, in the order that a list follows. */
GPtrArray *builder_targets(Builder *builder, guint list_length);

GPtrArray *builder_all_channels(const Builder *builder);

void channel_write(Channel *channel, const Node *value, gboolean mixing);

/* Decides the result, and binds it to `output` unless that is NULL. */
void builder_finish(Builder *builder, const JitcvLayout *output);

void warn_if_unit_scaled(Builder *builder);
void warn_about_result(Builder *builder);

/* Whether kernels that would make a fraction of video leave its type alone. */
static inline gboolean builder_keeps_video(const Builder *builder)
{
    const JitcvResult *result = &builder->outline->result;
    const JitcvType type = builder->picture.type;
    return builder->outline->signature.keep_video_type && builder->origin != JITCV_MODEL_PLAIN &&
           !result->tensor && !result->reduced && (type == JITCV_U8 || type == JITCV_U16);
}
