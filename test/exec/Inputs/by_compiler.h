#if __GNUC__ >= 7 && !defined(__clang__)
typedef long width;
#define COUNTED __attribute__((cleanup(count_cleanup)))
#define PAUSE(n) (await caw_checkpoint() + (n))
enum { IS_GCC = 1 };
#else
typedef short width;
#define COUNTED
#define PAUSE(n) (await caw_checkpoint() - (n))
enum { IS_GCC = 0 };
#endif
