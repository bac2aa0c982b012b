/* Finds the parts of the installation, or of the build tree, relative to the running program. */
#ifndef HOST_INSTALL_H
#define HOST_INSTALL_H

/* The strings last as long as the process. */
const char *install_include_directory(void);
const char *install_library_directory(void);
const char *install_driver(void);
/* It holds the runtime's rooms. */
const char *install_source_directory(void);

/* The program that holds the compiler's passes. It alone loads libclang, which takes longer than
 * compiling a small file does. */
const char *install_passes(void);

#endif
