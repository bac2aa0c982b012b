/* Addresses, for the rest of this room. */
#ifndef CAWAIT_IO_ADDRESS_H
#define CAWAIT_IO_ADDRESS_H

#if CAW__POSIX
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#endif

#include <cawait/runtime.h>

int caw__address_family(const caw_address *address);

/* A Unix address: 0, -EINVAL or -ENAMETOOLONG. */
int caw__address_of_path(const char *path, caw_address *address);

/* As caw_resolve, in one family or (0) any. With `passive`, a NULL host is the wildcards. */
caw_async int caw__lookup(const char *host, int port, int family, bool passive,
                          caw_address *addresses, size_t capacity);

#endif
