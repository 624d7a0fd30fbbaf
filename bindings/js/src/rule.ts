// A compiled expression, evaluated against the host's own objects.
import * as wasm from "#wasm";
import type { Diagnostic, ReadMember, RuleInfo } from "./answers.js";
import { asError, guarded, loadedMemory, withQuery } from "./module.js";
import { Cursor, Settled, jsonText, settle, sizeOf, unreadable } from "./packed.js";
import type { BareValue, Functions, Moment, Options } from "./types.js";

/** The module's memory, and the part of it that takes an evaluation's input. */
let memory = new Cursor(new ArrayBuffer(0));
let input = { start: 0, size: 0 };

/** A cursor on the memory as it is now, since growing it detaches every view. */
function cursorAt(address: number): Cursor {
  if (memory.bytes.length === 0) memory = new Cursor(loadedMemory().buffer);
  memory.at = address;
  return memory;
}

/** A member of an object or a `Map`. What every object inherits is no data. */
function member(owner: unknown, key: string, isInherited: boolean): unknown {
  if (typeof owner === "object") {
    if (owner === null || owner instanceof Settled) return owner;
    if (owner instanceof Map) return owner.get(key);
    if (!Array.isArray(owner)) {
      const isAbsent = isInherited && !Object.hasOwn(owner, key);
      return isAbsent ? undefined : (owner as Record<string, unknown>)[key];
    }
  }
  const kind = typeof owner === "object" ? "list" : typeof owner;
  return owner === undefined ? owner : unreadable(`it is asked of a ${kind}, not of an object`);
}

/** A compiled expression. Make one with `compile`. */
export class Rule {
  /** What is valid, but almost surely not meant. */
  readonly warnings: Diagnostic[];
  private readonly compiled: wasm.Rule;
  private readonly functions?: Functions;
  private readonly members: (ReadMember & { isInherited: boolean })[];
  private readonly inputs: { member: number; isWhole: boolean }[];
  private readonly moment: Moment;

  constructor(expression: string, options: Options = {}) {
    this.compiled = withQuery(expression, options, (query) => new wasm.Rule(query));
    const { warnings, members, inputs } = JSON.parse(this.compiled.info()) as RuleInfo;
    this.warnings = warnings;
    this.functions = options.functions;
    this.moment = { now: options.now, zone: options.zone };
    this.members = members.map((it) => ({ ...it, isInherited: it.key in Object.prototype }));
    this.inputs = inputs.map(([member, isWhole]) => ({ member, isWhole }));
  }

  /**
   * Its value. Only the members that it reads are touched.
   *
   * @param context The variables, as an object, a `Map` or JSON text.
   * @throws DuetimeError
   */
  evaluate(context?: object | string, moment: Moment = this.moment): BareValue {
    const length = this.pack(context, moment);
    if (this.functions) return this.runWithFunctions(length);
    try {
      return cursorAt(this.compiled.evaluate(length)).read() as BareValue;
    } catch (thrown) {
      throw asError(thrown);
    }
  }

  /** The module holds the input meanwhile, so a function that evaluates needs one of its own. */
  private runWithFunctions(length: number): BareValue {
    const outer = input;
    input = { start: 0, size: 0 };
    try {
      const run = () => cursorAt(this.compiled.evaluate(length)).read() as BareValue;
      return guarded(this.functions, run);
    } finally {
      input = outer;
    }
  }

  private pack(context: object | string | undefined, moment: Moment): number {
    const values = typeof context === "string" ? [jsonText(context)] : this.fetch(context);
    const zone = moment.zone ?? this.moment.zone;
    const now = moment.now ?? this.moment.now;
    let size = sizeOf(zone) + sizeOf(now);
    for (const value of values) size += sizeOf(value);
    if (size > input.size) input = { start: wasm.reserve(size), size };
    const cursor = cursorAt(input.start);
    cursor.write(zone);
    cursor.write(now);
    for (const value of values) cursor.write(value);
    return cursor.at - input.start;
  }

  private fetch(context: object | undefined): unknown[] {
    const { members, inputs } = this;
    const found = new Array<unknown>(members.length + 1);
    found[0] = context;
    for (let index = 0; index < members.length; index++) {
      const { owner, key, isInherited } = members[index]!;
      found[index + 1] = member(found[owner], key, isInherited);
    }
    const values = new Array<unknown>(inputs.length);
    for (let index = 0; index < inputs.length; index++) {
      const { member, isWhole } = inputs[index]!;
      values[index] = settle(found[member], isWhole);
    }
    return values;
  }
}
