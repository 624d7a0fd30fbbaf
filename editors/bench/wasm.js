// Weighs and times the built package. Usage: node editors/bench/wasm.js
import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { time, timerFile } from "./timing.js";

const start = performance.now();
const { check, complete, evaluate, hover, next, simulate } = await import("duetime");
evaluate("1");
console.log(`loading and a first call: ${(performance.now() - start).toFixed(0)} ms`);

const rule =
  "if $Order/isVIPUser then addDays([%CurrentDateTime%], 2) else addWeeks([%CurrentDateTime%], 2)";
const options = { context: { Order: { isVIPUser: true } }, zone: "Europe/Amsterdam" };
const file = timerFile();
const commands = [
  { at: "2027-03-01", do: "start", instance: "a" },
  { at: "2027-03-01", do: "enter", instance: "a", activity: "step0" },
  { at: "2027-04-01", do: "advance" },
];
await time("check", 2000, () => check(rule, options));
await time("evaluate", 2000, () => evaluate(rule, options));
await time("complete", 2000, () => complete(rule, 28, options));
await time("hover", 2000, () => hover(rule, 28, options));
await time("next, 5 firings of a cron line", 2000, () => next("0 9 * * MON-FRI", options));
await time("check, 200 timers", 100, () => check(file, { language: "timers" }));
await time("simulate, 200 timers", 100, () => simulate(file, commands));

const wasm = readFileSync(new URL(import.meta.resolve("duetime/duetime.wasm")));
const sizes = [wasm, gzipSync(wasm, { level: 9 }), brotliCompressSync(wasm)].map(
  ({ length }) => length,
);
console.log(`wasm: ${sizes[0]} bytes, ${sizes[1]} gzipped, ${sizes[2]} with brotli`);
