/* What the target has. Part of <cawait/core.h>.
 *
 * A target is hosted if the runtime brings a port for its system. Any other is bare, and has the
 * port that the program gives it: see <cawait/port.h>. */
#ifndef CAWAIT_CORE_TARGET_H
#define CAWAIT_CORE_TARGET_H

#if __STDC_HOSTED__ && defined(__GNUC__) && !defined(__TINYC__) && !defined(__wasm__) &&           \
    (defined(__unix__) || defined(__APPLE__))
#define CAW__POSIX 1
#else
#define CAW__POSIX 0
#endif

#if __STDC_HOSTED__ && defined(__MINGW32__)
#define CAW__WINDOWS 1
#else
#define CAW__WINDOWS 0
#endif

#if __STDC_HOSTED__ && defined(__wasi__)
#define CAW__WASI 1
#else
#define CAW__WASI 0
#endif

/* A bare target for which the runtime has a port, in case the program has none. */
#if !__STDC_HOSTED__ && defined(__wasm32__)
#define CAW__JS 1
#else
#define CAW__JS 0
#endif

#define CAW__HOSTED (CAW__POSIX || CAW__WINDOWS || CAW__WASI)
/* The scheduler tags the addresses of waits, which are not aligned on smaller processors. It
 * also needs atomics, which tcc lacks. */
#if (defined(__SIZEOF_INT__) && __SIZEOF_INT__ < 4) || defined(__TINYC__)
#define CAW__HAS_SCHEDULER 0
#else
#define CAW__HAS_SCHEDULER 1
#endif
#define CAW__SIMULATES CAW__POSIX
#define CAW__SIMULATOR "sim" /* the name of its back end */
/* Threads, sockets and files. */
#define CAW__HAS_IO (CAW__POSIX || CAW__WINDOWS)

#endif
