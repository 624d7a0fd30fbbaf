// A compiled expression, evaluated against the host's own objects.
import * as wasm from "#wasm";
import type { Diagnostic, RuleInfo } from "./answers.js";
import { type Packer, generatedPacker, pack, packJson, plainPacker } from "./context.js";
import { OFTEN } from "./generate.js";
import { cursorAt, inputLength, withInputHeld } from "./memory.js";
import { asError, guarded, withQuery } from "./module.js";
import type { BareValue, Functions, Moment, Options } from "./types.js";

/** The module's number for each zone's name. A name has many spellings, so there is a bound. */
const ZONES = new Map<string, number>();
const MOST_ZONES = 2000;

/** A compiled expression. Make one with `compile`. */
export class Rule {
  /** What is valid, but almost surely not meant. */
  readonly warnings: Diagnostic[];
  private readonly compiled: wasm.Rule;
  private readonly functions?: Functions;
  private readonly moment: Moment;
  private packer: Packer;
  /** The latest zone, and its number. */
  private zoneName: string | undefined = undefined;
  private zone = 0;

  constructor(expression: string, options: Options = {}) {
    this.compiled = withQuery(expression, options, (query) => new wasm.Rule(query));
    const info = JSON.parse(this.compiled.info()) as RuleInfo;
    this.warnings = info.warnings;
    this.functions = options.functions;
    this.moment = { now: options.now, zone: options.zone };
    const plain = plainPacker(info);
    let uses = 0;
    this.packer = (context, now) => {
      if (++uses === OFTEN) this.packer = generatedPacker(info) ?? plain;
      plain(context, now);
    };
  }

  /**
   * Its value. Only the members that it reads are touched.
   *
   * @param context The variables, as an object, a `Map` or JSON text.
   * @throws DuetimeError
   */
  evaluate(context?: object | string, moment: Moment = this.moment): BareValue {
    const name = moment.zone ?? this.moment.zone;
    const zone = name === this.zoneName ? this.zone : this.enterZone(name);
    const now = moment.now ?? this.moment.now;
    if (typeof context === "string") packJson(context, now);
    else this.packer(context, now);
    if (this.functions) return this.runWithFunctions(zone, inputLength());
    try {
      return this.run(zone, inputLength());
    } catch (thrown) {
      throw asError(thrown);
    }
  }

  private run(zone: number, length: number): BareValue {
    const answer = this.compiled.evaluate(zone, length);
    return answer <= 1 ? answer === 1 : (cursorAt(answer).read() as BareValue);
  }

  private runWithFunctions(zone: number, length: number): BareValue {
    return withInputHeld(() => guarded(this.functions, () => this.run(zone, length)));
  }

  private enterZone(name: string | undefined): number {
    let zone = name === undefined ? 0 : ZONES.get(name);
    if (zone === undefined) {
      pack([name]);
      zone = guarded(undefined, () => this.compiled.zone(inputLength()));
      if (ZONES.size < MOST_ZONES) ZONES.set(name!, zone);
    }
    this.zoneName = name;
    return (this.zone = zone);
  }
}
