/* A spliced header should draw the warnings of a header: none if it is the system's, and none for
 * what it defines and nobody uses. Only GNU line markers can say so, and they are an extension.
 * Clang gets them always, and can be told to keep quiet. gcc goes by the name in #line, so it needs
 * them only for system headers, and takes them silently after __extension__. */
#include "emit/writer.h"

#include "base/seams.h"

static bool is_inside_item(const struct unit *unit, const struct seam *seam) {
    unsigned after = list_search(unit->items, begin, seam->begin);
    return after && seam->begin < unit->items.at[after - 1]->end;
}

static void write_marker(struct writer *writer, const char *before, struct position position,
                         const char *flags, const char *after) {
    g_autoptr(GString) name = g_string_new(NULL);
    source_quote(name, position.file);
    writer_format(writer, "%s %u %s%s\n%s", before, position.line, name->str, flags, after);
}

static void write_gnu_markers(struct writer *writer, const struct seam *seam) {
    const struct source *source = writer->unit->source;
    struct position next = source_position(source, seam->end);
    const char *system = seam->is_system ? " 3" : "";
    writer_put(writer, "#ifdef __clang__\n#pragma clang diagnostic push\n"
                       "#pragma clang diagnostic ignored \"-Wgnu\"\n");
    if (seam->kind == SEAM_ENTER)
        write_marker(writer, "#line", source_position(source, seam->begin), "", "");
    const char *step = seam->kind == SEAM_ENTER ? " 1" : seam->kind == SEAM_LEAVE ? " 2" : "";
    write_marker(writer, "#", next, arena_format(writer->unit->arena, "%s%s", step, system),
                 "#pragma clang diagnostic pop\n");
    if (seam->is_system != seams_before(source, seam->begin)->is_system)
        write_marker(writer, "#elif defined(__GNUC__)\n__extension__\n#", next, system,
                     "_Static_assert(1, \"\");\n");
    writer_put(writer, "#endif\n");
}

void writer_seam(struct writer *writer, const struct seam *seam) {
    const struct unit *unit = writer->unit;
    writer_end_line(writer);
    if (!is_inside_item(unit, seam) && !(seam->partner && is_inside_item(unit, seam->partner)))
        write_gnu_markers(writer, seam);
    struct position next = source_position(unit->source, seam->end);
    if (writer->with_lines)
        write_marker(writer, "#line", next, "", "");
    writer->file = next.file;
    writer->line = next.line;
}
