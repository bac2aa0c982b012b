/* Buffered streams. A read takes bytes out of the buffer only once it is sure to succeed, which is
 * all that makes it safe to cancel.
 *
 * Most streams are idle most of the time, so a buffer is only about as large as what it holds, and
 * an empty one is freed. A read waits for a socket with no buffer, and for a transport, which
 * cannot say when it is ready, with a small one. */
#include "backend/network.h"

#if CAW__HAS_IO
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cawait.h>

enum { BUFFER_SIZE = 16 * 1024, SMALL_SIZE = 128, MAPPED_SIZE = 128 * 1024 };

/* Holds the bytes from `start` to `end`. One byte beyond the capacity is for the NUL after a last
 * line. */
struct buffer {
    char *data;
    size_t start, end, capacity;
};

struct caw_stream {
    const caw_transport *transport; /* NULL for a descriptor */
    void *state;
    int fd;
    bool is_write_only, is_not_socket;
    bool has_more; /* the transport filled all the room that it was last given */
    bool is_filling;
    caw_mutex reading, writing;
    struct buffer in, out;
};

static size_t held(const struct buffer *buffer) {
    return buffer->end - buffer->start;
}

/* Large buffers are mapped, since malloc would keep their pages when they are freed. */
static char *allocate(size_t capacity) {
    return capacity < MAPPED_SIZE ? malloc(capacity + 1) : caw__map(capacity + 1);
}

static void clear(struct buffer *buffer) {
    if (buffer->capacity < MAPPED_SIZE)
        free(buffer->data);
    else
        caw__unmap(buffer->data, buffer->capacity + 1);
    *buffer = (struct buffer){0};
}

static int resize(struct buffer *buffer, size_t capacity) {
    size_t size = held(buffer);
    char *data = allocate(capacity);
    if (!data)
        return -ENOMEM;
    if (size > 0)
        memcpy(data, buffer->data + buffer->start, size);
    clear(buffer);
    *buffer = (struct buffer){data, 0, size, capacity};
    return 0;
}

/* Makes room for `room` more bytes. Doubling keeps the copying linear. */
static int reserve(struct buffer *buffer, size_t room) {
    if (buffer->capacity - buffer->end >= room)
        return 0;
    size_t size = held(buffer);
    if (buffer->capacity - size < room)
        return size < SIZE_MAX / 4 ? resize(buffer, size + (size > room ? size : room)) : -ENOMEM;
    memmove(buffer->data, buffer->data + buffer->start, size);
    buffer->start = 0;
    buffer->end = size;
    return 0;
}

/* Gives back a buffer that is mostly empty. Without memory for a smaller one, it stays. */
static void shrink(struct buffer *buffer) {
    size_t size = held(buffer);
    if (size == 0)
        clear(buffer);
    else if (size <= buffer->capacity / 3 && buffer->capacity > size + SMALL_SIZE)
        (void)resize(buffer, size);
}

caw_stream *caw_stream_new(int fd) {
    caw_stream *stream = calloc(1, sizeof *stream);
    if (stream) {
        stream->fd = fd;
        stream->is_write_only = caw__is_write_only(fd);
        stream->is_not_socket = !caw__is_simulated(fd) && caw__is_other_than_socket(fd);
    }
    return stream;
}

caw_stream *caw_stream_over(const caw_transport *transport, void *state) {
    caw_stream *stream = calloc(1, sizeof *stream);
    if (stream) {
        stream->transport = transport;
        stream->state = state;
    }
    return stream;
}

void caw_stream_free(caw_stream *stream) {
    if (!stream)
        return;
    if (stream->reading.locked || stream->writing.locked)
        caw__fail("caw_stream_free of a stream that a task is reading or writing");
    if (stream->transport && stream->transport->release)
        stream->transport->release(stream->state);
    clear(&stream->in);
    clear(&stream->out);
    free(stream);
}

void *caw_stream_state(const caw_stream *stream, const caw_transport *transport) {
    return stream->transport == transport ? stream->state : NULL;
}

/* Calls a transport. A plain await would panic if there were no memory for the frame. */
#define CALL(result, call) ((result) = -ENOMEM, await caw_coro_await(caw_new((result) = call)))

/* Reading. The frame of a read is part of what an idle connection costs, so the async functions
 * keep little across a suspension, and plain ones do the rest. */

/* A socket is read without suspending: if thousands held a whole buffer at once, the small blocks
 * made meanwhile would keep those pages from being used again. */
static ssize_t receive_at_once(caw_stream *stream, char *room, size_t size) {
    if (stream->is_not_socket)
        return -EAGAIN;
    ssize_t count = caw__receive_any(stream->fd, room, size);
    return count == -ENOTSOCK || count == -EINTR ? -EAGAIN : count;
}

/* A transport that has not shown that it has more may keep us waiting. */
static int make_room(caw_stream *stream) {
    bool may_wait = stream->transport && !(stream->has_more && held(&stream->in) > 0);
    return reserve(&stream->in, may_wait ? SMALL_SIZE : BUFFER_SIZE);
}

static ssize_t note_received(caw_stream *stream, ssize_t count) {
    struct buffer *in = &stream->in;
    if (count > 0)
        in->end += (size_t)count;
    stream->has_more = count > 0 && in->end == in->capacity;
    if (count <= 0)
        shrink(in);
    return count;
}

/* How many more bytes there are now, 0 at the end, or an error. The buffer grows only as bytes
 * arrive, so a length that a peer merely claims costs nothing. */
static async ssize_t fill(caw_stream *stream) {
    stream->is_filling = true;
    defer stream->is_filling = false;
    shrink(&stream->in);
    ssize_t count = stream->is_write_only ? -EBADF : 0;
    /* Any other file would need a second wait to read, which a deadline could overtake. */
    if (!count && !stream->transport && !stream->is_not_socket)
        count = await caw_readable(stream->fd);
    if (count < 0 || (count = make_room(stream)) < 0)
        return count;
    char *room = stream->in.data + stream->in.end;
    size_t size = stream->in.capacity - stream->in.end;
    if (stream->transport)
        CALL(count, stream->transport->read(stream->state, room, size));
    else if ((count = receive_at_once(stream, room, size)) == -EAGAIN)
        count = await caw_read(stream->fd, room, size);
    return note_received(stream, count);
}

static ssize_t take(struct buffer *in, void *buf, size_t n) {
    n = n < held(in) ? n : held(in);
    if (n > 0)
        memcpy(buf, in->data + in->start, n);
    in->start += n;
    shrink(in);
    return (ssize_t)n;
}

/* The record must not move until the next read, so the buffer shrinks first. */
static int take_record(struct buffer *in, size_t size, size_t consumed, caw_bytes *record) {
    shrink(in);
    *record = (caw_bytes){in->data + in->start, size};
    record->data[size] = '\0';
    in->start += consumed;
    return 1;
}

/* Moves `*offset` to the delimiter and gives 1, or past the bytes where none begins and gives 0. */
static int find_delimiter(const struct buffer *in, const void *delimiter, size_t length,
                          size_t limit, size_t *offset) {
    if (held(in) < length)
        return 0;
    const char *data = in->data + in->start;
    const char *found = caw__find_bytes(data + *offset, held(in) - *offset, delimiter, length);
    *offset = found ? (size_t)(found - data) : held(in) - length + 1;
    return *offset > limit ? -EMSGSIZE : found != NULL;
}

/* What a read that is not complete gives when a fill has brought nothing. */
static int cut_short(const struct buffer *in, ssize_t count) {
    return count == 0 && held(in) > 0 ? -ENODATA : (int)count;
}

static int take_line(struct buffer *in, size_t size, size_t limit, caw_bytes *line) {
    bool has_newline = size < held(in);
    size_t consumed = size + has_newline;
    if (has_newline && size > 0 && in->data[in->start + size - 1] == '\r')
        size--;
    return size > limit ? -EMSGSIZE : take_record(in, size, consumed, line);
}

async ssize_t caw_stream_read(caw_stream *stream, void *buf, size_t n) {
    int error = await caw_mutex_lock(&stream->reading);
    if (error)
        return error;
    defer caw_mutex_unlock(&stream->reading);
    if (held(&stream->in) > 0 || n == 0)
        return take(&stream->in, buf, n);
    clear(&stream->in);
    ssize_t count;
    if (stream->transport && n >= SMALL_SIZE) {
        CALL(count, stream->transport->read(stream->state, buf, n));
        return count;
    }
    if (n >= BUFFER_SIZE)
        return await caw_read(stream->fd, buf, n);
    count = await fill(stream);
    return count <= 0 ? count : take(&stream->in, buf, n);
}

async ssize_t caw_stream_read_exactly(caw_stream *stream, void *buf, size_t n) {
    int error = await caw_mutex_lock(&stream->reading);
    if (error)
        return error;
    defer caw_mutex_unlock(&stream->reading);
    while (held(&stream->in) < n) {
        ssize_t count = await fill(stream);
        if (count <= 0)
            return cut_short(&stream->in, count);
    }
    return take(&stream->in, buf, n);
}

async ssize_t caw_stream_peek(caw_stream *stream, size_t n, caw_bytes *buffered) {
    ssize_t count = await caw_mutex_lock(&stream->reading);
    if (!count) {
        while (held(&stream->in) < n && (count = await fill(stream)) > 0)
            continue;
        caw_mutex_unlock(&stream->reading);
    }
    const struct buffer *in = &stream->in;
    *buffered = (caw_bytes){in->data ? in->data + in->start : NULL, held(in)};
    return count < 0 || held(in) < n ? cut_short(in, count) : (ssize_t)held(in);
}

void caw_stream_consume(caw_stream *stream, size_t n) {
    if (n > held(&stream->in) || stream->is_filling)
        caw__fail("caw_stream_consume of more than is buffered, or while a read is waiting");
    stream->in.start += n;
}

async int caw_stream_read_until(caw_stream *stream, const void *delimiter, size_t length,
                                size_t limit, caw_bytes *record) {
    int status = length == 0 ? -EINVAL : await caw_mutex_lock(&stream->reading);
    if (status)
        return status;
    defer caw_mutex_unlock(&stream->reading);
    size_t size = 0;
    while ((status = find_delimiter(&stream->in, delimiter, length, limit, &size)) == 0) {
        ssize_t count = await fill(stream);
        if (count <= 0)
            return cut_short(&stream->in, count);
    }
    return status < 0 ? status : take_record(&stream->in, size, size + length, record);
}

async int caw_stream_read_line(caw_stream *stream, size_t limit, caw_bytes *line) {
    int status = await caw_mutex_lock(&stream->reading);
    if (status)
        return status;
    defer caw_mutex_unlock(&stream->reading);
    size_t size = 0; /* and it may include a "\r" beyond the limit */
    while ((status = find_delimiter(&stream->in, "\n", 1, limit + (limit < SIZE_MAX), &size)) ==
           0) {
        ssize_t count = await fill(stream);
        if (count < 0 || (count == 0 && size == 0))
            return (int)count;
        if (count == 0)
            break;
    }
    return status < 0 ? status : take_line(&stream->in, size, limit, line);
}

async generator(caw_bytes)
int caw_stream_lines(caw_stream *stream, size_t limit) {
    caw_bytes line;
    int status;
    while ((status = await caw_stream_read_line(stream, limit, &line)) > 0)
        yield(line);
    return status;
}

/* Writing */

/* Sends from `*done` up to `end`, and moves `*done` along. */
static async int send_range(caw_stream *stream, const char *data, size_t *done, size_t end) {
    if (!stream->transport && *done < end) {
        size_t written = 0;
        int error = await caw_write_all(stream->fd, data + *done, end - *done, &written);
        *done += written;
        return error;
    }
    while (*done < end) {
        ssize_t count;
        CALL(count, stream->transport->write(stream->state, data + *done, end - *done));
        if (count <= 0)
            return count < 0 ? (int)count : -EIO;
        *done += (size_t)count;
    }
    return 0;
}

static async int drain(caw_stream *stream) {
    struct buffer *out = &stream->out;
    int error = await send_range(stream, out->data, &out->start, out->end);
    if (!error)
        clear(out);
    return error;
}

static int append(struct buffer *out, const void *buf, size_t n) {
    if (n == 0)
        return 0;
    if (reserve(out, n) < 0)
        return -ENOMEM;
    memcpy(out->data + out->end, buf, n);
    out->end += n;
    return 0;
}

async int caw_stream_write(caw_stream *stream, const void *buf, size_t n, size_t *accepted) {
    size_t uncounted;
    accepted = accepted ? accepted : &uncounted;
    *accepted = 0;
    int error = await caw_mutex_lock(&stream->writing);
    if (error)
        return error;
    defer caw_mutex_unlock(&stream->writing);
    if (n > BUFFER_SIZE - stream->out.end && (error = await drain(stream)))
        return error;
    if (n > BUFFER_SIZE)
        return await send_range(stream, buf, accepted, n);
    error = append(&stream->out, buf, n);
    *accepted = error ? 0 : n;
    return error;
}

async int caw_stream_printf(caw_stream *stream, const char *format, ...) {
    char small[SMALL_SIZE];
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(small, sizeof small, format, arguments);
    va_end(arguments);
    if (size < 0)
        return -errno;
    char *large = NULL;
    if (size >= SMALL_SIZE) {
        large = malloc((size_t)size + 1);
        if (!large)
            return -ENOMEM;
        va_start(arguments, format);
        (void)vsnprintf(large, (size_t)size + 1, format, arguments);
        va_end(arguments);
    }
    defer free(large);
    return await caw_stream_write(stream, large ? large : small, (size_t)size, NULL);
}

static async int flush(caw_stream *stream, bool then_shut) {
    const caw_transport *transport = stream->transport;
    int error = await caw_mutex_lock(&stream->writing);
    if (error)
        return error;
    defer caw_mutex_unlock(&stream->writing);
    error = await drain(stream);
    if (!error && transport && transport->flush)
        CALL(error, transport->flush(stream->state));
    if (error || !then_shut)
        return error;
    if (!transport)
        return caw_shutdown(stream->fd);
    if (!transport->shutdown)
        return -ENOTSUP;
    CALL(error, transport->shutdown(stream->state));
    return error;
}

async int caw_stream_flush(caw_stream *stream) {
    return await flush(stream, false);
}

async int caw_stream_shutdown(caw_stream *stream) {
    return await flush(stream, true);
}
#endif
