/* Which endpoint an address leads to. */
#include "endpoint.h"

#if CAW__POSIX
enum { FIRST_PORT = 32768, PORT_COUNT = 28000 };

int caw__sim_option(const struct endpoint *self, int level, int name) {
    for (int i = 0; i < MOST_OPTIONS; i++)
        if (self->options[i].level == level && self->options[i].name == name)
            return self->options[i].value;
    return 0;
}

static in_port_t *port_in(union name *name) {
    return name->any.sa_family == AF_INET ? &name->v4.sin_port : &name->v6.sin6_port;
}

static in_port_t port_of(const union name *name) {
    return name->any.sa_family == AF_INET ? name->v4.sin_port : name->v6.sin6_port;
}

static bool is_wildcard(const union name *name) {
    return name->any.sa_family == AF_INET ? !name->v4.sin_addr.s_addr
                                          : IN6_IS_ADDR_UNSPECIFIED(&name->v6.sin6_addr);
}

static bool is_on_every_host(const union name *name) {
    return name->any.sa_family == AF_UNIX || is_wildcard(name) ||
           (name->any.sa_family == AF_INET ? ntohl(name->v4.sin_addr.s_addr) >> 24 == 127
                                           : IN6_IS_ADDR_LOOPBACK(&name->v6.sin6_addr));
}

static bool answers_to(const struct endpoint *bound, const union name *name) {
    const union name *own = &bound->name;
    bool is_alike = own->any.sa_family == name->any.sa_family;
    if (own->any.sa_family == AF_UNIX || name->any.sa_family == AF_UNIX)
        return is_alike &&
               memcmp(own->local.sun_path, name->local.sun_path, sizeof own->local.sun_path) == 0;
    if (port_of(own) != port_of(name))
        return false;
    if (!is_alike)
        return own->any.sa_family == AF_INET6 && is_wildcard(own) &&
               !caw__sim_option(bound, IPPROTO_IPV6, IPV6_V6ONLY);
    return is_wildcard(own) || is_wildcard(name) ||
           (own->any.sa_family == AF_INET
                ? own->v4.sin_addr.s_addr == name->v4.sin_addr.s_addr
                : IN6_ARE_ADDR_EQUAL(&own->v6.sin6_addr, &name->v6.sin6_addr));
}

/* Of several that share a port, any may be the one. */
struct endpoint *caw__sim_find(const struct host *host, int type, const union name *name) {
    struct endpoint *found = NULL;
    size_t seen = 0;
    const struct caw__link *list = &caw__world->bound;
    for (const struct caw__link *link = list->next; link != list; link = link->next) {
        struct endpoint *bound = caw_container_of(link, struct endpoint, in_bound);
        if (bound->life->host == host && bound->type == type && answers_to(bound, name) &&
            (!seen++ || !random_below(seen)))
            found = bound;
    }
    return found;
}

const struct host *caw__sim_route(const struct endpoint *self, const union name *destination) {
    if (is_on_every_host(destination))
        return self->life->host;
    const struct host *host = caw__world->hosts;
    while (host && (destination->any.sa_family != AF_INET ||
                    host->address != ntohl(destination->v4.sin_addr.s_addr)))
        host = host->next;
    return host;
}

static bool is_taken(const struct endpoint *self, const union name *name) {
    const struct endpoint *other = caw__sim_find(self->life->host, self->type, name);
    return other && !(caw__sim_option(self, SOL_SOCKET, SO_REUSEPORT) &&
                      caw__sim_option(other, SOL_SOCKET, SO_REUSEPORT));
}

static bool find_port(const struct endpoint *self, union name *name) {
    for (int tries = 0; tries < PORT_COUNT; tries++) {
        caw__world->last_port = (uint16_t)((caw__world->last_port + 1) % PORT_COUNT);
        *port_in(name) = htons((uint16_t)(FIRST_PORT + caw__world->last_port));
        if (!caw__sim_find(self->life->host, self->type, name))
            return true;
    }
    return false;
}

int caw__sim_bind(struct endpoint *self, union name name) {
    if (name.any.sa_family != self->family || self->name.any.sa_family)
        return -EINVAL;
    if (caw__sim_route(self, &name) != self->life->host)
        return -EADDRNOTAVAIL;
    bool wants_port = self->family != AF_UNIX && !port_of(&name);
    if (wants_port ? !find_port(self, &name) : is_taken(self, &name))
        return -EADDRINUSE;
    self->name = name;
    list_append(&caw__world->bound, &self->in_bound);
    return 0;
}

union name caw__sim_source(struct endpoint *self, const union name *destination) {
    union name source = self->name;
    source.any.sa_family = (sa_family_t)self->family;
    if (self->family == AF_UNIX)
        return self->name = source;
    if (!self->name.any.sa_family && self->type == SOCK_DGRAM)
        caw__sim_bind(self, source);
    else if (!self->name.any.sa_family)
        find_port(self, &source);
    source = self->name.any.sa_family ? self->name : source;
    if (!is_wildcard(&source))
        return source;
    in_port_t port = port_of(&source);
    source = *destination;
    *port_in(&source) = port;
    if (source.any.sa_family == AF_INET)
        source.v4.sin_addr.s_addr =
            htonl(is_on_every_host(destination) ? INADDR_LOOPBACK : self->life->host->address);
    return source;
}
#endif
