#include "emit/recorder.h"

#define NOTE_END '\2'

struct recorded_line {
    struct listed_line line;
    const struct function *function;
    bool has_text;
};

struct recorder {
    struct arena *arena;
    LIST(struct recorded_line) lines;
    LIST(const struct member_use) notes;
    const struct function *function;
    const struct suspension *state;
    unsigned at;
};

static void add_line(struct recorder *recorder) {
    list_add(recorder->arena, recorder->lines,
             arena_alloc(recorder->arena, sizeof(struct recorded_line)));
}

struct recorder *recorder_new(struct arena *arena) {
    struct recorder *recorder = arena_make(arena, struct recorder, .arena = arena);
    add_line(recorder);
    return recorder;
}

void recorder_enter(struct recorder *recorder, const struct function *function) {
    if (recorder)
        recorder->function = function;
}

const struct suspension *recorder_enter_state(struct recorder *recorder,
                                              const struct suspension *state) {
    const struct suspension *before = recorder ? recorder->state : NULL;
    if (recorder)
        recorder->state = state;
    return before;
}

void recorder_follow(struct recorder *recorder, unsigned offset) {
    if (recorder)
        recorder->at = offset;
}

void recorder_note_resume(struct recorder *recorder) {
    if (recorder)
        list_last(recorder->lines)->line.is_resume = true;
}

const char *recorder_note(struct recorder *recorder, const struct field *field, const char *name) {
    if (!recorder)
        return "";
    list_add(recorder->arena, recorder->notes,
             arena_make(recorder->arena, struct member_use, field, name));
    return arena_format(recorder->arena, "%c%u%c", RECORDER_NOTE_BEGIN, recorder->notes.count - 1,
                        NOTE_END);
}

size_t recorder_take_note(struct recorder *recorder, const char *text) {
    char *end = NULL;
    guint64 index = g_ascii_strtoull(text + 1, &end, 10);
    if (*end != NOTE_END || index >= recorder->notes.count)
        return 1; /* the user's own, in a string */
    list_add(recorder->arena, list_last(recorder->lines)->line.members, recorder->notes.at[index]);
    return (size_t)(end + 1 - text);
}

/* A line belongs to whatever wrote its first character that is not a blank. */
void recorder_take_text(struct recorder *recorder, const char *text, size_t length) {
    for (size_t i = 0; recorder && i < length; i++) {
        struct recorded_line *last = list_last(recorder->lines);
        if (!last->has_text && text[i] != ' ' && text[i] != '\t') {
            last->has_text = true;
            last->function = recorder->function;
            last->line.state = recorder->state;
            last->line.at = text[i] == '\n' ? 0 : recorder->at;
        }
        if (text[i] == '\n')
            add_line(recorder);
    }
}

GHashTable *recorder_finish(struct recorder *recorder, const char *text) {
    struct arena *arena = recorder->arena;
    GHashTable *listings = arena_addresses(arena);
    each (recorded, recorder->lines) {
        size_t length = strcspn(text, "\n");
        if (recorded->function) {
            if (!g_hash_table_contains(listings, recorded->function))
                g_hash_table_insert(listings, (void *)recorded->function,
                                    arena_alloc(arena, sizeof(listed_line_list)));
            listed_line_list *lines = g_hash_table_lookup(listings, recorded->function);
            recorded->line.text = arena_copy(arena, text, length);
            list_add(arena, *lines, &recorded->line);
        }
        text += length + (text[length] == '\n');
    }
    return listings;
}
