/* GThreadPool cannot take a job back, so a caller that had done all the work itself would still
 * wait for a helper to wake. Here it waits only for helpers that joined. Idle helpers sleep. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "runtime/pool.h"

#include <sched.h>
#include <string.h>

/* A helper's last task usually ends sooner than a sleep and a wake-up would. */
enum {
    WAIT_AWAKE_MICROSECONDS = 100
};

typedef struct {
    GList link;
    TaskFunction function;
    void *data;
    guint n_tasks;
    gint next_task;
    guint open_seats;
    guint taken_seats;
    gint working;
} Job;

static GMutex lock;
static GCond job_posted;
static GCond helper_left;
static GQueue jobs; /* that have open seats */
static guint helpers;
static guint claimed; /* helpers that are working or have a seat waiting */
static gint callers;

static void work(Job *job, guint seat)
{
    for (guint task; (task = (guint)g_atomic_int_add(&job->next_task, 1)) < job->n_tasks;)
        job->function(job->data, seat, task);
}

static gpointer help(gpointer unused G_GNUC_UNUSED)
{
    g_mutex_lock(&lock);
    for (;;) {
        while (g_queue_is_empty(&jobs))
            g_cond_wait(&job_posted, &lock);
        Job *job = g_queue_peek_head(&jobs);
        const guint seat = ++job->taken_seats;
        if (--job->open_seats == 0)
            g_queue_unlink(&jobs, &job->link);
        g_atomic_int_inc(&job->working);
        g_mutex_unlock(&lock);
        work(job, seat);
        g_mutex_lock(&lock);
        claimed--;
        if (g_atomic_int_dec_and_test(&job->working)) /* after which the job may be gone */
            g_cond_broadcast(&helper_left);
    }
    return NULL;
}

static gboolean add_helper(void)
{
    GThread *thread =
        helpers + 1 < MOST_THREADS ? g_thread_try_new("jitcv", help, NULL, NULL) : NULL;
    if (thread)
        g_thread_unref(thread);
    return thread != NULL;
}

static void post(Job *job, guint wanted, gboolean insist)
{
    const gint spare = insist ? G_MAXINT : (gint)pool_count_cpus() - g_atomic_int_get(&callers);
    g_mutex_lock(&lock);
    while (job->open_seats < wanted && (gint)claimed < spare &&
           (claimed < helpers || add_helper())) {
        claimed++;
        helpers = MAX(helpers, claimed);
        job->open_seats++;
    }
    const guint seats = job->open_seats;
    if (seats)
        g_queue_push_tail_link(&jobs, &job->link);
    g_mutex_unlock(&lock);
    for (guint i = 0; i < seats; i++)
        g_cond_signal(&job_posted);
}

static void close_job(Job *job)
{
    const gint64 deadline = g_get_monotonic_time() + WAIT_AWAKE_MICROSECONDS;
    while (g_atomic_int_get(&job->working) && g_get_monotonic_time() < deadline)
        continue;
    g_mutex_lock(&lock);
    if (job->open_seats)
        g_queue_unlink(&jobs, &job->link);
    claimed -= job->open_seats;
    while (g_atomic_int_get(&job->working))
        g_cond_wait(&helper_left, &lock);
    g_mutex_unlock(&lock);
}

void pool_run(TaskFunction function, void *data, guint n_tasks, guint n_threads, gboolean insist)
{
    Job job = {{&job}, function, data, n_tasks};
    g_atomic_int_inc(&callers);
    if (n_threads > 1)
        post(&job, n_threads - 1, insist);
    work(&job, 0);
    if (n_threads > 1)
        close_job(&job);
    g_atomic_int_add(&callers, -1);
}

/* The tightest limit of the process's cgroup and those above it, in whole CPUs. */
static gpointer read_quota(gpointer unused G_GNUC_UNUSED)
{
    guint64 cpus = MOST_THREADS;
    g_autofree char *groups = NULL;
    const char *own = g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL)
                          ? strstr(groups, "0::/")
                          : NULL;
    g_autofree char *path = own ? g_strndup(own + 3, strcspn(own + 3, "\n")) : g_strdup("/");
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        g_autofree char *name = g_strconcat("/sys/fs/cgroup", path, "/cpu.max", NULL);
        g_autofree char *limit = NULL;
        char *rest = NULL;
        const guint64 quota =
            g_file_get_contents(name, &limit, NULL, NULL) ? g_ascii_strtoull(limit, &rest, 10) : 0;
        const guint64 period = quota ? g_ascii_strtoull(rest, NULL, 10) : 0;
        if (period)
            cpus = CLAMP(quota / period, 1, cpus);
    }
    return GUINT_TO_POINTER((guint)cpus);
}

guint pool_count_cpus(void)
{
    static GOnce once = G_ONCE_INIT;
    const guint quota = GPOINTER_TO_UINT(g_once(&once, read_quota, NULL));
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0
               ? MIN((guint)CPU_COUNT(&allowed), quota)
               : quota;
}
