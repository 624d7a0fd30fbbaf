// Values as bytes, in the form that src/api/packed.rs describes.
import { parse, stringify } from "./json.js";
import { readUtf8, writeUtf8 } from "./utf8.js";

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

const HIGH = 2 ** 32;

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
    if (typeof value === "number") this.writeNumber(value);
    else if (typeof value === "string") this.writeString(value);
    else this.writeOther(value);
  }

  writeNumber(value: number): void {
    if (!Number.isSafeInteger(value)) return this.writeFloat(Tag.Float, value);
    const { at, view } = this;
    view.setUint8(at, Tag.Integer);
    view.setUint32(at + 1, value, true);
    view.setInt32(at + 5, Math.floor(value / HIGH), true);
    this.at = at + 9;
  }

  writeString(value: string): void {
    this.writeText(Tag.Text, value);
  }

  /** Writes what is neither a number nor a string. */
  writeOther(value: unknown): void {
    if (typeof value === "boolean") this.bytes[this.at++] = value ? Tag.True : Tag.False;
    else if (value === undefined || value === null) this.bytes[this.at++] = Tag.Empty;
    else this.writeRare(value);
  }

  private writeRare(value: unknown): void {
    if (value instanceof Settled) {
      this.writeText(value.tag, value.text);
      if (value.tag === Tag.List) this.view.setUint32((this.at += 4) - 4, value.count, true);
    } else if (value instanceof Date) {
      const time = value.getTime();
      if (Number.isNaN(time)) this.writeText(Tag.Error, "it is an invalid Date");
      else this.writeFloat(Tag.Instant, time);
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

  private writeFloat(tag: Tag, value: number): void {
    const { at, view } = this;
    view.setUint8(at, tag);
    view.setFloat64(at + 1, value, true);
    this.at = at + 9;
  }

  private writeText(tag: Tag, text: string): void {
    const { bytes } = this;
    const start = this.at + 5;
    const length = writeUtf8(text, bytes, start);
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
    return readUtf8(this.bytes, start, end - start);
  }
}
