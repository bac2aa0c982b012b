/* Files that have a path but are on no disk, so that nothing is left however we end. */
#ifndef HOST_MEMORY_FILE_H
#define HOST_MEMORY_FILE_H

struct memory_file {
    int descriptor;
    char path[32]; /* also good in a child that inherits the descriptor */
};

/* Ends the program, with a message, if it fails. */
struct memory_file memory_file_new(const char *text);

#endif
