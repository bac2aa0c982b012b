/* A key-value server that speaks the protocol of Redis. Each loop owns a share of the keys, called
 * a shard, so the tables need no locks. SIGTERM or Ctrl-C stops it without losing an answer.
 * Run it with `cawait run shards.c [PORT [THREADS]]`, and try `redis-cli -p PORT`. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <cawait.h>

enum { MOST_SHARDS = 256, MOST_WORDS = 8, LONGEST_REQUEST = 1 << 20, FIRST_BUCKETS = 1024 };
#define GRACE (5 * CAW_SEC)

/* The tables. Only a shard's own loop touches it. */

struct entry {
    struct entry *next;
    size_t key_size, value_size;
    char bytes[]; /* the key, the value and a NUL */
};

static struct shard {
    struct entry **buckets;
    size_t bucket_count, count;
    long long commands;
} shards[MOST_SHARDS];
static caw_loop *loops[MOST_SHARDS];
static size_t shard_count;

static uint64_t hash(caw_bytes key) {
    uint64_t sum = 14695981039346656037U;
    for (size_t i = 0; i < key.size; i++)
        sum = (sum ^ (unsigned char)key.data[i]) * 1099511628211U;
    return sum ^ sum >> 29;
}

/* The link that points at the key's entry, or the null one that ends its bucket. */
static struct entry **find(const struct shard *shard, caw_bytes key) {
    struct entry **link = &shard->buckets[hash(key) / shard_count % shard->bucket_count];
    while (*link &&
           ((*link)->key_size != key.size || memcmp((*link)->bytes, key.data, key.size) != 0))
        link = &(*link)->next;
    return link;
}

static bool grow(struct shard *shard) {
    struct shard old = *shard;
    size_t count = old.bucket_count ? 2 * old.bucket_count : FIRST_BUCKETS;
    struct entry **buckets = calloc(count, sizeof(struct entry *));
    if (!buckets)
        return false;
    shard->buckets = buckets;
    shard->bucket_count = count;
    for (size_t i = 0; i < old.bucket_count; i++)
        for (struct entry *entry = old.buckets[i], *next = NULL; entry; entry = next) {
            next = entry->next;
            entry->next = NULL;
            *find(shard, (caw_bytes){entry->bytes, entry->key_size}) = entry;
        }
    free(old.buckets);
    return true;
}

static bool erase(struct shard *shard, caw_bytes key) {
    struct entry **link = find(shard, key), *entry = *link;
    if (!entry)
        return false;
    *link = entry->next;
    shard->count--;
    free(entry);
    return true;
}

static bool store(struct shard *shard, caw_bytes key, caw_bytes value) {
    struct entry *entry = calloc(1, sizeof *entry + key.size + value.size + 1);
    if (!entry)
        return false;
    *entry = (struct entry){.key_size = key.size, .value_size = value.size};
    memcpy(entry->bytes, key.data, key.size);
    memcpy(entry->bytes + key.size, value.data, value.size);
    erase(shard, key);
    *find(shard, key) = entry;
    if (++shard->count > shard->bucket_count)
        grow(shard); /* if that fails, the chains just get longer */
    return true;
}

/* The commands. Each runs on the loop of its key, and borrows the connection's locals. */

struct request {
    caw_bytes words[MOST_WORDS];
    int count;
};

struct reply {
    char head[64];
    caw_bytes bulk; /* from malloc, or NULL */
};

#define REPLY(reply, ...) snprintf((reply)->head, sizeof(reply)->head, __VA_ARGS__)
#define NO_MEMORY "-ERR out of memory"

static void get(struct shard *shard, const caw_bytes *words, struct reply *reply) {
    const struct entry *entry = *find(shard, words[1]);
    reply->bulk = (caw_bytes){entry ? malloc(entry->value_size + 1) : NULL, 0};
    if (!reply->bulk.data) {
        REPLY(reply, entry ? NO_MEMORY : "$-1");
        return;
    }
    reply->bulk.size = entry->value_size;
    memcpy(reply->bulk.data, entry->bytes + entry->key_size, entry->value_size);
    REPLY(reply, "$%zu", entry->value_size);
}

static void set(struct shard *shard, const caw_bytes *words, struct reply *reply) {
    REPLY(reply, store(shard, words[1], words[2]) ? "+OK" : NO_MEMORY);
}

static void del(struct shard *shard, const caw_bytes *words, struct reply *reply) {
    REPLY(reply, ":%d", erase(shard, words[1]));
}

static void incr(struct shard *shard, const caw_bytes *words, struct reply *reply) {
    const struct entry *entry = *find(shard, words[1]);
    const char *text = entry ? entry->bytes + entry->key_size : "0";
    char *end = NULL, digits[24];
    errno = 0;
    intmax_t number = strtoimax(text, &end, 10);
    if (end == text || *end || errno || number == INTMAX_MAX) {
        REPLY(reply, "-ERR value is not an integer or out of range");
        return;
    }
    size_t size = (size_t)snprintf(digits, sizeof digits, "%jd", number + 1);
    if (store(shard, words[1], (caw_bytes){digits, size}))
        REPLY(reply, ":%s", digits);
    else
        REPLY(reply, NO_MEMORY);
}

static const struct command {
    const char *name;
    int words;
    void (*run)(struct shard *, const caw_bytes *, struct reply *);
} commands[] = {{"GET", 2, get}, {"SET", 3, set}, {"DEL", 2, del}, {"INCR", 2, incr}};

static void run(const struct command *command, struct shard *shard, const caw_bytes *words,
                struct reply *reply) {
    shard->commands++;
    command->run(shard, words, reply);
}

static size_t count_keys(const struct shard *shard) {
    return shard->count;
}

static bool is(const struct request *request, const char *name, int words) {
    return request->count == words && request->words[0].size == strlen(name) &&
           strncasecmp(request->words[0].data, name, strlen(name)) == 0;
}

static async void execute(const struct request *request, struct reply *reply) {
    REPLY(reply, is(request, "PING", 1) ? "+PONG" : "-ERR unknown command or wrong arguments");
    for (const struct command *command = commands;
         command < commands + sizeof commands / sizeof *commands; command++) {
        if (!is(request, command->name, command->words))
            continue;
        size_t home = hash(request->words[1]) % shard_count;
        REPLY(reply, NO_MEMORY); /* which stays if the call cannot be made */
        if (loops[home] == caw_current_loop())
            run(command, &shards[home], request->words, reply);
        else
            await caw_on(loops[home], run(command, &shards[home], request->words, reply));
    }
    if (is(request, "DBSIZE", 1)) {
        size_t total = 0;
        for (size_t i = 0, count = 0; i < shard_count; i++, total += count)
            await caw_on(loops[i], count = count_keys(&shards[i]));
        REPLY(reply, ":%zu", total);
    }
}

/* The protocol. Each parser gives the size of the request, 0 if there is more to come, or -1. */

static long parse_inline(caw_bytes in, struct request *request) {
    const char *end = memchr(in.data, '\n', in.size);
    for (char *at = in.data; end && (at += strspn(at, " \r")) < end;) {
        size_t size = strcspn(at, " \r\n");
        if (!size || request->count == MOST_WORDS)
            return -1;
        request->words[request->count++] = (caw_bytes){at, size};
        at += size;
    }
    return end ? end + 1 - in.data : 0;
}

/* Reads a line such as "$5", and moves `*at` past it. */
static long parse_number(caw_bytes in, size_t *at, char sign, long *number) {
    const char *line = in.data + *at, *end = memchr(line, '\n', in.size - *at);
    if (!end)
        return 0;
    if (line[0] != sign || line[1] < '0' || line[1] > '9')
        return -1;
    *number = strtol(line + 1, NULL, 10);
    *at = (size_t)(end + 1 - in.data);
    return *number <= (sign == '*' ? MOST_WORDS : LONGEST_REQUEST) ? 1 : -1;
}

static long parse(caw_bytes in, struct request *request) {
    request->count = 0;
    if (in.data[0] != '*')
        return parse_inline(in, request);
    size_t at = 0;
    long words = 0, size = 0, status = parse_number(in, &at, '*', &words);
    while (status > 0 && request->count < words &&
           (status = parse_number(in, &at, '$', &size)) > 0) {
        if (in.size - at < (size_t)size + 2)
            return 0;
        request->words[request->count++] = (caw_bytes){in.data + at, (size_t)size};
        at += (size_t)size + 2;
    }
    return status > 0 ? (long)at : status;
}

/* The connections */

static async int answer(caw_stream *stream, const struct request *request) {
    struct reply reply = {0};
    defer free(reply.bulk.data);
    await execute(request, &reply);
    int error = await caw_stream_printf(stream, "%s\r\n", reply.head);
    if (!error && reply.bulk.data)
        error = await caw_stream_write(stream, reply.bulk.data, reply.bulk.size, NULL);
    if (!error && reply.bulk.data)
        error = await caw_stream_write(stream, "\r\n", 2, NULL);
    return error;
}

/* Only this wait is cut short by a stop, so a request that has been read is always answered. */
static async ssize_t read_more(caw_stream *stream, caw_bytes *in) {
    caw_with_event(idle, caw_serve_stopped());
    return await caw_stream_peek(stream, in->size + 1, in);
}

static async void answer_all(caw_stream *stream) {
    for (caw_bytes in = {0}; await read_more(stream, &in) > 0;) {
        struct request request;
        long size = 0;
        while (in.size > 0 && (size = parse(in, &request)) > 0) {
            if (request.count > 0 && await answer(stream, &request) < 0)
                return;
            caw_stream_consume(stream, (size_t)size);
            in = (caw_bytes){in.data + size, in.size - (size_t)size};
        }
        if (size < 0 || in.size > LONGEST_REQUEST) {
            await caw_stream_printf(stream, "-ERR Protocol error\r\n");
            return;
        }
        if (await caw_stream_flush(stream) < 0)
            return;
    }
}

static async void converse(int fd, void *context) {
    (void)context;
    caw_stream *stream = caw_stream_new(fd);
    if (!stream)
        return;
    defer caw_stream_free(stream);
    await answer_all(stream);
    /* To close with requests unread would reset the connection, and could destroy the answers that
     * are on their way. So say that there are no more, and let the client close first. */
    caw_with_timeout(goodbye, CAW_SEC);
    char unread[512];
    if (await caw_stream_shutdown(stream) == 0)
        while (await caw_read(fd, unread, sizeof unread) > 0)
            continue;
}

static void complain(int error, void *context) {
    (void)context;
    fprintf(stderr, "cannot take a connection: %s\n", strerror(-error));
}

static async int serve(int port) {
    for (size_t i = 0; i < shard_count; i++) {
        int error = i ? caw_loop_start(&loops[i]) : 0;
        if (error || !grow(&shards[i]))
            return error ? error : -ENOMEM;
    }
    loops[0] = caw_current_loop();
    int listener = await caw_tcp_listen("127.0.0.1", port);
    if (listener < 0)
        return listener;
    static caw_event stop;
    caw_on_shutdown(&stop, GRACE + CAW_SEC);
    printf("listening on port %d\n", caw_local_port(listener));
    fflush(stdout);
    caw_serve_options options = {.stop = &stop,
                                 .grace = GRACE,
                                 .loops = loops,
                                 .loop_count = shard_count,
                                 .closes_listener = true,
                                 .on_error = complain};
    return await caw_serve(listener, converse, NULL, &options);
}

async int main(int argc, char **argv) {
    shard_count = argc > 2 ? strtoul(argv[2], NULL, 10) : caw_core_count();
    shard_count = shard_count < 1 ? 1 : shard_count < MOST_SHARDS ? shard_count : MOST_SHARDS;
    int error = await serve(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0);
    if (error)
        fprintf(stderr, "cannot serve: %s\n", strerror(-error));
    for (size_t i = 1; i < shard_count; i++)
        await caw_loop_stop(loops[i]);
    for (size_t i = 0; i < shard_count; i++)
        printf("shard %zu ran %lld commands\n", i, shards[i].commands);
    return error != 0;
}
