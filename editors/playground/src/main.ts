// Ties the two tabs to the examples and to the link in the address bar.
import { init } from "duetime";
import { byId } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import * as expression from "./expression.js";
import { BLANK, fromFragment, type State, toFragment } from "./state.js";
import * as timers from "./timers.js";

const TABS = { expression, timers };
type Tab = keyof typeof TABS;

const picker = byId<HTMLSelectElement>("examples");
let tab: Tab = "expression";
let pendingRender = 0;

function fieldsOf(name: Tab): [keyof State, { value: string }][] {
  return Object.entries(TABS[name].fields) as [keyof State, { value: string }][];
}

/** The state of the tab that is showing. */
function current(): State {
  return {
    ...BLANK,
    tab,
    ...Object.fromEntries(fieldsOf(tab).map(([key, { value }]) => [key, value])),
  };
}

function load(state: State): void {
  const name = state.tab === "timers" ? "timers" : "expression";
  fieldsOf(name).forEach(([key, field]) => (field.value = state[key]));
  if (name === "expression") byId<HTMLDetailsElement>("schema-card").open = Boolean(state.schema);
  show(name);
}

function show(shown: Tab): void {
  tab = shown;
  for (const name of Object.keys(TABS)) {
    Object.assign(byId(`${name}-tab`), {
      ariaSelected: String(name === tab),
      tabIndex: name === tab ? 0 : -1,
    });
    byId(`${name}-panel`).hidden = name !== tab;
  }
  const own = new Option("Your own", "");
  own.hidden = true;
  picker.replaceChildren(
    own,
    ...EXAMPLES.filter(({ state }) => state.tab === tab).map(({ name }) => new Option(name)),
  );
  render();
}

function render(): void {
  TABS[tab].render();
  const fragment = toFragment(current());
  picker.value = EXAMPLES.find(({ state }) => toFragment(state) === fragment)?.name ?? "";
}

/** Puts the state into the address, so that reloading keeps it. */
function remember(): void {
  history.replaceState(null, "", `#${toFragment(current())}`);
}

async function share(): Promise<void> {
  const button = byId("share");
  remember();
  try {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (button.textContent = "Copy link"), 2500);
}

function followLink(): void {
  const state = fromFragment(location.hash.slice(1));
  if (state) load(state);
}

function listen(): void {
  let pendingAddress = 0;
  const changed = () => {
    clearTimeout(pendingAddress);
    pendingAddress = setTimeout(remember, 400);
  };
  for (const name of Object.keys(TABS) as Tab[]) {
    const other = name === "timers" ? "expression" : "timers";
    byId(`${name}-tab`).onclick = () => {
      show(name);
      changed();
    };
    byId(`${name}-tab`).onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      byId(`${other}-tab`).click();
      byId(`${other}-tab`).focus();
    };
    // An editor must finish its own update before it is given new options.
    byId(`${name}-panel`).oninput = () => {
      cancelAnimationFrame(pendingRender);
      pendingRender = requestAnimationFrame(render);
      changed();
    };
  }
  picker.onchange = () => load(EXAMPLES.find(({ name }) => name === picker.value)?.state ?? BLANK);
  byId("share").onclick = share;
  addEventListener("hashchange", followLink);
}

try {
  await init();
  expression.setUp();
  for (const name of ["timers", "expression"])
    load(EXAMPLES.find(({ state }) => state.tab === name)?.state ?? BLANK);
  followLink();
  listen();
  byId("notice").textContent = "";
} catch (cause) {
  byId("notice").textContent = `The playground cannot start: ${String(cause)}`;
}
