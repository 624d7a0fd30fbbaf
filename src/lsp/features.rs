//! Each feature's answer, turned from `ide`'s data into the protocol's.

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionParams, CompletionItem, CompletionItemKind,
    CompletionList, DiagnosticSeverity, Documentation, InlayHint, InsertTextFormat, MarkupContent,
    MarkupKind, ParameterInformation, ParameterInformationLabel, Position, Range, SemanticToken,
    SemanticTokens, SignatureInformation, TextEdit, WorkspaceEdit,
};
use serde_json::{Value, json};

use super::client::Capabilities;
use super::workspace::Open;
use crate::base::diagnostic::{Diagnostic, Fix, Span, quoted};
use crate::ide::{Class, Completion, Highlight, Hint, Sample, SignatureLabel, Utf16};

/// Each class with its type of semantic token, in the order of the legend, and its icon in a list.
const CLASSES: [(Class, &str, CompletionItemKind); 13] = [
    (Class::Keyword, "keyword", CompletionItemKind::Keyword),
    (Class::Function, "function", CompletionItemKind::Function),
    (Class::Variable, "variable", CompletionItemKind::Variable),
    (Class::Member, "property", CompletionItemKind::Field),
    (Class::Type, "type", CompletionItemKind::Class),
    (Class::EnumerationValue, "enumMember", CompletionItemKind::EnumMember),
    (Class::Constant, "parameter", CompletionItemKind::Constant),
    (Class::Token, "macro", CompletionItemKind::Constant),
    (Class::String, "string", CompletionItemKind::Value),
    (Class::Number, "number", CompletionItemKind::Value),
    (Class::Operator, "operator", CompletionItemKind::Operator),
    (Class::Comment, "comment", CompletionItemKind::Text),
    (Class::Key, "label", CompletionItemKind::Property),
];

fn index_of(class: Class) -> usize {
    CLASSES.iter().position(|entry| entry.0 == class).unwrap_or_default()
}

pub(super) fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true},
        "completionProvider": {"triggerCharacters": ["$", "/", "%", "@", ".", "\"", "{"]},
        "hoverProvider": true,
        "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
        "codeActionProvider": {"codeActionKinds": [CodeActionKind::QuickFix]},
        "inlayHintProvider": true,
        "semanticTokensProvider": {
            "legend": {"tokenTypes": CLASSES.map(|entry| entry.1), "tokenModifiers": []},
            "full": true,
        },
    })
}

/// The bytes in a range, whichever way round its ends are.
fn span(places: &Utf16<'_>, range: Range) -> Span {
    let [one, other] = [range.start, range.end].map(|end| offset(places, end));
    Span::new(one.min(other), one.max(other))
}

fn offset(places: &Utf16<'_>, position: Position) -> usize {
    places.offset(position.line as usize, position.character as usize)
}

/// The answers about one document, for one client.
pub(super) struct Features<'a> {
    open: &'a Open,
    places: Utf16<'a>,
    client: Capabilities,
    sample: Sample<'a>,
}

impl<'a> Features<'a> {
    pub fn new(open: &'a Open, client: Capabilities, sample: Sample<'a>) -> Self {
        Self { open, places: Utf16::new(open.document.source()), client, sample }
    }

    pub fn diagnostics(&self) -> Vec<lsp::Diagnostic> {
        self.open.document.diagnostics().iter().map(|found| self.diagnostic(found)).collect()
    }

    fn diagnostic(&self, found: &Diagnostic) -> lsp::Diagnostic {
        let severity =
            if found.is_error() { DiagnosticSeverity::Error } else { DiagnosticSeverity::Warning };
        lsp::Diagnostic {
            range: self.range(found.span),
            severity: Some(severity),
            code: Some(lsp::Code::String(found.code.name.to_owned())),
            source: Some("duetime".to_owned()),
            message: format!("{}; {}", found.message, found.help).into(),
            ..lsp::Diagnostic::default()
        }
    }

    pub fn quick_fixes(&self, params: CodeActionParams) -> Vec<CodeAction> {
        let asked = span(&self.places, params.range);
        let is_wanted =
            params.context.only.is_none_or(|kinds| kinds.contains(&CodeActionKind::QuickFix));
        let is_near =
            |found: &&Diagnostic| found.span.start <= asked.end && asked.start <= found.span.end;
        let action = |found: &Diagnostic| {
            let fix = found.fix.as_ref()?;
            let edits = vec![TextEdit::new(self.range(fix.span), fix.text.clone())];
            let changes = Some([(params.text_document.uri.clone(), edits)].into());
            Some(CodeAction {
                title: self.title(fix),
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![self.diagnostic(found)]),
                is_preferred: Some(true),
                edit: Some(WorkspaceEdit { changes, ..WorkspaceEdit::default() }),
                ..CodeAction::default()
            })
        };
        self.open
            .document
            .diagnostics()
            .iter()
            .filter(|_| is_wanted)
            .filter(is_near)
            .filter_map(action)
            .collect()
    }

    fn title(&self, fix: &Fix) -> String {
        match (fix.span.of(self.open.document.source()), fix.text.as_str()) {
            ("", new) => format!("Insert {}", quoted(new)),
            (old, "") => format!("Remove {}", quoted(old)),
            (_, new) => format!("Change to {}", quoted(new)),
        }
    }

    pub fn completion(&self, position: Position) -> CompletionList {
        let found = self.open.document.complete(offset(&self.places, position), None);
        let range = self.range(found.span);
        let item = |(rank, item): (usize, Completion)| {
            let snippet = item.around.filter(|_| self.client.snippets).map(|[left, right]| {
                let text = item.text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
                format!("{text}{left}$0{right}")
            });
            CompletionItem {
                kind: Some(CLASSES[index_of(item.class)].2),
                detail: Some(item.detail).filter(|detail| !detail.is_empty()),
                documentation: documentation(item.doc, self.client.markdown_in_completion),
                sort_text: Some(format!("{rank:06}")),
                insert_text_format: snippet.is_some().then_some(InsertTextFormat::Snippet),
                text_edit: Some(TextEdit::new(range, snippet.unwrap_or(item.text)).into()),
                label: item.label,
                ..CompletionItem::default()
            }
        };
        let items = found.items.into_iter().enumerate().map(item).collect();
        // The order depends on what has been typed, so the client is to ask again.
        CompletionList { is_incomplete: true, items, ..CompletionList::default() }
    }

    pub fn hover(&self, position: Position) -> Option<lsp::Hover> {
        let found = self.open.document.hover(offset(&self.places, position), &self.sample)?;
        let markdown = self.client.markdown_in_hover;
        let plain = |text: String| if markdown && !text.is_empty() { fenced(&text) } else { text };
        let mut parts = vec![plain(found.title), found.doc, plain(found.facts.join("\n"))];
        parts.retain(|part| !part.is_empty());
        let kind = if markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
        let contents = MarkupContent::new(kind, parts.join("\n\n")).into();
        Some(lsp::Hover { contents, range: Some(self.range(found.span)) })
    }

    pub fn signature_help(&self, position: Position) -> Option<lsp::SignatureHelp> {
        let help = self.open.document.signature_help(offset(&self.places, position))?;
        let signatures: Vec<_> =
            help.signatures.iter().map(|label| self.signature(label, &help.doc)).collect();
        Some(lsp::SignatureHelp {
            active_signature: Some(help.active as u32),
            active_parameter: signatures.get(help.active)?.active_parameter,
            signatures,
        })
    }

    fn signature(&self, signature: &SignatureLabel, doc: &str) -> SignatureInformation {
        let SignatureLabel { before, parameters, after, active } = signature;
        let label = format!("{before}{}{after}", parameters.join(", "));
        let (places, mut start) = (Utf16::new(&label), before.len());
        let parameter = |text: &String| {
            let [from, to] = [start, start + text.len()].map(|end| places.units(end) as u32);
            start += text.len() + ", ".len();
            let label = match self.client.parameter_offsets {
                true => ParameterInformationLabel::Tuple((from, to)),
                false => ParameterInformationLabel::String(text.clone()),
            };
            ParameterInformation { label, documentation: None }
        };
        SignatureInformation {
            parameters: Some(parameters.iter().map(parameter).collect()),
            documentation: documentation(doc.to_owned(), self.client.markdown_in_signatures),
            active_parameter: Some(lsp::ActiveParameter::Int(*active as u32)),
            label,
        }
    }

    pub fn semantic_tokens(&self) -> SemanticTokens {
        let mut data = Vec::new();
        let mut previous = Position::default();
        for Highlight { span, class } in self.open.document.highlights() {
            // Not every client takes a token of several lines.
            let whole = self.range(span);
            for line in whole.start.line..=whole.end.line {
                let start = whole.start.max(Position::new(line, 0));
                let end = whole
                    .end
                    .min(self.position(offset(&self.places, Position::new(line, u32::MAX))));
                if end > start {
                    let from = if line == previous.line { previous.character } else { 0 };
                    data.push(SemanticToken {
                        delta_line: line.saturating_sub(previous.line),
                        delta_start: start.character.saturating_sub(from),
                        length: end.character - start.character,
                        token_type: index_of(class) as u32,
                        token_modifiers_bitset: 0,
                    });
                    previous = start;
                }
            }
        }
        SemanticTokens { result_id: None, data }
    }

    pub fn inlay_hints(&self, range: Range) -> Vec<InlayHint> {
        let hint = |Hint { offset, label, tooltip }| InlayHint {
            position: self.position(offset),
            label: label.into(),
            tooltip: Some(tooltip.into()),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        };
        self.open
            .document
            .hints(span(&self.places, range), &self.sample)
            .into_iter()
            .map(hint)
            .collect()
    }

    fn position(&self, offset: usize) -> Position {
        let (line, column) = self.places.position(offset);
        Position::new(line as u32, column as u32)
    }

    fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }
}

fn documentation(doc: String, markdown: bool) -> Option<Documentation> {
    match markdown {
        _ if doc.is_empty() => None,
        true => Some(MarkupContent::new(MarkupKind::Markdown, doc).into()),
        false => Some(doc.into()),
    }
}

/// Plain text in a Markdown block that nothing in it can close.
fn fenced(text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{text}\n{fence}")
}
