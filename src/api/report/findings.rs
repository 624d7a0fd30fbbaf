//! The diagnostics of one file of any kind.

use std::io;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::text::LineIndex;
use crate::ide::{self, Language};
use crate::import::codes::UNREADABLE_FILE;
use crate::import::{FileKind, Loader};
use crate::runtime::simulate::Suite;

#[derive(Default)]
pub(crate) struct CheckedFile {
    /// As the user gave it.
    pub name: String,
    pub passages: Vec<Passage>,
}

/// A text with diagnostics: a whole file, or one expression in a Mendix project.
#[derive(Default)]
pub(crate) struct Passage {
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
    pub in_project: Option<InProject>,
}

pub(crate) struct InProject {
    /// `Sales.Pay > Change object Order > Total`. Empty for a damaged unit.
    pub place: String,
    /// The same in parts, and the expression, for JSON.
    pub(super) keys: IndexMap<&'static str, Option<String>>,
    /// The id of the element that holds the expression.
    pub(super) element: Option<u128>,
}

/// A diagnostic with all that a report says of it.
pub(super) struct Reported<'a> {
    pub passage: &'a Passage,
    pub diagnostic: &'a Diagnostic,
    /// The line and the column at which it starts and ends. A project's file has no lines.
    pub range: Option<[(usize, usize); 2]>,
}

impl CheckedFile {
    pub(crate) fn of_text(name: String, text: String, kind: FileKind, loader: Loader<'_>) -> Self {
        let diagnostics = match Language::of_kind(kind) {
            Some(language) => ide::Document::load(&text, language, loader).diagnostics().to_vec(),
            None => Suite::check(&text, &loader),
        };
        let mut file = Self { name, ..Self::default() };
        file.add(Passage { text, diagnostics, in_project: None });
        file
    }

    pub(crate) fn unreadable(name: String, cause: &io::Error) -> Self {
        let (message, help) =
            (format!("cannot read {name}: {cause}"), "check the path and the file");
        let diagnostics = vec![Diagnostic::new(&UNREADABLE_FILE, Span::default(), message, help)];
        Self { name, passages: vec![Passage { diagnostics, ..Passage::default() }] }
    }

    pub(super) fn add(&mut self, passage: Passage) {
        self.passages.extend((!passage.diagnostics.is_empty()).then_some(passage));
    }

    pub(crate) fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.passages.iter().flat_map(|passage| &passage.diagnostics)
    }

    /// A line of JSON for each diagnostic.
    pub(crate) fn json_lines(&self) -> impl Iterator<Item = impl Serialize> {
        #[derive(Serialize)]
        struct InFile<'a, K, D> {
            file: &'a str,
            #[serde(flatten)]
            keys: K,
            #[serde(flatten)]
            diagnostic: D,
        }
        self.passages.iter().flat_map(move |passage| {
            let (lines, file) = (LineIndex::new(&passage.text), &self.name);
            let keys = passage.in_project.as_ref().map(|in_project| &in_project.keys);
            passage.diagnostics.iter().map(move |it| InFile {
                file,
                keys,
                diagnostic: it.locate(&lines),
            })
        })
    }

    pub(super) fn reported(&self) -> impl Iterator<Item = Reported<'_>> {
        self.passages.iter().flat_map(|passage| {
            let lines = passage.in_project.is_none().then(|| LineIndex::new(&passage.text));
            passage.diagnostics.iter().map(move |diagnostic| {
                let ends = [diagnostic.span.start, diagnostic.span.end];
                let range = lines.as_ref().map(|lines| ends.map(|end| lines.position(end)));
                Reported { passage, diagnostic, range }
            })
        })
    }

    /// Its path as a repository's tools want it: from the current folder, with forward slashes.
    pub(super) fn path(&self) -> String {
        let (path, here) = (Path::new(&self.name), std::env::current_dir().unwrap_or_default());
        let path = path.strip_prefix(here).or(path.strip_prefix(".")).unwrap_or(path);
        path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

impl Passage {
    /// Where it is in a project.
    pub(crate) fn place(&self) -> Option<&str> {
        self.in_project.as_ref().map(|it| &*it.place).filter(|place| !place.is_empty())
    }
}

impl Reported<'_> {
    pub fn level(&self) -> &'static str {
        if self.diagnostic.is_error() { "error" } else { "warning" }
    }

    /// The message and the help. Nobody can open a project at a line, so there it has the place and
    /// the expression too.
    pub fn description(&self) -> String {
        const MOST_BYTES: usize = 1_000;
        let Diagnostic { message, help, .. } = self.diagnostic;
        let Some(place) = self.passage.place() else { return format!("{message}\nhelp: {help}") };
        let text = &self.passage.text[..self.passage.text.floor_char_boundary(MOST_BYTES)];
        format!("{place}: {message}\nhelp: {help}\n{text}").trim_end().to_owned()
    }
}
