/* Name look-up.
 *
 * getaddrinfo cannot be interrupted, and caw_offload never returns while its call runs. So queries
 * go to detached threads of their own, and live on the heap, where whichever of the task and the
 * thread leaves last frees them. A thread ends as soon as the queue is empty. One whose task has
 * left is stranded until getaddrinfo returns, and another takes its place. */
#include "backend/network.h"

#if CAW__HAS_IO
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "address.h"
#include "backend/threads.h"

#include <cawait/keywords.h>

enum { MOST_WORKING = 32, MOST_THREADS = 1024 };

struct query {
    struct query *next;
    atomic_int holders;
    enum { QUEUED, ASKED, ANSWERED, ABANDONED } state; /* under the queue's lock */
    caw_future answered;                               /* with 0 or a negative errno */
    struct addrinfo hints, *answer;
    int port;
    char host[];
};

static struct {
    caw__lock lock;
    struct query *first, *last;
    int threads, stranded;
} queue = {.lock = CAW__LOCK_INIT};

static int ask(const char *host, int port, const struct addrinfo *hints, struct addrinfo **answer) {
    char service[12];
    (void)snprintf(service, sizeof service, "%d", port);
    errno = 0;
    int status = getaddrinfo(host, service, hints, answer);
    if (status == 0)
        return 0;
    *answer = NULL;
    if (errno == EMFILE || errno == ENFILE ||
        errno == ENOMEM) /* glibc then calls the name unknown */
        return -errno;
    switch (status) {
    case EAI_NONAME:
#if defined(EAI_NODATA) && EAI_NODATA != EAI_NONAME
    case EAI_NODATA:
#endif
#ifdef EAI_ADDRFAMILY
    case EAI_ADDRFAMILY:
#endif
        return -ENXIO;
    case EAI_FAMILY:
        return -EAFNOSUPPORT;
    case EAI_MEMORY:
        return -ENOMEM;
    default:
        return -EREMOTEIO;
    }
}

static void let_query_go(struct query *query) {
    if (atomic_fetch_sub(&query->holders, 1) > 1)
        return;
    if (query->answer)
        freeaddrinfo(query->answer);
    free(query);
}

static struct query *take_or_retire(void) {
    caw__lock_acquire(&queue.lock);
    struct query *query = NULL;
    while (!query && queue.first && queue.threads - queue.stranded <= MOST_WORKING) {
        query = queue.first;
        queue.first = query->next;
        if (query->state == ABANDONED) {
            let_query_go(query);
            query = NULL;
        }
    }
    if (query)
        query->state = ASKED;
    else
        queue.threads--;
    caw__lock_release(&queue.lock);
    return query;
}

static void *answer_queries(void *unused) {
    for (struct query *query; (query = take_or_retire());) {
        int status = ask(query->host, query->port, &query->hints, &query->answer);
        caw__lock_acquire(&queue.lock);
        queue.stranded -= query->state == ABANDONED;
        query->state = ANSWERED;
        caw__lock_release(&queue.lock);
        caw_future_resolve(&query->answered, status);
        let_query_go(query);
    }
    return unused;
}

/* The caller holds the lock. */
static void add_thread_if_short(void) {
    if (queue.threads - queue.stranded >= MOST_WORKING || queue.threads == MOST_THREADS)
        return;
    caw__worker thread;
    if (caw__start_thread(&thread, answer_queries, NULL) == 0) {
        caw__detach_thread(thread);
        queue.threads++;
    }
}

static void forget_threads(void) {
    caw__lock_init(&queue.lock);
    queue.first = NULL;
    queue.threads = queue.stranded = 0;
}

static void renew_after_forks(void) {
    caw__at_fork(NULL, NULL, forget_threads);
}

/* NULL if there is no memory or no thread. */
static struct query *post(const char *host, int port, const struct addrinfo *hints) {
    static caw__once once = CAW__ONCE_INIT;
    caw__call_once(&once, renew_after_forks);
    size_t size = strlen(host) + 1;
    struct query *query = calloc(1, sizeof *query + size);
    if (!query)
        return NULL;
    atomic_init(&query->holders, 2);
    query->hints = *hints;
    query->port = port;
    memcpy(query->host, host, size);
    caw__lock_acquire(&queue.lock);
    add_thread_if_short();
    if (queue.threads > 0) {
        *(queue.first ? &queue.last->next : &queue.first) = query;
        queue.last = query;
    } else {
        free(query);
        query = NULL;
    }
    caw__lock_release(&queue.lock);
    return query;
}

static void leave(struct query *query) {
    caw__lock_acquire(&queue.lock);
    bool strands = query->state == ASKED;
    query->state = ABANDONED;
    queue.stranded += strands;
    if (strands && queue.first)
        add_thread_if_short();
    caw__lock_release(&queue.lock);
    let_query_go(query);
}

static int copy_out(const struct addrinfo *answer, caw_address *addresses, size_t capacity) {
    size_t count = 0;
    for (; answer && count < capacity; answer = answer->ai_next) {
        addresses[count] = (caw_address){.length = answer->ai_addrlen};
        memcpy(&addresses[count++].storage, answer->ai_addr, answer->ai_addrlen);
    }
    return (int)count;
}

static int parse_numeric(const char *host, int port, struct addrinfo hints, caw_address *addresses,
                         size_t capacity) {
    struct addrinfo *answer;
    hints.ai_flags |= AI_NUMERICHOST;
    int error = ask(host, port, &hints, &answer);
    if (error)
        return error;
    int count = copy_out(answer, addresses, capacity);
    freeaddrinfo(answer);
    return count;
}

async int caw__lookup(const char *host, int port, int family, bool passive, caw_address *addresses,
                      size_t capacity) {
    if (port < 0 || port > UINT16_MAX || capacity == 0)
        return -EINVAL;
    int error = await caw_pace();
    if (error)
        return error;
    const struct caw__network *network = caw__network();
    if (network)
        return network->look_up(host, port, family, passive, addresses, capacity);
    struct addrinfo hints = {.ai_flags = AI_NUMERICSERV | (passive ? AI_PASSIVE : 0),
                             .ai_family = family,
                             .ai_socktype = SOCK_STREAM};
    int count = parse_numeric(host, port, hints, addresses, capacity);
    if (count != -ENXIO || !host)
        return count;
    struct query *query = post(host, port, &hints);
    if (!query)
        return -ENOMEM;
    defer leave(query);
    intptr_t status;
    error = await caw_future_wait(&query->answered, &status);
    if (error)
        return error;
    return status < 0 ? (int)status : copy_out(query->answer, addresses, capacity);
}

async int caw_resolve(const char *host, int port, caw_address *addresses, size_t capacity) {
    return await caw__lookup(host, port, AF_UNSPEC, false, addresses, capacity);
}
#endif
