//! The session: its life cycle, the documents' changes, and which feature answers which request.

use std::collections::BTreeMap;
use std::io::{self, Write};

use gen_lsp_types::{
    CodeActionParams, DidChangeTextDocumentParams, DidChangeWatchedFilesParams,
    DidOpenTextDocumentParams, InlayHintParams, Position, PublishDiagnosticsParams,
    TextDocumentContentChangeEvent as Change, TextDocumentIdentifier, TextDocumentPositionParams,
    Uri,
};
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use ropey::Rope;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::Capabilities;
use super::features::{self, Features};
use super::transport::{self, Incoming, Refusal};
use super::workspace::{self, Open};
use crate::base::diagnostic::quoted;
use crate::base::time::{Instant, MINUTE, Zone};
use crate::ide::Sample;
use crate::import::{Snapshot, Sources};

/// What the server takes from the program around it.
pub(crate) struct LspOptions<'a> {
    pub sources: Sources,
    /// The zone of files that name none.
    pub zone: Zone,
    /// The moment at which timers are taken to be armed.
    pub now: &'a dyn Fn() -> Instant,
}

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// With `shutdown` and `exit`, or with the end of the input.
    Orderly,
    /// With `exit` alone, for which the protocol asks for status 1.
    Abrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lifecycle {
    Starting,
    Running,
    ShutDown,
}

/// The part of a message's parameters that names its document.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct About {
    text_document: TextDocumentIdentifier,
}

pub(super) struct LanguageServer<'a> {
    output: &'a mut dyn Write,
    host: &'a LspOptions<'a>,
    phase: Lifecycle,
    client: Capabilities,
    documents: BTreeMap<Uri, Open>,
    requests_sent: i32,
    /// The minute that the client's hints were last made for.
    minute: i64,
}

impl<'a> LanguageServer<'a> {
    pub fn new(output: &'a mut dyn Write, host: &'a LspOptions<'a>) -> Self {
        Self {
            output,
            host,
            phase: Lifecycle::Starting,
            client: Capabilities::default(),
            documents: BTreeMap::new(),
            requests_sent: 0,
            minute: (host.now)().0 / MINUTE,
        }
    }

    /// Acts on one message, and says if it ends the session.
    pub fn handle(&mut self, incoming: Incoming) -> io::Result<Option<Ending>> {
        match incoming {
            Incoming::Malformed(id, refusal) => transport::refuse(self.output, &id, &refusal)?,
            Incoming::Message(Message::Request(Request { id, method, params })) => {
                self.follow_disk(|file| !file.is_current())?;
                let response = match self.answer(&method, &params) {
                    Ok(result) => Response { id, response_result: Ok(result) },
                    Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
                };
                self.send(response)?;
            }
            Incoming::Message(Message::Notification(Notification { method, params })) => {
                match (method.as_str(), self.phase) {
                    ("exit", Lifecycle::ShutDown) => return Ok(Some(Ending::Orderly)),
                    ("exit", _) => return Ok(Some(Ending::Abrupt)),
                    (_, Lifecycle::Running) => self.notice(&method, &params)?,
                    _ => {}
                }
            }
            Incoming::Message(Message::Response(_)) => {}
        }
        Ok(None)
    }

    /// Catches up with what changes by itself: files, and the time that hints count from.
    pub fn idle(&mut self) -> io::Result<()> {
        self.follow_disk(|file| !file.is_current())?;
        let minute = (self.host.now)().0 / MINUTE;
        if std::mem::replace(&mut self.minute, minute) != minute {
            self.refresh_hints()?;
        }
        Ok(())
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let position = || Ok(read::<TextDocumentPositionParams>(params)?.position);
        let refuse = |code, message: &str| Err(Refusal::new(code, message));
        match (self.phase, method) {
            (Lifecycle::Starting, "initialize") => {
                (self.phase, self.client) = (Lifecycle::Running, Capabilities::new(params));
                let about = json!({"name": "duetime", "version": env!("CARGO_PKG_VERSION")});
                Ok(json!({"capabilities": features::capabilities(), "serverInfo": about}))
            }
            (Lifecycle::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "send `initialize` first")
            }
            (Lifecycle::ShutDown, _) => {
                refuse(ErrorCode::InvalidRequest, "the server has been shut down")
            }
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "`initialize` was sent before"),
            (_, "shutdown") => {
                self.phase = Lifecycle::ShutDown;
                self.documents.clear();
                Ok(Value::Null)
            }
            (_, "textDocument/completion") => self.ask(params, position()?, Features::completion),
            (_, "textDocument/hover") => self.ask(params, position()?, Features::hover),
            (_, "textDocument/signatureHelp") => {
                self.ask(params, position()?, Features::signature_help)
            }
            (_, "textDocument/semanticTokens/full") => {
                self.ask(params, (), |features, ()| features.semantic_tokens())
            }
            (_, "textDocument/inlayHint") => {
                self.ask(params, read::<InlayHintParams>(params)?.range, Features::inlay_hints)
            }
            (_, "textDocument/codeAction") => {
                self.ask(params, read::<CodeActionParams>(params)?, Features::quick_fixes)
            }
            _ => {
                refuse(ErrorCode::MethodNotFound, &format!("there is no method {}", quoted(method)))
            }
        }
    }

    /// Puts a question about a document. One that is not open, or not ours, has no answers.
    fn ask<'s, Q, A: Serialize>(
        &'s self,
        params: &Value,
        question: Q,
        feature: impl FnOnce(&Features<'s>, Q) -> A,
    ) -> Result<Value, Refusal> {
        let open = self.documents.get(&read::<About>(params)?.text_document.uri);
        Ok(json!(open.map(|open| feature(&self.features(open), question))))
    }

    fn features<'s>(&self, open: &'s Open) -> Features<'s> {
        let sample = Sample { now: (self.host.now)(), zone: self.host.zone, context: None };
        Features::new(open, self.client, sample)
    }

    /// Acts on a notification. It has no answer, so one that cannot be read is only logged.
    fn notice(&mut self, method: &str, params: &Value) -> io::Result<()> {
        let outcome = match method {
            "initialized" => Ok(self.watch_files()),
            "textDocument/didOpen" => read(params).map(|params| self.open(params)),
            "textDocument/didChange" => read(params).map(|params| self.change(params)),
            "textDocument/didClose" => {
                read(params).map(|About { text_document }| self.close(text_document.uri))
            }
            "textDocument/didSave" => {
                read(params).map(|About { text_document }| self.files_changed([text_document.uri]))
            }
            "workspace/didChangeWatchedFiles" => {
                read(params).map(|DidChangeWatchedFilesParams { changes }| {
                    self.files_changed(changes.into_iter().map(|change| change.uri))
                })
            }
            _ => return Ok(()),
        };
        outcome.unwrap_or_else(|Refusal { message, .. }| {
            let warning = json!({"type": 2, "message": format!("{method}: {message}")});
            self.send(Notification::new("window/logMessage".to_owned(), warning))
        })
    }

    fn watch_files(&mut self) -> io::Result<()> {
        if !self.client.watches_files {
            return Ok(());
        }
        let registration = json!({
            "id": "files",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": {"watchers": [{"globPattern": "**/*.{toml,json,mpr,ics}"}]},
        });
        self.request("client/registerCapability", json!({"registrations": [registration]}))
    }

    fn open(&mut self, params: DidOpenTextDocumentParams) -> io::Result<()> {
        let item = params.text_document;
        let Some(language) = workspace::language(&item.uri, &item.language_id.to_string()) else {
            return Ok(());
        };
        let open = Open::analyse(&item.uri, item.version, &item.text, language, &self.host.sources);
        self.publish(item.uri, open)
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) -> io::Result<()> {
        let (uri, version) =
            (params.text_document.text_document_identifier.uri, params.text_document.version);
        let Some(open) = self.documents.get(&uri) else { return Ok(()) };
        let mut text = Rope::from_str(open.document.source());
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => text = whole.text.into(),
                Change::TextDocumentContentChangePartial(part) => {
                    let ends = [part.range.start, part.range.end].map(|end| character(&text, end));
                    let (start, end) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
                    text.remove(start..end);
                    text.insert(start, &part.text);
                }
            }
        }
        let text = String::from(text);
        let changed =
            Open::analyse(&uri, version, &text, open.language.clone(), &self.host.sources);
        self.publish(uri, changed)
    }

    fn close(&mut self, uri: Uri) -> io::Result<()> {
        match self.documents.remove(&uri) {
            Some(_) => self.send_diagnostics(PublishDiagnosticsParams::new(uri, None, Vec::new())),
            None => Ok(()),
        }
    }

    fn files_changed(&mut self, uris: impl IntoIterator<Item = Uri>) -> io::Result<()> {
        let paths: Vec<_> = uris.into_iter().filter_map(|uri| uri.to_file_path().ok()).collect();
        paths.iter().for_each(|path| self.host.sources.disk.forget(path));
        self.follow_disk(|file| paths.iter().any(|path| file.may_be(path)))
    }

    /// Analyses again each document that depends on a file which has changed.
    fn follow_disk(&mut self, has_changed: impl Fn(&Snapshot) -> bool) -> io::Result<()> {
        let stale = self
            .documents
            .iter()
            .filter(|(_, open)| open.depends_on.iter().any(|file| has_changed(file)));
        let analyse = |(uri, open): (&Uri, &Open)| {
            let (text, language) = (open.document.source(), open.language.clone());
            (uri.clone(), Open::analyse(uri, open.version, text, language, &self.host.sources))
        };
        let fresh: Vec<_> = stale.map(analyse).collect();
        if fresh.is_empty() {
            return Ok(());
        }
        fresh.into_iter().try_for_each(|(uri, open)| self.publish(uri, open))?;
        self.refresh_hints()
    }

    fn refresh_hints(&mut self) -> io::Result<()> {
        if !self.client.refreshes_hints || self.documents.is_empty() {
            return Ok(());
        }
        self.request("workspace/inlayHint/refresh", Value::Null)
    }

    fn publish(&mut self, uri: Uri, open: Open) -> io::Result<()> {
        let diagnostics = self.features(&open).diagnostics();
        self.send_diagnostics(PublishDiagnosticsParams::new(
            uri.clone(),
            Some(open.version),
            diagnostics,
        ))?;
        self.documents.insert(uri, open);
        Ok(())
    }

    fn send_diagnostics(&mut self, params: PublishDiagnosticsParams) -> io::Result<()> {
        self.send(Notification::new("textDocument/publishDiagnostics".to_owned(), params))
    }

    fn request(&mut self, method: &str, params: Value) -> io::Result<()> {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        self.send(Request { id: self.requests_sent.into(), method: method.to_owned(), params })
    }

    fn send(&mut self, message: impl Into<Message>) -> io::Result<()> {
        message.into().write(&mut self.output)
    }
}

fn read<T: DeserializeOwned>(params: &Value) -> Result<T, Refusal> {
    let message = "the parameters are not as the protocol has them";
    T::deserialize(params).map_err(|_| Refusal::new(ErrorCode::InvalidParams, message))
}

/// The index of the character at a position. One past the end of its line means that end.
fn character(text: &Rope, position: Position) -> usize {
    let Some(line) = text.get_line(position.line as usize) else { return text.len_chars() };
    let line_end = line.chars_at(line.len_chars()).reversed().take_while(|c| "\r\n".contains(*c));
    let line = line.slice(..line.len_chars() - line_end.count());
    let column = line.utf16_cu_to_char((position.character as usize).min(line.len_utf16_cu()));
    text.line_to_char(position.line as usize) + column
}
