/* The tree of tasks as a list, in which a crowd of alike siblings stands once, with its count. Two
 * tasks are alike if their digests are, and those of all that they hold. */
#include "hosted.h"

#if CAW__HOSTED
#include <stdlib.h>

enum { SMALLEST_CROWD = 3 };

struct outline_entry {
    caw_task *task; /* NULL for a group */
    caw_group *group;
    struct outline_entry *parent;
    size_t depth, count; /* 0 if another stands for it */
    uint64_t digest;
};

struct outline {
    struct outline_entry *entries; /* NULL while they are only being counted */
    size_t count;
};

static void add(struct outline *outline, struct outline_entry entry) {
    if (outline->entries) {
        entry.parent = outline->count ? &outline->entries[outline->count - 1] : NULL;
        while (entry.parent && entry.parent->depth >= entry.depth)
            entry.parent = entry.parent->parent;
        entry.digest = entry.task ? caw__digest_task(entry.task) : entry.group->limit;
        outline->entries[outline->count] = entry;
    }
    outline->count++;
}

static void add_task(caw_task *task, size_t depth, void *outline) {
    add(outline, (struct outline_entry){.task = task, .depth = depth, .count = 1});
}

static void add_group(caw_group *group, size_t depth, void *outline) {
    add(outline, (struct outline_entry){.group = group, .depth = depth, .count = 1});
}

static bool are_alike(const struct outline_entry *one, const struct outline_entry *other) {
    return one->task && one->parent == other->parent && one->digest == other->digest;
}

static int compare(const void *left, const void *right) {
    const struct outline_entry *one = *(struct outline_entry *const *)left,
                               *other = *(struct outline_entry *const *)right;
    if (one->parent != other->parent)
        return (uintptr_t)one->parent < (uintptr_t)other->parent ? -1 : 1;
    if (one->digest != other->digest)
        return one->digest < other->digest ? -1 : 1;
    return (one > other) - (one < other);
}

static void fold(const struct outline *outline, struct outline_entry **sorted) {
    for (size_t i = outline->count; i--;) {
        struct outline_entry *entry = sorted[i] = &outline->entries[i];
        if (entry->parent)
            entry->parent->digest += mix(entry->digest, 1);
    }
    qsort(sorted, outline->count, sizeof(struct outline_entry *), compare);
    for (size_t first = 0, end = 0; first < outline->count; first = end) {
        for (end = first + 1; end < outline->count && are_alike(sorted[first], sorted[end]);)
            end++;
        for (size_t i = first; i < end && end - first >= SMALLEST_CROWD; i++)
            sorted[i]->count = i == first ? end - first : 0;
    }
}

static void print_unfolded(caw_task *task, size_t depth, void *out) {
    caw__print_task(task, depth, 1, out);
}

void caw__print_tree(struct caw__loop *loop, FILE *out) {
    caw__visit_tasks(loop, &(struct caw__visitor){print_unfolded, caw__print_group, out});
}

void caw__print_outline(struct caw__loop *loop, FILE *out) {
    struct outline outline = {NULL, 0};
    const struct caw__visitor collector = {add_task, add_group, &outline};
    caw__visit_tasks(loop, &collector);
    struct outline_entry **sorted = calloc(outline.count, sizeof(struct outline_entry *));
    outline =
        (struct outline){sorted ? calloc(outline.count, sizeof(struct outline_entry)) : NULL, 0};
    if (outline.entries) {
        caw__visit_tasks(loop, &collector);
        fold(&outline, sorted);
    } else {
        caw__print_tree(loop, out);
    }
    for (size_t i = 0; i < outline.count; i++) {
        struct outline_entry *entry = &outline.entries[i];
        if (entry->parent && !entry->parent->count)
            entry->count = 0;
        if (entry->count && entry->task)
            caw__print_task(entry->task, entry->depth, entry->count, out);
        else if (entry->count)
            caw__print_group(entry->group, entry->depth, out);
    }
    free(outline.entries);
    free(sorted);
}
#endif
