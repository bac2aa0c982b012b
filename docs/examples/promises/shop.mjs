// The JavaScript side of shop.c, for Node and for browsers.
import { awaitable, instantiate } from "./cawait.mjs";

const shops = { corner: [10, 12.5], market: [50, 9.75], faraway: [60000, 1] };

// Stands for a fetch, and like one it stops when the signal is aborted.
function askPrice(shop, signal) {
    return new Promise((resolve, reject) => {
        if (!shops[shop]) return reject(new Error("no such shop"));
        const [delay, price] = shops[shop];
        const timer = setTimeout(resolve, delay, price);
        signal.onabort = () => {
            clearTimeout(timer);
            reject(signal.reason);
        };
    });
}

export async function run(code, print) {
    const { exports, string } = await instantiate(code, {
        env: {
            askPrice: awaitable((shop, signal) => askPrice(string(shop), signal)),
            report: (shop, outcome) => print(`${string(shop)} ${string(outcome)}`),
        },
    });
    print(`the best price is ${await exports.bestPrice(1000)}`);
}
