//! A client that talks to a real `duetime lsp` process.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::BINARY;
use crate::fixture::NOW;

pub struct Client {
    server: Child,
    incoming: Receiver<Value>,
    /// Messages that came while another was awaited.
    unread: VecDeque<Value>,
    requests: i32,
}

pub fn uri(path: &Path) -> String {
    url::Url::from_file_path(path).unwrap().to_string()
}

pub fn range([line, column]: [u32; 2], [end_line, end_column]: [u32; 2]) -> Value {
    json!({"start": {"line": line, "character": column}, "end": {"line": end_line, "character": end_column}})
}

fn read(input: &mut impl BufRead) -> Option<Value> {
    let header: Vec<String> =
        input.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = header.first()?.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
    Some(serde_json::from_reader(input.take(length)).unwrap())
}

impl Client {
    pub fn spawn(options: &[&str]) -> Self {
        let mut command = Command::new(BINARY);
        command.args(["lsp", "--stdio", "--now", NOW]).args(options);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        Self { server, incoming, unread: VecDeque::new(), requests: 0 }
    }

    pub fn start(capabilities: Value) -> Self {
        Self::spawn(&[]).initialized(capabilities)
    }

    pub fn initialized(mut self, capabilities: Value) -> Self {
        self.request("initialize", json!({"capabilities": capabilities}));
        self.notify("initialized", json!({}));
        self
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn frame(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.frame(
            json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes(),
        );
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.frame(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
                .to_string()
                .as_bytes(),
        );
        self.next(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The result of `textDocument/METHOD`.
    pub fn ask(&mut self, method: &str, uri: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({"uri": uri});
        let response = self.request(&format!("textDocument/{method}"), params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    pub fn ask_at(&mut self, method: &str, uri: &str, place: [u32; 2]) -> Value {
        self.ask(method, uri, json!({"position": range(place, place)["start"]}))
    }

    /// The earliest message that is wanted.
    pub fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(index).unwrap();
            }
            self.unread.push_back(self.incoming.recv_timeout(Duration::from_secs(60)).unwrap());
        }
    }

    pub fn diagnostics(&mut self, uri: &str) -> Vec<Value> {
        let message = self.next(|message| message["params"]["uri"] == uri);
        message["params"]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn open(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let language = if uri.starts_with("untitled:") { "mxexpr" } else { "" };
        let item = json!({"uri": uri, "languageId": language, "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
        self.diagnostics(uri)
    }

    pub fn change(&mut self, uri: &str, changes: Value) -> Vec<Value> {
        let params = json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
        self.diagnostics(uri)
    }

    /// Closes the server's input, and gives its exit status.
    pub fn status(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.server.wait().ok();
    }
}

pub fn codes(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|found| found["code"].as_str().unwrap()).collect()
}
