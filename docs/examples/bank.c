/* A bank on two hosts, with three faults planted in it for the simulator to find. Try
 * `cawait run --seeds 1:1000 -DLOST_UPDATE bank.c`, and so -DSHORT_READ and -DAPPLIED_TWICE.
 * An argument gives the number of seconds for which the tellers work. */
#include <stdio.h>
#include <stdlib.h>
#include <cawait.h>
#include <cawait/sim.h>

enum { PORT = 7000, TELLERS = 3 };

/* A teller numbers its deposits from 1. The same message carries a balance to the backup. */
struct message {
    int teller, number;
    long amount;
};

static struct ledger {
    caw_mutex lock;
    long balance;
    int last_number[TELLERS];
} primary, backup;

static async bool receive(int fd, struct message *message) {
#ifdef SHORT_READ
    return await caw_read(fd, message, sizeof *message) > 0;
#else
    size_t got = 0;
    for (ssize_t n = 1; got < sizeof *message && n > 0; got += n > 0 ? (size_t)n : 0)
        n = await caw_read(fd, (char *)message + got, sizeof *message - got);
    return got == sizeof *message;
#endif
}

static async bool ask_once(const char *host, struct message request) {
    caw_with_timeout(patience, CAW_SEC);
    int fd = await caw_tcp_connect(host, PORT);
    if (fd < 0)
        return false;
    defer caw_close(fd);
    struct message reply;
    return await caw_write_all(fd, &request, sizeof request, NULL) == 0 &&
           await receive(fd, &reply);
}

static async void ask(const char *host, struct message request) {
    while (!await ask_once(host, request) && await caw_sleep(100 * CAW_MS) == 0)
        continue;
}

static async void deposit(struct message request) {
    static int version;
#ifndef LOST_UPDATE
    if (await caw_mutex_lock(&primary.lock) < 0)
        return;
    defer caw_mutex_unlock(&primary.lock);
#endif
#ifndef APPLIED_TWICE
    if (request.number <= primary.last_number[request.teller])
        return;
#endif
    long balance = primary.balance + request.amount;
    await ask("backup", (struct message){.number = ++version, .amount = balance});
    primary.balance = balance;
    primary.last_number[request.teller] = request.number;
}

static async void answer(int fd, void *ledger) {
    struct message request = {0};
    if (!await receive(fd, &request) || request.teller < 0 || request.teller >= TELLERS)
        return;
    if (ledger == &primary) {
        await deposit(request);
    } else if (request.number > backup.last_number[0]) {
        backup.last_number[0] = request.number;
        backup.balance = request.amount;
    }
    await caw_write_all(fd, &request, sizeof request, NULL);
}

static async void run_host(const char *name, struct ledger *ledger) {
    caw_sim_enter_host(name);
    int listener = await caw_tcp_listen(NULL, PORT);
    await caw_serve(listener, answer, ledger, &(caw_serve_options){.closes_listener = true});
}

static async void work(int teller, caw_ns end, long *total) {
    caw_sim_enter_host("branch");
    for (int number = 1; caw_now() < end; number++) {
        long amount = 1 + (long)caw_sim_random(100);
        await ask("primary", (struct message){teller, number, amount});
        *total += amount;
        await caw_sleep((caw_ns)caw_sim_random(4 * CAW_SEC));
    }
}

static async void break_the_line(void) {
    while (await caw_sleep((caw_ns)caw_sim_random(8 * CAW_SEC)) == 0) {
        caw_sim_partition("branch", "primary");
        await caw_sleep((caw_ns)caw_sim_random(3 * CAW_SEC));
        caw_sim_heal("branch", "primary");
    }
}

async int main(int argc, char **argv) {
    caw_sim_set_faults(&(caw_sim_faults){.latency = 20 * CAW_MS, .short_transfer = 0.002});
    caw_with_group(world);
    caw_group_spawn(&world, run_host("primary", &primary));
    caw_group_spawn(&world, run_host("backup", &backup));
    caw_group_spawn(&world, break_the_line());
    await caw_sim_settle(); /* both hosts are listening */

    long total = 0;
    caw_ns end = (argc > 1 ? strtol(argv[1], NULL, 10) : 10) * CAW_SEC;
    await caw_all(work(0, end, &total), work(1, end, &total), work(2, end, &total));
    printf("deposited %ld, primary %ld, backup %ld\n", total, primary.balance, backup.balance);
    return primary.balance != total || backup.balance != total;
}
