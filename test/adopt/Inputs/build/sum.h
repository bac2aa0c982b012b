/* A library that knows nothing of cawait. */
struct source {
    int (*next)(void);
};
int sum(const struct source *source, int count);
