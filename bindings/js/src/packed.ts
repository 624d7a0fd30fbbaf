// Values as bytes, in the form that src/api/packed.rs describes.
import { parse, stringify } from "./json.js";

const enum Tag {
  Empty,
  False,
  True,
  Integer,
  Float,
  Decimal,
  Text,
  Instant,
  Object,
  List,
  Error,
  Json,
}

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const HIGH = 2 ** 32;
/** Up to here a loop beats a call to the platform's codec. */
const SHORT = 48;

/** What `settle` leaves of an object or a list, or of what is no value. */
export class Settled {
  constructor(
    readonly tag: Tag,
    readonly text: string,
    readonly count = 0,
  ) {}
}

export const unreadable = (cause: string): Settled => new Settled(Tag.Error, cause);
export const jsonText = (text: string): Settled => new Settled(Tag.Json, text);
const SOME_OBJECT = new Settled(Tag.Object, "");

/** Runs all of the user's code that a value needs, such as `toJSON`, so that packing runs none. */
export function settle(value: unknown, isWhole: boolean): unknown {
  return typeof value !== "object" || value === null ? value : settleObject(value, isWhole);
}

function settleObject(value: object, isWhole: boolean): unknown {
  if (value instanceof Date || value instanceof Settled) return value;
  const { toJSON } = value as { toJSON?: unknown };
  const plain: unknown = typeof toJSON === "function" ? toJSON.call(value) : value;
  if (typeof plain !== "object" || plain === null) return plain;
  if (Array.isArray(plain) || plain instanceof Set) {
    const count = plain instanceof Set ? plain.size : plain.length;
    return new Settled(Tag.List, isWhole ? stringify(plain) : "", count);
  }
  return isWhole ? new Settled(Tag.Object, stringify(plain)) : SOME_OBJECT;
}

/** The most bytes that a settled value takes. */
export function sizeOf(value: unknown): number {
  if (typeof value === "string") return 5 + 3 * value.length;
  if (typeof value !== "object" || !(value instanceof Settled)) {
    return typeof value === "bigint" ? 9 + String(value).length : 32;
  }
  return 9 + 3 * value.text.length;
}

/** A place in some bytes, to read from or to write to. */
export class Cursor {
  at = 0;
  readonly bytes: Uint8Array;
  private readonly view: DataView;

  constructor(buffer: ArrayBufferLike) {
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
  }

  write(value: unknown): void {
    if (typeof value === "number") {
      this.writeNumber(Number.isSafeInteger(value) ? Tag.Integer : Tag.Float, value);
    } else if (typeof value === "string") {
      this.writeText(Tag.Text, value);
    } else if (typeof value === "boolean") {
      this.bytes[this.at++] = value ? Tag.True : Tag.False;
    } else if (value === undefined || value === null) {
      this.bytes[this.at++] = Tag.Empty;
    } else {
      this.writeRare(value);
    }
  }

  private writeRare(value: unknown): void {
    if (value instanceof Settled) {
      this.writeText(value.tag, value.text);
      if (value.tag === Tag.List) this.view.setUint32((this.at += 4) - 4, value.count, true);
    } else if (value instanceof Date) {
      const time = value.getTime();
      if (Number.isNaN(time)) this.writeText(Tag.Error, "it is an invalid Date");
      else this.writeNumber(Tag.Instant, time);
    } else if (typeof value !== "bigint") {
      // As in JSON, a function or a symbol counts as absent.
      this.bytes[this.at++] = Tag.Empty;
    } else if (BigInt.asIntN(64, value) === value) {
      this.bytes[this.at] = Tag.Integer;
      this.view.setBigInt64((this.at += 9) - 8, value, true);
    } else {
      this.writeText(Tag.Decimal, String(value));
    }
  }

  private writeNumber(tag: Tag, value: number): void {
    const { at, view } = this;
    this.bytes[at] = tag;
    if (tag === Tag.Integer) {
      view.setUint32(at + 1, value >>> 0, true);
      view.setInt32(at + 5, Math.floor(value / HIGH), true);
    } else {
      view.setFloat64(at + 1, value, true);
    }
    this.at = at + 9;
  }

  private writeText(tag: Tag, text: string): void {
    const { bytes } = this;
    const start = this.at + 5;
    let length = 0;
    for (const end = text.length <= SHORT ? text.length : 0; length < end; length++) {
      const code = text.charCodeAt(length);
      if (code >= 0x80) break;
      bytes[start + length] = code;
    }
    if (length < text.length) length = encoder.encodeInto(text, bytes.subarray(start)).written;
    bytes[start - 5] = tag;
    this.view.setUint32(start - 4, length, true);
    this.at = start + length;
  }

  /** The next value. A failure is thrown as its JSON, as the module's other calls do. */
  read(): unknown {
    const tag = this.bytes[this.at++] as Tag;
    switch (tag) {
      case Tag.Empty:
        return undefined;
      case Tag.False:
      case Tag.True:
        return tag === Tag.True;
      case Tag.Integer: {
        const at = (this.at += 8) - 8;
        const number = this.view.getInt32(at + 4, true) * HIGH + this.view.getUint32(at, true);
        return Number.isSafeInteger(number) ? number : this.view.getBigInt64(at, true);
      }
      case Tag.Json:
        return parse(this.readText());
      case Tag.Error:
        // eslint-disable-next-line @typescript-eslint/only-throw-error
        throw this.readText();
      default:
        return this.readText();
    }
  }

  private readText(): string {
    const start = this.at + 4;
    const end = (this.at = start + this.view.getUint32(start - 4, true));
    const ascii = end - start <= SHORT ? shortAscii(this.bytes, start, end) : undefined;
    return ascii ?? decoder.decode(this.bytes.subarray(start, end));
  }
}

/** A list of each short length, to spare making one for every text. */
const CODES = Array.from({ length: SHORT + 1 }, (_, length) => Array.from({ length }, () => 0));

function shortAscii(bytes: Uint8Array, start: number, end: number): string | undefined {
  const codes = CODES[end - start]!;
  let all = 0;
  for (let index = 0; index < codes.length; index++) all |= codes[index] = bytes[start + index]!;
  return all < 0x80 ? String.fromCharCode.apply(null, codes) : undefined;
}
