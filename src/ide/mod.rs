//! What an editor shows, as plain data in byte offsets.
//!
//! The language server and the web package are thin layers over [`Document`]. It asks the real
//! checker, compiler and runtime, so an editor cannot disagree with them. Any text gives answers,
//! however broken, and so does any offset.
//!
//! ```
//! use duetime::ide::{Document, Language};
//! use duetime::{Engine, Type};
//!
//! let text = "addDays([%CurrentDateT";
//! let document = Document::new(text, Language::Expression(Type::DateTime), &Engine::default(), None);
//! assert_eq!(document.complete(text.len(), None).items[0].label, "[%CurrentDateTime%]");
//! ```

mod answers;
mod document;
mod expression;
mod firings;
mod language;
mod ranking;
mod sample;
mod scenario;
mod schedule;
mod toml;
mod utf16;

pub use answers::{
    Class, Completion, Completions, Highlight, Hint, Hover, SignatureHelp, SignatureLabel,
};
pub use document::Document;
pub(crate) use firings::played;
pub use language::Language;
pub use sample::Sample;
#[cfg(all(feature = "cli", feature = "lsp"))]
pub(crate) use scenario::file_beside;
pub use utf16::Utf16;
