//! Finds the workflow and the timer that a test names.

use super::mismatch::{TestOutcome, invalid};
use crate::base::diagnostic::{hint, listed, quoted};
use crate::timer::{SourceText, Timer, Workflow};

pub(super) fn workflow(workflows: &[Workflow], name: &SourceText) -> TestOutcome<usize> {
    let given = name.as_str().trim();
    workflows.iter().position(|workflow| workflow.name == given).ok_or_else(|| {
        let help = hint(given, workflows.iter().map(|workflow| workflow.name.as_str()));
        invalid(name.span(), format!("the file has no workflow {}", quoted(given)), &help)
    })
}

/// The one timer with this name or else this caption, and the index of its workflow.
pub(super) fn timer<'a>(
    workflows: &'a [Workflow],
    only: Option<usize>,
    name: &SourceText,
) -> TestOutcome<(usize, &'a Timer)> {
    let given = name.as_str();
    let searched = workflows.iter().enumerate().filter(|(at, _)| only.is_none_or(|it| it == *at));
    let timers = searched.clone().flat_map(|(at, it)| it.timers().iter().map(move |it| (at, it)));
    let mut found: Vec<_> = searched.filter_map(|(at, it)| Some((at, it.timer(given)?))).collect();
    if found.is_empty() {
        // A caption in a diagram may be broken over lines.
        let is_given = |caption: &String| caption.split_whitespace().eq(given.split_whitespace());
        found.extend(
            timers.clone().filter(|(_, timer)| timer.caption.as_ref().is_some_and(is_given)),
        );
    }
    let (message, help) = match found[..] {
        [one] => return Ok(one),
        [] => {
            let owner = only.map_or("the file".to_owned(), |at| quoted(&workflows[at].name));
            let names = timers.clone().map(|(_, timer)| timer.name.as_str());
            let captions = timers.filter_map(|(_, timer)| timer.caption.as_deref());
            let help = hint(given, names.chain(captions));
            (format!("{owner} has no timer {} that can fire", quoted(given)), help)
        }
        [(first, _), .., (last, _)] if first == last => (
            format!("several timers have the caption {}", quoted(given)),
            format!("name one of {}", listed(found.iter().map(|(_, timer)| &timer.name))),
        ),
        _ => {
            found.dedup_by_key(|(at, _)| *at);
            let names = listed(found.iter().map(|(at, _)| &workflows[*at].name));
            let message = format!("several workflows have a timer {}", quoted(given));
            (message, format!("add the key `workflow`, with one of {names}"))
        }
    };
    Err(invalid(name.span(), message, &help))
}
