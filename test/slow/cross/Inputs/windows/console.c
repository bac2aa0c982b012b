// A read of the console can be cancelled, and loses nothing. The test types into it by itself.
#include <fcntl.h>
#include "io.h"
#include <cawait.h>

static void type(int console, const char *text) {
    for (DWORD count; *text; text++) {
        INPUT_RECORD key = {.EventType = KEY_EVENT};
        key.Event.KeyEvent = (KEY_EVENT_RECORD){.bKeyDown = TRUE, .wRepeatCount = 1};
        key.Event.KeyEvent.uChar.UnicodeChar = (WCHAR)*text;
        key.Event.KeyEvent.wVirtualKeyCode = *text == '\r' ? VK_RETURN : 0;
        CHECK(WriteConsoleInputW((HANDLE)_get_osfhandle(console), &key, 1, &count));
    }
}

async int main(void) {
    int console = await caw_open("CONIN$", O_RDWR, 0);
    CHECK(console >= 0);
    char buf[8];
    type(console, "ab");
    CHECK_EQ(await caw_wait_for(100 * CAW_MS, caw_read(console, buf, sizeof buf)), -ETIMEDOUT);
    type(console, "c\r");
    CHECK_EQ(await caw_readable(console), 0);
    CHECK(await caw_read(console, buf, 2) == 2 && memcmp(buf, "ab", 2) == 0);
    CHECK(await caw_read(console, buf, sizeof buf) == 3 && memcmp(buf, "c\r\n", 3) == 0);
    /* The read that this leaves under way must not hold up the exit. */
    CHECK_EQ(await caw_wait_for(MOMENT, caw_read(console, buf, sizeof buf)), -ETIMEDOUT);
    return 0;
}
