/* Layouts of every family, and frames that lie against pages which cannot be touched. */
#pragma once

#include "graph/layout.h"
#include "graph/sample.h"

typedef struct {
    const char *name;
    JitcvLayout layout;
} NamedLayout;

extern const NamedLayout video_layouts[];
extern const guint n_video_layouts;

JitcvLayout layout_named(const char *name); /* a video format, or a type for one plain channel */

typedef struct {
    JitcvLayout layout;
    JitcvImage image;
    guint8 *blocks[JITCV_MAX_PLANES];
    gsize sizes[JITCV_MAX_PLANES];
} Frame;

/* Rows are `padding` bytes apart, and each plane touches a guard page at its end or at its start.
 */
Frame *frame_new(const JitcvLayout *layout, gsize width, gsize height, gsize padding,
                 gboolean at_end);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)

void frame_component_size(const Frame *frame, guint component, gint64 size[2]);
guint8 *frame_sample(const Frame *frame, guint component, gint64 x, gint64 y);

/* Random words, many of them extreme. */
void frame_randomise(Frame *frame, GRand *random);
void frame_copy(Frame *to, const Frame *from);
gboolean frames_equal(const Frame *a, const Frame *b);

/* Whether every byte outside the rows is as frame_new() left it. */
gboolean frame_padding_is_intact(const Frame *frame);
