/* Surviving dlclose. The runtime does this itself, since a plug-in may link it with any flags. */
#define _GNU_SOURCE

#include "resident.h"

#if CAW__POSIX

#include <dlfcn.h>
#include <sys/auxv.h>

__attribute__((constructor)) void caw__stay_resident(void) {
    Dl_info ours, program;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const void *in_program = (const void *)getauxval(AT_PHDR);
    if (!dladdr((const void *)&needs_residence, &ours) ||
        (dladdr(in_program, &program) && program.dli_fbase == ours.dli_fbase))
        return;
    /* Naming dlopen would make every link with -static warn. */
    union {
        void *address;
        void *(*call)(const char *, int);
    } reopen = {dlsym(RTLD_DEFAULT, "dlopen")};
    if (reopen.address)
        reopen.call(ours.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

#endif
