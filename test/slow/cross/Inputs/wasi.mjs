// node wasi.mjs PROGRAM [ARGUMENT...]: runs a WASI program. One that traps ends as abort() would.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const wasi = new WASI({ version: "preview1", args, env: process.env, returnOnExit: true });
const { instance } = await WebAssembly.instantiate(readFileSync(args[0]), wasi.getImportObject());
try {
    process.exitCode = wasi.start(instance);
} catch (error) {
    console.error(`${error}`);
    process.exitCode = 134;
}
