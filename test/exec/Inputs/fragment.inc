/* Part of a coroutine's body. */
int included[2] = {await id(total), __LINE__};
await id(0);
CHECK(included[1] == 2 && strstr(__FILE__, "fragment.inc"));
total += included[0];
