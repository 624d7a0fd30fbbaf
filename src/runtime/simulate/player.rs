//! Plays a scenario's lines, and gathers what is wrong with them.

use super::codes::{INVALID_SCENARIO, REJECTED_COMMAND};
use super::names::{KnownNames, UnknownName};
use super::simulation::{
    CompileFn, Happening, Observer, PlayError, Simulation, Source, is_comment,
};
use super::words::{JsonWord, escaped, words};
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest, quoted};
use crate::base::text::{LineIndex, Lines};
use crate::runtime::EventKind;

/// Of each kind. A scenario may be endless.
const MOST_FINDINGS: usize = 100;

/// A [`Simulation`] that looks out for typos.
pub(crate) struct Player<'c> {
    pub simulation: Simulation,
    pub names: KnownNames,
    compile: &'c mut CompileFn<'c>,
    unknown_names: Vec<(usize, UnknownName)>,
    /// The lines that were bad, and those whose command was rejected.
    errors: Vec<(usize, Diagnostic)>,
}

impl<'c> Player<'c> {
    pub fn new(simulation: Simulation, compile: &'c mut CompileFn<'c>) -> Self {
        let names = KnownNames::of(&simulation.undeployed);
        Self { simulation, names, compile, unknown_names: Vec::new(), errors: Vec::new() }
    }

    /// As [`Simulation::play`], for the line with this number, from 1.
    pub fn play(
        &mut self,
        (number, line): (usize, Result<&str, String>),
        observer: &mut Observer<'_>,
    ) -> Result<(), PlayError> {
        let text = line.clone().unwrap_or_default();
        let (names, mut rejection) = (&mut self.names, None);
        let mut compile = |source: Source<'_>| {
            (self.compile)(source).inspect(|all| all.iter().for_each(|it| names.add(it)))
        };
        let played = line.map_err(PlayError::BadLine).and_then(|line| {
            self.simulation.play(line, &mut compile, &mut |happening| {
                if let Happening::Event(event) = happening
                    && let EventKind::Rejected { reason, .. } = event.kind
                {
                    rejection = Some(reason.to_owned());
                }
                observer(happening)
            })
        });
        match (&played, rejection) {
            (Err(PlayError::BadLine(cause)), _) => {
                self.report(number, text, &INVALID_SCENARIO, cause)
            }
            (_, Some(reason)) => self.report(number, text, &REJECTED_COMMAND, &reason),
            _ => {}
        }
        if played.is_ok() && self.unknown_names.len() < MOST_FINDINGS && !is_comment(text) {
            self.look_for_typos(number, text);
        }
        played
    }

    /// Plays each line of a text, and with `goes_on` also those after a bad one.
    ///
    /// # Errors
    /// Gives the number of the line at which it ended, and why.
    pub fn play_text(
        &mut self,
        text: &str,
        observer: &mut Observer<'_>,
        goes_on: bool,
    ) -> Result<(), (usize, PlayError)> {
        let mut lines = Lines::new(text.as_bytes(), self.simulation.runtime().machine().limits());
        while let Ok(Some(line)) = lines.next_line() {
            match self.play((line.number, line.text), observer) {
                Err(error) if !goes_on => return Err((line.number, error)),
                _ => {}
            }
        }
        Ok(())
    }

    /// The typos, each after the number of its line, in which its span lies. Only the end of a
    /// scenario tells, since a later `deploy` may bring a name.
    pub fn typos(&self) -> impl Iterator<Item = (usize, Diagnostic)> {
        let unknown = self.unknown_names.iter().filter(|(_, unknown)| !self.names.knows(unknown));
        unknown.map(|(number, unknown)| (*number, unknown.diagnostic.clone()))
    }

    /// The typos, bad lines and rejected commands, with their places in the text that was played.
    pub fn diagnostics(&self, text: &str) -> Vec<Diagnostic> {
        let lines = LineIndex::new(text);
        let place = |(number, mut found): (usize, Diagnostic)| {
            let (start, line) = lines.line(number - 1)?;
            let start = start + line.len()
                - line.strip_prefix('\u{FEFF}').unwrap_or(line).trim_ascii_start().len();
            for span in found.fix.iter_mut().map(|fix| &mut fix.span).chain([&mut found.span]) {
                *span = Span::new(start + span.start, start + span.end);
            }
            Some(found)
        };
        let mut all: Vec<_> = self.typos().chain(self.errors.clone()).filter_map(place).collect();
        all.sort_by_key(|found| found.span.start);
        all
    }

    fn look_for_typos(&mut self, number: usize, line: &str) {
        let (mut keys, mut activities, mut instance) = (Vec::new(), Vec::new(), None);
        for word in words(line) {
            match word.value_of() {
                Some("instance") => instance = self.simulation.runtime().instance(&word.text()),
                Some("activity" | "from" | "to") if word.is_quoted() => activities.push(word),
                _ if word.is_key && word.path.first() == Some(&"context") => keys.push(word),
                _ => {}
            }
        }
        let check = |word| self.names.check_activity(word, instance?.workflow());
        self.unknown_names.extend(activities.iter().filter_map(check).map(|it| (number, it)));
        for key in &keys {
            match self.names.check_key(key, 1, &keys) {
                Some((unknown, false)) => self.unknown_names.push((number, unknown)),
                Some((unknown, true)) => self.names.accept_key(unknown),
                None => {}
            }
        }
    }

    /// Marks the word that the cause names, or else the whole line.
    fn report(&mut self, number: usize, line: &str, code: &'static Code, cause: &str) {
        if self.errors.len() >= MOST_FINDINGS {
            return;
        }
        let (message, help) =
            cause.split_once("; ").unwrap_or((cause, "correct or remove the line"));
        let meant = |word: &JsonWord<'_>| {
            // Activities have their own, stricter check.
            if matches!(word.value_of(), Some("activity" | "from" | "to")) {
                return None;
            }
            let (choices, text) = (self.names.choices(line, word), word.text());
            let meant = nearest(&text, choices.into_iter().map(|(name, _)| name));
            meant.filter(|&meant| meant != text).map(escaped)
        };
        let own = words(line).filter(|word| word.path.len() == usize::from(!word.is_key));
        let named = own.take(64).filter(|word| message.contains(&quoted(&word.text())));
        let best = named.map(|word| (meant(&word), word.inner)).max_by_key(|(it, _)| it.is_some());
        let (meant, span) = best.unwrap_or((None, Span::new(0, line.len())));
        let found = Diagnostic::new(code, span, message, help);
        self.errors.push((number, meant.into_iter().fold(found, Diagnostic::replace_with)));
    }
}
