// Seeded fuzzing of what the command reads: options, response files and #include lines.
// RUN: rm -rf %t && mkdir %t && cd %t && tool=%root/tool
// RUN: %gcc %asan -O1 %s $tool/host/{options,response,spellings,string_list}.c $tool/wrapper/includes.c %rooms -o fuzz && ./fuzz
#include "../support/check.h"
#include "wrapper/includes.h"
#include "host/response.h"
#include "host/string_list.h"

#include <string.h>

enum { SEED = 20240229, ROUNDS = 20000, FILE_ROUNDS = 1000 };

static GRand *dice;

static const char *const option_pieces[] = {
    "-",    "--", "-o",    "-I",        "-D",       "-x",        "-M",         "F",         "D",
    "-W",   "p,", "l,",    "=",         "--header", "-isystem",  "-include",   "-Xlinker",  "none",
    "c",    ".c", ".S",    "-f",        "-std",     "-l",        "-c",         "--sysroot", " ",
    "\xff", "@a", "--std", "--include", "--warn-",  "--machine", "--optimize", NULL,
};
static const char *const text_pieces[] = {
    " ", "\t", "\n", "\r", "'", "\"", "\\", "a", "-I", "\xc3", "@", "@a", "@b", NULL,
};
static const char *const source_pieces[] = {
    "#", "%:", "include", "_next", "__has_", "(",  "<", ">",  "\"", "b",
    " ", "\\", "\n",      "\r",    "/*",     "*/", ".", "..", "/",  NULL,
};

static char *random_text(const char *const *pieces, int most) {
    GString *text = g_string_new("");
    int choices = (int)g_strv_length((char **)pieces);
    for (int left = g_rand_int_range(dice, 0, most + 1); left; left--)
        g_string_append(text, pieces[g_rand_int_range(dice, 0, choices)]);
    return g_string_free(text, FALSE);
}

static GPtrArray *random_words(const char *const *pieces) {
    GPtrArray *args = strings_new();
    for (int left = g_rand_int_range(dice, 0, 8); left; left--)
        g_ptr_array_add(args, random_text(pieces, 3));
    return args;
}

static void write_file(const char *path, const char *text) {
    CHECK(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static void words_survive_a_response_file(void) {
    g_autoptr(GPtrArray) args = random_words(text_pieces);
    g_autoptr(GPtrArray) read_back = strings_new();
    g_autofree char *text = response_join(strings_argv(args));
    response_split(text, read_back);
    CHECK(g_strv_equal(strings_argv(args), strings_argv(read_back)));
}

static void parsing_keeps_every_word_in_order(void) {
    g_autoptr(GPtrArray) args = random_words(option_pieces);
    struct options options;
    g_autofree char *mistake = options_parse(strings_argv(args), &options);
    g_autoptr(GPtrArray) kept = strings_new();
    each_argument (argument, &options) {
        strings_add_all(kept, argument->args);
        CHECK(g_str_has_prefix(argument->args[0], argument->name));
        CHECK(g_str_has_suffix(kept->pdata[kept->len - 1], argument->value));
    }
    if (mistake) {
        const char *last = options.args->pdata[options.args->len - 1];
        CHECK(options_takes_next_arg(last));
        strings_add(kept, last);
    }
    CHECK(g_strv_equal(strings_argv(options.args), strings_argv(kept)));
    options_clear(&options);
}

static void expansion_ends_and_leaves_no_readable_file(void) {
    g_autofree char *first = random_text(text_pieces, 12), *second = random_text(text_pieces, 12);
    write_file("a", first);
    write_file("b", second);
    g_autoptr(GPtrArray) args = strings_new();
    if (response_expand((const char *[]){"@a", NULL}, args))
        CHECK(!g_strv_contains(strings_argv(args), "@a") &&
              !g_strv_contains(strings_argv(args), "@b"));
}

static void no_noise_hides_an_include(void) {
    g_autofree char *before = random_text(source_pieces, 12),
                    *after = random_text(source_pieces, 12);
    g_autofree char *source = g_strconcat(before, "\n#include \"b\"\n", after, NULL);
    g_autofree char *header = g_strconcat(after, "\n# include <cawait.h>\n", before, NULL);
    write_file("a", source);
    write_file("b", header);
    struct options options;
    CHECK(!options_parse((const char *[]){NULL}, &options));
    CHECK(includes_guess(&options, "a", ".") & USES_RUNTIME);
    options_clear(&options);
}

int main(void) {
    dice = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        words_survive_a_response_file();
        parsing_keeps_every_word_in_order();
    }
    for (int round = 0; round < FILE_ROUNDS; round++) {
        expansion_ends_and_leaves_no_readable_file();
        no_noise_hides_an_include();
    }
    g_rand_free(dice);
}
