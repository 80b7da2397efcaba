/* GLib locks with futexes and counts references with atomics, in code that ThreadSanitizer does not
 * see. Preloaded, this tells it of the order that those calls impose. */
#define _GNU_SOURCE
#define GLIB_DISABLE_DEPRECATION_WARNINGS

#include <dlfcn.h>
#include <glib-object.h>
#include <sanitizer/tsan_interface.h>

/* Weak, because a test's child processes need not be sanitized. */
#pragma weak __tsan_acquire
#pragma weak __tsan_release

static void acquire(const volatile void *object)
{
    if (__tsan_acquire)
        __tsan_acquire((void *)object);
}

static void release(const volatile void *object)
{
    if (__tsan_release)
        __tsan_release((void *)object);
}

#define REAL(name)                                                                                 \
    ({                                                                                             \
        static void *real;                                                                         \
        if (!real)                                                                                 \
            real = dlsym(RTLD_NEXT, #name);                                                        \
        (__typeof__(&(name)))real;                                                                 \
    })

#define SHOW_LOCK(Type, prefix)                                                                    \
    void prefix##_lock(Type *mutex) /* NOLINT(bugprone-macro-parentheses) */                       \
    {                                                                                              \
        REAL(prefix##_lock)(mutex);                                                                \
        acquire(mutex);                                                                            \
    }                                                                                              \
    gboolean prefix##_trylock(Type *mutex) /* NOLINT(bugprone-macro-parentheses) */                \
    {                                                                                              \
        const gboolean locked = REAL(prefix##_trylock)(mutex);                                     \
        if (locked)                                                                                \
            acquire(mutex);                                                                        \
        return locked;                                                                             \
    }                                                                                              \
    void prefix##_unlock(Type *mutex) /* NOLINT(bugprone-macro-parentheses) */                     \
    {                                                                                              \
        release(mutex);                                                                            \
        REAL(prefix##_unlock)(mutex);                                                              \
    }

SHOW_LOCK(GMutex, g_mutex)
SHOW_LOCK(GRecMutex, g_rec_mutex)

void g_cond_wait(GCond *cond, GMutex *mutex)
{
    release(mutex);
    REAL(g_cond_wait)(cond, mutex);
    acquire(mutex);
}

gboolean g_cond_wait_until(GCond *cond, GMutex *mutex, gint64 end_time)
{
    release(mutex);
    const gboolean signalled = REAL(g_cond_wait_until)(cond, mutex, end_time);
    acquire(mutex);
    return signalled;
}

gboolean(g_once_init_enter)(volatile void *location)
{
    const gboolean first = REAL(g_once_init_enter)(location);
    acquire(location);
    return first;
}

void(g_once_init_leave)(volatile void *location, gsize result)
{
    release(location);
    REAL(g_once_init_leave)(location, result);
}

typedef struct {
    GOnce *once;
    GThreadFunc function;
    gpointer argument;
} OnceCall;

static gpointer run_once(gpointer data)
{
    const OnceCall *call = data;
    gpointer result = call->function(call->argument);
    release(&call->once->status);
    return result;
}

gpointer g_once_impl(GOnce *once, GThreadFunc func, gpointer arg)
{
    gpointer result = REAL(g_once_impl)(once, run_once, &(OnceCall){once, func, arg});
    acquire(&once->status);
    return result;
}

void g_async_queue_push(GAsyncQueue *queue, gpointer data)
{
    release(queue);
    REAL(g_async_queue_push)(queue, data);
}

gpointer g_async_queue_try_pop(GAsyncQueue *queue)
{
    gpointer data = REAL(g_async_queue_try_pop)(queue);
    acquire(queue);
    return data;
}

gpointer g_async_queue_timeout_pop(GAsyncQueue *queue, guint64 timeout)
{
    gpointer data = REAL(g_async_queue_timeout_pop)(queue, timeout);
    acquire(queue);
    return data;
}

/* Any of these calls may be the one that finalizes. */
void g_object_unref(gpointer object)
{
    release(object);
    acquire(object);
    REAL(g_object_unref)(object);
}

static _Thread_local GDestroyNotify clear_box;

static void acquire_and_clear(gpointer box)
{
    acquire(box);
    clear_box(box);
}

void g_atomic_rc_box_release_full(gpointer mem_block, GDestroyNotify clear_func)
{
    release(mem_block);
    clear_box = clear_func;
    REAL(g_atomic_rc_box_release_full)(mem_block, clear_func ? acquire_and_clear : NULL);
}
