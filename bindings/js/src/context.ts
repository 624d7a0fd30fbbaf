// Fetches what a rule reads from a context, and writes it to the module's input after the present.
import type { RuleInfo } from "./answers.js";
import { generate } from "./generate.js";
import { beginInput } from "./memory.js";
import { Settled, jsonText, settle, sizeOf, unreadable } from "./packed.js";

export type Reads = Pick<RuleInfo, "members" | "inputs">;
export type Packer = (context: unknown, now: unknown) => void;

/** Past this, generated code is too long for the engine to optimise. */
const MOST_GENERATED_MEMBERS = 200;
const BUILT_IN = [[], new Map(), unreadable("")];

/** Whether objects, maps or lists have something by this name that is no data. */
const isBuiltIn = (key: string) => BUILT_IN.some((it) => key in it);

/** A member that is not plainly there: that of a `Map`, or of what can have none. */
function unusual(owner: unknown, key: string): unknown {
  if (owner === undefined || owner === null || owner instanceof Settled) return owner;
  if (owner instanceof Map) return owner.get(key);
  if (typeof owner !== "object" || Array.isArray(owner)) {
    const kind = Array.isArray(owner) ? "list" : typeof owner;
    return unreadable(`it is asked of a ${kind}, not of an object`);
  }
  const isInherited = key in Object.prototype && !Object.hasOwn(owner, key);
  return isInherited ? undefined : (owner as Record<string, unknown>)[key];
}

/** Writes settled values as the input. */
export function pack(values: unknown[]): void {
  let size = 0;
  for (const value of values) size += sizeOf(value);
  const cursor = beginInput(size);
  for (const value of values) cursor.write(value);
}

export const packJson = (context: string, now: unknown): void => pack([now, jsonText(context)]);

/** A packer that is quick to make. */
export function plainPacker({ members, inputs }: Reads): Packer {
  const steps = members.map(({ owner, key }) => ({ owner, key, isData: !isBuiltIn(key) }));
  return (context, now) => {
    const found = new Array<unknown>(steps.length + 1);
    found[0] = context;
    for (let index = 0; index < steps.length; index++) {
      const { owner, key, isData } = steps[index]!;
      const holder = found[owner] as Record<string, unknown> | null;
      const isPlain = isData && typeof holder === "object" && holder !== null;
      const value = isPlain ? holder[key] : undefined;
      found[index + 1] = value === undefined ? unusual(holder, key) : value;
    }
    const values = new Array<unknown>(inputs.length + 1);
    values[0] = now;
    for (let index = 0; index < inputs.length; index++) {
      const input = inputs[index]!;
      values[index + 1] = settle(found[input[0]], input[1]);
    }
    pack(values);
  };
}

/**
 * The same packer with its loops spelt out, so that the engine learns each member's place and type.
 * The code holds only numbers, and gets the keys as values.
 */
export function generatedPacker({ members, inputs }: Reads): Packer | undefined {
  if (members.length > MOST_GENERATED_MEMBERS) return undefined;
  const fetch = members.map(({ owner, key }, index) => {
    const [holder, member, name] = [`member${owner}`, `member${index + 1}`, `key${index}`];
    const isPlain = `${!isBuiltIn(key)} && typeof ${holder} === "object" && ${holder} !== null`;
    return `let ${member} = ${isPlain} ? ${holder}[${name}] : undefined;
      if (${member} === undefined) ${member} = unusual(${holder}, ${name});`;
  });
  const settled = inputs.map(([index, isWhole], input) => {
    const member = `member${index}`;
    const isObject = `typeof ${member} === "object" && ${member} !== null`;
    return `const value${input} = ${isObject} ? settle(${member}, ${isWhole}) : ${member};`;
  });
  const values = ["now", ...inputs.map((_, input) => `value${input}`)];
  const sizes = values.map((it) => `(typeof ${it} === "number" ? NUMBER_SIZE : sizeOf(${it}))`);
  const writes = values.map(
    (it) => `if (typeof ${it} === "number") cursor.writeNumber(${it});
      else if (typeof ${it} === "string") cursor.writeString(${it});
      else cursor.writeOther(${it});`,
  );
  const begin = `const cursor = beginInput(${sizes.join(" + ")});`;
  const body = [...fetch, ...settled, begin, ...writes].join("\n");
  const keys = Object.fromEntries(members.map(({ key }, index) => [`key${index}`, key]));
  const scope = { ...keys, unusual, settle, sizeOf, beginInput, NUMBER_SIZE: sizeOf(0) };
  return generate(`(member0, now) => { ${body} }`, scope);
}
