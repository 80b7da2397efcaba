/* Runs a frame's passes, each root stage in strips of rows on as many threads as help. */
#include "runtime/run.h"

#include <stdatomic.h>

/* Waking a helper takes tens of microseconds, so each must have more than this to do. */
enum {
    THREAD_NANOSECONDS = 50000
};

typedef struct {
    JitcvStream *stream;
    const Stage *stage;
    guint n_tasks;
} Strips;

static void run_strip(void *data, guint seat_index, guint task)
{
    const Strips *strips = data;
    const Stage *stage = strips->stage;
    const BoundStage *bound = &strips->stream->stages[stage->id];
    Seat *seat = strips->stream->seats[seat_index];
    if (stage->kind == STAGE_REDUCE) {
        seat->partials = bound->partials + (gsize)task * stage_count_totals(stage);
        totals_reset(stage, seat->partials);
    }
    if (strips->n_tasks == 1)
        seat_run(seat, stage, 0, bound->rows);
    else
        seat_run(seat, stage, bound->rows * task / strips->n_tasks,
                 bound->rows * (task + 1) / strips->n_tasks);
    /* Stores that bypass the cache are not ordered with the ones that announce the frame. */
    if (strips->stream->streaming)
        atomic_thread_fence(memory_order_seq_cst);
}

static gboolean run_root(JitcvStream *stream, const Stage *stage)
{
    const BoundStage *bound = &stream->stages[stage->id];
    if (stage->kind == STAGE_COPY) {
        const guint8 *to = plane_memory(stream, stage_operand(stage, 1)->plane)->data;
        if (!to || to == plane_memory(stream, stage_operand(stage, 0)->plane)->data)
            return TRUE;
    }
    const guint worth =
        (guint)MIN(bound->row_time * (double)bound->rows / THREAD_NANOSECONDS, bound->n_tasks);
    const guint n_threads =
        worth < 2 ? 1 : MIN(worth, stream->n_threads ? stream->n_threads : pool_count_cpus());
    for (guint seat = 0; seat < n_threads; seat++) {
        if (!stream_seat(stream, seat))
            return FALSE;
        if (stage->kind == STAGE_HISTOGRAM)
            histogram_clear(stream->seats[seat], stage);
    }
    Strips strips = {stream, stage,
                     n_threads > 1 || stage->kind == STAGE_REDUCE ? bound->n_tasks : 1};
    stream->visit++;
    if (worth < 2)
        for (guint task = 0; task < strips.n_tasks; task++)
            run_strip(&strips, 0, task);
    else
        pool_run(run_strip, &strips, strips.n_tasks, n_threads, stream->n_threads != 0);
    if (stage->kind == STAGE_HISTOGRAM || stage->axes == (REDUCE_COLUMNS | REDUCE_ROWS))
        totals_gather(stream, stage, n_threads);
    return stream_check_memory(stream, NULL);
}

static void swap_state(const JitcvStream *stream, gboolean closing)
{
    FOR_EACH (const Plane, plane, stream->plan->planes) {
        if (plane->kind != PLANE_STATE || plane->closing != closing)
            continue;
        PlaneMemory *memory = plane_memory(stream, plane);
        guint8 *next = memory[1].data;
        memory[1].data = memory[0].data;
        memory[0].data = next;
    }
}

gboolean stream_run_passes(JitcvStream *stream, gboolean closing, GError **error)
{
    const Plan *plan = stream->plan;
    for (guint i = 0; i < plan->passes->len; i++) {
        const Pass *pass = &g_array_index(plan->passes, Pass, i);
        if ((pass->number >= CLOSING_PASS) != closing)
            continue;
        stream_evaluate(stream, pass->uniforms);
        FOR_EACH (const Stage, stage, plan->stages)
            if (stage->pass == pass->number)
                stage_set_up(stream, stage);
        FOR_EACH (const Stage, stage, pass->roots) {
            if (!run_root(stream, stage)) {
                stream->bound = FALSE;
                return stream_check_memory(stream, error);
            }
        }
    }
    swap_state(stream, closing);
    return TRUE;
}
