// JSON that loses no digit on its way to or from wasm.

/** `JSON.stringify`, with a `bigint` as a number, a `Map` as an object and a `Set` as a list. */
export function stringify(value: unknown): string {
  // A string of the user's cannot equal this mark by accident.
  const mark = `bigint${Math.random().toString(36).slice(2)}:`;
  const json = JSON.stringify(value, (key, member: unknown) => {
    if (typeof member === "number" && !Number.isFinite(member)) {
      throw new Error(`\`${key}\` is ${member}, which JSON cannot hold`);
    }
    if (member instanceof Map) return Object.fromEntries(member) as unknown;
    if (member instanceof Set) return Array.from<unknown>(member);
    return typeof member === "bigint" ? `${mark}${member}` : member;
  });
  return json.includes(mark) ? json.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1") : json;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** `JSON.parse`, with a number that would lose digits as a string. */
export function parse(json: string): unknown {
  const isKept = (token: string) =>
    token.startsWith('"') || String(Number(token)) === token.replace(/\.0+$|(\.\d*[1-9])0+$/, "$1");
  return JSON.parse(
    json.replace(STRING_OR_NUMBER, (token) => (isKept(token) ? token : `"${token}"`)),
  );
}
