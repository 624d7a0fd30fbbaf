// The npm package beside cel-js, on JavaScript's own objects. `run` starts it.
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";

const loading = performance.now();
const { compile } = await import("duetime");
compile("1").evaluate();
const loaded = performance.now();
const { Environment } = await import("@marcbachmann/cel-js");

const suite = JSON.parse(readFileSync(process.argv[2], "utf8"));
const now = new Date(suite.now);
const contexts = suite.contexts.map((context) => {
  context.Order.Due = new Date(context.Order.Due);
  return { ...context, now, due: context.Order.Due };
});
const cel = new Environment({ unlistedVariablesAreDyn: true });
cel.registerFunction("trim(string): string", (text) => text.trim());
const report = (workload, subject, ns) => console.log(JSON.stringify({ workload, subject, ns }));

let sink;
/** The best of many batches, each over all the contexts in turn. */
function time(run, count = 5000) {
  let best = Infinity;
  for (let batch = 0; batch < 60; batch++) {
    const began = performance.now();
    for (let index = 0; index < count; index++) sink = run(contexts[index % contexts.length]);
    best = Math.min(best, performance.now() - began);
  }
  return (best * 1e6) / count;
}

for (const { name, mendix, cel: source, zone } of suite.workloads) {
  const [typed, untyped] = [compile(mendix, { schema: suite.schema }), compile(mendix)];
  // Only an expression that reads the present is given it.
  const [moment, peer] = [mendix.includes("[%") ? { now, zone } : undefined, cel.parse(source)];
  const subjects = {
    duetime: (context) => typed.evaluate(context, moment),
    "duetime, no schema": (context) => untyped.evaluate(context, moment),
    "cel-js": (context) => peer(context),
  };
  for (const context of contexts) {
    const [ours, plain, theirs] = Object.values(subjects).map((run) => run(context));
    const isClose = typeof theirs === "number" && Math.abs(ours - theirs) < 1e-9;
    const agrees = isClose || isDeepStrictEqual(ours, theirs?.toJSON?.() ?? theirs);
    if (!agrees || ours !== plain) throw new Error(`${name}: ${ours}, ${plain}, ${theirs}`);
  }
  for (const [subject, run] of Object.entries(subjects)) report(name, subject, time(run));
}

const [{ mendix, cel: source }] = suite.workloads;
report("+ compiling", "duetime, no schema", time(() => compile(mendix), 100));
report("+ compiling", "cel-js", time(() => cel.parse(source), 100));
const [rule, peer] = [compile(mendix), cel.parse(source)];
const unread = Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`Key${n}`, { n }]));
const large = { ...contexts[0], Unread: unread };
report("+ 10,000 unread members", "duetime, no schema", time(() => rule.evaluate(large)));
report("+ 10,000 unread members", "cel-js", time(() => peer(large)));
report("+ start-up", "duetime, no schema", (loaded - loading) * 1e6);
if (sink === undefined) throw new Error("nothing was evaluated");
