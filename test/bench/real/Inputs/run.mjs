// node run.mjs MODULE [ARGUMENT...]: runs a WASI program, and counts its time without compiling it.
// If it went through Asyncify, each call of the import `suspend` unwinds it and rewinds it.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const PAGE = 65536, SAVED_PAGES = 16;
const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, preopens: { ".": "." }, returnOnExit: true });
let saved, unwound = false, rewinds = 0;

// Asyncify saves the stack between two addresses, which head the memory that they bound.
function allocateSaved() {
    const start = exports.memory.grow(SAVED_PAGES) * PAGE;
    new Uint32Array(exports.memory.buffer, start).set([start + 8, start + SAVED_PAGES * PAGE]);
    return start;
}

function suspend() {
    if (!exports.asyncify_start_unwind) return;
    unwound = !unwound;
    if (unwound) exports.asyncify_start_unwind(saved ??= allocateSaved());
    else exports.asyncify_stop_rewind();
}

function _start() {
    for (exports._start(); unwound; exports._start()) {
        rewinds++;
        exports.asyncify_stop_unwind();
        exports.asyncify_start_rewind(saved);
    }
}

const imports = { ...wasi.getImportObject(), env: { suspend } };
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(args[0])), imports);
const before = process.cpuUsage();
process.exitCode = wasi.start({ exports: { memory: exports.memory, _start } });
const { user, system } = process.cpuUsage(before);
console.error(`count of rewinds: ${rewinds}\ncount of microseconds: ${user + system}`);
