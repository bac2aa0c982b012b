/* Sets aside the program's macros that are named like our members and parameters, until
 * restore_macros.h. Part of <cawait/core.h> and <cawait/runtime.h>.
 *
 * After an #undef, libclang would no longer show where the restored macro is used. So for clang
 * each is defined as itself, which it allows after a push. */
#pragma push_macro("head")
#if defined(head) && defined(__clang__)
#define head head
#else
#undef head
#endif
#pragma push_macro("frame")
#if defined(frame) && defined(__clang__)
#define frame frame
#else
#undef frame
#endif
#pragma push_macro("result")
#if defined(result) && defined(__clang__)
#define result result
#else
#undef result
#endif
#pragma push_macro("dest")
#if defined(dest) && defined(__clang__)
#define dest dest
#else
#undef dest
#endif
#pragma push_macro("state")
#if defined(state) && defined(__clang__)
#define state state
#else
#undef state
#endif
#pragma push_macro("out")
#if defined(out) && defined(__clang__)
#define out out
#else
#undef out
#endif
