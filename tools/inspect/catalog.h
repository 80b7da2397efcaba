#pragma once

#include <glib.h>

/* The kernel table, for a terminal or as the reference page. To be freed. */
char *describe_kernels(gboolean markdown);
