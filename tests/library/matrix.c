#include "support.h"

static void test_hash(void)
{
    g_assert_cmphex(jitcv_matrix_wrap(NULL, JITCV_U8, 3, 4, 5, 6).hash, ==, 0x0008);
    g_assert_cmphex(jitcv_matrix_wrap(NULL, JITCV_S16, 1, 4, 5, 6).hash, ==, 0x1210);
    g_assert_cmphex(jitcv_matrix_wrap(NULL, JITCV_F32, 3, 1, 5, 6).hash, ==, 0x2320);
    g_assert_cmphex(jitcv_matrix_wrap(NULL, JITCV_U1, 3, 4, 1, 6).hash, ==, 0x4001);
    g_assert_cmphex(jitcv_matrix_wrap(NULL, JITCV_F64, 3, 4, 5, 1).hash, ==, 0x8340);
}

static void test_addresses(void)
{
    gint16 samples[2][5][4][3];
    const JitcvMatrix matrix = jitcv_matrix_wrap(samples, JITCV_S16, 3, 4, 5, 2);
    g_assert_cmphex(jitcv_matrix_type(&matrix), ==, JITCV_S16);
    g_assert_true(jitcv_matrix_at(&matrix, 2, 1, 3, 1) == &samples[1][3][1][2]);

    const JitcvMatrix region = jitcv_matrix_region(&matrix, 1, 2, 3, 1);
    g_assert_cmphex(region.hash, ==, 0x4210);
    g_assert_true(jitcv_matrix_at(&region, 1, 2, 0, 1) == &samples[1][2][3][1]);

    float planes[2][3][5][4];
    const JitcvMatrix planar = jitcv_matrix_wrap_planar(planes, JITCV_F32, 3, 4, 5, 2);
    g_assert_true(jitcv_matrix_at(&planar, 2, 1, 3, 1) == &planes[1][2][3][1]);
}

static void test_allocation(void)
{
    JitcvMatrix shape = jitcv_matrix_wrap_planar(NULL, JITCV_F64, 3, 7, 5, 2);
    shape.order = JITCV_ORDER_BGR;
    shape.row_stride = -999;
    g_autoptr(JitcvMatrix) matrix = jitcv_matrix_new_like(&shape, NULL);
    g_assert_cmpuint((guintptr)matrix->data % 64, ==, 0);
    g_assert_cmpint(matrix->row_stride, ==, 7 * 8);
    g_assert_cmpint(matrix->plane_stride, ==, 5 * 7 * 8);
    g_assert_cmpint(matrix->frame_stride, ==, 3 * 5 * 7 * 8);
    g_assert_cmpint(matrix->order, ==, JITCV_ORDER_BGR);
    memset(matrix->data, 0, 2 * 3 * 5 * 7 * sizeof(double));
}

static void test_refusals(void)
{
    static const struct {
        gsize channels, columns, rows;
        JitcvType type;
        JitcvError code;
        const char *phrase;
    } rows[] = {
        {1, 0, 1, JITCV_U8, JITCV_ERROR_ARGUMENT, "empty"},
        {1, 1, 1, (JitcvType)7, JITCV_ERROR_ARGUMENT, "no sample type"},
        {65537, 1, 1, JITCV_U8, JITCV_ERROR_LIMIT, "65536"},
        {1, G_MAXSIZE / 4, 8, JITCV_F64, JITCV_ERROR_LIMIT, "too large"},
        {1, G_MAXSIZE / 64, 8, JITCV_U8, JITCV_ERROR_MEMORY, "cannot allocate"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        GError *error = NULL;
        const JitcvMatrix *matrix = jitcv_matrix_new(rows[i].type, rows[i].channels,
                                                     rows[i].columns, rows[i].rows, 1, &error);
        assert_refused(matrix != NULL, &error, rows[i].code, rows[i].phrase);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/matrix/hash", test_hash);
    g_test_add_func("/matrix/addresses", test_addresses);
    g_test_add_func("/matrix/allocation", test_allocation);
    g_test_add_func("/matrix/refusals", test_refusals);
    return g_test_run();
}
