import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as duetime from "duetime";

const { check, complete, evaluate, highlights, hints, hover, next, signature, simulate } = duetime;
const require = createRequire(import.meta.url);
const schema = { variables: { Due: "DateTime", Note: "String" } };

test("CommonJS has the same functions", () => {
  assert.deepEqual(Object.keys(require("duetime")).sort(), Object.keys(duetime).sort());
  assert.equal(require("duetime").evaluate("1 + 2").value, 3);
});

test("the wasm modules do not grow unnoticed", (t) => {
  for (const [name, most] of Object.entries({ duetime: 1_420_000, expressions: 710_000 })) {
    const module = readFileSync(require.resolve(`duetime/${name}.wasm`));
    const { length } = gzipSync(module, { level: 9 });
    t.diagnostic(`${name}: ${length} bytes`);
    assert.ok(length < most, `${name} is over ${most} bytes gzipped`);
  }
});

test("numbers keep every digit, both ways", () => {
  const context = { n: 9007199254740993n, d: new Date(0), s: "bigint:1" };
  assert.equal(evaluate("$n + 2", { context }).value, 9007199254740995n);
  assert.equal(evaluate("$n - 2", { context }).value, 9007199254740991);
  assert.equal(evaluate("$s + dateTimeToEpoch($d)", { context }).value, "bigint:10");
  assert.equal(
    evaluate("$x + 0.2", { context: '{"x": 0.10000000000000000000001}' }).value,
    "0.30000000000000000000001",
  );
  const object = evaluate("$o", {
    context: '{"o": {"id": 9007199254740993, "price": 1.50, "s": "1e999"}}',
  });
  assert.deepEqual(object.value, { id: "9007199254740993", price: 1.5, s: "1e999" });
  assert.throws(() => evaluate("$x", { context: { x: NaN } }), /`x` is NaN/);
});

test("places count in UTF-16", () => {
  const text = "'😀\ud83d' == $No";
  const [{ start, end, column, fix }] = check(text, { schema }).diagnostics;
  assert.deepEqual([start, end, column, fix], [6, 8, 7, { start: 6, end: 8, text: "=" }]);
  const found = complete(text, text.length, { schema });
  assert.deepEqual([found.start, found.end, found.items[0].label], [9, 12, "$Note"]);
  assert.deepEqual(highlights(text).at(-1), { start: 9, end: 12, class: "variable" });
  assert.equal(hover("'😀' + $Note", 8, { schema }).title, "$Note: String");
  assert.equal(signature("find('😀',", 10).signatures[0].active, 1);
  assert.equal(hints("'😀' + 1")[0].offset, 8);
});

test("check takes an expected type, and files", () => {
  assert.deepEqual(check("$Due", { schema, type: "DateTime" }), {
    type: "DateTime",
    diagnostics: [],
  });
  assert.equal(check("$Due", { schema, type: "Boolean" }).diagnostics[0].code, "type-mismatch");
  const file = 'workflow = "W"\nschema = "s.toml"\ntimers.t.at = "$Dux"';
  const files = { "s.toml": '[variables]\nDue = "DateTime"' };
  assert.equal(check(file, { language: "timers", files }).diagnostics[0].code, "unknown-variable");
});

test("settings change results", () => {
  assert.equal(evaluate("round(2.5)", { rounding: "half-even" }).value, 2);
  const bankers = { rounding: "half-even" };
  assert.equal(evaluate("round(2.5)", { schema: bankers }).value, 2);
  assert.equal(evaluate("round(2.5)", { schema: bankers, rounding: "half-up" }).value, 3);
  const week = evaluate("[%BeginOfCurrentWeek%]", {
    now: "2027-03-26",
    zone: "Asia/Tokyo",
    firstDayOfWeek: "monday",
  });
  assert.equal(week.local, "Mon 2027-03-22 00:00 JST");
  assert.notEqual(evaluate("random()").value, require("duetime").evaluate("random()").value);
});

test("a mistake in the text is an answer, and one in the options is thrown", () => {
  assert.equal(evaluate("1 +").error, "compile");
  assert.equal(evaluate("1 div $n", { context: { n: 0 } }).error, "runtime");
  assert.equal(next("P1").error, "compile");
  assert.deepEqual(simulate('workflow = "W"', "\n{}").line, 2);
  assert.throws(
    () => evaluate("1", { zone: "Europe/Amsterdan" }),
    /did you mean `Europe\/Amsterdam`/,
  );
  assert.throws(() => evaluate("1", { now: "soon" }), /^Error: now: /);
  assert.throws(() => check("1", { shema: {} }), /unknown option `shema`/);
  assert.throws(() => check("1", { schema: "[variabls]" }), /^Error: schema: 1:2/);
  assert.throws(() => check(undefined), TypeError);
  assert.throws(() => complete("a", -1), RangeError);
  assert.throws(() => next("R/P1D", { count: 1e9 }), /at most 100000/);
});

test("a scenario that never ends is stopped", () => {
  const file = 'workflow = "W"\ntimers.t = { kind = "start", cycle = "R/PT1S" }';
  const commands = ["2027-01-01", "2999-01-01"].map((at) => ({ at, do: "advance" }));
  assert.match(
    simulate(file, commands, { limits: { listed_firings: 50 } }).message,
    /limit of 50 firings/,
  );
});

test("the nesting limit holds on wasm's stack", () => {
  const nest = (open, inside, close, depth) => open.repeat(depth) + inside + close.repeat(depth);
  const context = { n: 1, s: "a" };
  const forms = [
    ["(", ")"],
    ["abs(", ")"],
    ["(0 + 1 * ", ")"],
    ["if $n = 1 then ", " else 0"],
  ];
  for (const [open, close] of forms) {
    assert.equal(evaluate(nest(open, "$n", close, 99), { context }).value, 1, open);
    for (const depth of [99, 101, 50_000]) {
      const text = nest(open, "$n", close, depth);
      assert.equal(check(text).diagnostics[0]?.code, depth > 100 ? "too-large" : undefined);
      for (const ask of [complete, hover, signature]) ask(text, open.length * depth + 1);
    }
  }
  assert.equal(evaluate("$n" + " + 1".repeat(50_000), { context }).value, 50_001);
  assert.equal(evaluate("if $n = 0 then 0 else ".repeat(10_000) + "1", { context }).value, 1);
  assert.equal(evaluate("-".repeat(50_000) + "1").error, "compile");

  for (const depth of [50, 99, 250, 20_000]) {
    const regex = evaluate(nest("(", `isMatch($s, '${nest("(", "a", ")+", depth)}')`, ")", 98), {
      context,
    });
    assert.ok(regex.value === true || regex.error);
  }
  const deep = nest("[", "1", "]", 100_000);
  assert.equal(evaluate("$n", { context: `{"other": ${deep}, "n": ${deep}}` }).error, "runtime");
  for (const text of [
    `paths = ${deep}`,
    `${"a.".repeat(100_000)}a = 1`,
    `[${"a.".repeat(100_000)}a]`,
  ]) {
    assert.ok(check(text, { language: "timers" }).diagnostics.length);
  }
  assert.ok(
    check(nest("<subProcess>", "", "</subProcess>", 100_000), { language: "bpmn" }).diagnostics
      .length,
  );
  assert.equal(evaluate("1 + 1").value, 2);
});
