/* Usage: PROGRAM SCRIPT
 * Runs the script in two Lua states, a task each, and then prints what each has printed. The script
 * gets its state's number as its argument. */
#include <stdio.h>
#include <stdlib.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

#include "check.h"
#include "waits.h"

enum { STATES = 2 };

struct state {
    int number;
    FILE *output;
    char *text;
    size_t size;
};

static long waits, handovers;

static struct state *state_of(lua_State *lua) {
    return *(struct state **)lua_getextraspace(lua);
}

/* wait(...) suspends, and returns its arguments. */
static async int script_wait(lua_State *lua) {
    static int last_number = 1;
    await suspend();
    waits++;
    handovers += state_of(lua)->number != last_number;
    last_number = state_of(lua)->number;
    return lua_gettop(lua);
}

/* fail(message) suspends, and then throws from C. */
static async int script_fail(lua_State *lua) {
    await script_wait(lua);
    return luaL_error(lua, "failed: %s", luaL_checkstring(lua, 1));
}

static int script_print(lua_State *lua) {
    for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
        const char *text = luaL_tolstring(lua, i, NULL);
        fprintf(state_of(lua)->output, "%s%c", text, i < count ? ' ' : '\n');
        lua_pop(lua, 1);
    }
    return 0;
}

/* Calls into the library need no `await`, and these have none. */
static async void run_state(struct state *state, const char *script) {
    lua_State *lua = luaL_newstate();
    CHECK(lua);
    *(struct state **)lua_getextraspace(lua) = state;
    luaL_openlibs(lua);
    lua_register(lua, "wait", script_wait);
    lua_register(lua, "fail", script_fail);
    lua_register(lua, "print", script_print);
    int status = luaL_loadfile(lua, script);
    if (status == LUA_OK) {
        lua_pushinteger(lua, state->number);
        status = lua_pcall(lua, 1, 0, 0);
    }
    if (status != LUA_OK) {
        fprintf(stderr, "state %d: %s\n", state->number, lua_tostring(lua, -1));
        exit(1);
    }
    lua_close(lua);
}

async int main(int argc, char **argv) {
    CHECK_EQ(argc, 2);
    struct state states[STATES];
    caw_with_group(group);
    for (int i = 0; i < STATES; i++) {
        states[i].number = i + 1;
        states[i].output = open_memstream(&states[i].text, &states[i].size);
        CHECK(states[i].output);
        CHECK_EQ(caw_group_spawn(&group, run_state(&states[i], argv[1])), 0);
    }
    CHECK_EQ(await caw_group_wait(&group), 0);
    for (int i = 0; i < STATES; i++) {
        CHECK_EQ(fclose(states[i].output), 0);
        printf("state %d\n%s", states[i].number, states[i].text);
        free(states[i].text);
    }
    print_count("waits", waits);
    print_count("handovers", handovers);
    print_suspensions();
    return 0;
}
