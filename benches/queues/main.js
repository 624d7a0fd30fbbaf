// Times a timer's whole life in each subject, and prints the tables of docs/performance.md.

import { setTimeout as sleep } from "node:timers/promises";

import { bullMq, duetime, emptySchema, graphileWorker, pgBoss } from "./subjects.js";

/** @typedef {import("./subjects.js").Subject} Subject */
/** @typedef {{ timers: number, batch: number, clients: number }} Workload */

const [binary, folder, valkeyPort] = process.argv.slice(2);
const { DUETIME_TEST_POSTGRES: postgres = "", ONLY: only = "", RUNS: runs = "3" } = process.env;

/** @type {Record<string, () => Promise<Subject>>} */
const SUBJECTS = {
  "duetime on SQLite": () => duetime(binary, folder),
  "duetime on PostgreSQL": async () => duetime(binary, folder, await emptySchema(postgres)),
  "graphile-worker": () => graphileWorker(postgres),
  "pg-boss": () => pgBoss(postgres),
  BullMQ: () => bullMq(Number(valkeyPort)),
};

/** @type {Record<string, Workload>} */
const WORKLOADS = {
  "batches of 1,000": { timers: 30_000, batch: 1000, clients: 1 },
  "one a request, 16 clients": { timers: 8000, batch: 1, clients: 16 },
};

/**
 * Microseconds for each timer: to add it, and to fire and finish it. The wait between is left out.
 * @type {(subject: Subject, workload: Workload) => Promise<[number, number]>}
 */
async function life(subject, { timers, batch, clients }) {
  /** @type {(work: () => Promise<unknown>) => Promise<number>} */
  const perTimer = async (work) => {
    const begin = performance.now();
    await work();
    return ((performance.now() - begin) * 1000) / timers;
  };
  const due = new Date(Date.now() + 5000);
  let requests = timers / batch;
  const client = async () => {
    while (requests-- > 0) await subject.add(batch, due);
  };
  const adding = await perTimer(() => Promise.all(Array.from({ length: clients }, client)));
  await sleep(Math.max(due.getTime() - Date.now(), 0));
  const firing = await perTimer(() => subject.drain(timers));
  await subject.close();
  return [adding, firing];
}

/** The best time for each workload and subject. @type {Record<string, number>[]} */
const best = [];
for (const [title, workload] of Object.entries(WORKLOADS)) {
  /** @type {Record<string, number>} */
  const column = {};
  // Taking turns spreads a slow minute over all subjects.
  for (let run = 0; run < Number(runs); run++) {
    for (const [name, open] of Object.entries(SUBJECTS).filter(([name]) => name.includes(only))) {
      const [adding, firing] = await life(await open(), workload);
      console.error(`${title}, ${name}: ${adding.toFixed(1)} + ${firing.toFixed(1)} µs`);
      column[name] = Math.min(column[name] ?? Infinity, adding + firing);
    }
  }
  best.push(column);
}

const [[batches, singles], titles] = [best, Object.keys(WORKLOADS)];
console.log(`\n| µs for each timer | ${titles.join(" | ")} |\n|---|--:|--:|`);
for (const name of Object.keys(batches)) {
  console.log(`| ${name} | ${batches[name].toFixed(0)} | ${singles[name].toFixed(0)} |`);
}
if (!only) {
  const peers = Object.keys(SUBJECTS).filter((name) => !name.startsWith("duetime"));
  console.log(`\n| duetime's lead over | ${peers.join(" | ")} |\n|---|--:|--:|--:|`);
  for (const [index, column] of best.entries()) {
    for (const store of ["SQLite", "PostgreSQL"]) {
      const leads = peers.map((peer) => (column[peer] / column[`duetime on ${store}`]).toFixed(1));
      console.log(`| On ${store}, ${titles[index]} | ${leads.join("x | ")}x |`);
    }
  }
}
