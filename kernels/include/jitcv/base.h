/* Sample types and errors, which every other header uses. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

#define JITCV_API __attribute__((visibility("default")))

/* A sample type. The values are the low bits of a matrix hash: 0x00FF bits, 0x0100 floating,
 * 0x0200 signed. A u1 sample takes a byte and holds 0 or 1. */
typedef enum {
    JITCV_U1 = 0x001,
    JITCV_U8 = 0x008,
    JITCV_U16 = 0x010,
    JITCV_U32 = 0x020,
    JITCV_U64 = 0x040,
    JITCV_S8 = 0x208,
    JITCV_S16 = 0x210,
    JITCV_S32 = 0x220,
    JITCV_S64 = 0x240,
    JITCV_F16 = 0x310,
    JITCV_F32 = 0x320,
    JITCV_F64 = 0x340,
} JitcvType;

/* The type's name in a chain, such as "u8", or NULL if `type` is none of the twelve. */
JITCV_API const char *jitcv_type_name(JitcvType type);

/* The bytes that one sample takes. */
JITCV_API gsize jitcv_type_size(JitcvType type);

#define JITCV_ERROR (jitcv_error_quark())

typedef enum {
    JITCV_ERROR_SYNTAX,   /* the text is not a chain */
    JITCV_ERROR_TYPE,     /* the chain cannot take these inputs or give this output */
    JITCV_ERROR_SIZE,     /* the sizes do not suit the chain or each other */
    JITCV_ERROR_LIMIT,    /* past a documented limit */
    JITCV_ERROR_MEMORY,   /* a large allocation failed */
    JITCV_ERROR_ARGUMENT, /* a malformed argument to a function of this library */
} JitcvError;

JITCV_API GQuark jitcv_error_quark(void);

G_END_DECLS
