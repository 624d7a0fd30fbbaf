//! What a client says that it can do. Whatever it leaves out or misspells, it cannot.

use serde_json::Value;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Capabilities {
    pub snippets: bool,
    pub markdown_in_hover: bool,
    pub markdown_in_completion: bool,
    pub markdown_in_signatures: bool,
    pub parameter_offsets: bool,
    pub watches_files: bool,
    pub refreshes_hints: bool,
}

impl Capabilities {
    /// Reads the parameters of `initialize`.
    pub fn new(params: &Value) -> Self {
        let at = |path: &str| params["capabilities"].pointer(path).unwrap_or(&Value::Null);
        let can = |path: &str| *at(path) == true;
        let prefers_markdown = |path: &str| at(path)[0] == "markdown";
        Self {
            snippets: can("/textDocument/completion/completionItem/snippetSupport"),
            markdown_in_hover: prefers_markdown("/textDocument/hover/contentFormat"),
            markdown_in_completion: prefers_markdown(
                "/textDocument/completion/completionItem/documentationFormat",
            ),
            markdown_in_signatures: prefers_markdown(
                "/textDocument/signatureHelp/signatureInformation/documentationFormat",
            ),
            parameter_offsets: can(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            watches_files: can("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            refreshes_hints: can("/workspace/inlayHint/refreshSupport"),
        }
    }
}
