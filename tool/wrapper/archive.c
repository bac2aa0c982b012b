/* An archive is a row of members, each after a header of text. The first, "/", is the index: the
 * number of symbols, the offset of each one's member, and their names. The second, "//", holds the
 * names of the others. */
#include "wrapper/archive.h"

#include "host/output.h"
#include "wrapper/symbols.h"

#include <ar.h>
#include <string.h>

static size_t member_size(size_t contents) {
    return sizeof(struct ar_hdr) + contents + contents % 2;
}

static void append_member(GString *archive, const char *name, const GString *contents) {
    g_string_append_printf(archive, "%-16s%-12d%-6d%-6d%-8d%-10zu" ARFMAG, name, 0, 0, 0, 644,
                           contents->len);
    g_string_append_len(archive, contents->str, (gssize)contents->len);
    if (contents->len % 2)
        g_string_append_c(archive, '\n');
}

static void append_number(GString *index, size_t number) {
    guint32 bytes = GUINT32_TO_BE((guint32)number);
    g_string_append_len(index, (const char *)&bytes, sizeof bytes);
}

struct parts {
    GString *members, *file_names, *symbol_names;
    GArray *offsets; /* of each symbol's member, in `members` */
};

static void add_object(const struct parts *parts, const char *path) {
    struct symbols symbols = symbols_new("");
    symbols.as_linked = true;
    symbols_read(&symbols, path);
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(symbols.defined, NULL);
    g_autoptr(GString) contents = *names ? output_read(path) : NULL;
    if (contents) {
        for (const char **name = names; *name; name++) {
            g_array_append_val(parts->offsets, parts->members->len);
            g_string_append_len(parts->symbol_names, *name, (gssize)strlen(*name) + 1);
        }
        g_autofree char *reference = g_strdup_printf("/%zu", parts->file_names->len);
        g_autofree char *file_name = g_path_get_basename(path);
        g_string_append_printf(parts->file_names, "%s/\n", file_name);
        append_member(parts->members, reference, contents);
    }
    symbols_clear(&symbols);
}

GString *archive_of(const char *const *objects) {
    g_autoptr(GString) members = g_string_new(NULL), file_names = g_string_new(NULL),
                       symbol_names = g_string_new(NULL), index = g_string_new(NULL);
    g_autoptr(GArray) offsets = g_array_new(FALSE, FALSE, sizeof(gsize));
    for (; *objects; objects++)
        add_object(&(struct parts){members, file_names, symbol_names, offsets}, *objects);
    if (!offsets->len)
        return NULL;

    size_t index_size = sizeof(guint32) * (1 + offsets->len) + symbol_names->len;
    size_t first = SARMAG + member_size(index_size) + member_size(file_names->len);
    append_number(index, offsets->len);
    for (unsigned i = 0; i < offsets->len; i++)
        append_number(index, first + g_array_index(offsets, gsize, i));
    g_string_append_len(index, symbol_names->str, (gssize)symbol_names->len);

    GString *archive = g_string_new(ARMAG);
    append_member(archive, "/", index);
    append_member(archive, "//", file_names);
    return g_string_append_len(archive, members->str, (gssize)members->len);
}
