/* The picture that flows from step to step: a node for each component, and what the values mean. */
#pragma once

#include "graph/access.h"

#include <jitcv/layout.h>

typedef struct {
    const Node *value;
    guint shift[2];     /* log2 of the subsampling, by axis */
    char letter;        /* one of "rgbayuv", or 0 */
    char former;        /* the letter that it had before `channels` made it a gray picture */
    gint number;        /* the N of a matrix's cN, or -1 */
    gboolean pictorial; /* kernels act on it unless told otherwise */
    gboolean limited;   /* in limited range */
    gboolean sample;    /* no arithmetic has touched it since it was read or rounded */
    gboolean written;   /* a step other than a mixing one has acted on it */
} Channel;

typedef struct {
    gboolean full_range;
    double kr;
    double kb;
} Colorimetry;

typedef struct {
    Graph *graph;
    Channel *channels;
    guint n_channels;
    Grid grid;
    JitcvModel model; /* which letters are present; a matrix with three channels is RGB */
    JitcvType type;
    guint depth;             /* 0 when black to white is 0 to 1 */
    Colorimetry colorimetry; /* for conversions to and from YUV */
    const Node *woven;       /* 1 while rows alternate between fields; NULL if they never do */
    gboolean as_yuv;         /* steps work on YUV samples, so do not convert them */
} Picture;

Picture picture_read(Graph *graph, const JitcvLayout *layout, guint input, Grid grid);

/* A copy whose channels can change. It has room for `n_channels`, and keeps those that fit. */
Picture picture_resized(const Picture *picture, guint n_channels);

Channel *picture_find(const Picture *picture, char letter);
Channel *picture_find_number(const Picture *picture, gint number);

/* Names the channels in order, as an image of that many would have them. */
void picture_label(Picture *picture, gboolean bgr);

/* The model that the channels' letters make up. */
JitcvModel picture_find_model(const Picture *picture);

Channel *picture_ensure_alpha(Picture *picture);

Grid channel_grid(const Picture *picture, const Channel *channel);

/* Moves a node between subsamplings. Going down, it takes the mean or the top-left sample. */
const Node *picture_regrid(const Picture *picture, const Node *node, const guint from[2],
                           const guint to[2], gboolean mean);

/* Keeps in rows what is dear to compute, ahead of a step that reads it in several ways. */
void picture_settle(Picture *picture);

static inline gboolean channel_is_chroma(const Channel *channel)
{
    return channel->letter == 'u' || channel->letter == 'v';
}

typedef struct {
    Real black;
    Real white;
    Real mid;
    Real peak;
} Levels;

Levels channel_levels(const Channel *channel, guint depth);

/* The channel's value with the same meaning at another depth, not yet rounded. */
const Node *channel_rescaled(const Picture *picture, const Channel *channel, guint depth);

extern const guint full_resolution[2];
