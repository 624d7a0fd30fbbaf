// Drives the built playground in headless Chromium. Screenshots go to ../screenshots.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";

const folder = join(import.meta.dirname, "..");
let server, browser, address;

before(async () => {
  server = spawn(process.execPath, ["build.js", "--serve", "0"], {
    cwd: folder,
    stdio: ["pipe", "pipe", "ignore"],
  });
  [address] = String(await once(server.stdout, "data")).match(/http\S+/);
  const executablePath = process.env.CHROMIUM ?? String(execSync("command -v chromium")).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});

after(async () => {
  await browser?.close();
  server.kill();
});

/** Runs `act` on a fresh page, which must log no error, open no dialog and stay on its server. */
function visit(name, act, { link = {}, ...options } = {}) {
  test(name, async () => {
    const viewport = { width: 1200, height: 760 };
    const context = await browser.newContext({
      viewport,
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on(
      "request",
      (request) => request.url().startsWith(address) || faults.push(request.url()),
    );
    await page.goto(`${address}#${new URLSearchParams(link)}`);
    await page.locator("#notice").waitFor({ state: "hidden" });
    await act(page);
    assert.deepEqual(faults, []);
    await context.close();
  });
}

const sees = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
const shoot = (page, name) =>
  page.screenshot({ path: join(folder, "screenshots", `${name}.png`), fullPage: true });

async function retype(page, label, text) {
  await page.getByRole("textbox", { name: label, exact: true }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

visit("a mistake is underlined, fixed and evaluated", async (page) => {
  await sees(page, "#result-value", "Sun 2027-03-28 09:00 CEST");
  await sees(page, "#result-note", "in 1 day 23 hours");
  await shoot(page, "expression");
  await retype(page, "Expression", "addDay([%CurrentDateTime%], 3)");
  await sees(page, ".cm-lintRange-error", /^addDay$/);
  await sees(page, "#expression-problems", "did you mean addDays?");
  await page.locator(".cm-lintRange-error").hover();
  await sees(page, ".cm-tooltip", "there is no function addDay");
  await shoot(page, "mistake");
  await page.locator("#expression-problems").getByRole("button", { name: "Fix" }).click();
  await sees(page, "#result-value", "Mon 2027-03-29 09:00 CEST");
  await page.locator(".cm-lintRange-error").waitFor({ state: "detached" });
  await page.locator("#expression .cm-duetime-function").hover();
  await sees(page, ".cm-duetime-hover", "addDays(date: DateTime");
  await shoot(page, "hover");
});

visit(
  "it all works by keyboard",
  async (page) => {
    const { keyboard } = page;
    for (let stop = 0; stop < 4; stop++) await keyboard.press("Tab");
    await keyboard.press("ControlOrMeta+a");
    await keyboard.type("addWee");
    await sees(page, ".cm-tooltip-autocomplete [aria-selected=true]", "addWeeks");
    // CodeMirror ignores a pick for a moment after the list opens.
    await page.waitForTimeout(200);
    await keyboard.press("Enter");
    await keyboard.type("$WorkflowContext/");
    await sees(page, ".cm-tooltip-autocomplete [aria-selected=true]", "Due");
    await sees(page, ".cm-duetime-signature strong", "date: DateTime");
    await page.waitForTimeout(200);
    await shoot(page, "completion");
    await keyboard.press("Tab");
    await keyboard.type(", +1");
    await sees(page, ".cm-lintRange-error", "+");
    await keyboard.press("ControlOrMeta+.");
    await sees(page, "#result-value", "Fri 2027-05-07 17:00 CEST");
    for (const key of ["Shift+Tab", "Shift+Tab", "ArrowRight"]) await keyboard.press(key);
    await sees(page, "#firings", "3 firings");
  },
  { colorScheme: "dark" },
);

visit("the clock, the zone and the context change the result", async (page) => {
  await page.getByLabel("Time zone").fill("Asia/Tokio");
  await sees(page, "#clock-problems", "did you mean Asia/Tokyo?");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await page.getByLabel("Now", { exact: true }).fill("2030-01-01T00:00");
  await retype(page, "Context", '{"WorkflowContext": {"isVIPUser": false}}');
  await sees(page, "#result-value", "Tue 2030-01-15 00:00 JST");
});

visit("a timer file gives hints and a timeline", async (page) => {
  await page.getByRole("tab", { name: "Timer file" }).click();
  await sees(page, ".cm-duetime-hint", "Thu 2027-03-04 09:00 CET");
  await page.locator("#timeline").evaluate((image) => image.decode());
  await shoot(page, "timers");
  await retype(
    page,
    "Timer file",
    'workflow = "W"\ntimers.t = { attached_to = "review", cycle = "R5/PT1H" }',
  );
  await sees(page, "#firings", "5 firings");
  await retype(page, "Scenario", '{"do": "start"');
  await sees(page, "#scenario-problems", "line 1");
});

visit(
  "every example runs, and fits a phone",
  async (page) => {
    for (const tab of ["Expression", "Timer file"]) {
      await page.getByRole("tab", { name: tab }).click();
      const names = await page.locator("#examples option:not([hidden])").allTextContents();
      assert.ok(names.length > 3);
      for (const label of names) {
        await page.getByLabel("Example").selectOption({ label });
        const problems = await page.locator(".problems li:visible").count();
        assert.equal(problems, label.startsWith("Mistakes") ? 3 : 0, label);
        assert.ok(
          await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
          label,
        );
      }
      await page.getByLabel("Example").selectOption({ label: names[tab === "Expression" ? 0 : 1] });
      await shoot(page, `phone-${tab.split(" ")[0].toLowerCase()}`);
    }
  },
  { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);

visit("a link holds the state", async (page) => {
  await retype(page, "Expression", "'é😀 & #%' + (1 + 1)");
  await page.getByRole("button", { name: "Copy link" }).click();
  await sees(page, "#share", "Copied");
  const other = await page.context().newPage();
  await other.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await sees(other, "#result-value", "é😀 & #%2");
});

const MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>";

visit(
  "markup in a link's expression stays text",
  async (page) => {
    await sees(page, "#result-value", MARKUP);
    await page.locator("#expression .cm-duetime-variable").hover();
    await sees(page, ".cm-duetime-hover", MARKUP);
    await page.getByLabel("Time zone").fill(MARKUP);
    await sees(page, "#clock-problems", MARKUP);
    assert.equal(await page.locator("main script, main img[src=x]").count(), 0);
  },
  { link: { expression: "$s", context: JSON.stringify({ s: MARKUP }), tab: MARKUP, now: MARKUP } },
);

visit(
  "markup in a caption stays text",
  async (page) => {
    await sees(page, "#story .firing", MARKUP);
    const drawing = await page.locator("#timeline").evaluate(async (image) => {
      await image.decode();
      const svg = new DOMParser().parseFromString(
        decodeURIComponent(image.src.split(",")[1]),
        "image/svg+xml",
      );
      return {
        text: svg.documentElement.textContent,
        injected: svg.querySelectorAll("script, img").length,
      };
    });
    assert.ok(drawing.text.includes("<script>"));
    assert.equal(
      drawing.injected + (await page.locator("main script, main img[src=x]").count()),
      0,
    );
  },
  {
    link: {
      tab: "timers",
      file: `workflow = "W"\ntimers.t = { kind = "event-subprocess", after = "PT1H", caption = "${MARKUP}" }`,
      scenario: `{"at": "2027-01-01", "do": "start", "instance": "${MARKUP}"}\n{"at": "2027-01-02", "do": "advance"}`,
    },
  },
);
