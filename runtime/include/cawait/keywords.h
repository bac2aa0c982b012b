/* The core plus the short words. Editors need it to follow headers that use a word as a name. */
#ifndef CAWAIT_KEYWORDS_H
#define CAWAIT_KEYWORDS_H

#include "core.h"

/* Around the #include of a header that uses a word as a name, the tool has CAW__WORD ask which is
 * meant. It is the name if CAW__NAME_word is defined, unless CAW__WORD_word_LEVEL is defined for
 * this depth of inclusion or CAW__WORD_word_LEVEL_LINE for this line. Each is defined as `~, 1`. */
#ifndef CAW__WORD
#define CAW__WORD CAW__ALWAYS_WORD
#endif
#define CAW__ALWAYS_WORD(word) caw_##word
#define CAW__WORD_OR_NAME(word) CAW__MEANING_HERE(word, __INCLUDE_LEVEL__, __LINE__)
#define CAW__MEANING_HERE(word, level, line) CAW__MEANING_AT(word, level, line)
#define CAW__MEANING_AT(word, level, line)                                                         \
    CAW__MEANING(CAW__IS_SET(CAW__NAME_##word), CAW__IS_SET(CAW__WORD_##word##_##level),           \
                 CAW__IS_SET(CAW__WORD_##word##_##level##_##line), word)
#define CAW__IS_SET(...) CAW__SECOND_OF(__VA_ARGS__, 0, ~)
#define CAW__SECOND_OF(first, second, ...) second
#define CAW__MEANING(name, level, line, word) CAW__MEANING_OF(name, level, line, word)
#define CAW__MEANING_OF(name, level, line, word)                                                   \
    CAW__EITHER(CAW__MEANS_NAME_##name##level##line, CAW__ALWAYS_WORD, ~)(word)
#define CAW__EITHER(...) CAW__SECOND_OF(__VA_ARGS__)
#define CAW__MEANS_NAME_100 ~, CAW__ALWAYS_NAME
#define CAW__ALWAYS_NAME(word) word

#ifndef CAW__EXPANDING
#define async CAW__WORD(async)
#define generator(...) CAW__WORD(generator)(__VA_ARGS__)
#define await CAW__WORD(await)
#define yield(...) CAW__WORD(yield)(__VA_ARGS__)
#define yield_recv(...) CAW__WORD(yield_recv)(__VA_ARGS__)
#define yield_from(...) CAW__WORD(yield_from)(__VA_ARGS__)
#define foreach(...) CAW__WORD(foreach)(__VA_ARGS__)
#define await_foreach(...) CAW__WORD(await_foreach)(__VA_ARGS__)
#endif

/* The tool takes C2y's `defer` for its own, and that one works in a header's functions too. */
#if !defined(__STDC_VERSION_STDDEFER_H__)
#undef defer
#ifndef CAW__EXPANDING
#define defer CAW__WORD(defer)
#endif
#endif

#endif
