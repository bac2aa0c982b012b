/* Addresses, TCP, UDP and Unix sockets. Part of <cawait/runtime.h>.
 *
 * New sockets are non-blocking and close-on-exec, and are the caller's to caw_close. A call that
 * fails or is cancelled leaves none open. Errors are those of the system calls, negated. */
#ifndef CAWAIT_IO_SOCKET_H
#define CAWAIT_IO_SOCKET_H

#ifndef EREMOTEIO /* only Linux has it */
#define EREMOTEIO EIO
#endif

/* `storage` holds `length` bytes of a struct sockaddr. */
typedef struct caw_address {
    union {
        uint64_t align;
        unsigned char bytes[128];
    } storage;
    uint32_t length;
} caw_address;

/* Room for any text from caw_address_format. */
#define CAW_ADDRESS_TEXT 112

/* Stores up to `capacity` addresses, best first, and returns their number, which is at least 1.
 * -ENXIO if the name has none, -EREMOTEIO if the name service failed, -EINVAL for a port outside 0
 * to 65535. A name is looked up on a thread, which a cancel abandons at once. */
caw_async int caw_resolve(const char *host, int port, caw_address *addresses, size_t capacity);

/* The port of an IPv4 or IPv6 address, else -EAFNOSUPPORT. */
CAW__API int caw_address_port(const caw_address *address);

/* Writes "127.0.0.1:80", "[::1]:80", a path or "@name", and returns `text`. */
CAW__API char *caw_address_format(const caw_address *address, char text[CAW_ADDRESS_TEXT]);

CAW__API int caw_local_address(int fd, caw_address *address);
CAW__API int caw_peer_address(int fd, caw_address *address);
CAW__API int caw_local_port(int fd);

/* Zero is the default of every field, and NULL stands for all zeros. */
typedef struct caw_socket_options {
    int family;              /* AF_INET or AF_INET6 to use that one only */
    int backlog;             /* of a listener; 0 is the system's largest */
    int receive_buffer;      /* SO_RCVBUF */
    int send_buffer;         /* SO_SNDBUF */
    bool reuse_port;         /* SO_REUSEPORT: several listeners share the port's connections */
    bool keep_alive;         /* SO_KEEPALIVE */
    bool nagle;              /* leaves TCP_NODELAY off */
    caw_ns attempt_timeout;  /* of a connect, for each address but the last; 0 is no limit */
    const caw_address *from; /* where a connect binds first */
} caw_socket_options;

/* Listens on the first address of `host` that can be bound, with SO_REUSEADDR. A NULL host is every
 * address, IPv4 and IPv6; port 0 takes a free one. Accepted sockets inherit the options. */
caw_async int caw_tcp_listen(const char *host, int port);
caw_async int caw_tcp_listen_with(const char *host, int port, const caw_socket_options *options);

/* Tries each address of `host`, with attempts that overlap: the socket, or the last one's error. A
 * NULL host is this machine. */
caw_async int caw_tcp_connect(const char *host, int port);
caw_async int caw_tcp_connect_with(const char *host, int port, const caw_socket_options *options);

/* The same for a stream socket to addresses of your own choice, of any family. */
caw_async int caw_connect(const caw_address *addresses, size_t count,
                          const caw_socket_options *options);

/* Stream sockets named by a path, or by "@name" in Linux's abstract namespace. Listening neither
 * replaces an existing path nor removes its own. -ENAMETOOLONG beyond 107 bytes. */
caw_async int caw_unix_listen(const char *path);
caw_async int caw_unix_connect(const char *path);

/* A datagram socket, bound as a listener is, or connected so that caw_read and caw_write work. */
caw_async int caw_udp_bind(const char *host, int port, const caw_socket_options *options);
caw_async int caw_udp_connect(const char *host, int port, const caw_socket_options *options);

/* One datagram. Receiving gives its whole length, which exceeds `n` if it was cut short; `from` may
 * be NULL. On a stream socket it reads up to `n` bytes. Cancelled, nothing was taken or sent. */
caw_async ssize_t caw_recv_from(int fd, void *buf, size_t n, caw_address *from);
caw_async ssize_t caw_send_to(int fd, const void *buf, size_t n, const caw_address *to);

/* Half-close: the peer reads the end of the stream, and this side can go on reading. */
CAW__API int caw_shutdown(int fd);

#endif
