/* The predefined macros that the parser cannot take over from the compiler, because system headers
 * would then use what it cannot parse. Only the user's own files see the compiler's:
 * front/impersonation.h.
 */
#ifndef BASE_IDENTITY_H
#define BASE_IDENTITY_H

enum identity {
    IDENTITY_NONE,
    IDENTITY_VERSION,  /* says which compiler this is */
    IDENTITY_BUILT_IN, /* describes something in the parser that no flag changes */
    IDENTITY_NEEDED    /* clang's headers use it, so it stays if the compiler has none */
};

enum identity identity_of(const char *macro);

#endif
