/* Counts calls of the allocator, in every thread and library, by standing in for glibc's. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS
guint count_allocations(void);
G_END_DECLS
