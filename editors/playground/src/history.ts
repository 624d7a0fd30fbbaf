// Keeps the state with the browser's history entry, so that Reload and Back bring it back.
//
// Browsers ration changes of the address, and compressing takes a moment. So each change goes to
// the tab's session storage at once, under the entry's key, and to the address a little later.
import { fromFragment, toFragment } from "./link.js";
import type { State } from "./state.js";

/** Chromium may drop an entry's key when it reloads, so the state on show is kept under this too. */
const SHOWN = "duetime";

const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
let isReloading = visit?.type === "reload";
let pending = 0;

const newKey = () => `duetime ${Date.now()} ${Math.random()}`;

export function save(state: State): void {
  if (!history.state) history.replaceState(newKey(), "");
  const [key, json] = [history.state as string, JSON.stringify(state)];
  store(SHOWN, json);
  store(key, json);
  clearTimeout(pending);
  pending = window.setTimeout(() => history.state === key && writeAddress(state), 400);
}

/** Leaves the present entry as it is, for Back to find. */
export function newEntry(): void {
  history.pushState(newKey(), "");
}

export async function writeAddress(state: State): Promise<void> {
  const key: unknown = history.state;
  const fragment = await toFragment(state);
  if (history.state === key) history.replaceState(key, "", `#${fragment}`);
}

/** What was saved with the present entry, or else what its address holds. */
export async function restore(): Promise<Partial<State>> {
  const saved = stored(isReloading ? SHOWN : String(history.state));
  isReloading = false;
  store(SHOWN, saved);
  return saved ? (JSON.parse(saved) as State) : fromFragment(location.hash.slice(1));
}

// Where the browser allows no storage, or it is full, the address alone has the state.

function store(key: string, json: string | null): void {
  try {
    sessionStorage.removeItem(key);
    if (json) sessionStorage.setItem(key, json);
  } catch {
    // An older state is gone, at least.
  }
}

function stored(key: string): string | null {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}
