import { readFileSync } from "node:fs";
import { run } from "./shop.mjs";

await run(readFileSync(new URL("shop.wasm", import.meta.url)), console.log);
