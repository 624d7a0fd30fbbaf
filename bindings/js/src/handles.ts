// What the module keeps between calls.
import * as wasm from "#wasm";
import type { Command } from "./answers.js";
import { parse, stringify } from "./json.js";
import { withQuery } from "./module.js";
import type { Options, WorkflowEvent } from "./types.js";

type Time = string | Date;

class Handle {
  private readonly inner: wasm.Handle;

  constructor(
    kind: string,
    text: string,
    private readonly options: Options,
  ) {
    this.inner = withQuery(text, options, (query) => new wasm.Handle(kind, query));
  }

  ask<T>(name: string, text: string, more: object): T {
    const options = { ...this.options, ...more };
    return parse(withQuery(text, options, (query) => this.inner.answer(name, query))) as T;
  }
}

/**
 * Workflow instances and their timers, in memory. It has no clock of its own: after each call, ask
 * for `nextDeadline`, and `advance` when that comes. Each `now` is the present by default.
 */
export class Runtime {
  private readonly handle: Handle;

  /** The options hold for every file that is deployed. */
  constructor(options: Options = {}) {
    this.handle = new Handle("runtime", "", options);
  }

  /** Deploys the next version of the workflows in a timer file or BPMN. */
  deploy(file: string, now?: Time): WorkflowEvent[] {
    return this.handle.ask("deploy", file, { now });
  }

  /** Fires what is due, and handles one command or several. A rejection is an event. */
  apply(commands: Command | Command[], now?: Time): WorkflowEvent[] {
    return this.handle.ask("apply", stringify([commands].flat()), { now });
  }

  /** Fires what is due. */
  advance(now?: Time): WorkflowEvent[] {
    return this.handle.ask("advance", "", { now });
  }

  /** When the next timer is due, in RFC 3339. */
  nextDeadline(): string | null {
    return this.handle.ask("next_deadline", "", {});
  }

  /** A live instance with its activities and timers. */
  instance(id: string): object | null {
    return this.handle.ask("instance", id, {});
  }
}

/** Working hours and holidays. Times are given as by a rule, in RFC 3339. */
export class Calendar {
  private readonly handle: Handle;

  /** @param text The keys of a `[calendars.NAME]` table, or with the option `calendar` a timer file. */
  constructor(text: string, options: Options = {}) {
    this.handle = new Handle("calendar", text, options);
  }

  /** Hours, as in `"PT4H"`, count open time, and days count working days. */
  add(start: Time, duration: string): string {
    return this.handle.ask("add", duration, { now: start });
  }

  /** The same, backwards. */
  subtract(end: Time, duration: string): string {
    return this.handle.ask("subtract", duration, { now: end });
  }

  /** The milliseconds of open time between two moments, negative if `end` comes first. */
  between(start: Time, end: Time): number {
    return this.handle.ask("between", end instanceof Date ? end.toISOString() : end, {
      now: start,
    });
  }

  /** Whether it is open then, or at present. */
  isOpen(at?: Time): boolean {
    return this.handle.ask("is_open", "", { now: at });
  }
}
