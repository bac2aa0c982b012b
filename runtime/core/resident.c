/* Surviving dlclose. The runtime does this itself, since a plug-in may link it with any flags. */
#define _GNU_SOURCE

#include "resident.h"

#if CAW__POSIX

#include <dlfcn.h>

#ifdef __linux__
#include <sys/auxv.h>

/* Before glibc 2.34 these are in libdl, which any program that can call dlclose has loaded. */
#pragma weak dladdr
#pragma weak dlsym

__attribute__((constructor)) void caw__stay_resident(void) {
    Dl_info ours, program;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const void *in_program = (const void *)getauxval(AT_PHDR);
    if (!dladdr || !dlsym || !dladdr((const void *)&needs_residence, &ours) ||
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
#else
__attribute__((constructor)) void caw__stay_resident(void) {
    Dl_info ours;
    /* If we are part of the program this may fail, which the program should not hear of. */
    if (dladdr((const void *)&needs_residence, &ours) &&
        !dlopen(ours.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        (void)dlerror();
}
#endif

#endif
