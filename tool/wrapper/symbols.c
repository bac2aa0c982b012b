#include "wrapper/symbols.h"

#include <ar.h>
#include <elf.h>
#include <stddef.h>
#include <string.h>

/* Every read goes through `slice`, so whatever lies outside the file is empty or zero. */
struct bytes {
    const char *at;
    size_t size;
};

static struct bytes slice(struct bytes bytes, uint64_t offset, uint64_t size) {
    if (offset >= bytes.size)
        return (struct bytes){"", 0};
    return (struct bytes){bytes.at + offset, MIN(size, bytes.size - offset)};
}

static struct bytes after(struct bytes bytes, uint64_t offset) {
    return slice(bytes, offset, bytes.size);
}

static struct bytes until(struct bytes bytes, const char *end, size_t length) {
    const char *found = memmem(bytes.at, bytes.size, end, length);
    return found ? slice(bytes, 0, (size_t)(found - bytes.at)) : bytes;
}

static struct bytes string_at(struct bytes bytes, uint64_t offset) {
    return until(after(bytes, offset), "", 1);
}

static bool starts_with(struct bytes bytes, const char *text) {
    return bytes.size >= strlen(text) && memcmp(bytes.at, text, strlen(text)) == 0;
}

static uint64_t number(struct bytes bytes, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.size; i++)
        value = value << 8 | (unsigned char)bytes.at[big_endian ? i : bytes.size - 1 - i];
    return value;
}

static uint64_t decimal(struct bytes digits) {
    g_autofree char *text = g_strndup(digits.at, digits.size);
    return g_ascii_strtoull(text, NULL, 10);
}

static void add(struct symbols *symbols, struct bytes name, bool is_defined) {
    const char *infix = symbols->infix;
    if (starts_with(name, symbols->prefix) ||
        (infix && memmem(name.at, name.size, infix, strlen(infix))))
        g_hash_table_add(is_defined ? symbols->defined : symbols->undefined,
                         g_strndup(name.at, name.size));
}

/* Each entry is a name, the name of a group, and 14 bytes of which the first is the kind. */
static void read_gcc_lto(struct symbols *symbols, struct bytes table) {
    enum { UNDEFINED = 2, WEAK_UNDEFINED = 3, FIELDS = 14 };
    while (table.size) {
        struct bytes name = string_at(table, 0);
        table = after(table, name.size + 1 + string_at(table, name.size + 1).size + 1);
        uint64_t kind = number(slice(table, 0, 1), false);
        add(symbols, name, kind != UNDEFINED && kind != WEAK_UNDEFINED);
        table = after(table, FIELDS);
    }
}

struct elf {
    struct bytes file;
    bool is_64, big_endian;
};

#define MEMBER(record, type, member)                                                               \
    slice(record, offsetof(type, member), sizeof(((type *)0)->member))
#define FIELD(elf, record, type, member)                                                           \
    number((elf)->is_64 ? MEMBER(record, Elf64_##type, member)                                     \
                        : MEMBER(record, Elf32_##type, member),                                    \
           (elf)->big_endian)

static struct bytes section_header(const struct elf *elf, uint64_t index) {
    size_t size = elf->is_64 ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr);
    return slice(elf->file, FIELD(elf, elf->file, Ehdr, e_shoff) + index * size, size);
}

static struct bytes section_contents(const struct elf *elf, struct bytes header) {
    return slice(elf->file, FIELD(elf, header, Shdr, sh_offset), FIELD(elf, header, Shdr, sh_size));
}

static void read_elf_table(struct symbols *symbols, const struct elf *elf, struct bytes header) {
    struct bytes names =
        section_contents(elf, section_header(elf, FIELD(elf, header, Shdr, sh_link)));
    size_t size = elf->is_64 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    for (struct bytes rest = section_contents(elf, header); rest.size; rest = after(rest, size))
        if (ELF64_ST_BIND(FIELD(elf, rest, Sym, st_info)) != STB_LOCAL)
            add(symbols, string_at(names, FIELD(elf, rest, Sym, st_name)),
                FIELD(elf, rest, Sym, st_shndx) != SHN_UNDEF);
}

static void read_elf(struct symbols *symbols, struct bytes file) {
    const struct elf *elf =
        &(struct elf){file, number(slice(file, EI_CLASS, 1), false) == ELFCLASS64,
                      number(slice(file, EI_DATA, 1), false) == ELFDATA2MSB};
    /* Numbers too large for the file's header are in that of the first section. */
    uint64_t count = FIELD(elf, file, Ehdr, e_shnum), named = FIELD(elf, file, Ehdr, e_shstrndx);
    if (!count)
        count = FIELD(elf, section_header(elf, 0), Shdr, sh_size);
    if (named == SHN_XINDEX)
        named = FIELD(elf, section_header(elf, 0), Shdr, sh_link);
    struct bytes names = section_contents(elf, section_header(elf, named));
    uint64_t table = FIELD(elf, file, Ehdr, e_type) == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
    for (uint64_t i = 0; i < count && section_header(elf, i).size; i++) {
        struct bytes header = section_header(elf, i);
        if (FIELD(elf, header, Shdr, sh_type) == table)
            read_elf_table(symbols, elf, header);
        else if (starts_with(after(names, FIELD(elf, header, Shdr, sh_name)), ".gnu.lto_.symtab"))
            read_gcc_lto(symbols, section_contents(elf, header));
    }
}

static uint64_t word(struct bytes bytes, uint64_t index) {
    return number(slice(bytes, 4 * index, 4), false);
}

/* LLVM's bitcode is a row of blocks, each after a word with its ID and a word with its length. The
 * two that we want hold one blob: 24 bits, its size in groups of 6 bits, and padding to a word. */
static struct bytes bitcode_blob(struct bytes file, uint64_t id) {
    struct bytes block = after(file, 4);
    while (block.size && (word(block, 0) >> 2 & 0xff) != id)
        block = after(block, 8 + 4 * word(block, 1));
    bool size_fits_first_word = !(word(block, 2) >> 24 & 0x20);
    return after(slice(block, 8, 4 * word(block, 1)), size_fits_first_word ? 4 : 8);
}

/* The table's layout, in words, is that of llvm/Object/IRSymtab.h. */
static void read_bitcode(struct symbols *symbols, struct bytes file) {
    enum { STRTAB_BLOCK = 23, SYMTAB_BLOCK = 25, OFFSET = 7, COUNT = 8 };
    enum { NAME = 0, NAME_SIZE = 1, FLAGS = 5, WORDS = 6, UNDEFINED = 1 << 3, GLOBAL = 1 << 10 };
    struct bytes names = bitcode_blob(file, STRTAB_BLOCK), table = bitcode_blob(file, SYMTAB_BLOCK);
    struct bytes rest = slice(table, word(table, OFFSET), word(table, COUNT) * WORDS * 4);
    for (; rest.size; rest = after(rest, (uint64_t)WORDS * 4))
        if (word(rest, FLAGS) & GLOBAL)
            add(symbols, slice(names, word(rest, NAME), word(rest, NAME_SIZE)),
                !(word(rest, FLAGS) & UNDEFINED));
}

static uint64_t little(struct bytes bytes, uint64_t offset, uint64_t size) {
    return number(slice(bytes, offset, size), false);
}

enum { COFF_I386 = 0x14c, COFF_ARM = 0x1c4, COFF_AMD64 = 0x8664, COFF_ARM64 = 0xaa64 };

static bool is_coff(struct bytes file) {
    uint64_t machine = little(file, 0, 2);
    return machine == COFF_I386 || machine == COFF_ARM || machine == COFF_AMD64 ||
           machine == COFF_ARM64;
}

/* The offsets are those of Microsoft's "PE Format". A name of more than 8 bytes is among the
 * strings, which follow the symbols. */
static void read_coff(struct symbols *symbols, struct bytes file) {
    enum { HEADER = 20, SECTION = 40, SYMBOL = 18, EXTERNAL = 2 };
    uint64_t start = little(file, 8, 4), size = little(file, 12, 4) * SYMBOL;
    struct bytes strings = after(file, start + size);
    bool skips_underscore = little(file, 0, 2) == COFF_I386 && !symbols->as_linked;
    symbols->has_windows = true;
    for (struct bytes rest = slice(file, start, size); rest.size;
         rest = after(rest, (1 + little(rest, 17, 1)) * SYMBOL)) {
        struct bytes name =
            word(rest, 0) ? string_at(slice(rest, 0, 8), 0) : string_at(strings, word(rest, 1));
        if (little(rest, 16, 1) == EXTERNAL)
            add(symbols, after(name, skips_underscore), little(rest, 12, 2) || word(rest, 2));
    }
    for (struct bytes rest = slice(file, HEADER, little(file, 2, 2) * SECTION); rest.size;
         rest = after(rest, SECTION))
        if (starts_with(rest, "/") &&
            starts_with(after(strings, decimal(slice(rest, 1, 7))), ".gnu.lto_.symtab"))
            read_gcc_lto(symbols, slice(file, word(rest, 5), word(rest, 4)));
}

/* WebAssembly's numbers have 7 bits in each byte, and its strings and sections start with their
 * length. These take one off the front. */
static uint64_t take_number(struct bytes *bytes) {
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = little(*bytes, 0, 1);
        *bytes = after(*bytes, 1);
        value |= (byte & 0x7f) << shift;
    }
    return value;
}

static struct bytes take_string(struct bytes *bytes) {
    uint64_t size = take_number(bytes);
    struct bytes string = slice(*bytes, 0, size);
    *bytes = after(*bytes, size);
    return string;
}

/* An undefined function's name is that of its import. Every object imports its memory, and perhaps
 * a table and globals: each has two or three numbers, the last of them a limit if a flag says so.
 */
static void read_wasm_imports(struct symbols *symbols, struct bytes imports) {
    enum { FUNCTION, TABLE, MEMORY };
    for (take_number(&imports); imports.size;) {
        take_string(&imports);
        struct bytes name = take_string(&imports);
        uint64_t kind = take_number(&imports);
        if (kind == TABLE)
            take_number(&imports);
        uint64_t flags = take_number(&imports);
        if (kind == FUNCTION)
            add(symbols, name, false);
        else
            take_number(&imports);
        if ((kind == TABLE || kind == MEMORY) && flags & 1)
            take_number(&imports);
    }
}

/* The layout is that of Linking.md in WebAssembly's tool conventions. */
static void read_wasm_table(struct symbols *symbols, struct bytes table) {
    enum { DATA = 1, SECTION = 3, LOCAL = 2, UNDEFINED = 0x10, EXPLICIT_NAME = 0x40 };
    for (take_number(&table); table.size;) {
        uint64_t kind = take_number(&table), flags = take_number(&table);
        bool is_defined = !(flags & UNDEFINED);
        if (kind != DATA)
            take_number(&table);
        if (kind == SECTION || (kind != DATA && !is_defined && !(flags & EXPLICIT_NAME)))
            continue;
        struct bytes name = take_string(&table);
        if (!(flags & LOCAL))
            add(symbols, name, is_defined);
        for (int i = 0; kind == DATA && is_defined && i < 3; i++)
            take_number(&table); /* its segment, offset and size */
    }
}

static void read_wasm(struct symbols *symbols, struct bytes file) {
    enum { CUSTOM = 0, IMPORTS = 2, SYMBOL_TABLE = 8 };
    for (struct bytes rest = after(file, 8); rest.size;) {
        uint64_t id = take_number(&rest);
        struct bytes section = take_string(&rest);
        if (id == IMPORTS)
            read_wasm_imports(symbols, section);
        if (id != CUSTOM || !starts_with(section, "\7linking"))
            continue;
        take_string(&section);
        for (take_number(&section); section.size;) {
            uint64_t kind = take_number(&section);
            struct bytes part = take_string(&section);
            if (kind == SYMBOL_TABLE)
                read_wasm_table(symbols, part);
        }
    }
}

static void read_object(struct symbols *symbols, struct bytes file) {
    if (starts_with(file, ELFMAG))
        read_elf(symbols, file);
    else if (starts_with(file, "BC\xc0\xde"))
        read_bitcode(symbols, file);
    else if (starts_with(after(file, 1), "asm") && !*file.at)
        read_wasm(symbols, file);
    else if (is_coff(file))
        read_coff(symbols, file);
}

/* A pipe or a device counts as no file: reading would drain it. */
static GMappedFile *map(const char *path, struct bytes *bytes) {
    GMappedFile *file =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    *bytes = (struct bytes){size ? g_mapped_file_get_contents(file) : "", size};
    return file;
}

/* `archive` is NULL unless the members are files of their own, whose paths are relative to it. */
static void read_archive(struct symbols *symbols, struct bytes file, const char *archive);

static void read_thin_members(struct symbols *symbols, struct bytes table, const char *archive) {
    g_autofree char *directory = g_path_get_dirname(archive);
    g_autofree char *text = g_strndup(table.at, table.size);
    g_auto(GStrv) names = g_strsplit(text, "/\n", -1);
    for (char **name = names; *name; name++) {
        g_autofree char *path =
            g_build_filename(g_path_is_absolute(*name) ? "" : directory, *name, NULL);
        struct bytes member;
        g_autoptr(GMappedFile) mapped = map(path, &member);
        if (mapped && starts_with(member, ARMAG))
            read_archive(symbols, member, NULL);
        else
            read_object(symbols, member);
    }
}

static void read_archive(struct symbols *symbols, struct bytes file, const char *archive) {
    for (struct bytes rest = after(file, SARMAG); rest.size;) {
        struct bytes member =
            slice(rest, sizeof(struct ar_hdr), decimal(MEMBER(rest, struct ar_hdr, ar_size)));
        if (archive && starts_with(rest, "//")) {
            read_thin_members(symbols, member, archive);
            return;
        }
        /* In BSD's format, a long name comes before the contents. */
        read_object(symbols,
                    after(member, starts_with(rest, "#1/") ? decimal(slice(rest, 3, 13)) : 0));
        rest = after(rest, sizeof(struct ar_hdr) + member.size + member.size % 2);
    }
}

bool symbols_read(struct symbols *symbols, const char *path) {
    struct bytes file;
    g_autoptr(GMappedFile) mapped = map(path, &file);
    if (starts_with(file, "!<thin>\n"))
        read_archive(symbols, file, path);
    else if (starts_with(file, ARMAG))
        read_archive(symbols, file, NULL);
    else
        read_object(symbols, file);
    return mapped != NULL;
}

void symbols_read_source(struct symbols *symbols, const char *path) {
    struct bytes text;
    g_autoptr(GMappedFile) mapped = map(path, &text);
    for (size_t begin = 0, end = 0; mapped && begin < text.size; begin = ++end) {
        while (end < text.size && (g_ascii_isalnum(text.at[end]) || text.at[end] == '_'))
            end++;
        add(symbols, slice(text, begin, end - begin), false);
    }
}

struct symbols symbols_new(const char *prefix) {
    return (struct symbols){.prefix = prefix,
                            .defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                            .undefined =
                                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void symbols_clear(struct symbols *symbols) {
    g_hash_table_unref(symbols->defined);
    g_hash_table_unref(symbols->undefined);
}
