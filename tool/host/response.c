#include "host/response.h"

#include "host/string_list.h"

#include <string.h>

enum { MAX_FILES = 2000 };

static const char spaces[] = " \t\n\v\f\r";

static const char *read_word(const char *text, GString *arg) {
    char quote = 0;
    for (; *text && (quote || !strchr(spaces, *text)); text++) {
        if (*text == '\\') {
            if (text[1])
                g_string_append_c(arg, *++text);
        } else if (*text == quote) {
            quote = 0;
        } else if (!quote && (*text == '\'' || *text == '"')) {
            quote = *text;
        } else {
            g_string_append_c(arg, *text);
        }
    }
    return text;
}

void response_split(const char *text, GPtrArray *args) {
    for (text += strspn(text, spaces); *text; text += strspn(text, spaces)) {
        GString *arg = g_string_new("");
        text = read_word(text, arg);
        g_ptr_array_add(args, g_string_free(arg, FALSE));
    }
}

char *response_join(const char *const *args) {
    GString *text = g_string_new("");
    for (; *args; args++) {
        g_string_append_c(text, '"');
        for (const char *at = *args; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(text, '\\');
            g_string_append_c(text, *at);
        }
        g_string_append(text, "\"\n");
    }
    return g_string_free(text, FALSE);
}

static bool expand(const char *const *argv, GPtrArray *args, unsigned *files) {
    for (; *argv; argv++) {
        g_autofree char *text = NULL;
        if (**argv != '@' || !g_file_get_contents(*argv + 1, &text, NULL, NULL)) {
            strings_add(args, *argv);
            continue;
        }
        g_autoptr(GPtrArray) inner = strings_new();
        response_split(text, inner);
        if (++*files > MAX_FILES || !expand(strings_argv(inner), args, files))
            return false;
    }
    return true;
}

bool response_expand(const char *const *argv, GPtrArray *args) {
    unsigned files = 0;
    return expand(argv, args, &files);
}
