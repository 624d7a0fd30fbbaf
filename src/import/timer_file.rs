//! From a `.timers.toml` file to a workflow's definition.

use indexmap::IndexSet;

use super::named::NamedFiles;
use super::reader::Reader;
use super::table::{FromToml, Named, entries, value};
use super::timer_keys::{FileTable, RepeatTable, TimerTable};
use super::{calendars, codes};
use crate::base::diagnostic::{Diagnostic, Span, nearest, quoted};
use crate::timer::codes::{CONFLICTING_KEYS, MISSING_KEY};
use crate::timer::{
    Form, Keyed, Kind, RepeatDefinition, SourceText, TimerDefinition, WorkflowDefinition,
};

pub(super) fn read(
    source: &str,
    named: &mut NamedFiles<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> WorkflowDefinition {
    let (mut reader, root) = Reader::parse(source, diagnostics);
    let file = FileTable::read(&root, "", &mut reader).unwrap_or_default();
    workflow(file, named, &mut reader)
}

pub(super) fn workflow(
    file: FileTable,
    named: &mut NamedFiles<'_>,
    reader: &mut Reader<'_>,
) -> WorkflowDefinition {
    let mut workflow = WorkflowDefinition {
        name: value(file.workflow).unwrap_or_default(),
        zone: value(file.zone).and_then(|name| reader.zone(&name)),
        weekdays: value(file.weekdays),
        schema: value(file.schema).and_then(|source| named.schema(&source, reader)),
        variables: value(file.variables).map_or(Vec::new(), Named::into_valid),
        calendars: calendars::read(entries(file.calendars), named, reader),
        ..WorkflowDefinition::default()
    };
    if workflow.name.as_str().trim().is_empty() && !reader.is_broken() {
        let help = "begin the file with a line such as `workflow = \"Expenses\"`";
        reader.report(&MISSING_KEY, workflow.name.span(), "the workflow has no name", help);
    }
    let tables = entries(file.timers);
    let starts: Vec<usize> = tables.iter().map(|(name, _)| name.span().start).collect();
    for (index, (name, table)) in tables.into_iter().enumerate() {
        let end = starts.get(index + 1).map_or(reader.source.len(), |next| *next);
        let mut timer = timer(name, table.unwrap_or_default(), reader);
        // What is missing may well stand on a line that could not be read.
        timer.faulty |= reader.is_broken_in(Span::new(starts[index], end));
        workflow.timers.push(timer);
    }
    let paths = value(file.paths).unwrap_or_default();
    paths.iter().flatten().for_each(|step| workflow.steps.declare(step.as_str(), None));
    for [from, to] in paths.iter().flat_map(|path| path.array_windows()) {
        workflow.steps.connect(from.as_str(), to.as_str());
    }
    let steps = paths.iter().flatten().map(SourceText::as_str).collect();
    check_hosts(&workflow.timers, &steps, reader);
    workflow
}

pub(super) fn timer(
    name: SourceText,
    table: TimerTable,
    reader: &mut Reader<'_>,
) -> TimerDefinition {
    let known = reader.diagnostics.len();
    let before = table.before.as_ref().map(|entry| Keyed { key: entry.key, value: true });
    let triggers = [
        (Form::Duration, table.after),
        (Form::Duration, table.before),
        (Form::Expression, table.at),
        (Form::Cycle, table.cycle),
    ];
    let mut given: Vec<_> =
        triggers.into_iter().filter_map(|(form, entry)| Some((form, entry?))).collect();
    given.sort_by_key(|(_, entry)| entry.key.start);
    let mut given = given.into_iter();
    let (form, trigger) = given.next().unwrap_or_default();
    for (_, extra) in given {
        let [first, extra_key] = [trigger.key, extra.key].map(|key| quoted(key.of(reader.source)));
        let message = format!("a timer cannot have both {first} and {extra_key}");
        let help = "keep one of `after`, `before`, `at` and `cycle`";
        reader.report(&CONFLICTING_KEYS, extra.key, message, help);
    }
    let places =
        [table.kind.as_ref().map(|it| it.key), table.attached_to.as_ref().map(|it| it.key)];
    for key in places.into_iter().flatten().filter(|_| table.of.is_some()) {
        let message = "a timer with `of` sits where the other timer does";
        reader.report(&CONFLICTING_KEYS, key, message, "remove this key");
    }
    let repeat = table.repeat.and_then(|table| repeat(table, reader));
    let implied = if table.attached_to.is_some() { Kind::Boundary } else { Kind::Standalone };
    TimerDefinition {
        name,
        caption: value(table.caption).map(|caption| caption.as_str().to_owned()),
        kind: value(table.kind).unwrap_or(implied),
        attached_to: table.attached_to,
        interrupting: table.interrupting.unwrap_or_default(),
        form,
        text: trigger.value,
        before: before.unwrap_or_default(),
        of: table.of,
        repeat,
        from: table.from,
        until: table.until,
        track: table.track.unwrap_or_default(),
        pause_while: table.pause_while,
        calendar: value(table.calendar),
        closed: table.closed,
        faulty: !table.is_whole || reader.diagnostics.len() > known,
        ..TimerDefinition::default()
    }
}

fn repeat(entry: Keyed<RepeatTable>, reader: &mut Reader<'_>) -> Option<Keyed<RepeatDefinition>> {
    let Keyed { key, value: table } = entry;
    if table.every.is_none() && table.is_whole {
        let help = "write it as `repeat = { every = \"1 hour\", max = 3 }`";
        reader.report(&MISSING_KEY, key, "`repeat` needs `every`", help);
    }
    let overlap = value(table.overlap).unwrap_or_default();
    Some(Keyed {
        key,
        value: RepeatDefinition { every: value(table.every)?, max: table.max, overlap },
    })
}

/// `paths` need not list every step, so only a name close to a listed one draws a warning.
fn check_hosts(timers: &[TimerDefinition], steps: &IndexSet<&str>, reader: &mut Reader<'_>) {
    const MOST_COMPARED: usize = 200;
    let hosts = timers.iter().filter_map(|timer| Some(&timer.attached_to.as_ref()?.value));
    for host in hosts.filter(|host| !steps.contains(host.as_str())).take(MOST_COMPARED) {
        if let Some(meant) = nearest(host.as_str(), steps.iter().take(MOST_COMPARED).copied()) {
            let message = format!("`paths` has no step {}", quoted(host.as_str()));
            reader.push(
                Diagnostic::new(&codes::UNKNOWN_STEP, host.span(), message, "")
                    .suggest(Some(meant)),
            );
        }
    }
}
