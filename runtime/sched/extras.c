/* Names, local values and some wakers, which are kept in a table so that other tasks need no room
 * for them. */
#include "loop.h"

/* Shared by the tasks that inherited it, and copied when one of them sets a value. */
struct locals {
    size_t users, count;
    struct local {
        const caw_local *key;
        void *value;
    } entries[];
};

struct caw__extras {
    struct caw__extras *next;
    caw_task *task;
    char *name;
    struct locals *locals;
#if CAW__HOSTED
    caw_waker waker;
#endif
};

enum { FIRST_BUCKET_COUNT = 16, ALIGN = _Alignof(void *) };

static size_t length_of(const char *text) {
    const char *end = text;
    while (*end)
        end++;
    return (size_t)(end - text);
}

static size_t locals_size(size_t count) {
    return sizeof(struct locals) + count * sizeof(struct local);
}

static void drop_locals(struct locals *locals) {
    if (locals && !--locals->users)
        caw__block_free(locals, locals_size(locals->count), ALIGN);
}

static void drop_name(char *name) {
    if (name)
        caw__block_free(name, length_of(name) + 1, 1);
}

static void drop(struct caw__extras *extras) {
    drop_name(extras->name);
    drop_locals(extras->locals);
    caw__block_free(extras, sizeof *extras, ALIGN);
}

/* The link that points at the task's entry, or the null one that ends its bucket. */
static struct caw__extras **place_of(const struct caw__extras_table *table, const caw_task *task) {
    uint64_t hash = (uintptr_t)task * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    struct caw__extras **link = &table->buckets[hash & (table->bucket_count - 1)];
    while (*link && (*link)->task != task)
        link = &(*link)->next;
    return link;
}

static struct caw__extras *find(const struct caw__loop *loop, const caw_task *task) {
    return loop && loop->extras.count ? *place_of(&loop->extras, task) : NULL;
}

static void free_buckets(const struct caw__extras_table *table) {
    if (table->buckets)
        caw__block_free(table->buckets, table->bucket_count * sizeof(void *), ALIGN);
}

static bool grow(struct caw__extras_table *table) {
    struct caw__extras_table old = *table;
    size_t bucket_count = old.bucket_count ? 2 * old.bucket_count : FIRST_BUCKET_COUNT;
    struct caw__extras **buckets = caw__block_alloc(bucket_count * sizeof(void *), ALIGN);
    if (!buckets)
        return false;
    caw__memset(buckets, 0, bucket_count * sizeof(void *));
    *table = (struct caw__extras_table){buckets, bucket_count, old.count};
    for (size_t i = 0; i < old.bucket_count; i++) {
        for (struct caw__extras *extras = old.buckets[i], *next = NULL; extras; extras = next) {
            next = extras->next;
            extras->next = NULL;
            *place_of(table, extras->task) = extras;
        }
    }
    free_buckets(&old);
    return true;
}

static struct caw__extras *find_or_add(struct caw__loop *loop, caw_task *task) {
    struct caw__extras_table *table = &loop->extras;
    struct caw__extras *extras = find(loop, task);
    if (extras)
        return extras;
    NEED_PART(caw__pass_on_locals);
    NEED_PART(caw__drop_extras);
    NEED_PART(caw__free_extras);
    if (table->count == table->bucket_count && !grow(table))
        return NULL;
    extras = caw__block_alloc(sizeof *extras, ALIGN);
    if (!extras)
        return NULL;
    *extras = (struct caw__extras){.task = task};
    *place_of(table, task) = extras;
    table->count++;
    task->root.host_flags |= TASK_HAS_EXTRAS;
    return extras;
}

#if CAW__HOSTED
static void wake_extra(caw_waker *waker) {
    caw__wake(caw_container_of(waker, struct caw__extras, waker)->task);
}

caw_waker *caw__extra_waker(struct caw__loop *loop, caw_task *task) {
    struct caw__extras *extras = find_or_add(loop, task);
    if (extras && !extras->waker.wake)
        extras->waker.wake = wake_extra;
    return extras ? &extras->waker : NULL;
}
#endif

void caw__drop_extras(struct caw__loop *loop, caw_task *task) {
    struct caw__extras *extras = find(loop, task);
    if (!extras)
        return;
    *place_of(&loop->extras, task) = extras->next;
    loop->extras.count--;
    drop(extras);
}

void caw__free_extras(struct caw__loop *loop) {
    for (size_t i = 0; i < loop->extras.bucket_count; i++) {
        for (struct caw__extras *left = loop->extras.buckets[i], *next = NULL; left; left = next) {
            next = left->next;
            drop(left);
        }
    }
    free_buckets(&loop->extras);
}

/* A polled coroutine that has no task of its own yet has the values of the task that polls it. */
static struct locals *current_locals(void) {
    caw_coro *root = caw__here.root;
    if (root && !(root->host_flags & CAW__TASK))
        root = caw__here.poll->task;
    struct caw__extras *extras =
        root && root->host_flags & TASK_HAS_EXTRAS ? find(loop_or_null(), task_of(root)) : NULL;
    return extras ? extras->locals : NULL;
}

int caw__pass_on_locals(struct caw__loop *loop, caw_task *task) {
    struct locals *locals = current_locals();
    if (!locals)
        return 0;
    struct caw__extras *extras = find_or_add(loop, task);
    if (!extras)
        return -ENOMEM;
    extras->locals = locals;
    locals->users++;
    return 0;
}

static size_t index_of(const struct locals *locals, const caw_local *key) {
    size_t index = 0;
    while (locals && index < locals->count && locals->entries[index].key != key)
        index++;
    return index;
}

static void *value_in(const struct locals *locals, const caw_local *key) {
    size_t index = index_of(locals, key);
    return locals && index < locals->count ? locals->entries[index].value : NULL;
}

void *caw_local_get(const caw_local *key) {
    return value_in(current_locals(), key);
}

void *caw__local_of(const caw_task *task, const caw_local *key) {
    const struct caw__extras *extras = find(loop_or_null(), task);
    return value_in(extras ? extras->locals : NULL, key);
}

int caw_local_set(caw_local *key, void *value) {
    if (!caw__here.root)
        caw__fail("caw_local_set outside any task");
    struct caw__extras *extras = find_or_add(this_loop(), this_task());
    if (!extras)
        return -ENOMEM;
    struct locals *old = extras->locals;
    size_t index = index_of(old, key), count = old ? old->count : 0;
    if (index == count || old->users > 1) {
        size_t new_count = count + (index == count);
        struct locals *copy = caw__block_alloc(locals_size(new_count), ALIGN);
        if (!copy)
            return -ENOMEM;
        copy->users = 1;
        copy->count = new_count;
        if (old)
            caw__memcpy(copy->entries, old->entries, count * sizeof *old->entries);
        drop_locals(old);
        extras->locals = copy;
    }
    extras->locals->entries[index] = (struct local){key, value};
    return 0;
}

int caw_task_set_name(caw_task *task, const char *name) {
    if (!task)
        return -ENOMEM;
    if (task->root.flags & CAW__FINISHED)
        return 0;
    struct caw__extras *extras = find_or_add(this_loop(), task);
    size_t size = name ? length_of(name) + 1 : 0;
    char *copy = extras && name ? caw__block_alloc(size, 1) : NULL;
    if (!extras || (name && !copy))
        return -ENOMEM;
    if (copy)
        caw__memcpy(copy, name, size);
    drop_name(extras->name);
    extras->name = copy;
    return 0;
}

const char *caw__task_name(const caw_task *task) {
    const struct caw__extras *extras = find(loop_or_null(), task);
    return extras ? extras->name : NULL;
}
