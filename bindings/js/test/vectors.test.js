// The engine's own vectors, through the installed package.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Runtime, check, compile, evaluate, next, simulate } from "duetime";

/** A vector file's cases. Numbers too long for JavaScript keep their digits, behind a `#`. */
function cases(name) {
  const lines = readFileSync(join(process.env.DUETIME_VECTORS, name), "utf8").trim().split("\n");
  const keep = (token) =>
    token[0] === '"' || String(Number(token)) === token ? token : `"#${token}#"`;
  return lines.map((line) => JSON.parse(line.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*/g, keep)));
}

const exactJson = (value) => JSON.stringify(value)?.replace(/"#(-?\d[\d.eE+-]*)#"/g, "$1");
const withoutTrailingZeros = (decimal) => decimal.replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");

for (const name of ["documented.jsonl", "jdk.jsonl", "zone-rules.jsonl", "locales.jsonl"]) {
  test(`the values of ${name}`, (t) => {
    const all = cases(name);
    for (const { id, expr, context, schema, now, zone, want, error } of all) {
      const got = evaluate(expr, { context: exactJson(context), schema, now, zone });
      assert.deepEqual([got.error, got.type], [error, want?.type], `${id}: ${got.message}`);
      if (!error) {
        const variables = exactJson(context)?.match(/\d{16}/)
          ? exactJson(context)
          : JSON.parse(exactJson(context) ?? "{}");
        const bare = compile(expr, { schema }).evaluate(variables, { now, zone });
        // JavaScript writes 2.0 as 2, which is an Integer.
        assert.equal(String(bare), String(got.value), id);
      }
      if (want?.type === "Decimal") {
        assert.equal(withoutTrailingZeros(got.value), withoutTrailingZeros(want.value), id);
      } else if (want?.type === "Integer") {
        assert.equal(String(got.value), exactJson(want.value), id);
      } else {
        assert.deepEqual(got.value, want?.value, id);
      }
    }
    t.diagnostic(`${all.length} cases`);
  });
}

test("mistakes are found in their places", () => {
  for (const { id, expr, schema, type, error_at } of cases("mistakes.jsonl")) {
    const [from, to] = error_at.map(
      (bytes) => Buffer.from(expr).subarray(0, bytes).toString().length,
    );
    const { diagnostics } = check(expr, { schema, type });
    assert.ok(
      diagnostics.some(
        ({ severity, start, end }) => severity === "error" && start <= to && from <= end,
      ),
      id,
    );
  }
});

test("schedules fire at their times", () => {
  for (const { id, timer, from, zone, count, want } of cases("schedules.jsonl")) {
    assert.deepEqual(next(timer, { from, zone, count }).times, want, id);
  }
});

test("scenarios fire their timers", () => {
  const brief = ({ instance, at, timer, occurrence, due }) =>
    [instance, at, timer, occurrence, due].join();
  for (const { id, timers, commands, fired } of cases("scenarios.jsonl")) {
    const got = simulate(timers, commands).events.filter(({ event }) => event === "fired");
    assert.deepEqual(got.map(brief).sort(), fired.map(brief).sort(), id);
  }
});

test("timers are due when the command says that they are", () => {
  for (const { id, file, files, options, context, due } of cases("same-times.jsonl")) {
    const start = { do: "start", instance: "i", context };
    const played = simulate(files[file], [{ ...start, at: "2027-03-01" }], { ...options, files });
    const runtime = new Runtime({ ...options, files });
    runtime.deploy(files[file], "2027-03-01");
    assert.deepEqual(
      [played.events[0].due, runtime.apply(start, "2027-03-01")[0].due],
      [due, due],
      id,
    );
  }
});
