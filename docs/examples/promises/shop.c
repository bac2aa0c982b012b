/* Asks several shops for a price at once, through JavaScript, and takes the best that comes in
 * time.
 */
#include <cawait/js.h>

#include <cawait.h>

__attribute__((import_name("askPrice"))) caw_promise ask_price(const char *shop);
__attribute__((import_name("report"))) void report(const char *shop, const char *outcome);

static async void ask(const char *shop, double *best) {
    double price = 0;
    int error = await caw_promise_wait(ask_price(shop), &price);
    report(shop, error == -ECANCELED ? "was too slow" : error ? "failed" : "answered");
    if (!error && price < *best)
        *best = price;
}

static async double best_price(int milliseconds) {
    static const char *const shops[] = {"corner", "closed", "market", "faraway"};
    double best = __builtin_inf();
    caw_with_timeout(limit, milliseconds * CAW_MS);
    caw_with_group(group);
    for (size_t i = 0; i < sizeof shops / sizeof *shops; i++)
        caw_group_spawn(&group, ask(shops[i], &best));
    await caw_group_wait(&group);
    return best;
}

__attribute__((export_name("bestPrice"))) void start_best_price(int milliseconds) {
    caw_promise_return(best_price(milliseconds));
}
