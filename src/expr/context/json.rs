//! A context from JSON text, read in one pass without building a tree.

use jiter::{Jiter, JiterError, Peek};

use super::binder::{Binder, Input};
use super::layout::Layout;
use super::source::Context;
use crate::expr::nodes::EvalError;

/// A context as the text of a JSON object. Its numbers are read exactly, never through a float.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(pub &'a str);

impl Context for Json<'_> {
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        read(binder, Layout::ROOT, self.0.trim_start_matches('\u{FEFF}'))
    }
}

enum JsonError {
    Syntax(JiterError),
    Value(EvalError),
}

impl From<JiterError> for JsonError {
    fn from(error: JiterError) -> Self {
        Self::Syntax(error)
    }
}

impl From<EvalError> for JsonError {
    fn from(error: EvalError) -> Self {
        Self::Value(error)
    }
}

/// Fills the slots at and below `member` from its JSON.
pub(super) fn read(binder: &mut Binder<'_>, member: usize, text: &str) -> Result<(), EvalError> {
    let mut reader = JsonReader { json: Jiter::new(text.as_bytes()), text, binder };
    match reader.value(member).and_then(|()| Ok(reader.json.finish()?)) {
        Ok(()) => Ok(()),
        Err(JsonError::Value(error)) => Err(error),
        Err(JsonError::Syntax(error)) => {
            let cause = format!("is not valid JSON: {}", error.description(&reader.json));
            Err(reader.binder.error(member, &cause, "repair the JSON"))
        }
    }
}

struct JsonReader<'j, 'b, 'l> {
    json: Jiter<'j>,
    text: &'j str,
    binder: &'b mut Binder<'l>,
}

impl<'j> JsonReader<'j, '_, '_> {
    fn value(&mut self, member: usize) -> Result<(), JsonError> {
        let peek = self.json.peek()?;
        let start = self.json.current_index();
        let found = match peek {
            Peek::String => Input::Text(self.json.known_str()?),
            Peek::True | Peek::False => Input::Boolean(self.json.known_bool(peek)?),
            Peek::Null => self.json.known_null().map(|()| Input::Empty)?,
            Peek::Object => {
                self.members(member)?;
                Input::Object(self.since(start))
            }
            Peek::Array => Input::List(self.count()?, self.since(start)),
            _ => {
                self.json.known_skip(peek)?;
                return Ok(self.binder.store_number(member, self.since(start))?);
            }
        };
        Ok(self.binder.store(member, &found)?)
    }

    fn since(&self, start: usize) -> &'j str {
        self.text.get(start..self.json.current_index()).unwrap_or_default()
    }

    fn members(&mut self, owner: usize) -> Result<(), JsonError> {
        let mut key = self.json.known_object()?;
        while let Some(name) = key {
            match self.binder.enter(owner, name) {
                Some(member) => self.value(member)?,
                None => self.json.next_skip()?,
            }
            key = self.json.next_key()?;
        }
        Ok(())
    }

    fn count(&mut self) -> Result<usize, JiterError> {
        let (mut count, mut item) = (0, self.json.known_array()?);
        while let Some(peek) = item {
            self.json.known_skip(peek)?;
            (count, item) = (count + 1, self.json.array_step()?);
        }
        Ok(count)
    }
}
