// RUN: %build_clang -std=c23 %asan %s -o %t && %t

/* What C23 adds, and digraphs. */
#include "twice.h"

DEFINE_ID

[[nodiscard]] static async int second(int, [[maybe_unused]] int value) {
    return await id(value);
}

static async void declarations(void) {
    constexpr int HALF = 2, COUNT = 2 * HALF;
    auto deduced = await id(2);
    int values[COUNT] = {};
    struct {
        char bytes[HALF];
    } pair = {"a"};
    typeof(values) copy = {1};
    bool truth = true;
    auto nothing = nullptr;
    enum small : unsigned char { ONE = 1 } one = ONE;
    unsigned _BitInt(9) nine = 511;
    struct {
        unsigned _BitInt(65) bits;
    } wide = {0x10000000000000000uwb};
    await id(0);
    CHECK(wide.bits != 0);
again:
    int sum = await second(0, 1'000);
    switch (deduced) {
    case HALF:
        await id(0);
        [[fallthrough]];
    case COUNT:
        int more = await id(1);
        sum += more;
    }
    if (!sum)
        goto again;
    CHECK(sizeof values == 4 * sizeof(int) && !values[3] && copy[0] && sizeof pair == 2);
    CHECK(truth && nothing == nullptr && one == ONE && nine == 511 && sum == 1001);
    CHECK_EQ(pair.bytes[0], 'a');
}

// clang-format off
static async void digraphs(void) <%
    int values<:2:> = <%1, await id(2)%>;
    <% defer values<:1:> += await id(1); %>
    CHECK_EQ(values<:1:>, 3);
%>

int main(void) <%
    RUN(declarations());
    RUN(digraphs());
%>
