#include "base/seams.h"

/* C89 has no other kind of comment. */
#define TAG " /*cawait"
#define CLOSING "*/"

static const struct seam START = {.kind = SEAM_STAY, .line = 1};

void seams_append(GString *text, enum seam_kind kind, struct position position, bool is_system,
                  const char *operand) {
    g_string_append_printf(text, "# %u ", position.line);
    source_quote(text, position.file);
    g_string_append_printf(text, "%s" TAG "%c%s" CLOSING "\n", is_system ? " 3" : "", kind,
                           operand ? operand : "");
}

/* NULL for any other directive. */
static struct seam *read_seam(struct arena *arena, const struct source *source,
                              const struct directive *directive) {
    const char *text = source->text + directive->begin, *end = source->text + directive->end - 1;
    end -= directive->kind == DIRECTIVE_LINE ? strlen(CLOSING) : 0;
    const char *tag = directive->kind == DIRECTIVE_LINE ? g_strrstr_len(text, end - text, TAG) : 0;
    const char *kind = tag ? tag + strlen(TAG) : end;
    if (kind >= end || (*kind != SEAM_ENTER && *kind != SEAM_LEAVE && *kind != SEAM_STAY))
        return NULL;
    return arena_make(arena, struct seam, directive->begin, directive->end, *kind,
                      .line = (unsigned)g_ascii_strtoull(text + 1, NULL, 10),
                      .is_system = tag[-1] == '3',
                      .operand = arena_copy(arena, kind + 1, (size_t)(end - kind - 1)));
}

void seams_find(struct arena *arena, struct source *source) {
    LIST(struct seam) open = {0};
    each (directive, source->directives) {
        struct seam *seam = read_seam(arena, source, directive);
        if (!seam || (seam->kind == SEAM_LEAVE && !open.count))
            continue;
        if (seam->kind == SEAM_ENTER)
            list_add(arena, open, seam);
        if (seam->kind == SEAM_LEAVE) {
            list_last(open)->partner = seam;
            seam->partner = open.at[--open.count];
        }
        seam->depth = open.count;
        seam->operand = open.count ? open.at[0]->operand : NULL;
        list_add(arena, source->seams, seam);
    }
}

const struct seam *seams_before(const struct source *source, unsigned offset) {
    unsigned after = list_search(source->seams, end, offset + 1);
    return after ? source->seams.at[after - 1] : &START;
}

const struct seam *seams_at(const struct source *source, unsigned offset) {
    each_between (seam, source->seams, offset, offset + 1)
        return seam;
    return NULL;
}

unsigned seams_row(const struct source *source, unsigned offset) {
    const struct seam *seam = seams_before(source, offset);
    return seam->line + source_newlines(source, seam->end, offset);
}
