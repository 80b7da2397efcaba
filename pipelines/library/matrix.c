/* Watches a synthetic scene for motion, with nothing but libjitcv.
 *
 *     cc matrix.c $(pkg-config --cflags --libs jitcv) -o matrix && ./matrix
 */
#include <jitcv/jitcv.h>

#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 320,
    HEIGHT = 240,
    SQUARE = 20,
};

static const char chain[] = "param(level=25), gray, absdiff(prev), threshold(level), "
                            "measure(moved=frame_sum(v > 0))";

static void draw_scene(guint8 pixels[HEIGHT][WIDTH][3], int left)
{
    memset(pixels, 40, sizeof(guint8[HEIGHT][WIDTH][3]));
    for (int y = 100; y < 100 + SQUARE; y++)
        memset(pixels[y][left], 200, sizeof(guint8[SQUARE][3]));
}

static gboolean watch(GError **error)
{
    static guint8 pixels[HEIGHT][WIDTH][3];
    const JitcvMatrix picture = jitcv_matrix_wrap(pixels, JITCV_U8, 3, WIDTH, HEIGHT, 1);

    g_autoptr(JitcvFunction) motion = jitcv_function_new(chain, error);
    if (!motion || !jitcv_function_set_parameter(motion, "level", 30, error))
        return FALSE;

    /* One output serves every frame, so the loop allocates nothing. */
    JitcvMatrix shape;
    if (!jitcv_function_query(motion, &picture, 1, &shape, error))
        return FALSE;
    g_autoptr(JitcvMatrix) mask = jitcv_matrix_new_like(&shape, error);
    if (!mask)
        return FALSE;

    for (int frame = 0; frame < 4; frame++) {
        double moved = 0;
        draw_scene(pixels, frame * frame);
        if (!jitcv_function_apply_into(motion, &picture, 1, mask, error) ||
            !jitcv_function_get_measure(motion, "moved", 0, &moved, error))
            return FALSE;
        printf("frame %d: %.0f pixels moved\n", frame, moved);
    }
    return TRUE;
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    if (!watch(&error)) {
        fprintf(stderr, "%s\n", error->message);
        return 1;
    }
    return 0;
}
