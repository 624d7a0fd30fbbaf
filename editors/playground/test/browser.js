// Serves the playground on loopback, and drives it in a headless browser: Chromium, or with
// BROWSER=firefox the system's Firefox. Playwright is held at 1.64, as later ones send a command
// that Firefox ESR 153 lacks.
// Screenshots go to ../screenshots.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium, firefox } from "playwright-core";

export const isFirefox = process.env.BROWSER === "firefox";
export const PHONE = { width: 390, height: 780 };

const folder = join(import.meta.dirname, "..");
const find = (command) => String(execSync(command)).trim();
let server, browser, address;

function launch() {
  if (!isFirefox) {
    const executablePath = process.env.CHROMIUM ?? find("command -v chromium");
    const quiet = ["background-networking", "component-update", "sync", "quic", "gpu"];
    return chromium.launch({ executablePath, args: quiet.map((name) => `--disable-${name}`) });
  }
  const off = [
    "app.normandy.enabled",
    "app.update.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "datareporting.policy.dataSubmissionEnabled",
    "dom.push.connection.enabled",
    "extensions.update.enabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "toolkit.telemetry.enabled",
  ];
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? find("command -v firefox-esr || command -v firefox"),
    firefoxUserPrefs: Object.fromEntries(off.map((name) => [name, false])),
  });
}

before(async () => {
  server = spawn(process.execPath, ["build.js", "--serve", "0"], {
    cwd: folder,
    stdio: ["pipe", "pipe", "ignore"],
  });
  [address] = String(await once(server.stdout, "data")).match(/http\S+/);
  browser = await launch();
});

after(async () => {
  await browser?.close();
  server.kill();
});

/** Runs `act` on a fresh page, which must log no error, open no dialog and stay on its server. */
export function visit(name, act, { link = {}, ...options } = {}) {
  test(name, async (t) => {
    const context = await browser.newContext({
      viewport: { width: 1200, height: 760 },
      ...options,
    });
    t.after(() => context.close());
    context.setDefaultTimeout(Number(process.env.TIMEOUT_MS ?? 60_000));
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (line) => line.type() === "error" && errors.push(line.text()));
    page.on("dialog", (dialog) => errors.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => {
      if (!request.url().startsWith(address) && !request.url().startsWith("data:"))
        errors.push(request.url());
    });
    await open(page, `${address}#${new URLSearchParams(link)}`);
    await act(page);
    assert.deepEqual(errors, []);
  });
}

const loaded = (page) => page.locator("[role=tabpanel]:visible").waitFor();

export async function open(page, url) {
  await page.goto(url);
  await loaded(page);
}

export async function reload(page) {
  await page.reload();
  await loaded(page);
}

export const sees = (page, selector, text) =>
  page.locator(selector, { hasText: text }).filter({ visible: true }).first().waitFor();

export const shoot = (page, name) =>
  isFirefox ||
  page.screenshot({ path: join(folder, "screenshots", `${name}.png`), fullPage: true });

export const textbox = (page, name) => page.getByRole("textbox", { name, exact: true });

export const showTab = (page, name) => page.getByRole("tab", { name }).click();

/** Waits until the outcome is that of the present texts. */
export async function played(page) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  await page.locator("#outcome[aria-busy=false]").waitFor();
}

/** Pastes a text over all that an editor holds. */
export async function retype(page, label, text) {
  await textbox(page, label).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await textbox(page, label).evaluate((editor, text) => {
    const paste = new Event("paste", { bubbles: true, cancelable: true });
    editor.dispatchEvent(Object.assign(paste, { clipboardData: { getData: () => text } }));
  }, text);
}

/** Presses Copy link, and gives what it would put on the clipboard. */
export async function copyLink(page) {
  await page.evaluate(() => {
    navigator.clipboard.writeText = async (text) => void (document.body.dataset.copied = text);
  });
  await page.getByRole("button", { name: "Copy link" }).click();
  await sees(page, "#share", "Copied");
  return page.evaluate(() => document.body.dataset.copied);
}
