/* Sample types: their limits, and reading and writing one sample. */
#pragma once

#include <float.h>
#include <jitcv/base.h>

/* Holds every u64, s64 and f64 exactly, so one type carries all values outside generated code. */
typedef long double Real;
G_STATIC_ASSERT(LDBL_MANT_DIG >= 64);

/* Names, ending with NULL, in the order of sample_types. */
extern const char *const sample_type_names[];
extern const JitcvType sample_types[];

static inline guint type_bits(JitcvType type)
{
    return type & 0xFFU;
}

static inline gboolean type_is_float(JitcvType type)
{
    return (type & 0x100U) != 0;
}

static inline gboolean type_is_signed(JitcvType type)
{
    return (type & 0x200U) != 0;
}

static inline JitcvType integer_type(guint bits, gboolean is_signed)
{
    return (JitcvType)(bits | (is_signed ? 0x200U : 0));
}

Real type_min(JitcvType type);
Real type_max(JitcvType type);

/* The nearest value that a float type holds. */
double round_to_float_type(double value, JitcvType type);

guint16 half_from_double(double value);
float half_to_float(guint16 half);

/* `at` needs no alignment. A value for an integer type must already be whole and within it. */
Real sample_read(const void *at, JitcvType type);
void sample_write(void *at, JitcvType type, Real value);

/* A whole number below 2^128 in size as two's complement, low half first. */
void real_to_words(Real value, guint64 words[2]);
