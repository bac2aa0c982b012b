/* Usage: PROGRAM connections | timeout | speedtest1 [ARGUMENT...]
 * Runs SQLite over the VFS of sqlite_vfs.c, with its files in the current directory. The three are
 * one program so that SQLite is compiled once: -Dmain=speedtest1_main renames speedtest1's. */
#undef main

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "sqlite3.h"

#include "check.h"
#include "sqlite_vfs.h"
#include "waits.h"

int speedtest1_main(int argc, char **argv);

enum { CONNECTIONS = 50, TRANSACTIONS = 8 };

/* These helpers are plain, like the library: adoption makes them async. */

static void execute(sqlite3 *db, const char *sql) {
    if (sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK)
        return;
    fprintf(stderr, "%s: %s\n", sql, sqlite3_errmsg(db));
    exit(1);
}

/* The only value that the query gives, for `sqlite3_free`. */
static char *ask(sqlite3 *db, const char *sql) {
    sqlite3_stmt *query;
    CHECK_EQ(sqlite3_prepare_v2(db, sql, -1, &query, NULL), SQLITE_OK);
    CHECK_EQ(sqlite3_step(query), SQLITE_ROW);
    char *answer = sqlite3_mprintf("%s", sqlite3_column_text(query, 0));
    CHECK_EQ(sqlite3_step(query), SQLITE_DONE);
    CHECK_EQ(sqlite3_finalize(query), SQLITE_OK);
    return answer;
}

static void expect(sqlite3 *db, const char *sql, const char *expected) {
    char *answer = ask(db, sql);
    if (strcmp(answer, expected) != 0) {
        fprintf(stderr, "%s: gave '%s', not '%s'\n", sql, answer, expected);
        exit(1);
    }
    sqlite3_free(answer);
}

/* The cache is small, so that statements go to the file while they run. */
static sqlite3 *create(const char *path) {
    sqlite3 *db;
    CHECK_EQ(sqlite3_open(path, &db), SQLITE_OK);
    execute(db, "PRAGMA cache_size = 10;"
                "CREATE TABLE item(id INTEGER PRIMARY KEY, value, padding);"
                "CREATE INDEX by_value ON item(value)");
    return db;
}

static void add_items(sqlite3 *db, int count, int seed) {
    char *sql = sqlite3_mprintf(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)"
        "INSERT INTO item(value, padding) SELECT i * i * %d %% 10007, zeroblob(300) FROM n",
        count, seed);
    execute(db, sql);
    sqlite3_free(sql);
}

static const char summary[] = "SELECT count(*) || ' items, ' || sum(id * value) FROM item";

static char *summaries[CONNECTIONS];
static int last_committer;
static long commits, handovers;

static async void run_connection(int number) {
    char path[32];
    snprintf(path, sizeof path, "%d.db", number);
    sqlite3 *db = await create(path);
    for (int i = 1; i <= TRANSACTIONS; i++) {
        await add_items(db, 40, number * TRANSACTIONS + i);
        commits++;
        handovers += number != last_committer;
        last_committer = number;
    }
    await expect(db, "PRAGMA integrity_check", "ok");
    summaries[number] = await ask(db, summary);
    CHECK_EQ(await sqlite3_close(db), SQLITE_OK);
}

static async void run_connections(void) {
    caw_with_group(group);
    for (int i = 0; i < CONNECTIONS; i++)
        CHECK_EQ(caw_group_spawn(&group, run_connection(i)), 0);
    CHECK_EQ(await caw_group_wait(&group), 0);
    for (int i = 0; i < CONNECTIONS; i++) {
        printf("%d: %s\n", i, summaries[i]);
        sqlite3_free(summaries[i]);
    }
    print_count("commits", commits);
    print_count("handovers", handovers);
}

#ifndef PLAIN
#define ENDLESS "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "

static async void time_out_read(sqlite3 *db) {
    const char *sql = ENDLESS "SELECT sum(id) FROM n CROSS JOIN item NOT INDEXED";
    int status = SQLITE_OK;
    int waited = await caw_wait_for(50 * CAW_MS, status = sqlite3_exec(db, sql, NULL, NULL, NULL));
    CHECK_EQ(waited, -ETIMEDOUT);
    CHECK_EQ(status, SQLITE_IOERR);
}

/* The update overflows the cache, so the file has changed by the deadline. Cancellation fails the
 * rollback too, which leaves it to the next statement. */
static async void time_out_write(sqlite3 *db) {
    await execute(db, "PRAGMA max_page_count = 100000; BEGIN; UPDATE item SET value = value + 1");
    caw_with_timeout(deadline, 50 * CAW_MS);
    const char *sql = ENDLESS "INSERT INTO item(value, padding) SELECT i, zeroblob(300) FROM n";
    CHECK_EQ(await sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_IOERR);
    CHECK(caw_scope_interrupted(&deadline));
    CHECK_EQ(access("timeout.db-journal", F_OK), 0);
}

static async void run_timeouts(void) {
    sqlite3 *db = await create("timeout.db");
    await add_items(db, 2000, 1);
    char *before = await ask(db, summary);
    await time_out_read(db);
    await time_out_write(db);
    await expect(db, "PRAGMA integrity_check", "ok");
    await expect(db, summary, before);
    sqlite3_free(before);
    await add_items(db, 1, 1);
    CHECK_EQ(await sqlite3_close(db), SQLITE_OK);
}
#endif

async int main(int argc, char **argv) {
    CHECK(argc > 1);
    vfs_register();
    if (strcmp(argv[1], "connections") == 0) {
        await run_connections();
#ifndef PLAIN
    } else if (strcmp(argv[1], "timeout") == 0) {
        await run_timeouts();
#endif
    } else {
        CHECK(strcmp(argv[1], "speedtest1") == 0);
        CHECK_EQ(await speedtest1_main(argc - 1, argv + 1), 0);
    }
    vfs_print_counts();
    print_suspensions();
    return 0;
}
