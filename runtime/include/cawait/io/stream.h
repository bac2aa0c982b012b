/* Buffered streams over a descriptor, TLS or your own transport. Part of <cawait/runtime.h>.
 *
 * Readers take turns, and so do writers; a read and a write may run at once. A read that fails or
 * is cancelled consumes nothing: what has arrived stays for the next one. Besides the errors named
 * here each call gives those of the transport, -ENOMEM and -ECANCELED. */
#ifndef CAWAIT_IO_STREAM_H
#define CAWAIT_IO_STREAM_H

#ifndef ENODATA /* FreeBSD and OpenBSD lack it */
#define ENODATA ENOMSG
#endif

#if defined(__MINGW_PRINTF_FORMAT)
#define CAW__PRINTF(at) __attribute__((__format__(__MINGW_PRINTF_FORMAT, at, at + 1)))
#else
#define CAW__PRINTF(at) __attribute__((__format__(__printf__, at, at + 1)))
#endif

typedef struct caw_stream caw_stream;

/* `read` and `write` behave as caw_read and caw_write: an error means that no byte moved. The rest
 * may be NULL. */
typedef struct caw_transport {
    caw_async ssize_t (*read)(void *state, void *buf, size_t n);
    caw_async ssize_t (*write)(void *state, const void *buf, size_t n);
    caw_async int (*flush)(void *state);    /* sends on what `write` has accepted and holds */
    caw_async int (*shutdown)(void *state); /* tells the peer that nothing more will come */
    void (*release)(void *state);           /* called by caw_stream_free */
} caw_transport;

/* Bytes inside a stream's buffer, valid until its next read begins. */
typedef struct caw_bytes {
    char *data;
    size_t size;
} caw_bytes;

/* NULL if out of memory. The descriptor stays the caller's, and `transport` must outlive the
 * stream. */
CAW__API caw_stream *caw_stream_new(int fd);
CAW__API caw_stream *caw_stream_over(const caw_transport *transport, void *state);

/* Drops what was not flushed. No call may be under way. NULL is ignored. */
CAW__API void caw_stream_free(caw_stream *stream);

/* The state given to caw_stream_over if the stream is over `transport`, else NULL. */
CAW__API void *caw_stream_state(const caw_stream *stream, const caw_transport *transport);

/* Between 1 and `n` bytes, or 0 at the end. */
caw_async ssize_t caw_stream_read(caw_stream *stream, void *buf, size_t n);

/* `n`; 0 at the end; -ENODATA if the end comes after fewer. */
caw_async ssize_t caw_stream_read_exactly(caw_stream *stream, void *buf, size_t n);

/* Waits until at least `n` bytes are buffered, and shows all that are, without consuming any and
 * with no NUL after them. Gives their number; 0 at the end; -ENODATA if that comes after fewer. */
caw_async ssize_t caw_stream_peek(caw_stream *stream, size_t n, caw_bytes *buffered);

/* Drops the first `n` of the buffered bytes. The rest stay where a peek has shown them. */
CAW__API void caw_stream_consume(caw_stream *stream, size_t n);

/* Reads through the next `delimiter`, which is not empty, and gives what came before it. Returns 1;
 * 0 at the end; -ENODATA if the end comes after other bytes; -EMSGSIZE if more than `limit` come
 * before it. The first byte of the delimiter is overwritten with a NUL. */
caw_async int caw_stream_read_until(caw_stream *stream, const void *delimiter, size_t length,
                                    size_t limit, caw_bytes *record);

/* The same for a line, which ends with "\n", "\r\n" or the end of the stream. */
caw_async int caw_stream_read_line(caw_stream *stream, size_t limit, caw_bytes *line);

/* Yields each line, and returns 0 at the end or else the error. */
caw_async caw_generator(caw_bytes)
int caw_stream_lines(caw_stream *stream, size_t limit);

/* Accepts all `n` bytes, waiting for the transport whenever they do not fit the buffer: 0 or an
 * error. `*accepted`, unless NULL, is how many were taken in any case; a flush sends those. */
caw_async int caw_stream_write(caw_stream *stream, const void *buf, size_t n, size_t *accepted);

/* Formats as printf does, and writes that as caw_stream_write does: 0 or an error. */
CAW__PRINTF(2) caw_async int caw_stream_printf(caw_stream *stream, const char *format, ...);

/* Hands all accepted bytes to the system. Cancelled, it keeps the rest for the next flush. */
caw_async int caw_stream_flush(caw_stream *stream);

/* Flushes, and then half-closes. -ENOTSOCK or -ENOTSUP if there is no way to. */
caw_async int caw_stream_shutdown(caw_stream *stream);

#endif
