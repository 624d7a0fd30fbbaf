//! The keys and values of a line of JSON with their places, even where it is half typed.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::base::diagnostic::Span;

/// A key or a plain value, or the empty place where one could be typed.
#[derive(Clone, Debug, Default)]
pub(crate) struct JsonWord<'s> {
    /// The keys of the object that holds a key, or all the keys that lead to a value.
    pub path: SmallVec<[&'s str; 4]>,
    pub is_key: bool,
    /// Its place, with its quotes.
    pub span: Span,
    /// Its place inside its quotes.
    pub inner: Span,
    /// Its text as the line spells it, without its quotes.
    pub raw: &'s str,
}

impl<'s> JsonWord<'s> {
    pub fn text(&self) -> Cow<'s, str> {
        let unescaped = || serde_json::from_str(&format!("\"{}\"", self.raw)).ok();
        self.raw.contains('\\').then(unescaped).flatten().map_or(self.raw.into(), Cow::Owned)
    }

    pub fn is_quoted(&self) -> bool {
        self.inner.start > self.span.start
    }

    /// The command's key that this is the value of.
    pub fn value_of(&self) -> Option<&'s str> {
        if let (false, [key]) = (self.is_key, &self.path[..]) { Some(key) } else { None }
    }
}

/// A text as it stands between quotes.
pub(crate) fn escaped(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}

/// Every word, in order.
pub(crate) fn words(line: &str) -> JsonWords<'_> {
    JsonWords { line, offset: 0, open: Vec::new(), next: JsonWord::default() }
}

/// The word that touches `offset`, or else the place there.
pub(crate) fn word_at(line: &str, offset: usize) -> JsonWord<'_> {
    words(line).find(|word| word.span.touches(offset)).unwrap_or_else(|| {
        let mut before = words(&line[..offset]);
        before.by_ref().for_each(drop);
        JsonWord { span: Span::at(offset), inner: Span::at(offset), ..before.next }
    })
}

pub(crate) struct JsonWords<'s> {
    line: &'s str,
    offset: usize,
    /// For each open bracket: whether it is an object's, and the length of its members' path.
    open: Vec<(bool, usize)>,
    next: JsonWord<'s>,
}

impl<'s> Iterator for JsonWords<'s> {
    type Item = JsonWord<'s>;

    fn next(&mut self) -> Option<JsonWord<'s>> {
        loop {
            let byte = *self.line.as_bytes().get(self.offset)?;
            match byte {
                b'{' => self.open.push((true, self.next.path.len())),
                b'[' => {
                    self.descend("[]");
                    self.open.push((false, self.next.path.len()));
                }
                b'}' | b']' => _ = self.open.pop(),
                b':' => self.next.is_key = false,
                b',' | ..=b' ' => {}
                _ => return Some(self.word()),
            }
            if let (b'{' | b'[' | b',', Some(&(is_object, depth))) = (byte, self.open.last()) {
                self.next.path.truncate(depth);
                self.next.is_key = is_object;
            }
            self.offset += 1;
        }
    }
}

impl<'s> JsonWords<'s> {
    fn word(&mut self) -> JsonWord<'s> {
        let (bytes, start) = (self.line.as_bytes(), self.offset);
        let is_quoted = bytes[start] == b'"';
        let ends = |byte: u8| {
            if is_quoted { byte == b'"' } else { byte <= b' ' || b"{}[]:,\"".contains(&byte) }
        };
        let mut inner = Span::at(start + usize::from(is_quoted));
        while let Some(&byte) = bytes.get(inner.end).filter(|&&byte| !ends(byte)) {
            inner.end = bytes.len().min(inner.end + 1 + usize::from(byte == b'\\'));
        }
        self.offset = bytes.len().min(inner.end + usize::from(is_quoted));
        let (span, raw) = (Span::new(start, self.offset), inner.of(self.line));
        let word = JsonWord { span, inner, raw, ..self.next.clone() };
        if word.is_key {
            self.descend(raw);
        }
        word
    }

    fn descend(&mut self, key: &'s str) {
        // Timers read no deeper, and each word holds a copy of its path.
        if self.next.path.len() < 16 {
            self.next.path.push(key);
        }
    }
}
