// A rule keeps its slots, and gets generated code once it is used often. Neither may show.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { compile } from "duetime";

/** More evaluations than it takes for code to be generated. */
const MANY = 1500;

function outcome(run) {
  try {
    return run();
  } catch (error) {
    return error.message;
  }
}

test("a used rule gives what a new one gives", () => {
  const values = [
    ...[undefined, null, true, false, 0, -7, 2 ** 40, 2.5, 1e-7, NaN, 10n ** 20n, () => 1],
    ...[Number.MAX_VALUE, Number.MIN_VALUE, Infinity],
    ...["", "Paid", " paid ", "Sales.Status.Open", "12.5", "2027-03-28T02:30", "2027-x", "Zoë"],
    ...["a text that is allocated", "é".repeat(5000), new Date(0), new Date(8e15), new Date("no")],
    ...[[], [{}], { b: 1 }, new Map([["b", "x"]]), { toJSON: () => 3 }],
  ];
  const enumerations = { "Sales.Status": ["Open", "Paid"] };
  const types = ["Boolean", "Integer", "Decimal", "String", "DateTime", "Sales.Status"];
  const cases = [
    ...types.map((a) => ["$a", { schema: { variables: { a }, enumerations } }]),
    ...["$a", "$a + $b", "$a < $b", "$a = empty", "length($a)", "$a = Sales.Status.Paid"].map(
      (text) => [text],
    ),
    ["if $a != empty then $a/b else $b"],
    ["$a/size = empty and $a/constructor = empty"],
  ];
  for (const [text, options] of cases) {
    const used = compile(text, options);
    for (let index = 0; index < MANY; index++) outcome(() => used.evaluate({}));
    for (const a of values) {
      for (const b of values) {
        for (const context of [{ a, b }, new Map(Object.entries({ a: b, b: a }))]) {
          const fresh = outcome(() => compile(text, options).evaluate(context));
          const again = outcome(() => used.evaluate(context));
          assert.deepEqual(again, fresh, text);
        }
      }
    }
  }
});

test("short texts of every length cross both ways", () => {
  const [same, length] = [compile("$s"), compile("length($s)")];
  for (let count = 0; count <= 50; count++) {
    for (const last of ["", "\x7F", "\x80", "é", "Ā", "\u07FF", "\u0800", "😀"]) {
      const s = "x".repeat(count) + last;
      for (let index = 0; index < MANY; index++) assert.equal(same.evaluate({ s }), s);
      assert.equal(length.evaluate({ s }), s.length);
    }
  }
});

test("a getter and a function may evaluate the rule that is running", () => {
  const below = { params: ["Integer"], returns: "String", call: (n) => run(n - 1) };
  const rule = compile("if $n = 0 then '' else below($n) + $s", { functions: { below } });
  const run = (n) =>
    rule.evaluate({
      n,
      get s() {
        return rule.evaluate({ n: 0, s: "unused" }, { zone: "Asia/Tokyo" }) + n;
      },
    });
  for (let index = 0; index < MANY; index++) assert.equal(run(3), "123");
});

test("each evaluation is in its own zone", () => {
  const rule = compile("[%CurrentDateTime%]", { now: "2027-01-01T12:00", zone: "Asia/Tokyo" });
  const hours = { "Europe/Amsterdam": 11, " europe/london": 12, UTC: 12, "America/Lima": 17 };
  for (const [zone, hour] of [...Object.entries(hours), ...Object.entries(hours)]) {
    assert.equal(rule.evaluate({}, { zone }), `2027-01-01T${hour}:00:00.000Z`);
    assert.throws(() => rule.evaluate({}, { zone: "Mars" }), /zone: /);
    assert.equal(rule.evaluate(), "2027-01-01T03:00:00.000Z");
  }
});

test("it works where code may not be generated", () => {
  const program = `import { compile } from "duetime";
    const rule = compile("'n' + $n");
    console.log(Array.from({ length: ${MANY} }, (_, n) => rule.evaluate({ n: n % 7 })).at(-1));`;
  const flags = ["--disallow-code-generation-from-strings", "--input-type=module", "--eval"];
  const printed = execFileSync(process.execPath, [...flags, program], { cwd: import.meta.dirname });
  assert.equal(String(printed), `n${(MANY - 1) % 7}\n`);
});
