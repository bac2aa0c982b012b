/* The codes of errors are the C library's, where there is one. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_ERRORS_H
#define CAWAIT_CORE_ERRORS_H

#if __STDC_HOSTED__
#include <errno.h>
#elif defined(__has_include)
#if __has_include(<errno.h>)
#include <errno.h>
#endif
#endif

/* avr-libc gives all the codes that it has no use for one value. */
#if defined(ECANCELED) && !defined(ENOERR)
#define CAW__ERROR(name, fallback) (-(name))
#else
#define CAW__ERROR(name, fallback) (-(fallback))
#endif
#define CAW_NOMEM CAW__ERROR(ENOMEM, 12)
#define CAW_BUSY CAW__ERROR(EBUSY, 16)
#define CAW_CANCELED CAW__ERROR(ECANCELED, 125)

#endif
