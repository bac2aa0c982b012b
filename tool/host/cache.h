/* Remembers what a command printed or built, in the user's cache directory.
 *
 * An entry is found by the command, the files that it names, the environment and the working
 * directory. It also lists other files that the output depends on, and holds while they are as they
 * were. A cache that cannot be read or written only costs time. */
#ifndef HOST_CACHE_H
#define HOST_CACHE_H

#include <glib.h>
#include <stdbool.h>

/* NULL if the command runs a script, which may do something else each time. */
char *cache_key(const char *const *command);

/* The texts that were stored, or NULL. */
GStrv cache_load(const char *key);
/* A path in `watched` that ends in a slash is watched only for being a directory. */
void cache_store(const char *key, const char *const *texts, const char *const *watched);

/* A product is a file that takes long to make. Its key is of the command, of the files that the
 * command or `inputs` name, and of `facts`, but not of the environment. */
char *cache_product_key(const char *const *command, const char *const *inputs, const char *facts);

struct cache_product {
    char *path; /* the caller's to free; NULL if it is not made and the cache cannot be written */
    bool is_made;
    int lock;
};

/* Waits while another process makes the product. If it is still not made, the others wait until the
 * release. Products that have long been unused are removed when a new one is claimed. */
struct cache_product cache_claim(const char *key, const char *name);
void cache_release(const struct cache_product *product);

#endif
