/* The codes of errors without those that some BSD lacks, for the runtime and the tests alike. */
#ifndef NO_LINUX_ERRNO_H
#define NO_LINUX_ERRNO_H

#include_next <errno.h>

#undef EKEYREJECTED
#undef ENODATA
#undef ENONET
#undef EREMOTEIO

#endif
