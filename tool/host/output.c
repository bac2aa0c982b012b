#include "host/output.h"

#include "host/report.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

/* A file that is written but not yet in its place. Both are NULL for a device or a pipe. */
struct draft {
    char *path, *destination;
};

static bool is_standard_output(const char *path) {
    return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool cannot_write(const char *path) {
    if (is_standard_output(path))
        return report_error("cannot write to standard output: %s", g_strerror(errno));
    return report_error("cannot write '%s': %s", path, g_strerror(errno));
}

static bool put(FILE *file, const GString *text) {
    if (!file)
        return false;
    bool written = fwrite(text->str, 1, text->len, file) == text->len;
    return (file == stdout ? fflush(file) : fclose(file)) == 0 && written;
}

static bool prepare(const struct output *output, struct draft *draft) {
    if (is_standard_output(output->path))
        return true;
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        errno = EISDIR;
        return !S_ISDIR(status.st_mode);
    }
    /* A symbolic link stays one. */
    draft->destination = exists ? realpath(output->path, NULL) : g_strdup(output->path);
    if (!draft->destination)
        return false;
    g_autofree char *directory = g_path_get_dirname(draft->destination);
    g_autofree char *path = g_build_filename(directory, ".cawait-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    draft->path = g_steal_pointer(&path);
    if (exists)
        fchmod(fd, status.st_mode & 0777);
    return put(fdopen(fd, "w"), output->text);
}

static bool publish(const struct output *output, const struct draft *draft) {
    if (draft->path)
        return rename(draft->path, draft->destination) == 0;
    return put(is_standard_output(output->path) ? stdout : fopen(output->path, "w"), output->text);
}

bool output_write_all(const struct output *outputs, size_t count) {
    g_autofree struct draft *drafts = g_new0(struct draft, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = prepare(&outputs[i], &drafts[i]) || cannot_write(outputs[i].path);
    for (size_t i = 0; i < count; i++) {
        ok = ok && (publish(&outputs[i], &drafts[i]) || cannot_write(outputs[i].path));
        if (!ok && drafts[i].path)
            g_unlink(drafts[i].path);
        g_free(drafts[i].path);
        g_free(drafts[i].destination);
    }
    return ok;
}

bool output_write(const char *path, const GString *text) {
    return output_write_all(&(struct output){path, text}, 1);
}

GString *output_read(const char *path) {
    g_autofree char *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return NULL;
    return g_string_new_len(bytes, (gssize)size);
}
