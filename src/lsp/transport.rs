//! Reads framed messages. `lsp_server`'s own reader trusts a frame's length, and stops at a bad
//! one.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};

use crate::base::limits::Limits;

/// Why a message or a request is not acted on.
pub(super) struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }
}

pub(super) enum Incoming {
    Message(Message),
    /// With its id, which is null if it has none that can be read.
    Malformed(Value, Refusal),
}

/// The next message, or `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead, limits: &Limits) -> io::Result<Option<Incoming>> {
    // The text of a file grows when JSON escapes it.
    let most = (limits.file_bytes as u64).saturating_mul(2).max(1 << 20);
    let Some(length) = content_length(input)? else { return Ok(None) };
    let mut frame = input.take(length);
    if length > most {
        io::copy(&mut frame, &mut io::sink())?;
        let message = format!("the message is larger than the limit of {most} bytes");
        return Ok(Some(Incoming::Malformed(
            Value::Null,
            Refusal::new(ErrorCode::InvalidRequest, message),
        )));
    }
    let mut body = Vec::new();
    frame.read_to_end(&mut body)?;
    Ok(Some(parse(&body)))
}

/// Reads up to the end of the next header that gives a length, passing over anything else.
fn content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    const MOST_BYTES: u64 = 4096;
    let (mut line, mut length) = (Vec::new(), None);
    while input.take(MOST_BYTES).read_until(b'\n', &mut line)? > 0 {
        // What is left of a frame with a wrong length may stand in front of the header.
        let text = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, digits)) = text.rsplit_once("content-length:") {
            length = digits.trim().parse().ok();
        } else if text.trim().is_empty() && length.is_some() {
            return Ok(length);
        }
        line.clear();
    }
    Ok(None)
}

fn parse(body: &[u8]) -> Incoming {
    let json: Value = match serde_json::from_slice(body) {
        Ok(json) => json,
        Err(error) => {
            let message = format!("the message is not valid JSON: {error}");
            return Incoming::Malformed(Value::Null, Refusal::new(ErrorCode::ParseError, message));
        }
    };
    let id = json.get("id").cloned().unwrap_or_default();
    match serde_json::from_value(json) {
        Ok(message) if id.is_null() || !matches!(message, Message::Notification(_)) => {
            Incoming::Message(message)
        }
        _ => {
            let message = "this is not a request, a response or a notification";
            Incoming::Malformed(id, Refusal::new(ErrorCode::InvalidRequest, message))
        }
    }
}

/// Answers a malformed message. A [`Message`] cannot hold its id.
pub(super) fn refuse(output: &mut dyn Write, id: &Value, refusal: &Refusal) -> io::Result<()> {
    let error = json!({"code": refusal.code as i32, "message": refusal.message});
    let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
