// Strings to and from bytes. For a short one, calling the platform's codec costs more than the work.
import { OFTEN, generate } from "./generate.js";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const SHORT = 48;

/** Writes a text where there is room for it, and gives its length in bytes. */
export function writeUtf8(text: string, bytes: Uint8Array, start: number): number {
  const { length } = text;
  if (length > SHORT) return encoder.encodeInto(text, bytes.subarray(start)).written;
  let all = 0;
  for (let index = 0; index < length; index++) all |= bytes[start + index] = text.charCodeAt(index);
  return all < 0x80 ? length : writeBeyondAscii(text, bytes, start);
}

function writeBeyondAscii(text: string, bytes: Uint8Array, start: number): number {
  let at = start;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code < 0x80) {
      bytes[at++] = code;
    } else if (code < 0x800) {
      bytes[at++] = 0xc0 | (code >> 6);
      bytes[at++] = 0x80 | (code & 0x3f);
    } else {
      return encoder.encodeInto(text, bytes.subarray(start)).written;
    }
  }
  return at - start;
}

/** Reads a text of one length, if that is ASCII. */
type Reader = (bytes: Uint8Array, start: number) => string | undefined;

const READERS = Array.from({ length: SHORT + 1 }, (_, length) => plainReader(length));

export function readUtf8(bytes: Uint8Array, start: number, length: number): string {
  if (length > SHORT) return decoder.decode(bytes.subarray(start, start + length));
  return READERS[length]!(bytes, start) ?? readBeyondAscii(bytes, start, start + length);
}

function readBeyondAscii(bytes: Uint8Array, start: number, end: number): string {
  const codes = [];
  for (let at = start; at < end;) {
    const byte = bytes[at++]!;
    if (byte >= 0xe0) return decoder.decode(bytes.subarray(start, end));
    codes.push(byte < 0x80 ? byte : ((byte & 0x1f) << 6) | (bytes[at++]! & 0x3f));
  }
  return String.fromCharCode(...codes);
}

function plainReader(length: number): Reader {
  const codes = Array.from({ length }, () => 0);
  let uses = 0;
  return (bytes, start) => {
    if (++uses === OFTEN) READERS[length] = generatedReader(length) ?? READERS[length]!;
    let all = 0;
    for (let index = 0; index < length; index++) all |= codes[index] = bytes[start + index]!;
    return all < 0x80 ? String.fromCharCode.apply(null, codes) : undefined;
  };
}

/** A call with its arguments spelt out takes half as long as `apply`. */
function generatedReader(length: number): Reader | undefined {
  const codes = Array.from({ length }, (_, index) => `code${index}`);
  const loads = codes.map((code, index) => `const ${code} = bytes[start + ${index}];`);
  const body = `${loads.join("")}
    return (${[0, ...codes].join(" | ")}) < 0x80 ? String.fromCharCode(${codes.join()}) : undefined;`;
  return generate(`(bytes, start) => { ${body} }`, {});
}
