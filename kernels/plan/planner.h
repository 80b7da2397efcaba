/* What the files of the planner share. */
#pragma once

#include "plan/plan.h"

Plane *plan_add_plane(Plan *plan, Plane model);
Stage *plan_add_stage(Plan *plan, StageKind kind, Grid grid, guint pass);

/* Where a source's samples are. Rolling rows have a place once their stage is laid out. */
Place plan_place(Plan *plan, const Source *source);
void plan_set_place(Plan *plan, const Source *source, Place place);

/* A plane of rolling rows with room for `samples` of the source's type in each pixel. */
Place plan_add_rows(Plan *plan, Stage *stage, const Source *source, guint samples);

/* outputs.c: the stages that write the output. */
void plan_outputs(Plan *plan);

/* Adds the sinks that store a value of `grid` from a loop whose groups span 2^shift of it. */
void stage_add_phases(Plan *plan, Stage *stage, Sink sink, Grid grid, const guint shift[2]);

/* Makes the loop run over groups of the columns that share chroma, if there are any. */
void stage_split_columns(Plan *plan, Stage *stage);

/* flatten.c: runs interleaved components as one row, if that is possible and pays. */
gboolean stage_flatten(Plan *plan, Stage *stage);

/* instructions.c: numbers the stage's nodes and finds its operands. */
void stage_assemble(Plan *plan, Stage *stage);

/* schedule.c: orders the stages and uniforms among `nodes` into passes, and sizes the rings. */
void plan_schedule(Plan *plan, const GPtrArray *nodes);
