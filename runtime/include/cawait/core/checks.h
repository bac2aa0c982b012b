/* How generated code checks what cawait worked out for it. Part of <cawait/core.h>. */
#ifndef CAWAIT_CORE_CHECKS_H
#define CAWAIT_CORE_CHECKS_H

#if defined(__GNUC__)
#define CAW__REQUIRE(condition, what)                                                              \
    __extension__ _Static_assert(                                                                  \
        condition, "cawait: " what " is not as it was when this file was "                         \
                   "translated: translate it again with this compiler and these flags")
#define CAW__SAME_TEXT(a, b) (__builtin_strcmp(#a, #b) == 0)
#define CAW__SIZED_LIKE(object, ...)                                                               \
    __extension__({ CAW__EXPECT_SIZE(sizeof(object), __VA_ARGS__); })
#else
#define CAW__REQUIRE(condition, what) extern char caw__translate_again[(condition) ? 1 : -1]
#define CAW__SAME_TEXT(a, b) (sizeof #a == sizeof #b)
#define CAW__SIZED_LIKE(object, ...)                                                               \
    (void)sizeof(char[sizeof(object) == sizeof(__VA_ARGS__) ? 1 : -1])
#endif

/* Equal for two arithmetic types of the same size, sign and kind. */
#define CAW__KIND(T) (sizeof(T) * 4 + ((T) - 1 > (T)0 ? 2 : 0) + ((T)0.5 > (T)0 ? 1 : 0))

#define CAW__EXPECT(T, ...)                                                                        \
    do {                                                                                           \
        typedef __typeof__(((void)0, (__VA_ARGS__))) caw__actual;                                  \
        CAW__REQUIRE(CAW__KIND(T) == CAW__KIND(caw__actual), "the type of this value");            \
    } while (0)
#define CAW__EXPECT_SIZE(size, ...)                                                                \
    CAW__REQUIRE(size == sizeof(__VA_ARGS__), "the size of this object")
#define CAW__EXPECT_VALUE(number, ...) CAW__REQUIRE(number == (__VA_ARGS__), "this index")
#define CAW__EXPECT_MACRO(name, now, seen)                                                         \
    CAW__REQUIRE(CAW__SAME_TEXT(now, seen), "the macro " name)
#define CAW__EXPECT_PROTOTYPE(f, ...)                                                              \
    CAW__REQUIRE(__builtin_types_compatible_p(__typeof__(f), __VA_ARGS__), "the prototype of " #f)
#define CAW__EXPECT_FRAME(f, size, align)                                                          \
    CAW__REQUIRE(sizeof(struct f##_co) <= size && CAW__ALIGNOF(struct f##_co) <= align,            \
                 "the frame of " #f ", whose size the generated header has,")

/* Stands where a word was in an operand that the parser did not expect to run. Nothing defines it.
 */
#if defined(__has_attribute)
#if __has_attribute(__error__)
__attribute__((
    __error__("cawait: this operand did not run when this file was translated: translate "
              "it again with this compiler and these flags")))
#endif
#endif
void *
caw__untranslated(void);

#endif
