#ifndef ADOPT_SQLITE_VFS_H
#define ADOPT_SQLITE_VFS_H

/* Makes the default VFS one that suspends at every read, write and sync. */
void vfs_register(void);

/* Prints how many of those there were. */
void vfs_print_counts(void);

#endif
