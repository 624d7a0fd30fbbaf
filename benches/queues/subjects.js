// duetime and its peers behind one interface, each set up as its manual advises for throughput.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync } from "node:fs";
import http from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import * as bullmq from "bullmq";
import * as graphile from "graphile-worker";
import pg from "pg";
import PgBoss from "pg-boss";

/**
 * @typedef {object} Subject
 * @property {(count: number, due: Date) => Promise<unknown>} add Stores timers with one request.
 * @property {(count: number) => Promise<void>} drain Hands that many to a worker, which does nothing.
 * @property {() => Promise<unknown>} close
 */

const PAYLOAD = { text: "t".repeat(100) };
/** What a worker takes at once. */
const FETCH = 1000;

const uniqueName = () => `bench_${randomUUID().slice(-12)}`;

/** @type {<T>(count: number, make: () => T) => T[]} */
const times = (count, make) => Array.from({ length: count }, make);

/**
 * Waits until `start` has called back so often.
 * @type {(count: number, start: (tick: () => void) => unknown) => Promise<void>}
 */
const countDown = (count, start) => new Promise((done) => start(() => --count || done()));

/**
 * The URL of a new schema.
 * @type {(url: string) => Promise<string>}
 */
export async function emptySchema(url) {
  const [client, name] = [new pg.Client(url), uniqueName()];
  await client.connect();
  await client.query(`CREATE SCHEMA ${name}`).finally(() => client.end());
  // The peers' driver does not encrypt either, unless it is told to.
  return `${url}?sslmode=disable&options=-csearch_path%3D${name}`;
}

/** @type {(binary: string, folder: string, store?: string) => Promise<Subject>} */
export async function duetime(binary, folder, store = `${folder}/${uniqueName()}.db`) {
  const log = `${folder}/${uniqueName()}.log`;
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0", "--store", store], {
    stdio: ["ignore", "ignore", openSync(log, "w")],
    env: { ...process.env, DUETIME_TOKEN: "" },
  });
  const kill = () => server.kill();
  process.once("exit", kill);
  let address = "";
  while (!address) {
    if (server.exitCode !== null) throw new Error(readFileSync(log, "utf8"));
    await sleep(20);
    address = readFileSync(log, "utf8").match(/http:\/\/[\d.:]+/)?.[0] ?? "";
  }
  const options = { method: "POST", agent: new http.Agent({ keepAlive: true }) };

  /** @type {(path: string, body: unknown) => Promise<{ events: { id: number }[] }>} */
  async function call(path, body) {
    const request = http.request(address + path, options).end(JSON.stringify(body));
    const [response] = await once(request, "response");
    const answer = /** @type {any} */ (await json(response));
    if (response.statusCode !== 200) throw new Error(answer.error);
    return answer;
  }

  return {
    add(count, due) {
      const when = due.toISOString();
      const timer = () => ({ do: "schedule", instance: randomUUID(), when, context: PAYLOAD });
      return call("/commands", times(count, timer));
    },
    async drain(count) {
      while (count > 0) {
        const { events } = await call("/events/claim", { max: FETCH, wait: "PT30S" });
        if (events.length === 0) throw new Error(`${count} timers never fired`);
        await call("/events/ack", { ids: events.map((event) => event.id) });
        count -= events.length;
      }
    },
    close: () => (process.off("exit", kill), kill(), once(server, "exit")),
  };
}

/** @type {(connectionString: string) => Promise<Subject>} */
export async function graphileWorker(connectionString) {
  const logger = new graphile.Logger(() => () => undefined);
  const shared = { connectionString, logger, schema: uniqueName(), maxPoolSize: 16 };
  const producer = await graphile.makeWorkerUtils(shared);
  await producer.migrate();
  /** @type {Promise<graphile.Runner> | undefined} */
  let runner;
  return {
    add: (count, runAt) =>
      count === 1
        ? producer.addJob("timer", PAYLOAD, { runAt })
        : producer.addJobs(times(count, () => ({ identifier: "timer", payload: PAYLOAD, runAt }))),
    drain: (count) =>
      countDown(count, (timer) => {
        const worker = { localQueue: { size: FETCH }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
        const own = { concurrency: 24, noHandleSignals: true, preset: { worker } };
        runner = graphile.run({ ...shared, ...own, taskList: { timer: () => void timer() } });
      }),
    close: async () => (await (await runner)?.stop(), producer.release()),
  };
}

/** @type {(connectionString: string) => Promise<Subject>} */
export async function pgBoss(connectionString) {
  const quiet = { supervise: false, schedule: false };
  const boss = new PgBoss({ connectionString, schema: uniqueName(), max: 16, ...quiet });
  await boss.start();
  await boss.createQueue("timer");
  return {
    add: (count, startAfter) =>
      boss.insert(times(count, () => ({ name: "timer", data: PAYLOAD, startAfter }))),
    async drain(count) {
      while (count > 0) {
        const ids = (await boss.fetch("timer", { batchSize: FETCH })).map((job) => job.id);
        if (ids.length > 0) await boss.complete("timer", ids);
        count -= ids.length;
      }
    },
    close: () => boss.stop({ graceful: false }),
  };
}

/** @type {(port: number) => Promise<Subject>} */
export async function bullMq(port) {
  const [name, connection] = [uniqueName(), { host: "127.0.0.1", port }];
  const queue = new bullmq.Queue(name, { connection });
  await queue.waitUntilReady();
  /** @type {bullmq.Worker | undefined} */
  let worker;
  return {
    add(count, due) {
      const opts = { delay: Math.max(due.getTime() - Date.now(), 1), removeOnComplete: true };
      return queue.addBulk(times(count, () => ({ name: "timer", data: PAYLOAD, opts })));
    },
    drain: (count) =>
      countDown(count, (completed) => {
        worker = new bullmq.Worker(name, async () => undefined, { connection, concurrency: 500 });
        worker.on("completed", completed);
      }),
    close: async () => (await worker?.close(), queue.close()),
  };
}
