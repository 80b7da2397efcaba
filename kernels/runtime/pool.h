/* The process's helper threads. */
#pragma once

#include <glib.h>

enum {
    MOST_THREADS = 64
};

/* `seat` is 0 for the caller and otherwise below the number of threads asked for. Each seat gets
 * its tasks in rising order. */
typedef void (*TaskFunction)(void *data, guint seat, guint task);

/* Runs every task, on the caller and up to n_threads - 1 helpers. Unless `insist` is set, helpers
 * join only while the process has CPUs that no other caller is using. Allocates nothing once the
 * helpers exist. */
void pool_run(TaskFunction function, void *data, guint n_tasks, guint n_threads, gboolean insist);

/* The CPUs that affinity and any cgroup quota allow. */
guint pool_count_cpus(void);
