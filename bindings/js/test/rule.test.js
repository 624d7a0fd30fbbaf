import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Calendar, DuetimeError, Runtime, compile } from "duetime";
import * as small from "duetime/expressions";
import { z } from "zod";

const value = (expression, context, options) => compile(expression, options).evaluate(context);

test("both entries give both answers of the VIP expression", () => {
  const text = `if $WorkflowContext/isVIPUser
    then addDays([%CurrentDateTime%], 2) else addWeeks([%CurrentDateTime%], 2)`;
  const moment = { now: new Date("2027-03-27T11:00Z"), zone: "Europe/Amsterdam" };
  for (const rule of [compile(text), small.compile(text)]) {
    assert.deepEqual(
      [true, false].map((isVIPUser) => rule.evaluate({ WorkflowContext: { isVIPUser } }, moment)),
      ["2027-03-29T10:00:00.000Z", "2027-04-10T10:00:00.000Z"],
    );
  }
  assert.ok(Math.abs(Date.parse(value("[%CurrentDateTime%]")) - Date.now()) < 60_000);
});

test("objects, classes and maps are contexts, and only what is read is touched", () => {
  class Order {
    get Total() {
      return 0.1;
    }
    get Lines() {
      return new Set([{}, {}]);
    }
    get Other() {
      throw new Error("touched");
    }
  }
  const plain = { Total: 0.1, Lines: [{}, {}] };
  for (const order of [plain, new Order(), new Map(Object.entries(plain))]) {
    const text = "if $Order != empty then $Order/Total * 3 + length($Order/Lines) else 0";
    assert.equal(value(text, { Order: order }), "2.3");
  }
  assert.deepEqual(value("$Order", { Order: new Map(Object.entries(plain)) }), plain);
  assert.equal(value("$constructor = empty and $a/__proto__ = empty", { a: {} }), true);
});

test("values keep their meaning", () => {
  for (const n of [0, -1, 2 ** 32, -(2 ** 53) + 1, 2n ** 63n - 1n])
    assert.equal(value("$n", { n }), n);
  assert.equal(value("$n + 1", { n: 10n ** 30n }), `1${"0".repeat(29)}1`);
  assert.equal(value("$missing"), undefined);
  assert.equal(value("addDays($d, 1)", { d: new Date(0) }), "1970-01-02T00:00:00.000Z");
  assert.equal(value("$s", { s: { toJSON: () => "plain" } }), "plain");
  for (const s of ["", "\uFEFFé😀", "a".repeat(49), "é😀".repeat(500_000), "b"]) {
    assert.equal(value("$s + $s", { s }), s + s);
  }
});

test("an error is thrown with its diagnostics", () => {
  assert.throws(
    () => compile("'😀' + addDay($Due, 2)"),
    (error) => error instanceof DuetimeError && error.diagnostics[0].start === 7,
  );
  assert.throws(() => value("1 div $n", { n: 0 }), { stage: "runtime" });
  assert.throws(() => value("$a/b", { a: 5 }), /`\$a\/b` in the context .* of a number/);
  assert.throws(() => value("$a", { a: NaN }), /not a finite number/);
  assert.throws(() => value("$a", { a: new Date("no") }), /invalid Date/);
  assert.throws(() => compile("1").evaluate({}, { zone: "Mars" }), /zone: /);
});

test("functions are called, may evaluate, and what they throw is the cause", () => {
  const inner = compile("$s + $s");
  const twice = { params: ["String"], returns: "String", call: (s) => inner.evaluate({ s }) };
  const rule = compile("twice($a) + $b", { functions: { twice } });
  for (const a of ["a", "é".repeat(3_000_000), "c"]) {
    assert.equal(rule.evaluate({ a, b: "!" }), `${a}${a}!`);
  }
  const cause = new Error("no");
  const schema = { functions: { fail: { returns: "Boolean" } } };
  const fail = () => {
    throw cause;
  };
  assert.throws(() => value("fail()", {}, { schema, functions: { fail } }), { cause });
  assert.throws(
    () => value("fail()", {}, { schema, functions: { fail: async () => 1 } }),
    /promise/,
  );
  assert.throws(() => compile("fail()", { functions: { fail } }), /types of `fail` are unknown/);
});

test("zod gives the schema", () => {
  const order = z.object({ placedAt: z.iso.datetime(), total: z.number() });
  const schema = z.toJSONSchema(z.object({ Order: order }));
  assert.equal(value("$Order/total * 2", { Order: { total: 99.5 } }, { schema }), "199");
  assert.throws(() => compile("$Order/placed_at", { schema }), /placedAt/);
});

test("a schema in TOML needs the whole package", () => {
  const schema = 'variables = { Price = "Decimal" }';
  assert.equal(value("$Price", { Price: 2 }, { schema }), "2");
  assert.throws(() => small.compile("$Price", { schema }), /not JSON.*the whole package/s);
  const typed = small.compile("$Price", { schema: { variables: { Price: "Decimal" } } });
  assert.equal(typed.evaluate({ Price: 2 }), "2");
});

test("a calendar adds, measures and tells", () => {
  const office = new Calendar('hours = { mon-fri = "09:00-17:00" }\nholidays = ["2027-03-08"]');
  assert.equal(office.add("2027-03-05T16:00", "PT2H"), "2027-03-09T10:00:00.000Z");
  assert.equal(office.between("2027-03-05T16:00", new Date("2027-03-09T10:00Z")), 7_200_000);
  assert.equal(office.isOpen("2027-03-08T10:00"), false);
});

test("the runtime fires when it is advanced", () => {
  const [runtime, now] = [new Runtime(), "2027-03-01T09:00"];
  runtime.deploy('workflow = "W"\ntimers.t = { attached_to = "review", after = "2 hours" }', now);
  runtime.apply({ do: "start", instance: "a" }, now);
  runtime.apply([{ do: "enter", instance: "a", activity: "review" }], now);
  assert.equal(runtime.nextDeadline(), "2027-03-01T11:00:00.000Z");
  assert.equal(runtime.instance("a").timers[0].timer, "t");
  assert.equal(runtime.advance(runtime.nextDeadline())[0].event, "fired");
});

test("the manual runs", async () => {
  const blocks = readFileSync(process.env.DUETIME_MANUAL, "utf8").matchAll(/```js\n(.*?)```/gs);
  const runnable = [...blocks].map(([, code]) => code).filter((code) => !code.includes("document"));
  assert.ok(runnable.length > 0);
  for (const code of runnable) {
    const resolved = code.replace(
      /from "(.*)"/g,
      (_, name) => `from "${import.meta.resolve(name)}"`,
    );
    await import(`data:text/javascript,${encodeURIComponent(resolved)}`);
  }
});
