//! Which warnings are hidden, which count as errors, and what is not checked at all.

use crate::base::diagnostic::{Code, Diagnostic, Severity, nearest};

/// Stands for every warning's code.
const ALL: &str = "warnings";

/// What `--allow` and `--deny` say, and then what the project file does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Levels(Vec<(&'static str, Level)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Deny,
    Allow,
}

impl Level {
    /// The code that `text` spells, if it can be set to this level.
    pub(crate) fn code(self, text: &str) -> Result<&'static str, String> {
        let codes = || crate::CODES.iter().flat_map(|(_, codes)| codes.iter().copied());
        let names = || codes().map(|code| code.name).chain([ALL]);
        let name = text.trim().to_lowercase().replace('_', "-");
        let is_error = |code: &Code| code.name == name && code.severity == Severity::Error;
        if self == Self::Allow && codes().any(is_error) {
            return Err("that is an error, and only a warning can be allowed".to_owned());
        }
        names().find(|&known| known == name).ok_or_else(|| match nearest(&name, names()) {
            Some(meant) => format!("no warning has that code; did you mean `{meant}`?"),
            None => "no warning has that code; each shows its own in brackets".to_owned(),
        })
    }
}

impl Levels {
    /// Adds levels that count where none of the present ones does. Among them a code wins over
    /// `warnings`, and denying over allowing.
    pub(crate) fn or(mut self, weaker: impl IntoIterator<Item = (&'static str, Level)>) -> Self {
        let known = self.0.len();
        self.0.extend(weaker);
        self.0[known..].sort_by_key(|&(name, level)| (name == ALL, level));
        self
    }

    pub(crate) fn of(&self, code: &Code) -> Option<Level> {
        self.0.iter().find(|&&(name, _)| name == code.name || name == ALL).map(|&(_, level)| level)
    }

    pub(crate) fn denies_any(&self) -> bool {
        self.0.iter().any(|&(_, level)| level == Level::Deny)
    }

    /// Drops the warnings that are allowed, and raises those that are denied.
    pub(crate) fn apply(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|found| {
            let level = self.of(found.code);
            if level == Some(Level::Deny) {
                found.severity = Severity::Error;
            }
            found.is_error() || level.is_none()
        });
    }
}

/// The modules and documents of a Mendix project that `check` leaves out.
///
/// Each is `Module` or `Module.Document` in lower case, and may end in `*`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Exclusions(Vec<String>);

impl Exclusions {
    /// Gives false for what can be no module or document, such as a file's path.
    pub(super) fn add(&mut self, pattern: &str) -> bool {
        let pattern = pattern.trim().to_lowercase();
        let name = pattern.strip_suffix('*').unwrap_or(&pattern);
        let is_name = name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | '.'));
        let is_valid = is_name && !name.is_empty() && name.matches('.').count() < 2;
        self.0.extend(is_valid.then_some(pattern));
        is_valid
    }

    /// Whether a module's name, or a document's qualified one, is listed.
    #[cfg(feature = "mendix")]
    pub(crate) fn has(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.0
            .iter()
            .any(|it| it.strip_suffix('*').map_or(name == *it, |start| name.starts_with(start)))
    }
}
