//! The data that an editor is given.

use serde::Serialize;

use crate::base::diagnostic::Span;
use crate::timer::SourceText;

/// What kind of thing a name or a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum Class {
    /// `if`, `and`, `true`, `empty`.
    Keyword,
    /// `addDays`.
    Function,
    /// `$Order`.
    Variable,
    /// An attribute or an association.
    Member,
    /// An entity, a type, or the heading of a table.
    Type,
    /// `Sales.Status.Paid`.
    EnumerationValue,
    /// `@Sales.GraceDays`.
    Constant,
    /// `[%CurrentDateTime%]`.
    Token,
    /// A text.
    String,
    /// A number, or a schedule.
    Number,
    /// `+`, `=`.
    Operator,
    /// A comment.
    Comment,
    /// A key in TOML.
    Key,
}

/// A part of the text that has a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Highlight {
    /// Where it is.
    #[serde(flatten)]
    pub span: Span,
    /// What it is.
    pub class: Class,
}

/// What may be typed at a place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Completions {
    /// The half-typed text that an item replaces.
    #[serde(flatten)]
    pub span: Span,
    /// The items, the likeliest first.
    pub items: Vec<Completion>,
}

/// One thing that may be typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Completion {
    /// Its name in a list.
    pub label: String,
    /// What it is.
    pub class: Class,
    /// Its type, or a few words.
    pub detail: String,
    /// What it means, with code in backticks. It holds no text of the user's.
    pub doc: String,
    /// What to insert, escaped for its place.
    pub text: String,
    /// What an editor that can place the cursor adds after `text`, to its left and to its right.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub around: Option<[&'static str; 2]>,
}

impl Completion {
    pub(super) fn new(label: impl Into<String>, class: Class, detail: impl ToString) -> Self {
        let (label, detail) = (label.into(), detail.to_string());
        Self { text: label.clone(), label, class, detail, doc: String::new(), around: None }
    }
}

impl Completions {
    /// Moves completions for a text to its place in the file.
    pub(super) fn placed_in(self, place: &SourceText) -> Self {
        let spelled =
            |item: Completion| Some(Completion { text: place.spell(&item.text)?, ..item });
        let items = self.items.into_iter().filter_map(spelled).collect();
        Self { span: place.to_file(self.span), items }
    }
}

/// What the thing under the pointer is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Hover {
    /// The thing.
    #[serde(flatten)]
    pub span: Span,
    /// Its name and type, or its signatures. Plain text.
    pub title: String,
    /// What it means, with code in backticks. It holds no text of the user's.
    pub doc: String,
    /// Its value, an example or its firings, a line each. Plain text.
    pub facts: Vec<String>,
}

/// The ways to call the function whose arguments are being typed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct SignatureHelp {
    /// What the function does, with code in backticks.
    pub doc: String,
    /// Its signatures.
    pub signatures: Vec<SignatureLabel>,
    /// The index of the one that fits the arguments so far.
    pub active: usize,
}

/// One signature. Its text is `before`, the `parameters` joined by `", "`, and `after`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct SignatureLabel {
    /// `addDays(`.
    pub before: String,
    /// `date: DateTime` and `amount: Integer`.
    pub parameters: Vec<String>,
    /// `): DateTime`.
    pub after: String,
    /// The index of the parameter at the cursor. It is past the last if there are too many
    /// arguments.
    pub active: usize,
}

/// A note to show inside the text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Hint {
    /// Where it goes.
    pub offset: usize,
    /// One short line. Plain text.
    pub label: String,
    /// The longer form. Plain text.
    pub tooltip: String,
}
