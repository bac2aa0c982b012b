#include "host/response.h"

#include "host/words.h"

#include <string.h>

enum { MAX_FILES = 2000 };

static const char spaces[] = " \t\n\v\f\r";

static const char *read_word(const char *text, GString *word) {
    char quote = 0;
    for (; *text && (quote || !strchr(spaces, *text)); text++) {
        if (*text == '\\') {
            if (text[1])
                g_string_append_c(word, *++text);
        } else if (*text == quote) {
            quote = 0;
        } else if (!quote && (*text == '\'' || *text == '"')) {
            quote = *text;
        } else {
            g_string_append_c(word, *text);
        }
    }
    return text;
}

void response_split(const char *text, GPtrArray *words) {
    for (text += strspn(text, spaces); *text; text += strspn(text, spaces)) {
        GString *word = g_string_new("");
        text = read_word(text, word);
        g_ptr_array_add(words, g_string_free(word, FALSE));
    }
}

char *response_join(const char *const *words) {
    GString *text = g_string_new("");
    for (; *words; words++) {
        g_string_append_c(text, '"');
        for (const char *at = *words; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(text, '\\');
            g_string_append_c(text, *at);
        }
        g_string_append(text, "\"\n");
    }
    return g_string_free(text, FALSE);
}

static bool expand(const char *const *argv, GPtrArray *words, unsigned *files) {
    for (; *argv; argv++) {
        g_autofree char *text = NULL;
        if (**argv != '@' || !g_file_get_contents(*argv + 1, &text, NULL, NULL)) {
            words_add(words, *argv);
            continue;
        }
        g_autoptr(GPtrArray) inner = words_new();
        response_split(text, inner);
        if (++*files > MAX_FILES || !expand(words_argv(inner), words, files))
            return false;
    }
    return true;
}

bool response_expand(const char *const *argv, GPtrArray *words) {
    unsigned files = 0;
    return expand(argv, words, &files);
}
