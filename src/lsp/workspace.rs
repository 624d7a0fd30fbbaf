//! The open documents, each analysed with the schema that applies to it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::Uri;

use crate::Type;
use crate::ide::{Document, Language, file_beside};
use crate::import::{Snapshot, Sources};

/// One version of an open document.
pub(super) struct Open {
    pub version: i32,
    pub language: Language,
    pub document: Document,
    /// The files on disk that the analysis read, or looked for.
    pub depends_on: Vec<Rc<Snapshot>>,
}

/// The language that a document's name announces, or else the editor's name for it. Other
/// JSON Lines are a scenario if they lie beside a file of timers with their name.
pub(super) fn language(uri: &Uri, id: &str) -> Option<Language> {
    Language::of_path(Path::new(uri.path())).or_else(|| match id {
        "mxexpr" => Some(Language::Expression(Type::Unknown)),
        "bpmn" => Some(Language::Bpmn),
        "duetime-scenario" => Some(Language::Scenario),
        _ => {
            let path =
                path_of(uri).filter(|it| it.extension().is_some_and(|end| end == "jsonl"))?;
            let exists = |name: &str| path.with_file_name(name).is_file();
            file_beside(path.file_name()?.to_str()?, exists).map(|_| Language::Scenario)
        }
    })
}

fn path_of(uri: &Uri) -> Option<PathBuf> {
    (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten()
}

impl Open {
    pub fn analyse(
        uri: &Uri,
        version: i32,
        text: &str,
        language: Language,
        sources: &Sources,
    ) -> Self {
        let path = path_of(uri);
        let loader = path.as_deref().map_or(sources.loader.clone(), |path| sources.at(path));
        let document = if language == Language::Scenario {
            let name = path.as_deref().and_then(|path| path.file_name()?.to_str());
            // Looking through the loader notes each name, so a file that appears later is seen.
            let exists = |name: &str| loader.named_files().read(name).is_ok();
            let file = name.and_then(|name| loader.named(&file_beside(name, exists)?).ok());
            Document::scenario(text, file, None, &loader)
        } else {
            Document::load(text, language.clone(), loader)
        };
        Self { version, language, document, depends_on: sources.disk.take_used() }
    }
}
