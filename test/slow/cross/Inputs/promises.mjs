// Cases for promises.c, which run alike in Node and in a browser. Each gets a module of its own.
import { awaitable, instantiate } from "./cawait.mjs";

const EIO = 5, ENOMEM = 12, ECANCELED = 125;

const delay = (milliseconds, value) => new Promise((resolve) => setTimeout(resolve, milliseconds, value));
const never = () => new Promise(() => {});

function same(actual, expected) {
    if (`${actual}` !== `${expected}`) throw new Error(`${actual} is not ${expected}`);
}

async function fails(action, pattern) {
    const outcome = await (async () => action())().then(() => "no error", (error) => `${error}`);
    if (!pattern.test(outcome)) throw new Error(`${outcome} does not match ${pattern}`);
}

const cases = {
    async "values arrive as numbers"(load) {
        const values = [2.5, true, 7n, "8", undefined, Symbol("s")];
        const c = await load((index) => (index % 2 ? values[index] : delay(5 - index, values[index])));
        same(await Promise.all(values.map((_, index) => c.get(index))), [2.5, 1, 7, NaN, NaN, NaN]);
    },

    async "a rejection or a throw is -EIO, even before the wait"(load) {
        const c = await load((throws) => {
            if (throws) throw new Error("thrown");
            return Promise.reject(new Error("rejected"));
        });
        same([await c.get(0), await c.get(1), await c.waitLate(false)], [-EIO, -EIO, -EIO]);
    },

    async "strings and bytes are copied, up to the size"(load) {
        const bytes = new TextEncoder().encode("abcdef");
        const values = ["é!", bytes.buffer, new DataView(bytes.buffer, 2, 3), "", 5];
        const c = await load(() => values.shift());
        for (const expected of ["3,é!....", "6,abcd...", "3,cde....", "0,.......", `${-EIO},.......`])
            same([await c.read(60000, 4), c.string(c.buffer())], expected);
    },

    async "a timeout aborts the work, and a late value is dropped"(load) {
        let signal, resolve;
        const c = await load((_, given) => ((signal = given), new Promise((it) => (resolve = it))));
        same([await c.read(10, 4), signal.aborted], [-ECANCELED, true]);
        resolve("late");
        await delay(10);
        same(c.string(c.buffer()), ".......");
    },

    async "a wait that is cancelled already aborts the work, and one that ends does not"(load) {
        const signals = [];
        const c = await load((_, signal) => signals.push(signal));
        same([await c.waitLate(true), await c.waitLate(false)], [-ECANCELED, 0]);
        same(signals.map((signal) => signal.aborted), [true, false]);
    },

    async "a sleep is never early"(load) {
        const c = await load();
        for (const milliseconds of [0, 0.3, 1.5, 30]) {
            const start = performance.now();
            same([await c.sleep(milliseconds), performance.now() - start > milliseconds + 4.999], [0, true]);
        }
    },

    async "an AbortSignal cancels a call, whose cleanup comes first"(load) {
        const c = await load(), controller = new AbortController();
        setTimeout(() => controller.abort(new Error("enough")), 5);
        await fails(() => c.sleep(60000, controller.signal), /enough/);
        same(c.notes, [1, 77]);
        await fails(() => c.sleep(60000, controller.signal), /enough/);
        same(c.notes, [1, 77, 77]);
    },

    async "a signal is ignored once its call has ended"(load) {
        const c = await load(), controller = new AbortController();
        same(await c.sleep(0, controller.signal), 0);
        const next = c.sleep(20); // in the same memory
        controller.abort();
        same(await next, 0);
    },

    async "a sleep too long for setTimeout does not spin"(load) {
        const c = await load(), controller = new AbortController(), original = setTimeout;
        let timers = 0;
        globalThis.setTimeout = (...args) => (timers++, original(...args));
        const sleep = c.sleep(2 ** 31 + 1000, controller.signal);
        await new Promise((resolve) => original(resolve, 100));
        globalThis.setTimeout = original;
        controller.abort();
        await fails(() => sleep, /AbortError/);
        same(timers, 1);
    },

    async "a busy loop lets the host's timers fire"(load) {
        const c = await load(() => 0);
        for (const onPromises of [false, true]) {
            const controller = new AbortController();
            setTimeout(() => controller.abort(), 30);
            await fails(() => c.spin(onPromises, controller.signal), /AbortError/);
        }
    },

    async "a plain export wakes a task, and constructors run once"(load) {
        const c = await load();
        const waiting = c.waitForEvent();
        same(await Promise.race([waiting, delay(20, "pending")]), "pending");
        same([c.setEvent(), await waiting, c.notes], [1, 0, 1]);
    },

    async "an import may call an export and await it"(load) {
        const c = await load(async (depth) => (depth ? (await c.get(depth - 1)) + 1 : 0));
        same(await c.get(50), 50);
    },

    async "frames and channels keep their contents, and their memory is used again"(load) {
        const c = await load();
        const sizes = Array.from({ length: 3000 }, (_, i) => (i % 500 ? 1 + (i % 97) : 20000 + 50 * i));
        const round = async () => same(new Set(await Promise.all(sizes.map((n) => c.keep(n)))).size, 1);
        await round();
        const bytes = c.memory.buffer.byteLength;
        await round();
        same([c.memory.buffer.byteLength, await c.keep(1)], [bytes, 1]);
        same([await c.keep(2 ** 26), await c.keep(2 ** 29 + 1)], [-ENOMEM, -ENOMEM]);
    },

    async "a call that gets no memory is rejected"(load) {
        const c = await load(() => 3);
        for (const blocks of [0, 1]) {
            same(c.allowBlocks(blocks), 0);
            await fails(() => c.get(0), /RangeError: cawait: out of memory/);
        }
        same([c.allowBlocks(2), await c.get(0), c.allowBlocks(0)], [0, 3, 0]);
    },

    async "a panic rejects every call, aborts their work and ends the module"(load) {
        let signal;
        const c = await load((hangs, given) => (hangs ? ((signal = given), never()) : 0));
        const twice = /panic: a caw_promise is awaited twice/;
        await Promise.all([fails(() => c.get(1), twice), fails(() => c.waitTwice(), twice)]);
        same(signal.aborted, true);
        await fails(() => c.setEvent(), twice);
    },

    async "misuse panics"(load) {
        await fails((await load()).block, /panic: a JavaScript host cannot block/);
        await fails((await load()).returnTwice, /panic: caw_promise_return is used twice/);
    },
};

export async function run(code, print) {
    const module = await WebAssembly.compile(code);
    async function load(work) {
        const notes = [];
        const env = { work: awaitable(work), note: (value) => notes.push(value) };
        const { exports, string } = await instantiate(module, { env });
        return { ...exports, string, notes };
    }
    let failures = 0;
    for (const [name, test] of Object.entries(cases)) {
        try {
            await test(load);
        } catch (error) {
            failures++;
            print(`${name}: ${error}`);
        }
    }
    print(`${failures} cases failed`);
}
