/* Lists whose links lie in their members. musl has no <sys/queue.h>. */
#ifndef CAWAIT_HTTP_LIST_H
#define CAWAIT_HTTP_LIST_H

/* A list is a pointer to its first member, or NULL. Each member has these fields. */
#define LIST_LINKS(type) type *next, **link

#define list_push(list, member)                                                                    \
    do {                                                                                           \
        (member)->link = (list);                                                                   \
        if (((member)->next = *(list)))                                                            \
            (member)->next->link = &(member)->next;                                                \
        *(list) = (member);                                                                        \
    } while (0)

#define list_drop(member)                                                                          \
    do {                                                                                           \
        if ((*(member)->link = (member)->next))                                                    \
            (member)->next->link = (member)->link;                                                 \
    } while (0)

#endif
