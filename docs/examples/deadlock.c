/* Two transfers lock the same accounts in opposite orders. The loop reports who waits for what,
 * with file and line. Ctrl-C then cancels them. */
#include <cawait.h>

struct account {
    caw_mutex lock;
    long balance;
};

static async void transfer(const char *name, struct account *from, struct account *to,
                           long amount) {
    caw_task_set_name(caw_current_task(), name);
    if (await caw_mutex_lock(&from->lock) < 0)
        return;
    defer caw_mutex_unlock(&from->lock);
    await caw_sleep(CAW_MS);
    if (await caw_mutex_lock(&to->lock) < 0)
        return;
    defer caw_mutex_unlock(&to->lock);
    from->balance -= amount;
    to->balance += amount;
}

async int main(void) {
    struct account savings = {.balance = 100}, current = {.balance = 100};
    await caw_all(transfer("first", &savings, &current, 10),
                  transfer("second", &current, &savings, 20));
}
