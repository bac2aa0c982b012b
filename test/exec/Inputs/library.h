/* What across_files.c and library.c offer each other. */
#include <cawait/core.h>

typedef caw_async int handler(int);
typedef caw_async int (*handler_pointer)(int);

struct device {
    caw_async int (*read)(int);
    caw_generator(int) int (*list)(int);
    int (*plain)(int);
};

caw_async int shared_id(int value);
caw_async int is_even(int n), is_odd(int n);
caw_async int at_once(int value);
caw_generator(int) int up_to(int limit);
caw_async caw_generator(int) void slowly_up_to(int limit);
handler add_ten;
handler_pointer library_private(void);
handler *library_add_ten(void);
extern const struct device library_device;
