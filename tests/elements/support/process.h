/* What the kernel says of this process. */
#pragma once

#include <glib.h>

/* A number from /proc/self/status, such as Threads, or VmRSS in KiB. */
gint64 process_status(const char *field);
gint64 process_mappings(void);
