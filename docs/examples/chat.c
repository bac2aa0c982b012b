/* A chat server: a client's first line is its name, and each later one goes to all the others.
 * Run it with `cawait run chat.c [PORT]`, and join with `nc 127.0.0.1 PORT`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <cawait.h>

enum { LONGEST_NAME = 32, LONGEST_LINE = 200, BACKLOG = 256 };

struct message {
    char text[LONGEST_NAME + LONGEST_LINE + 4];
};

struct member {
    struct member *next;
    char name[LONGEST_NAME + 1];
    caw_stream *stream;
    caw_channel(struct message) outbox;
    caw_scope *visit;
};

struct room {
    struct member *members;
};

/* Never waits: a member that has fallen too far behind is shown out, and holds up nobody. */
static void broadcast(struct room *room, const struct member *from, const char *separator,
                      const char *text) {
    struct message message;
    snprintf(message.text, sizeof message.text, "%s%s%s\n", from->name, separator, text);
    for (struct member *member = room->members; member; member = member->next)
        if (member != from && caw_channel_try_send(member->outbox, &message) < 0)
            caw_scope_cancel(member->visit);
}

static async void listen_to(struct room *room, struct member *member) {
    await_foreach (caw_bytes line, caw_stream_lines(member->stream, LONGEST_LINE)) {
        broadcast(room, member, ": ", line.data);
        await caw_checkpoint(); /* lets the others' outboxes empty */
    }
}

static async void speak_to(struct member *member) {
    struct message message = {"welcome\n"};
    do {
        if (await caw_stream_write(member->stream, message.text, strlen(message.text), NULL) < 0)
            return;
        if (caw_channel_count(member->outbox) == 0 && await caw_stream_flush(member->stream) < 0)
            return;
    } while (await caw_channel_recv(member->outbox, &message) == 0);
}

static void leave(struct room *room, struct member *member) {
    struct member **link = &room->members;
    while (*link != member)
        link = &(*link)->next;
    *link = member->next;
    broadcast(room, member, " ", "left");
}

static async void host(int fd, void *context) {
    struct room *room = context;
    struct member member = {.stream = caw_stream_new(fd),
                            .outbox = caw_channel_new(struct message, BACKLOG)};
    defer caw_stream_free(member.stream);
    defer caw_channel_free(member.outbox);
    caw_bytes name;
    if (!member.stream || !member.outbox ||
        await caw_stream_read_line(member.stream, LONGEST_NAME, &name) <= 0)
        return;
    snprintf(member.name, sizeof member.name, "%s", name.data);

    caw_with_scope(visit);
    member.visit = &visit;
    member.next = room->members;
    room->members = &member;
    defer leave(room, &member);
    broadcast(room, &member, " ", "joined");
    await caw_race(listen_to(room, &member), speak_to(&member));
}

async int main(int argc, char **argv) {
    int port = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0;
    int listener = await caw_tcp_listen("127.0.0.1", port);
    if (listener < 0) {
        fprintf(stderr, "cannot listen: %s\n", strerror(-listener));
        return 1;
    }
    defer caw_close(listener);
    printf("listening on port %d\n", caw_local_port(listener));
    fflush(stdout);
    struct room room = {0};
    return await caw_serve(listener, host, &room, NULL) == -ECANCELED ? 0 : 1;
}
