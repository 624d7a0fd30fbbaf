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

const WHOLE_CONTEXT = [0];
const BUILT_IN = [[], new Map(), unreadable("")];

/** One step into a context. */
interface Step extends ReadMember {
  /** Whether objects, maps or lists have something by this name that is no data. */
  isBuiltIn: boolean;
}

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

/** A compiled expression. Make one with `compile`. */
export class Rule {
  /** What is valid, but almost surely not meant. */
  readonly warnings: Diagnostic[];
  private readonly compiled: wasm.Rule;
  private readonly functions?: Functions;
  private readonly steps: Step[];
  private readonly inputs: number[];
  private readonly isWhole: boolean[];
  private readonly moment: Moment;

  constructor(expression: string, options: Options = {}) {
    this.compiled = withQuery(expression, options, (query) => new wasm.Rule(query));
    const { warnings, members, inputs } = JSON.parse(this.compiled.info()) as RuleInfo;
    this.warnings = warnings;
    this.functions = options.functions;
    this.moment = { now: options.now, zone: options.zone };
    const isBuiltIn = (key: string) => BUILT_IN.some((it) => key in it);
    this.steps = members.map(({ owner, key }) => ({ owner, key, isBuiltIn: isBuiltIn(key) }));
    this.inputs = inputs.map(([member]) => member);
    this.isWhole = inputs.map(([, isWhole]) => isWhole);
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
    const { steps, isWhole } = this;
    const isText = typeof context === "string";
    const inputs = isText ? WHOLE_CONTEXT : this.inputs;
    // The first half holds each member as it was found, and the second each input as it is passed.
    const values = new Array<unknown>(2 * steps.length + 2);
    values[0] = isText ? jsonText(context) : context;
    for (let index = 0; index < steps.length && !isText; index++) {
      const { owner, key, isBuiltIn } = steps[index]!;
      const holder = values[owner] as Record<string, unknown> | null;
      const isPlain = typeof holder === "object" && holder !== null && !isBuiltIn;
      const value = isPlain ? holder[key] : undefined;
      values[index + 1] = value === undefined ? unusual(holder, key) : value;
    }
    const zone = moment.zone ?? this.moment.zone;
    const now = moment.now ?? this.moment.now;
    const first = steps.length + 1;
    let size = sizeOf(zone) + sizeOf(now);
    for (let index = 0; index < inputs.length; index++) {
      size += sizeOf((values[first + index] = settle(values[inputs[index]!], isWhole[index]!)));
    }

    if (size > input.size) input = { start: wasm.reserve(size), size };
    const cursor = cursorAt(input.start);
    cursor.write(zone === "UTC" ? undefined : zone);
    cursor.write(now);
    for (let index = 0; index < inputs.length; index++) cursor.write(values[first + index]);
    return cursor.at - input.start;
  }
}
