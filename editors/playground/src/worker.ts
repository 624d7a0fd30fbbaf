// Plays scenarios beside the page, so that typing never waits for one.
import { type Failure, init, simulate, type Simulation } from "duetime";

export interface Job {
  file: string;
  scenario: string;
  width: number;
}

export type Played = { job: Job; result: Simulation | Failure };

/** No one reads a longer story. */
const limits = { listed_firings: 5000 };
const ready = init();

onmessage = async ({ data: job }: MessageEvent<Job>) => {
  const { file, scenario, width } = job;
  const now = new Date(new Date().setUTCSeconds(0, 0));
  try {
    await ready;
    const result = scenario.trim()
      ? simulate(file, scenario, { limits, width })
      : simulate(file, undefined, { limits, width, now });
    postMessage({ job, result } satisfies Played);
  } catch (cause) {
    reportError(cause);
  }
};
