// Runs a WebAssembly module that was built with cawait, in a browser or in Node. The C side of this
// file is <cawait/js.h>.
//
// The module's loop never sleeps. It gets a turn after each call into the module, and when its next
// timer is due. Turns are microtasks, so a busy loop leaves the event loop a gap every few
// milliseconds.

const SLICE_MS = 5;
const INT32_MAX = 2 ** 31 - 1; // also the longest delay that setTimeout takes

// What a caw_promise stands for, until its wait ends.
const jobs = new Map();
let lastHandle = 0;

// Makes an import that returns a caw_promise. `work` gets C's arguments and then an AbortSignal.
export function awaitable(work) {
    return (...args) => {
        const controller = new AbortController();
        const promise = new Promise((resolve) => resolve(work(...args, controller.signal)));
        promise.catch(() => {}); // C may wait for it later
        do lastHandle = (lastHandle % INT32_MAX) + 1;
        while (jobs.has(lastHandle));
        jobs.set(lastHandle, { controller, promise, host: null });
        return lastHandle;
    };
}

// `code` is a WebAssembly.Module or its bytes, and `imports` is as for WebAssembly.instantiate.
export async function instantiate(code, imports = {}) {
    const module = code instanceof WebAssembly.Module ? code : await WebAssembly.compile(code);
    const host = new Host();
    const { exports } = await WebAssembly.instantiate(module, { ...imports, cawait: host.imports() });
    if (!exports.caw__start) throw new TypeError("cawait: this module does not use cawait's loop");
    host.wasm = exports;
    host.enter(exports.caw__start);
    const wrap = (value) => (typeof value === "function" ? (...args) => host.call(value, args) : value);
    const own = Object.entries(exports).filter(([name]) => !name.startsWith("caw__"));
    return {
        exports: Object.fromEntries(own.map(([name, value]) => [name, wrap(value)])),
        string: (address) => host.string(address),
    };
}

function numberOf(value) {
    return ["number", "boolean", "bigint"].includes(typeof value) ? Number(value) : NaN;
}

function bytesOf(value) {
    if (typeof value === "string") return new TextEncoder().encode(value);
    if (value instanceof ArrayBuffer) return new Uint8Array(value);
    if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
    throw new TypeError("neither a string nor bytes");
}

// Browsers delay nested timeouts by 4 ms. In Node, an open port would keep the process alive.
function afterPendingEvents(callback) {
    if (globalThis.setImmediate) return setImmediate(callback);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
        port1.close();
        callback();
    };
    port2.postMessage(null);
}

class Host {
    wasm = null;
    calls = new Map(); // by task: the promises that exports have returned
    entry = null; // of the innermost export that JavaScript has called
    failure = null;
    isScheduled = false;
    sliceEnd = 0;
    timer;

    // Addresses come as signed numbers.
    imports() {
        return {
            now: () => performance.now(),
            panic: (message) => this.panic(this.string(message)),
            watch: (handle, wait, wantsBytes, address, size) =>
                this.watch(handle, wait, wantsBytes && { address: address >>> 0, size: size >>> 0 }),
            abort: (handle) => this.abort(handle),
            begin: (task) => this.begin(task),
            end: (task, result) => this.end(task, result),
        };
    }

    // A view lasts only until the memory grows.
    memory(address) {
        return new Uint8Array(this.wasm.memory.buffer, address >>> 0);
    }

    string(address) {
        const bytes = this.memory(address);
        return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
    }

    panic(message) {
        throw new WebAssembly.RuntimeError(`cawait: panic: ${message}`);
    }

    // An exception leaves C in the middle of something, so the module never runs again.
    run(exported, args) {
        if (this.failure) throw this.failure.error;
        try {
            return exported(...args);
        } catch (error) {
            this.fail(error);
            throw error;
        }
    }

    fail(error) {
        this.failure ??= { error, isReported: this.calls.size > 0 };
        clearTimeout(this.timer);
        for (const call of this.calls.values()) call.reject(error);
        this.calls.clear();
        for (const [handle, job] of jobs) if (job.host === this) this.abort(handle);
    }

    enter(exported, ...args) {
        const result = this.run(exported, args);
        this.schedule();
        return result;
    }

    schedule() {
        if (this.isScheduled) return;
        this.isScheduled = true;
        if (performance.now() < this.sliceEnd) queueMicrotask(() => this.turn());
        else afterPendingEvents(() => this.beginSlice());
    }

    beginSlice() {
        this.sliceEnd = performance.now() + SLICE_MS;
        this.turn();
    }

    turn() {
        this.isScheduled = false;
        clearTimeout(this.timer);
        if (this.failure) return;
        try {
            const delay = this.run(this.wasm.caw__turn, []);
            if (delay === 0) this.schedule();
            else if (delay !== Infinity)
                this.timer = setTimeout(() => this.schedule(), Math.min(Math.ceil(delay), INT32_MAX));
        } catch (error) {
            if (!this.failure.isReported) throw error;
        }
    }

    // C awaits JavaScript.

    watch(handle, wait, buffer) {
        const job = jobs.get(handle);
        if (!job || job.host) this.panic("a caw_promise is awaited twice, or is not from awaitable()");
        job.host = this;
        // After a cancel, the wait's frame may be gone.
        const claim = () => jobs.get(handle) === job && jobs.delete(handle);
        job.promise.then(buffer ? bytesOf : numberOf).then(
            (value) => claim() && this.fulfil(wait, buffer, value),
            () => claim() && this.enter(this.wasm.caw__reject, wait),
        );
    }

    fulfil(wait, buffer, value) {
        if (!buffer) return this.enter(this.wasm.caw__fulfil, wait, 0, value);
        if (value.length > INT32_MAX) return this.enter(this.wasm.caw__reject, wait);
        this.memory(buffer.address).set(value.subarray(0, buffer.size));
        this.enter(this.wasm.caw__fulfil, wait, value.length, NaN);
    }

    // The signal's listeners may call the module, which is in the middle of a cancellation.
    abort(handle) {
        const { controller } = jobs.get(handle);
        jobs.delete(handle);
        queueMicrotask(() => controller.abort());
    }

    // JavaScript awaits C.

    call(exported, args) {
        const outer = this.entry;
        const signal = args.at(-1) instanceof AbortSignal ? args.pop() : null;
        const entry = (this.entry = { signal, promise: null });
        try {
            const result = this.enter(exported, ...args);
            return entry.promise ?? result;
        } catch (error) {
            entry.promise?.catch(() => {}); // the caller never gets it
            throw error;
        } finally {
            this.entry = outer;
        }
    }

    begin(task) {
        if (!this.entry || this.entry.promise)
            this.panic("caw_promise_return is used twice, or outside an export");
        const { signal } = this.entry;
        this.entry.promise = new Promise((resolve, reject) => {
            if (!task) return reject(new RangeError("cawait: out of memory"));
            const cancel = () => this.failure || this.enter(this.wasm.caw__cancel, task);
            this.calls.set(task, { resolve, reject, signal, cancel });
            if (signal?.aborted) cancel();
            else signal?.addEventListener("abort", cancel);
        });
    }

    end(task, result) {
        const { resolve, reject, signal, cancel } = this.calls.get(task);
        this.calls.delete(task);
        signal?.removeEventListener("abort", cancel);
        if (signal?.aborted) reject(signal.reason);
        else resolve(result);
    }
}
