/* Named hosts, their addresses, and what lies between them. */
#include "world.h"

#if CAW__POSIX
#include <arpa/inet.h>

enum { FIRST_ADDRESS = 0x0a000001 }; /* 10.0.0.1 */

/* The newest that matches a pair of hosts decides. A NULL host matches any. */
struct cut {
    struct cut *older;
    const struct host *one, *other;
    bool is_healed;
};

static caw_local life_key;

static struct host *find_host(const char *name) {
    struct host *host = caw__world->hosts;
    while (host && strcmp(host->name, name) != 0)
        host = host->next;
    return host;
}

static struct host *host_named(const char *name) {
    struct host *host = find_host(name);
    if (host)
        return host;
    size_t size = strlen(name) + 1;
    host = caw__sim_allocate(sizeof *host + size);
    memcpy(host->name, name, size);
    host->next = caw__world->hosts;
    host->address = host->next ? host->next->address + 1 : FIRST_ADDRESS;
    return caw__world->hosts = host;
}

static struct life *life_of(struct host *host) {
    struct life *life = caw__world->lives;
    while (life && (life->host != host || !is_alive(life)))
        life = life->next;
    if (life)
        return life;
    life = caw__sim_allocate(sizeof *life);
    *life = (struct life){caw__world->lives, host, host->restarts};
    return caw__world->lives = life;
}

const struct life *caw__life_here(void) {
    const struct life *life = caw_local_get(&life_key);
    return life ? life : life_of(host_named("main"));
}

int caw_sim_enter_host(const char *name) {
    caw__need_world();
    return caw_local_set(&life_key, life_of(host_named(name)));
}

static bool separates(const struct cut *cut, const struct host *one, const struct host *other) {
    return (!cut->one || cut->one == one) && (!cut->other || cut->other == other);
}

bool caw__can_reach(const struct host *one, const struct host *other) {
    for (const struct cut *cut = caw__world->cuts; cut && one != other; cut = cut->older)
        if (separates(cut, one, other) || separates(cut, other, one))
            return cut->is_healed;
    return true;
}

static void set_link(const char *one, const char *other, bool is_healed) {
    struct cut **link = &caw__need_world()->cuts;
    struct cut wanted = {NULL, one ? host_named(one) : NULL, other ? host_named(other) : NULL,
                         is_healed};
    while (*link && ((*link)->one != wanted.one || (*link)->other != wanted.other))
        link = &(*link)->older;
    struct cut *cut = *link ? *link : caw__sim_allocate(sizeof *cut);
    *link = cut->older;
    *cut = wanted;
    cut->older = caw__world->cuts;
    caw__world->cuts = cut;
    caw__trace("%s %s and %s", is_healed ? "heal" : "partition", one ? one : "all",
               other ? other : "all");
    caw__review_endpoints();
}

void caw_sim_partition(const char *one, const char *other) {
    set_link(one, other, false);
}

void caw_sim_heal(const char *one, const char *other) {
    set_link(one, other, true);
}

static void cancel_if_crashed(caw_task *task, size_t depth, void *data) {
    (void)depth, (void)data;
    const struct life *life = caw__local_of(task, &life_key);
    if (life && !is_alive(life))
        caw_cancel(task);
}

void caw__cancel_crashed_tasks(void) {
    caw__visit_tasks(this_loop(), &(struct caw__visitor){.task = cancel_if_crashed});
}

void caw_sim_crash(const char *name) {
    caw__need_world();
    if (strcmp(name, "main") == 0)
        caw__fail("caw_sim_crash of the host \"main\", on which the test itself runs");
    caw__trace("crash %s", name);
    host_named(name)->restarts++;
    each_member(member) {
        member->must_look_for_crashes = member != member_here();
    }
    caw__cancel_crashed_tasks();
    caw__review_endpoints();
}

void caw__free_hosts(void) {
    for (struct host *host = NULL; (host = caw__world->hosts); free(host))
        caw__world->hosts = host->next;
    for (struct life *life = NULL; (life = caw__world->lives); free(life))
        caw__world->lives = life->next;
    for (struct cut *cut = NULL; (cut = caw__world->cuts); free(cut))
        caw__world->cuts = cut->older;
}

int caw__sim_look_up(const char *host, int port, int family, bool passive, caw_address *addresses,
                     size_t capacity) {
    (void)capacity;
    struct sockaddr_in v4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_port = v4.sin_port};
    if (!host && passive)
        host = family == AF_INET ? "0.0.0.0" : "::";
    else if (!host || strcmp(host, "localhost") == 0)
        host = family == AF_INET6 ? "::1" : "127.0.0.1";
    const struct host *named = find_host(host);
    if (named)
        v4.sin_addr.s_addr = htonl(named->address);
    bool is_v4 = named || inet_pton(AF_INET, host, &v4.sin_addr) == 1;
    if (is_v4 ? family == AF_INET6
              : family == AF_INET || inet_pton(AF_INET6, host, &v6.sin6_addr) != 1)
        return -ENXIO;
    *addresses = (caw_address){.length = is_v4 ? sizeof v4 : sizeof v6};
    memcpy(&addresses->storage, is_v4 ? (void *)&v4 : (void *)&v6, addresses->length);
    return 1;
}
#endif
