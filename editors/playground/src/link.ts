// The state as the fragment of a link. Browsers send a fragment to no server.
import { FIELDS, fieldsOf, type State, TABS } from "./state.js";

const COMPRESSED = "z=";
const MOST_BYTES = 8 << 20;

export async function toFragment(state: State): Promise<string> {
  const plain = new Blob([new URLSearchParams(state).toString()]);
  const packed = await read(plain.stream().pipeThrough(new CompressionStream("deflate")));
  const base64 = btoa(
    Array.from(new Uint8Array(await packed.arrayBuffer()), (it) => String.fromCharCode(it)).join(
      "",
    ),
  );
  return COMPRESSED + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The tabs that a link has text for. It may also spell its fields out, as in `expression=1%2B1`. */
export async function fromFragment(fragment: string): Promise<Partial<State>> {
  const plain = fragment.startsWith(COMPRESSED) ? await inflate(fragment) : fragment;
  const given: Record<string, string> = Object.fromEntries(new URLSearchParams(plain));
  const tab = given.tab === "timers" ? "timers" : "expression";
  const held = TABS.filter((it) => it === given.tab || FIELDS[it].some((field) => field in given));
  return { tab, ...fieldsOf(held, given) };
}

async function inflate(fragment: string): Promise<string> {
  const base64 = fragment.slice(COMPRESSED.length).replaceAll("-", "+").replaceAll("_", "/");
  const packed = new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]);
  return (await read(packed.stream().pipeThrough(new DecompressionStream("deflate")))).text();
}

function read(stream: ReadableStream<Uint8Array>): Promise<Blob> {
  let left = MOST_BYTES;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, next) {
      if ((left -= chunk.length) < 0) throw new RangeError("the link holds too much");
      next.enqueue(chunk);
    },
  });
  return new Response(stream.pipeThrough(bounded)).blob();
}
