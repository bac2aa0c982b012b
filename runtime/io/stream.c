/* Buffered streams. A read takes bytes out of the buffer only once it is sure to succeed, which is
 * all that makes it safe to cancel. */
#define _GNU_SOURCE
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <cawait.h>

enum { BUFFER_SIZE = 16 * 1024 };

/* Holds the bytes from `start` to `end`. */
struct buffer {
    char *data;
    size_t start, end, capacity;
};

struct caw_stream {
    const caw_transport *transport; /* NULL for a descriptor */
    void *state;
    int fd;
    caw_mutex reading, writing;
    struct buffer in, out;
};

static size_t held(const struct buffer *buffer) {
    return buffer->end - buffer->start;
}

caw_stream *caw_stream_new(int fd) {
    caw_stream *stream = calloc(1, sizeof *stream);
    if (stream)
        stream->fd = fd;
    return stream;
}

caw_stream *caw_stream_over(const caw_transport *transport, void *state) {
    caw_stream *stream = caw_stream_new(-1);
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
        caw_panic("caw_stream_free of a stream that a task is reading or writing");
    if (stream->transport && stream->transport->release)
        stream->transport->release(stream->state);
    free(stream->in.data);
    free(stream->out.data);
    free(stream);
}

void *caw_stream_state(const caw_stream *stream, const caw_transport *transport) {
    return stream->transport == transport ? stream->state : NULL;
}

/* Reading */

static async ssize_t receive(caw_stream *stream, void *buf, size_t n) {
    if (stream->transport)
        return await stream->transport->read(stream->state, buf, n);
    return await caw_read(stream->fd, buf, n);
}

/* The buffer grows only as bytes arrive, so a length that a peer merely claims costs nothing. One
 * byte beyond the capacity is for the NUL after a last line. */
static int make_room(struct buffer *in) {
    if (held(in) == 0)
        in->start = in->end = 0;
    if (in->end < in->capacity)
        return 0;
    if (in->start > 0) {
        memmove(in->data, in->data + in->start, held(in));
        in->end -= in->start;
        in->start = 0;
        return 0;
    }
    size_t capacity = in->capacity ? 2 * in->capacity : BUFFER_SIZE;
    char *data = capacity > in->capacity ? realloc(in->data, capacity + 1) : NULL;
    if (!data)
        return -ENOMEM;
    in->data = data;
    in->capacity = capacity;
    return 0;
}

/* How many more bytes there are now, 0 at the end, or an error. */
static async ssize_t fill(caw_stream *stream) {
    struct buffer *in = &stream->in;
    ssize_t count = make_room(in);
    if (count == 0)
        count = await receive(stream, in->data + in->end, in->capacity - in->end);
    if (count > 0)
        in->end += (size_t)count;
    return count;
}

static ssize_t take(struct buffer *in, void *buf, size_t n) {
    n = n < held(in) ? n : held(in);
    if (n > 0)
        memcpy(buf, in->data + in->start, n);
    in->start += n;
    return (ssize_t)n;
}

static int take_record(struct buffer *in, size_t size, size_t consumed, caw_bytes *record) {
    *record = (caw_bytes){in->data + in->start, size};
    record->data[size] = '\0';
    in->start += consumed;
    return 1;
}

/* Fills until the delimiter is in the buffer, and returns as caw_stream_read_until does. */
static async int find(caw_stream *stream, const void *delimiter, size_t length, size_t limit,
                      size_t *offset) {
    struct buffer *in = &stream->in;
    for (size_t searched = 0;;) {
        if (held(in) >= length) {
            const char *data = in->data + in->start;
            const char *found = memmem(data + searched, held(in) - searched, delimiter, length);
            if (found) {
                *offset = (size_t)(found - data);
                return *offset > limit ? -EMSGSIZE : 1;
            }
            searched = held(in) - length + 1;
            if (searched > limit)
                return -EMSGSIZE;
        }
        ssize_t count = await fill(stream);
        if (count <= 0)
            return count == 0 && held(in) > 0 ? -ENODATA : (int)count;
    }
}

async ssize_t caw_stream_read(caw_stream *stream, void *buf, size_t n) {
    int error = await caw_mutex_lock(&stream->reading);
    if (error)
        return error;
    defer caw_mutex_unlock(&stream->reading);
    if (held(&stream->in) > 0 || n == 0)
        return take(&stream->in, buf, n);
    if (n >= BUFFER_SIZE)
        return await receive(stream, buf, n);
    ssize_t count = await fill(stream);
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
            return count == 0 && held(&stream->in) > 0 ? -ENODATA : count;
    }
    return take(&stream->in, buf, n);
}

async int caw_stream_read_until(caw_stream *stream, const void *delimiter, size_t length,
                                size_t limit, caw_bytes *record) {
    int status = length == 0 ? -EINVAL : await caw_mutex_lock(&stream->reading);
    if (status)
        return status;
    defer caw_mutex_unlock(&stream->reading);
    size_t size = 0;
    status = await find(stream, delimiter, length, limit, &size);
    return status <= 0 ? status : take_record(&stream->in, size, size + length, record);
}

async int caw_stream_read_line(caw_stream *stream, size_t limit, caw_bytes *line) {
    int status = await caw_mutex_lock(&stream->reading);
    if (status)
        return status;
    defer caw_mutex_unlock(&stream->reading);
    struct buffer *in = &stream->in;
    size_t size = 0, limit_with_cr = limit < SIZE_MAX ? limit + 1 : limit;
    status = await find(stream, "\n", 1, limit_with_cr, &size);
    size_t consumed = size + 1;
    if (status == -ENODATA && held(in) > 0)
        size = consumed = held(in);
    else if (status <= 0)
        return status;
    else if (size > 0 && in->data[in->start + size - 1] == '\r')
        size--;
    return size > limit ? -EMSGSIZE : take_record(in, size, consumed, line);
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
        ssize_t count = await stream->transport->write(stream->state, data + *done, end - *done);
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
        out->start = out->end = 0;
    return error;
}

static int append(struct buffer *out, const void *buf, size_t n) {
    if (!out->data && !(out->data = malloc(BUFFER_SIZE)))
        return -ENOMEM;
    if (n > 0)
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

static async int flush(caw_stream *stream, bool then_shut) {
    const caw_transport *transport = stream->transport;
    int error = await caw_mutex_lock(&stream->writing);
    if (error)
        return error;
    defer caw_mutex_unlock(&stream->writing);
    error = await drain(stream);
    if (!error && transport && transport->flush)
        error = await transport->flush(stream->state);
    if (error || !then_shut)
        return error;
    if (!transport)
        return caw_shutdown(stream->fd);
    return transport->shutdown ? await transport->shutdown(stream->state) : -ENOTSUP;
}

async int caw_stream_flush(caw_stream *stream) {
    return await flush(stream, false);
}

async int caw_stream_shutdown(caw_stream *stream) {
    return await flush(stream, true);
}
