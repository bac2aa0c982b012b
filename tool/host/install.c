#include "host/install.h"

#include "config.h"
#include "host/report.h"

#include <stdlib.h>

static const char *locate(const char *from_prefix) {
    g_autoptr(GError) error = NULL;
    g_autofree char *self = g_file_read_link("/proc/self/exe", &error);
    if (!self) {
        report_error("cannot find the installation: %s", error->message);
        exit(STATUS_ERROR);
    }
    g_autofree char *directory = g_path_get_dirname(self);
    bool in_passes = g_str_has_suffix(self, "/" CONFIG_PASSES);
    g_autofree char *prefix = g_canonicalize_filename(
        in_passes ? CONFIG_PASSES_TO_PREFIX : CONFIG_DRIVER_TO_PREFIX, directory);
    g_autofree char *path = g_build_filename(prefix, from_prefix, NULL);
    /* In a build tree, the headers and the core are links to the sources. */
    g_autofree char *target = realpath(path, NULL);
    return g_intern_string(target ? target : path);
}

const char *install_include_directory(void) {
    return locate(CONFIG_INCLUDE_DIRECTORY);
}

const char *install_library_directory(void) {
    return locate(CONFIG_LIBRARY_DIRECTORY);
}

const char *install_source_directory(void) {
    g_autofree char *parent = g_path_get_dirname(locate(CONFIG_CORE_DIRECTORY));
    return g_intern_string(parent);
}

const char *install_driver(void) {
    return locate(CONFIG_DRIVER);
}

const char *install_passes(void) {
    return locate(CONFIG_PASSES);
}
