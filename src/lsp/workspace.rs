//! The open documents, each analysed with the schema that applies to it.

use std::path::Path;
use std::rc::Rc;

use gen_lsp_types::Uri;

use crate::Type;
use crate::ide::{Document, Language};
use crate::import::{Snapshot, Sources};

/// One version of an open document.
pub(super) struct Open {
    pub version: i32,
    pub language: Language,
    pub document: Document,
    /// The files on disk that the analysis read, or looked for.
    pub depends_on: Vec<Rc<Snapshot>>,
}

/// The language that a document's name announces, or else the editor's name for it.
pub(super) fn language(uri: &Uri, id: &str) -> Option<Language> {
    Language::of_path(Path::new(uri.path())).or(match id {
        "mxexpr" => Some(Language::Expression(Type::Unknown)),
        "bpmn" => Some(Language::Bpmn),
        _ => None,
    })
}

impl Open {
    pub fn analyse(
        uri: &Uri,
        version: i32,
        text: &str,
        language: Language,
        sources: &Sources,
    ) -> Self {
        let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
        let loader = path.as_deref().map_or(sources.loader.clone(), |path| sources.at(path));
        let document = Document::load(text, language.clone(), loader);
        Self { version, language, document, depends_on: sources.disk.take_used() }
    }
}
