// The playground, as a new user would try it.
import assert from "node:assert/strict";
import {
  copyLink,
  open,
  PHONE,
  played,
  reload,
  retype,
  sees,
  shoot,
  showTab,
  textbox,
  visit,
} from "./browser.js";

visit("an error is underlined, fixed and evaluated", async (page) => {
  await sees(page, "#result-value", "Sun 2027-03-28 09:00 CEST");
  await sees(page, "#result-note", "in 1 day 23 hours");
  await shoot(page, "expression");
  await retype(page, "Expression", "addDay([%CurrentDateTime%], 3)");
  await sees(page, ".cm-lintRange-error", /^addDay$/);
  await sees(page, "#expression-problems", "did you mean addDays?");
  await page.locator(".cm-lintRange-error").hover();
  await sees(page, ".cm-tooltip", "there is no function addDay");
  await shoot(page, "error");
  await page
    .locator("#expression-problems")
    .getByRole("button", { name: "Fix", exact: true })
    .click();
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
  await shoot(page, "timers");
  await retype(
    page,
    "Timer file",
    'workflow = "W"\ntimers.t = { attached_to = "review", cycle = "R5/PT1H" }',
  );
  await sees(page, "#firings", "5 firings");
  await retype(page, "Scenario", '{"do": "start"');
  await sees(page, "#scenario-problems", "not valid JSON");
});

for (const [width, viewport] of [
  ["desktop", undefined],
  ["phone", PHONE],
]) {
  for (const colorScheme of ["light", "dark"]) {
    visit(
      `every example runs and fits: ${width}, ${colorScheme}`,
      async (page) => {
        for (const tab of ["Expression", "Timer file"]) {
          await showTab(page, tab);
          await sees(page, "[aria-selected=true]", tab);
          const names = await page.locator("#examples option:not([hidden])").allTextContents();
          assert.ok(names.length > 3);
          for (const [index, label] of names.entries()) {
            await page.getByLabel("Example").selectOption({ label });
            if (tab === "Timer file") await played(page);
            const problems = await page.locator(".problems li:visible").count();
            assert.equal(problems, label.startsWith("Errors") ? 3 : 0, label);
            assert.ok(
              await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
              label,
            );
            if (tab === "Timer file") assert.deepEqual(await textOutOfPlace(page), [], label);
            await shoot(page, `${width}-${colorScheme}-${tab[0]}${index}`);
          }
        }
      },
      { colorScheme, ...(viewport && { viewport }) },
    );
  }
}

/** The drawing's texts that leave the window, are too small to read, or run into another. */
function textOutOfPlace(page) {
  return page.locator("#timeline text:not(.count)").evaluateAll((texts) => {
    const boxes = texts.map((text) => text.getBoundingClientRect());
    const meet = (a, b) =>
      a !== b && a.left < b.right && b.left < a.right && Math.abs(a.top - b.top) < 8;
    const isBad = (box) =>
      box.left < 0 ||
      box.right > innerWidth ||
      box.height < 10 ||
      boxes.some((other) => meet(box, other));
    return texts.length
      ? texts.filter((_, index) => isBad(boxes[index])).map((text) => text.textContent)
      : ["none"];
  });
}

const REVIEW = `workflow = "W"
timers.late = { attached_to = "review", after = "1 day" }`;

const command = (at, verb, rest = {}) => JSON.stringify({ at, do: verb, instance: "a", ...rest });
const START = command("2027-03-01T09:00", "start");
const ENTER = command("2027-03-01T09:00", "enter", { activity: "review" });
const END = '{"at": "2027-04-01", "do": "advance"}';

/** The options to open the timer tab with these texts. */
const timers = (file, ...commands) => ({
  link: { tab: "timers", file, scenario: commands.join("\n") },
});
const selection = (page) => page.evaluate(() => String(getSelection()));
const isInView = (page, selector) =>
  page.locator(selector).evaluate((it) => {
    const { left, top, bottom } = it.getBoundingClientRect();
    return (
      top >= 0 &&
      bottom <= innerHeight &&
      it.contains(document.elementFromPoint(left + 20, top + 10))
    );
  });

visit("a reload and a link keep both tabs", async (page) => {
  await retype(page, "Expression", "'é😀 & #%' + (1 + 1)");
  await showTab(page, "Timer file");
  await retype(page, "Timer file", REVIEW);
  await reload(page);
  const [link, other] = [await copyLink(page), await page.context().newPage()];
  for (const visitor of [page, other]) {
    if (visitor === other) await open(other, link);
    await sees(visitor, "#file", "timers.late");
    await showTab(visitor, "Expression");
    await sees(visitor, "#result-value", "é😀 & #%2");
  }
});

visit("Back leads from examples to one's own text", async (page) => {
  await retype(page, "Expression", "6 * 7");
  await sees(page, "#result-value", "42");
  for (const index of [2, 3]) await page.getByLabel("Example").selectOption({ index });
  await sees(page, "#expression", "addMonths");
  await page.evaluate(() => history.back());
  await sees(page, "#expression", "6 * 7");
  await sees(page, "#result-value", "42");
});

visit("a reload straight after typing keeps every key", async (page) => {
  await retype(page, "Expression", "1");
  await page.keyboard.type(" + 1".repeat(10), { delay: 30 });
  await reload(page);
  await sees(page, "#result-value", /^11$/);
});

visit("half a date, or one that does not exist, is no present", async (page) => {
  for (const keys of [
    ["03", "05", "2027"],
    ["02", "30", "2027", "Tab", "09", "00", "A"],
  ]) {
    await page.locator("#present").click();
    await page.locator("#clock-problems li").waitFor({ state: "detached" });
    await page.locator("#now").click({ position: { x: 20, y: 18 } });
    for (const key of keys)
      await (key === "Tab" ? page.keyboard.press(key) : page.keyboard.type(key));
    await sees(page, "#clock-problems", "not a whole date and time");
    await sees(page, "#result-value", "no result until the clock");
  }
});

visit(
  "a link's 30 February is no present",
  (page) => sees(page, "#result-value", "no result until the clock"),
  {
    link: { expression: "[%CurrentDateTime%]", now: "2027-02-30T09:00" },
  },
);

visit(
  "a bad line of a scenario is marked, and F8 finds it",
  async (page) => {
    await sees(page, "#scenario-problems", "line 17");
    await textbox(page, "Scenario").focus();
    await page.keyboard.press("ControlOrMeta+End");
    await sees(page, "#scenario .cm-lintRange-error", "pasue");
    await sees(page, "#scenario .cm-lineNumbers", "17");
    await page.keyboard.press("ControlOrMeta+Home");
    await page.keyboard.press("F8");
    assert.equal(await selection(page), "pasue");
    await page.keyboard.press("ControlOrMeta+.");
    await sees(page, "#story", "pause");
  },
  timers(REVIEW, ...Array(16).fill(START), command("2027-03-02", "pasue")),
);

visit("an error in the context is marked, and F8 finds it", async (page) => {
  await retype(page, "Context", '{\n  "a": 1,\n  "b": oops,\n  "c": 3\n}');
  await sees(page, "#context .cm-lintRange-error", "o");
  await sees(page, "#context-problems", "line 3");
  await page.keyboard.press("F8");
  assert.match(await selection(page), /^o/);
});

visit(
  "a rejected command and a misspelt activity are problems",
  async (page) => {
    await sees(page, "#scenario-problems", "line 3: review is not active");
    await sees(page, "#firings.warning", "0 firings, 2 problems");
    await page.locator("#scenario-problems .fix").click();
    await sees(page, "#firings:not(.warning)", /^0 firings$/);
  },
  timers(REVIEW, START, ENTER.replace("review", "reveiw"), ENTER.replace("enter", "leave"), END),
);

visit(
  "a scenario's commands and activities are completed",
  async (page) => {
    await played(page);
    await textbox(page, "Scenario").focus();
    await page.keyboard.press("ControlOrMeta+End");
    await page.keyboard.press("Enter");
    for (const [typed, offered] of [
      ["en", "enter"],
      ["r", "review"],
    ]) {
      await page.keyboard.type(typed);
      await sees(page, ".cm-tooltip-autocomplete [aria-selected=true]", offered);
      await page.waitForTimeout(200);
      await page.keyboard.press("Enter");
    }
    await sees(page, "#story", "late is due on Tue 2027-03-02");
  },
  timers(REVIEW, START),
);

visit("pasted BPMN is played, under its names", async (page) => {
  await showTab(page, "Timer file");
  await retype(
    page,
    "Timer file",
    `<process id="P"><userTask id="T_1" name="Check the order"/>
    <boundaryEvent id="E_1" name="Too late" attachedToRef="T_1"><timerEventDefinition>
    <timeDuration>P2D</timeDuration></timerEventDefinition></boundaryEvent></process>`,
  );
  await sees(page, "#firings", "1 firing if nobody acts");
  await sees(page, "#story .firing", '"Too late" fires, aborting "Check the order"');
  await sees(page, "#timeline text", "Too late");
  await page.getByRole("button", { name: "Edit what is played" }).click();
  await sees(page, "#scenario", "T_1");
  await sees(page, "#firings", /^1 firing$/);
});

visit(
  "a timer's hint agrees with the timeline",
  async (page) => {
    await sees(page, ".cm-duetime-hint", "Sun 2027-03-21 15:00 UTC");
    const tooltips = await page.locator("#timeline title").allTextContents();
    assert.ok(tooltips.includes("fires: Sun 2027-03-21 15:00 UTC"), String(tooltips));
  },
  timers(REVIEW, START, command("2027-03-20T15:00", "enter", { activity: "review" }), END),
);

const UUID = "3f2b8c1e-9a4d-4e7b-b1c6-5d0e8f7a2c93";

visit(
  "a long id leaves room for the sentences on a phone",
  async (page) => {
    await played(page);
    const sentence = await page.locator("#story .firing > :last-child").boundingBox();
    assert.ok(sentence.width > 200 && sentence.height < 50, JSON.stringify(sentence));
    assert.ok((await page.locator("#timeline title").allTextContents()).includes(UUID));
    assert.deepEqual(await textOutOfPlace(page), []);
    await shoot(page, "uuid");
  },
  {
    ...timers(REVIEW, ...[START, ENTER].map((it) => it.replace('"a"', `"${UUID}"`)), END),
    viewport: PHONE,
  },
);

for (const viewport of [{ width: 1200, height: 760 }, PHONE]) {
  visit(
    `the result stays in view of a long context at ${viewport.width} px`,
    async (page) => {
      const members = Array.from({ length: 23 }, (_, index) => [`v${index}`, index]);
      await retype(page, "Expression", "$v22");
      await retype(page, "Context", JSON.stringify(Object.fromEntries(members), null, 2));
      await sees(page, "#result-value", "22");
      await page.locator("footer").scrollIntoViewIfNeeded();
      assert.ok(await isInView(page, "#result-value"));
      await shoot(page, `long-context-${viewport.width}`);
    },
    { viewport },
  );
}

visit(
  "an error in a folded schema shows, and leads to its place",
  async (page) => {
    await page.locator("#schema-card summary").click();
    await page.locator("#schema").waitFor({ state: "hidden" });
    await sees(page, "#result-value", "until the schema is repaired");
    await page.locator("#schema-problems .words").click();
    await sees(page, "#schema", "String");
    assert.match(await selection(page), /String/);
  },
  { link: { expression: "$a", schema: "[variables]\na = String" } },
);

visit(
  "a link to a broken file shows its error and no other timeline",
  async (page) => {
    await played(page);
    await page.evaluate(
      (hash) => (location.hash = hash),
      String(new URLSearchParams(timers(REVIEW.replace("1 day", "1 dya")).link)),
    );
    for (const act of [() => {}, reload]) {
      await act(page);
      await sees(page, "#file-problems", "line 2");
      await sees(page, "#firings.error", "the timer file has an error");
      assert.equal(await page.locator("#timeline svg, #story li").count(), 0);
    }
  },
  timers(REVIEW, START, ENTER, END),
);

const BUSY = `workflow = "W"
calendars.office.hours = { mon-fri = ["09:00-12:00", "13:00-17:00"] }
${Array.from({ length: 10 }, (_, index) => `timers.t${index} = { attached_to = "review", cycle = "R/PT${16 + index}H", calendar = "office" }`).join("\n")}
# `;

visit(
  "typing does not wait for a long simulation",
  async (page) => {
    await played(page);
    assert.equal(await page.locator("#timeline path.closed").count(), 10);
    // With a worker that never answers, any key that waited for the outcome would be lost.
    const drawn = await page.locator("#timeline svg").elementHandle();
    await page.evaluate(() => {
      document.body.dataset.jobs = "0";
      Worker.prototype.postMessage = () => document.body.dataset.jobs++;
    });
    await textbox(page, "Timer file").focus();
    await page.keyboard.press("ControlOrMeta+End");
    await page.keyboard.type("a remark", { delay: 30 });
    await sees(page, "#file", "# a remark");
    assert.equal(await page.evaluate(() => document.body.dataset.jobs), "1");
    assert.ok(await drawn.evaluate((it) => it.isConnected));
  },
  timers(BUSY, START, ENTER, '{"at": "2027-06-23", "do": "advance"}'),
);

visit("Escape closes signature help", async (page) => {
  await retype(page, "Expression", "addDays");
  await page.keyboard.type("(");
  await sees(page, ".cm-duetime-signature", "addDays");
  await page.keyboard.press("Escape");
  await page.locator(".cm-duetime-signature").waitFor({ state: "detached" });
});

visit(
  "a completion's description covers no item on a phone",
  async (page) => {
    await retype(page, "Expression", "ad");
    await page.keyboard.type("d");
    await sees(page, ".cm-completionInfo", /\w/);
    await page.waitForTimeout(200);
    const [list, info] = await Promise.all(
      [".cm-tooltip-autocomplete > ul", ".cm-completionInfo"].map((it) =>
        page.locator(it).boundingBox(),
      ),
    );
    await shoot(page, "phone-completion");
    assert.ok(info.y >= list.y + list.height - 2 || info.y + info.height <= list.y + 2);
    assert.ok(
      info.x >= 0 && info.y >= 0 && info.x + info.width <= PHONE.width,
      JSON.stringify(info),
    );
  },
  { viewport: PHONE },
);

visit("there is nothing to undo after loading", async (page) => {
  await page.getByLabel("Example").selectOption({ index: 3 });
  await textbox(page, "Expression").focus();
  await page.keyboard.press("ControlOrMeta+z");
  assert.match(await textbox(page, "Expression").textContent(), /^addMonths/);
});

visit(
  "a double click on Fix applies one",
  async (page) => {
    await page.locator("#expression-problems .fix").first().dblclick({ delay: 60 });
    await sees(page, "#expression", "trim('a') + trm('b')");
  },
  { link: { expression: "trm('a') + trm('b')" } },
);

visit(
  "an empty text is a result, and a failure is marked",
  async (page) => {
    await sees(page, "#result-value", "''");
    await retype(page, "Expression", "1 + 1 div (2 - 2 * $n)");
    await sees(page, "#expression-problems", "zero");
    await page.locator(".cm-lintRange-error").first().waitFor();
  },
  { link: { expression: "''", context: '{"n": 1}' } },
);

visit(
  "the result is explained",
  async (page) => {
    await sees(page, "#parts li", /^\$Total \* 2\s*2501$/);
  },
  { link: { expression: "$Total * 2 > 1000", context: '{"Total": 1250.5}' } },
);

visit(
  "a scenario without commands draws no time",
  async (page) => {
    await sees(page, "#timeline text", "No timer or activity runs");
    assert.doesNotMatch(await page.locator("#timeline svg").textContent(), /1970/);
  },
  timers(REVIEW, "# later"),
);

visit(
  "a large file gives a short link, and a cut one says so",
  async (page) => {
    const timer = (index) =>
      `[timers.t${index}]\nattached_to = "review"\nafter = "${index} hours"\n`;
    const file = `workflow = "W"\n${Array.from({ length: 400 }, (_, index) => timer(index + 1)).join("")}`;
    await retype(page, "Timer file", file);
    const [link, other] = [await copyLink(page), await page.context().newPage()];
    assert.ok(link.length < file.length / 4, String(link.length));
    await open(other, link);
    await sees(other, "#firings", "400 firings");
    await other.evaluate((cut) => (location.href = cut), link.slice(0, 500));
    await sees(other, "#notice", "damaged");
  },
  timers(REVIEW, START, ENTER, END),
);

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
  { link: { expression: "$s", context: JSON.stringify({ s: MARKUP }), tab: MARKUP } },
);

visit(
  "markup in a caption stays text",
  async (page) => {
    await sees(page, "#story .firing", MARKUP);
    await sees(page, "#timeline text", "<script>");
    assert.equal(await page.locator("main script, main img[src=x]").count(), 0);
  },
  {
    link: {
      tab: "timers",
      file: `workflow = "W"\ntimers.t = { kind = "event-subprocess", after = "PT1H", caption = "${MARKUP}" }`,
      scenario: `{"at": "2027-01-01", "do": "start", "instance": "${MARKUP}"}\n{"at": "2027-01-02", "do": "advance"}`,
    },
  },
);
