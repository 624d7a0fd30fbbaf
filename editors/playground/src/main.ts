// Holds the page's one state. The tabs show it, and report each change.
import { init } from "duetime";
import { byId } from "./dom.js";
import { type Example, EXAMPLES } from "./examples.js";
import * as expression from "./expression.js";
import { newEntry, restore, save, writeAddress } from "./history.js";
import { FIELDS, fieldsOf, type State, type Tab, TABS } from "./state.js";
import * as timers from "./timers.js";

const PANELS = { expression, timers };
const examplesOf = (tab: Tab) => EXAMPLES.filter((example) => example.tab === tab);
const FIRST_VISIT = {
  tab: "expression",
  ...fieldsOf(TABS, { ...examplesOf("expression")[0]?.fields, ...examplesOf("timers")[0]?.fields }),
} as State;

const picker = byId<HTMLSelectElement>("examples");
let state = FIRST_VISIT;
let pendingRender = 0;

function change(fields: Partial<State>): void {
  state = { ...state, ...fields };
  save(state);
  // An editor must finish its own update before it is given new options.
  cancelAnimationFrame(pendingRender);
  pendingRender = requestAnimationFrame(render);
}

function load(loaded: State): void {
  state = loaded;
  TABS.forEach((tab) => PANELS[tab].load(state));
  render();
}

function shownExample(): Example | undefined {
  return examplesOf(state.tab).find(({ tab, fields }) =>
    FIELDS[tab].every((field) => state[field] === (fields[field] ?? "")),
  );
}

function render(): void {
  for (const tab of TABS) {
    const isShown = tab === state.tab;
    Object.assign(byId(`${tab}-tab`), { ariaSelected: `${isShown}`, tabIndex: isShown ? 0 : -1 });
    byId(`${tab}-panel`).hidden = !isShown;
  }
  if (picker.dataset.tab !== state.tab) {
    picker.dataset.tab = state.tab;
    const own = Object.assign(new Option("Your own", ""), { hidden: true });
    picker.replaceChildren(own, ...examplesOf(state.tab).map(({ name }) => new Option(name)));
  }
  picker.value = shownExample()?.name ?? "";
  PANELS[state.tab].render(state);
}

function pickExample(): void {
  const example = EXAMPLES.find(({ name }) => name === picker.value);
  if (!example) return;
  // One step back leads to the visitor's own text, however many examples follow it.
  if (!shownExample()) newEntry();
  load({ ...state, ...fieldsOf([example.tab], example.fields) });
  save(state);
}

async function share(): Promise<void> {
  const button = byId("share");
  try {
    await writeAddress(state);
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Copy it from the address bar";
  }
  setTimeout(() => (button.textContent = "Copy link"), 2500);
}

async function followAddress(): Promise<void> {
  const restored = await restore().catch(() => undefined);
  load({ ...FIRST_VISIT, ...restored });
  byId("notice").textContent = restored
    ? ""
    : "This link is damaged or cut short, so here is an example instead.";
}

function listen(): void {
  for (const tab of TABS) {
    const other = byId(tab === "timers" ? "expression-tab" : "timers-tab");
    PANELS[tab].setUp(change);
    byId(`${tab}-tab`).onclick = () => change({ tab });
    byId(`${tab}-tab`).onkeydown = ({ key }) => {
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      other.click();
      other.focus();
    };
  }
  picker.onchange = pickExample;
  byId("share").onclick = share;
  onpopstate = followAddress;
}

try {
  await init();
  listen();
  await followAddress();
} catch (cause) {
  byId("notice").textContent = `The playground cannot start: ${String(cause)}`;
}
