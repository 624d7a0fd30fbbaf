//! XML as it is saved or pasted, with places in the original text.

use encoding_rs::Encoding;
use foldhash::HashSet;
use roxmltree::{Attribute, Document, Error, Node};

use super::codes::INVALID_XML;
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::text::LineIndex;
use crate::timer::{Markup, Quoting, SourceText};

/// The namespace that is given to each prefix which a fragment does not declare.
pub(super) const UNDECLARED: &str = "urn:undeclared:";

/// Attributes in a tag, and namespace prefixes in a file.
const MOST_NAMES: usize = 256;
const ROOT: &str = "pasted-fragment";

/// The encoding that an XML declaration names. One read as ASCII cannot be UTF-16.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let rest = bytes.trim_ascii_start().strip_prefix(b"<?xml")?;
    let declaration = str::from_utf8(&rest[..memchr::memchr(b'>', rest)?]).ok()?;
    let label = declaration.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Some(Encoding::for_label(label.as_bytes())?.output_encoding())
}

/// Turns what the parser gives into spans and texts of the original.
#[derive(Clone, Copy)]
pub(super) struct Places<'a> {
    source: &'a str,
    /// The length of the root tag that was put in front.
    shift: usize,
}

/// Parses `source` inside a root of our own, so that a fragment is a document like any other, and
/// gives that root to `read`. No entity is ever expanded, since a DOCTYPE cannot stand there.
pub(super) fn parse<T>(
    source: &str,
    read: impl FnOnce(Node<'_, '_>, Places<'_>) -> T,
) -> Result<T, Box<Diagnostic>> {
    const MOST_UNDECLARED: usize = 16;
    const MOST_MARKS: usize = 1_500_000;
    let content = source.trim_start_matches('\u{FEFF}').trim_start();
    let after_declaration = content.strip_prefix("<?xml").and_then(|rest| rest.split_once("?>"));
    let content = after_declaration.map_or(content, |(_, rest)| rest);
    // The parser sets 72 bytes aside for each of these before it begins.
    if let Some(offset) = memchr::memchr2_iter(b'<', b'=', source.as_bytes()).nth(MOST_MARKS) {
        let message = format!("this file has more than {MOST_MARKS} tags and attributes");
        let help = "split it into several files";
        return Err(Box::new(Diagnostic::new(&INVALID_XML, Span::at(offset), message, help)));
    }
    if let Some(crowded) = crowded_tag(source) {
        let message =
            format!("a tag has over {MOST_NAMES} attributes, or the file as many prefixes");
        let help = "BPMN needs far fewer";
        return Err(Box::new(Diagnostic::new(&INVALID_XML, Span::at(crowded), message, help)));
    }
    let blank = " ".repeat(source.len() - content.len());
    let mut prefixes = Vec::new();
    loop {
        let root = format!("<{ROOT}{}>", prefixes.concat());
        let wrapped = format!("{root}{blank}{content}</{ROOT}>");
        let places = Places { source, shift: root.len() };
        match Document::parse(&wrapped) {
            Ok(document) => return Ok(read(document.root_element(), places)),
            Err(Error::UnknownNamespace(prefix, _)) if prefixes.len() < MOST_UNDECLARED => {
                prefixes.push(format!(" xmlns:{prefix}=\"{UNDECLARED}{prefix}\""));
            }
            Err(error) => return Err(Box::new(places.diagnostic(&error, &wrapped))),
        }
    }
}

/// Where there are more than [`MOST_NAMES`], which the parser would compare each with each.
fn crowded_tag(source: &str) -> Option<usize> {
    let mut prefixes = HashSet::default();
    let mut starts = memchr::memchr_iter(b'<', source.as_bytes()).peekable();
    while let Some(start) = starts.next() {
        let mut rest = &source[start + 1..starts.peek().copied().unwrap_or(source.len())];
        if rest.starts_with('!') {
            continue;
        }
        let mut attributes = 0;
        while let Some(at) = rest.find(['"', '\'', '>']).filter(|&at| &rest[at..=at] != ">") {
            prefixes.extend(rest[..at].split_once("xmlns:").map(|(_, prefix)| prefix));
            rest = rest[at + 1..].split_once(&rest[at..=at]).unwrap_or_default().1;
            attributes += 1;
        }
        if attributes > MOST_NAMES || prefixes.len() > MOST_NAMES {
            return Some(start);
        }
    }
    None
}

impl Places<'_> {
    fn diagnostic(self, error: &Error, wrapped: &str) -> Diagnostic {
        let position = error.pos();
        let (line_start, line) =
            LineIndex::new(wrapped).line(position.row as usize - 1).unwrap_or_default();
        let column =
            line.char_indices().nth(position.col as usize - 1).map_or(line.len(), |(at, _)| at);
        let mut start = self.span(line_start + column..wrapped.len()).start;
        let mut help = "repair it here, or save it again from the modeller";
        let message = match error {
            _ if self.source[start..].starts_with("<!DOCTYPE") => {
                help = "remove it; BPMN needs none, and its entities are never expanded";
                "a DOCTYPE is not accepted".to_owned()
            }
            Error::UnexpectedCloseTag(open, found, _) if found == ROOT => {
                format!("{} is never closed", quoted(&format!("<{open}>")))
            }
            Error::UnexpectedCloseTag(open, found, _) if open == ROOT => {
                format!("{} closes nothing", quoted(&format!("</{found}>")))
            }
            Error::UnexpectedCloseTag(open, found, _) => {
                let [open, found] = [open, found].map(|name| quoted(&format!("</{name}>")));
                format!("{open} is needed here, not {found}")
            }
            Error::UnexpectedEndOfStream | Error::UnclosedRootNode => {
                start = self.source.len();
                "the XML ends too early".to_owned()
            }
            _ => {
                let cause = error.to_string().replace(&format!(" at {position}"), "");
                format!("this is not well-formed XML: {}", cause.replace('\'', "`").escape_debug())
            }
        };
        Diagnostic::new(&INVALID_XML, Span::at(start), message, help)
    }

    fn span(self, range: std::ops::Range<usize>) -> Span {
        let [start, end] = [range.start, range.end]
            .map(|offset| self.source.floor_char_boundary(offset.saturating_sub(self.shift)));
        Span::new(start, end)
    }

    /// The name in an element's start tag.
    pub(super) fn tag(self, element: Node<'_, '_>) -> Span {
        let whole = self.span(element.range());
        let length = whole.of(self.source).find([' ', '\t', '\r', '\n', '/', '>']).unwrap_or(1);
        Span::new(whole.start + 1, whole.start + length)
    }

    pub(super) fn name_of(self, attribute: &Attribute<'_, '_>) -> Span {
        self.span(attribute.range_qname())
    }

    pub(super) fn value_of(self, attribute: &Attribute<'_, '_>) -> SourceText {
        self.text(attribute.value().to_owned(), self.span(attribute.range_value()))
    }

    /// The text directly inside an element, without the space around it.
    pub(super) fn content(self, element: Node<'_, '_>) -> SourceText {
        let texts = element.children().filter(Node::is_text);
        let whole = self.span(element.range());
        let end = whole.of(self.source).rfind("</").map_or(whole.end, |tag| whole.start + tag);
        let start = element.first_child().map_or(end, |first| self.span(first.range()).start);
        let value = texts.filter_map(|text| text.text()).collect();
        let text = self.text(value, Span::new(start, end.max(start)));
        text.part(text.as_str().trim())
    }

    fn text(self, value: String, span: Span) -> SourceText {
        let mut in_cdata = false;
        let markup = |raw: &str| {
            let through = |end: &str| raw.find(end).map(|at| at + end.len());
            let mark = if in_cdata { "]]>" } else { "<![CDATA[" };
            if raw.starts_with(mark) {
                in_cdata = !in_cdata;
                return Some(Markup::Filler(mark.len()));
            }
            match raw.as_bytes() {
                _ if in_cdata => None,
                [b'&', ..] => through(";").map(Markup::Escape),
                [b'<', b'!', ..] => through("-->").map(Markup::Filler),
                [b'<', ..] => through(">").map(Markup::Filler),
                _ => None,
            }
        };
        let raw = span.of(self.source);
        let quoting = if raw.contains("<![CDATA[") { Quoting::Cdata } else { Quoting::Xml };
        SourceText::aligned(value, (raw, span.start), quoting, markup)
    }
}
