#include "emit/writer.h"

#include "base/seams.h"
#include "base/token.h"

enum { DEEPEST_INDENT = 120 };

static void append(struct writer *writer, const char *text, size_t length) {
    g_string_append_len(writer->text, text, (gssize)length);
    for (size_t i = 0; i < length; i++)
        writer->line += text[i] == '\n';
    recorder_take_text(writer->recorder, text, length);
}

static bool continues_name(char c) {
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80);
}

void writer_keep_apart(struct writer *writer, size_t seam) {
    GString *text = writer->text;
    if (seam && seam < text->len && continues_name(text->str[seam - 1]) &&
        continues_name(text->str[seam]))
        g_string_insert_c(text, (gssize)seam, ' ');
}

void writer_put(struct writer *writer, const char *text) {
    for (const char *note; writer->recorder && (note = strchr(text, RECORDER_NOTE_BEGIN));) {
        append(writer, text, (size_t)(note - text));
        text = note + recorder_take_note(writer->recorder, note);
    }
    append(writer, text, strlen(text));
}

void writer_format(struct writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    writer_put(writer, text);
}

static void put_blanks(struct writer *writer, unsigned count) {
    g_string_append_printf(writer->text, "%*s", (int)MIN(count, DEEPEST_INDENT), "");
}

void writer_end_line(struct writer *writer) {
    GString *text = writer->text;
    size_t length = text->len;
    while (length && (text->str[length - 1] == ' ' || text->str[length - 1] == '\t'))
        length--;
    g_string_truncate(text, length);
    if (length && text->str[length - 1] != '\n')
        writer_put(writer, "\n");
    if (text->len > 1 && text->str[text->len - 2] == '\\')
        writer_put(writer, "\n");
}

static bool is_at(const struct writer *writer, struct position position) {
    return !writer->with_lines || (writer->file && writer->line == position.line &&
                                   g_str_equal(writer->file, position.file));
}

static void start_line(struct writer *writer, unsigned offset, unsigned indent) {
    struct position position = source_position(writer->unit->source, offset);
    writer_end_line(writer);
    recorder_follow(writer->recorder, offset);
    if (!is_at(writer, position)) {
        g_string_append_printf(writer->text, "#line %u", position.line);
        if (g_strcmp0(writer->file, position.file) != 0) {
            g_string_append_c(writer->text, ' ');
            source_quote(writer->text, position.file);
        }
        g_string_append_c(writer->text, '\n');
        writer->file = position.file;
        writer->line = position.line;
    }
    put_blanks(writer, indent);
}

void writer_line(struct writer *writer, unsigned offset) {
    if (writer->stays_on_line)
        writer_put(writer, " ");
    else
        start_line(writer, offset, writer->indent);
}

void writer_close_brace(struct writer *writer) {
    writer_end_line(writer);
    put_blanks(writer, writer->indent);
    writer_put(writer, "}");
}

unsigned writer_source_indent(const struct writer *writer, unsigned offset) {
    const struct source *source = writer->unit->source;
    unsigned columns = 0;
    const char *at = source->text + source->line_starts[source_line_index(source, offset)];
    for (; (*at == ' ' || *at == '\t') && columns < DEEPEST_INDENT; at++)
        columns += *at == '\t' ? INDENT : 1;
    return columns;
}

/* A closing token has no line worth keeping, and a macro's arguments cannot hold a directive. */
static void keep_line(struct writer *writer, const struct token *token, unsigned end) {
    const struct source *source = writer->unit->source;
    const struct invocation *invocation = unit_invocation_at(writer->unit, token->begin);
    bool only_closes = token[1].begin >= end && token->sign && strchr(";),", token->sign);
    if (!only_closes && !(invocation && invocation->begin < token->begin) &&
        !is_at(writer, source_position(source, token->begin)))
        start_line(writer, token->begin,
                   writer_source_indent(writer, token->begin) + writer->shift);
}

void writer_keep_line(struct writer *writer, unsigned offset) {
    const struct token *token = token_at(writer->unit->source, offset);
    recorder_follow(writer->recorder, offset);
    if (token->begin == offset)
        keep_line(writer, token, G_MAXUINT);
}

static void follow_line_directive(struct writer *writer, unsigned offset) {
    const struct source *source = writer->unit->source;
    unsigned index = list_search(source->marks, begin, offset);
    if (index < source->marks.count && source->marks.at[index]->begin == offset)
        writer->file = NULL;
}

/* gcc does not heed a "fall through" comment if a #line stands between it and the label. */
static void keep_comment_with_case(struct writer *writer, unsigned begin, unsigned end) {
    const struct source *source = writer->unit->source;
    const struct token *next = token_at(source, begin);
    begin += (unsigned)strspn(source->text + begin, " \t");
    if (next->begin < end && memchr(source->text + begin, '/', next->begin - begin) &&
        (token_is(source, next, "case") || token_is(source, next, "default")) &&
        !is_at(writer, source_position(source, begin)))
        start_line(writer, begin, writer->indent);
}

void writer_copy(struct writer *writer, unsigned begin, unsigned end) {
    keep_comment_with_case(writer, begin, end);
    const struct source *source = writer->unit->source;
    const char *text = source->text;
    size_t length = writer->text->len;
    if (begin < end && length && continues_name(writer->text->str[length - 1]) &&
        continues_name(text[begin]))
        writer_put(writer, " ");
    while (begin < end) {
        const char *newline = memchr(text + begin, '\n', end - begin);
        unsigned stop = newline ? (unsigned)(newline - text) + 1 : end;
        const struct seam *seam = seams_at(source, begin + (unsigned)strspn(text + begin, " \t"));
        if (seam && seam->end <= end) {
            writer_seam(writer, seam);
            begin = seam->end;
            continue;
        }
        const struct token *token = token_at(source, begin);
        recorder_follow(writer->recorder, token->begin < stop ? token->begin : begin);
        if (token->begin < stop) {
            append(writer, text + begin, token->begin - begin);
            begin = token->begin;
            keep_line(writer, token, stop);
        }
        append(writer, text + begin, stop - begin);
        begin = stop;
        if (!newline)
            break;
        follow_line_directive(writer, stop);
        if (newline > text && newline[-1] != '\\' && newline[1] != '\n' && newline[1] != '#')
            put_blanks(writer, writer->shift);
    }
}

/* In debug information, all that a macro expands to has the line of its invocation. */
void writer_generated(struct writer *writer, unsigned offset, const char *lines) {
    if (!*lines)
        return;
    writer_end_line(writer);
    recorder_follow(writer->recorder, 0);
    if (!writer->with_lines) {
        writer_put(writer, lines);
        return;
    }
    writer_put(writer, "#define CAW__GENERATED");
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        writer_put(writer, " \\\n");
        append(writer, lines, length);
        lines += length + (lines[length] != '\0');
    }
    writer_line(writer, offset);
    writer_put(writer, "CAW__GENERATED\n#undef CAW__GENERATED\n");
}

void writer_name_file(struct writer *writer, unsigned offset) {
    if (!writer->with_lines) {
        source_quote(writer->text, source_position(writer->unit->source, offset).file);
        return;
    }
    writer_line(writer, offset);
    writer_put(writer, "__FILE__"); /* which obeys -ffile-prefix-map */
}
