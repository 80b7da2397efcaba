#include "graph/sample.h"

#include <math.h>
#include <string.h>

const char *const sample_type_names[] = {"u1",  "u8",  "u16", "u32", "u64", "s8", "s16",
                                         "s32", "s64", "f16", "f32", "f64", NULL};
const JitcvType sample_types[] = {JITCV_U1,  JITCV_U8,  JITCV_U16, JITCV_U32, JITCV_U64, JITCV_S8,
                                  JITCV_S16, JITCV_S32, JITCV_S64, JITCV_F16, JITCV_F32, JITCV_F64};

GQuark jitcv_error_quark(void)
{
    return g_quark_from_static_string("jitcv-error-quark");
}

const char *jitcv_type_name(JitcvType type)
{
    for (guint i = 0; i < G_N_ELEMENTS(sample_types); i++)
        if (sample_types[i] == type)
            return sample_type_names[i];
    return NULL;
}

gsize jitcv_type_size(JitcvType type)
{
    return (type_bits(type) + 7) / 8;
}

Real type_min(JitcvType type)
{
    if (type_is_float(type))
        return -INFINITY;
    return type_is_signed(type) ? -type_max(type) - 1 : 0;
}

Real type_max(JitcvType type)
{
    if (type_is_float(type))
        return INFINITY;
    return (Real)(G_MAXUINT64 >> (64 - type_bits(type) + (type_is_signed(type) ? 1 : 0)));
}

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7C00,
    HALF_NAN = 0x7E00
};

guint16 half_from_double(double value)
{
    const guint sign = signbit(value) ? HALF_SIGN : 0;
    const double size = fabs(value);
    if (isnan(value))
        return (guint16)(sign | HALF_NAN);
    if (size >= 65520)
        return (guint16)(sign | HALF_INFINITY);
    /* Subnormals share the lowest exponent, and a mantissa that rounds up carries into the next. */
    const int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    const guint mantissa = (guint)rint(ldexp(size, 10 - exponent));
    return (guint16)(sign | (((guint)(exponent + 14) << 10) + mantissa));
}

float half_to_float(guint16 half)
{
    const int exponent = (half >> 10) & 0x1F;
    const int mantissa = half & 0x3FF;
    float size = mantissa ? NAN : INFINITY;
    if (exponent < 0x1F)
        size = ldexpf((float)(exponent ? mantissa + 0x400 : mantissa), MAX(exponent, 1) - 25);
    return half & HALF_SIGN ? -size : size;
}

double round_to_float_type(double value, JitcvType type)
{
    if (type == JITCV_F16)
        return half_to_float(half_from_double(value));
    return type == JITCV_F32 ? (float)value : value;
}

#define NATIVE_TYPES(X)                                                                            \
    X(JITCV_U8, guint8)                                                                            \
    X(JITCV_U16, guint16)                                                                          \
    X(JITCV_U32, guint32)                                                                          \
    X(JITCV_U64, guint64)                                                                          \
    X(JITCV_S8, gint8)                                                                             \
    X(JITCV_S16, gint16)                                                                           \
    X(JITCV_S32, gint32)                                                                           \
    X(JITCV_S64, gint64)                                                                           \
    X(JITCV_F32, float)                                                                            \
    X(JITCV_F64, double)

#define READ_CASE(type, Native)                                                                    \
    case type: {                                                                                   \
        Native native;                                                                             \
        memcpy(&native, at, sizeof native);                                                        \
        return native;                                                                             \
    }

/* A double holds any short integer, and converts several times faster than a Real. */
#define WRITE_CASE(type, Native)                                                                   \
    case type: {                                                                                   \
        const Native native = sizeof(Native) <= 2 ? (Native)(double)value : (Native)value;         \
        memcpy(at, &native, sizeof native);                                                        \
        return;                                                                                    \
    }

Real sample_read(const void *at, JitcvType type)
{
    switch (type) {
    case JITCV_F16:
        return half_to_float((guint16)sample_read(at, JITCV_U16));
    case JITCV_U1:
        NATIVE_TYPES(READ_CASE)
    }
    g_assert_not_reached();
}

void sample_write(void *at, JitcvType type, Real value)
{
    switch (type) {
    case JITCV_F16:
        sample_write(at, JITCV_U16, half_from_double((double)value));
        return;
    case JITCV_U1:
        NATIVE_TYPES(WRITE_CASE)
    }
}

void real_to_words(Real value, guint64 words[2])
{
    const Real size = fabsl(value) < 0x1p128L ? fabsl(value) : 0;
    words[1] = size < 0x1p64L ? 0 : (guint64)(size * 0x1p-64L);
    words[0] = (guint64)(size - (Real)words[1] * 0x1p64L);
    if (value < 0) {
        words[1] = ~words[1] + (words[0] == 0);
        words[0] = -words[0];
    }
}
