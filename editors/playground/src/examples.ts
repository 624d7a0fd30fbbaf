import type { State, Tab } from "./state.js";

export interface Example {
  name: string;
  tab: Tab;
  fields: Partial<State>;
}

function expression(
  name: string,
  text: string,
  { context, ...rest }: Partial<Omit<State, "context">> & { context?: object },
): Example {
  const clock = { now: "2027-03-26T09:00", zone: "Europe/Amsterdam" };
  const json = context ? JSON.stringify(context, null, 2) : "";
  return {
    name,
    tab: "expression",
    fields: { ...clock, expression: text, context: json, ...rest },
  };
}

function timers(name: string, file: string, commands: object[]): Example {
  const line = (command: object) => JSON.stringify(command, null, 1).replace(/\n */g, " ");
  return { name, tab: "timers", fields: { file, scenario: commands.map(line).join("\n") } };
}

export const EXAMPLES = [
  expression(
    "Two days for a VIP, else two weeks",
    `if $WorkflowContext/isVIPUser
then addDays([%CurrentDateTime%], 2)
else addWeeks([%CurrentDateTime%], 2)`,
    { context: { WorkflowContext: { isVIPUser: true, Due: "2027-04-30T17:00" } } },
  ),
  expression("A day of 23 hours", "addDays([%CurrentDateTime%], 1)", { now: "2027-03-27T12:00" }),
  expression("A month after 31 January", "addMonths([%CurrentDateTime%], 1)", {
    now: "2027-01-31T09:00",
  }),
  expression("Money, to the last digit", "$Line/Price * $Line/Quantity * (1 - $Line/Discount)", {
    context: { Line: { Price: 19.99, Quantity: 3, Discount: 0.1 } },
  }),
  expression(
    "Errors to fix, with a schema",
    `if $Order/Status == Sales.Status.Piad
then addDay($Order/Due, 14)
else [%CurrentDateTime%]`,
    {
      context: { Order: { Status: "Paid", Due: "2027-04-01T12:00" } },
      schema: `[variables]
Order = "Sales.Order"

[entities."Sales.Order"]
Due = "DateTime"
Status = "Sales.Status"

[enumerations]
"Sales.Status" = ["Open", "Paid"]`,
    },
  ),
  timers(
    "Remind twice, then escalate",
    `workflow = "Expenses"
zone = "Europe/Amsterdam"

[timers.remind]
caption = "Remind the reviewer"
attached_to = "review"
after = "1 day"
repeat = { every = "1 day", max = 2 }

[timers.escalate]
attached_to = "review"
after = "3 days"
interrupting = true`,
    [
      { at: "2027-03-01T09:00", do: "start", instance: "claim-17" },
      { at: "2027-03-01T09:00", do: "enter", instance: "claim-17", activity: "review" },
      { at: "2027-03-05", do: "advance" },
    ],
  ),
  timers(
    "Working hours, paused for the customer",
    `workflow = "Support"
zone = "Europe/Amsterdam"

[timers.breach]
attached_to = "solve"
after = "PT16H"
calendar = "office"
pause_while = "$WorkflowContext/AwaitingReply"

[calendars.office]
hours = { mon-fri = ["09:00-17:00"] }`,
    [
      { at: "2027-03-05T13:00", do: "start", instance: "ticket-4" },
      { at: "2027-03-05T13:00", do: "enter", instance: "ticket-4", activity: "solve" },
      {
        at: "2027-03-08T11:00",
        do: "update",
        instance: "ticket-4",
        context: { WorkflowContext: { AwaitingReply: true } },
      },
      {
        at: "2027-03-09T11:00",
        do: "update",
        instance: "ticket-4",
        context: { WorkflowContext: { AwaitingReply: false } },
      },
      { at: "2027-03-11", do: "advance" },
    ],
  ),
  timers(
    "Chase an invoice until it is paid",
    `workflow = "Invoices"
zone = "Europe/Amsterdam"

[timers.chase]
kind = "event-subprocess"
cycle = "0 9 * * MON-FRI"
from = "$WorkflowContext/Due"
until = "$WorkflowContext/Paid"`,
    [
      {
        at: "2027-03-22T10:00",
        do: "start",
        instance: "invoice-9",
        context: { WorkflowContext: { Due: "2027-03-25" } },
      },
      {
        at: "2027-03-30T15:00",
        do: "update",
        instance: "invoice-9",
        context: { WorkflowContext: { Paid: true } },
      },
      { at: "2027-04-01", do: "advance" },
    ],
  ),
  timers(
    "BPMN, and nobody acts",
    `<userTask id="Task_1" name="Approve the order" />
<boundaryEvent id="Event_1" name="Nudge" attachedToRef="Task_1" cancelActivity="false">
  <timerEventDefinition>
    <timeDuration>PT4H</timeDuration>
  </timerEventDefinition>
</boundaryEvent>
<boundaryEvent id="Event_2" name="Hand it to the manager" attachedToRef="Task_1">
  <timerEventDefinition>
    <timeDuration>PT14H</timeDuration>
  </timerEventDefinition>
</boundaryEvent>`,
    [],
  ),
];
