/** Runs `act` often, and prints the median and the 99th percentile of its time. */
export async function time(name, rounds, act) {
  const times = [];
  for (let round = -Math.ceil(rounds / 5); round < rounds; round++) {
    const start = performance.now();
    await act(round);
    if (round >= 0) times.push(performance.now() - start);
  }
  times.sort((one, other) => one - other);
  const at = (share) => times[Math.floor(share * rounds)].toFixed(3);
  console.log(`${name}: median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms`);
}

/** A timer file with its schema and 200 timers: durations, cron lines and expressions in turn. */
export function timerFile() {
  const bodies = [
    (n) => `after = "PT${n + 1}H"\nrepeat = { every = "1 day", max = 3 }`,
    (n) => `cycle = "${n % 60} 9 * * MON-FRI"\nuntil = "$WorkflowContext/Total > ${n}"`,
    (n) =>
      `at = "if $WorkflowContext/isVIPUser then addDays([%CurrentDateTime%], ${n}) else addWeeks($WorkflowContext/Due, 2)"`,
  ];
  const timer = (_, n) =>
    `[timers.t${n}]\ncaption = "Timer ${n}"\nattached_to = "step${n}"\n${bodies[n % 3](n)}\n`;
  return `workflow = "Large"
zone = "Europe/Amsterdam"
schema.variables = { WorkflowContext = "Order" }
schema.entities.Order = { isVIPUser = "Boolean", Due = "DateTime", Total = "Decimal" }

${Array.from({ length: 200 }, timer).join("\n")}`;
}
