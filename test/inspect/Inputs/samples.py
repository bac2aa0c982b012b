"""Sources that are awkward or large, written into the current directory."""
from pathlib import Path

PRELUDE = "#include <cawait/keywords.h>\n#include <cawait/core.h>\nasync int pause(int);\n"

AWKWARD_NAME = "a \"b\" \\N <c> &amp; @DATA@.c"
AWKWARD_CALL = r'''await say("</script><img src=x onerror=alert(1)><!-- \"\\N\\ &lt; ' café")'''


def awkward() -> str:
    """In Latin-1, with a macro that hides an await, and a #line."""
    Path(AWKWARD_NAME).write_bytes((PRELUDE + f"""async int say(const char *);
#define TWICE(n) (await pause(n) + await pause(n))
async int awkward(int kept) {{
    {AWKWARD_CALL}; /* \x1b[31m */
    kept += TWICE(
        kept);
#line 900 "other.y"
    await pause(2);
    return kept;
}}
""").encode("latin-1"))
    return AWKWARD_NAME


def many_coroutines() -> str:
    Path("many.c").write_text(PRELUDE + "".join(f"""
async int step{i}(int n) {{
    char room[{i + 1}] = {{0}};
    while (n--)
        room[0] += await {f"step{i - 1}" if i % 10 else "pause"}(n);
    return room[0];
}}""" for i in range(200)))
    return "many.c"


# What state i does in each function of 500 states; these are the shapes that strain a layout.
STATES = {
    "straight": "sum += await pause({i});",
    "optional": "if (n & {i}) sum += await pause({i});",
    "leaving": "if (await pause({i}) < 0) return sum;",
    "looping": "if (await pause({i}) < 0) continue;",
    "switching": "case {i}: await pause({i}); break;",
    "hoarding": "int v{i} = await pause({i});",
}


def many_states() -> str:
    text = PRELUDE
    for name, line in STATES.items():
        body = "".join(f"        {line.format(i=i)}\n" for i in range(1, 501))
        if name == "hoarding":
            body += "".join(f"        sum += v{i};\n" for i in range(1, 501))
        head = {"looping": "while (n--)", "switching": "while (n--) switch (n)"}.get(name, "")
        text += f"async int {name}(int n) {{\n    int sum = n;\n    {head} {{\n{body}    }}\n"
        text += "    return sum;\n}\n"
    Path("long.c").write_text(text)
    return "long.c"


LONG_NAMES = [f"connection_pool_wait_until_a_connection_is_{end}" for end in ("idle", "closed")]


def wide() -> str:
    """Names that differ only at the end, and a diagram with eight states side by side."""
    cases = "".join(f"        case {i}: await {LONG_NAMES[i % 2]}(); break;\n" for i in range(8))
    Path("wide.c").write_text(PRELUDE + f"""
async int {LONG_NAMES[0]}(void) {{ return await pause(1); }}
async int {LONG_NAMES[1]}(void) {{ char room[99] = {{0}}; return room[await pause(2)]; }}
async int dispatch(int n) {{
    while (await pause(n))
        switch (n--) {{
{cases}        }}
    return n;
}}
""")
    return "wide.c"


def awkward_program() -> list[str]:
    """Two files with awkward names, and a static coroutine of one name in each."""
    paths = [AWKWARD_NAME, "<img src=x>#1 100% é.c"]
    for number, path in enumerate(paths):
        Path(path).write_text(PRELUDE + f"""static async int twin(void) {{ return await pause(1); }}
async int outer{number}(void) {{ return await twin(); }}
""")
    return paths
