//! Commands as JSON, with a plain message for each way of getting one wrong.

use std::fmt;
use std::str::FromStr;

use compact_str::CompactString;
use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::hints::{hint, listed};
use super::{Action, Command, Due, Token, Variables};
use crate::base::diagnostic::{nearest, quoted};
use crate::base::limits::Limits;
use crate::base::time::Zone;

/// Each `do`, with the keys that it takes besides the common ones. A timer's `activity` says
/// nothing new, but comes along when a host copies the keys of an event.
const FORMS: [(&str, &[&str]); 15] = [
    ("start", &["context", "zone"]),
    ("enter", &["activity", "token", "context"]),
    ("leave", &["activity", "token"]),
    ("jump", &["from", "to", "token", "context"]),
    ("update", &["context", "zone"]),
    ("finish", &["timer", "token", "occurrence", "activity"]),
    ("reschedule", &["timer", "token", "due", "activity"]),
    ("pause", &[]),
    ("fail", &["reason"]),
    ("resume", &[]),
    ("restart", &[]),
    ("abort", &[]),
    ("complete", &[]),
    ("deploy", &["file", "source"]),
    ("advance", &[]),
];
const COMMON_KEYS: [&str; 6] = ["instance", "workflow", "run", "do", "at", "id"];

/// One line of a scenario, or one command sent to a server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The sender's name for it, by which a server knows it again. A number is taken as its digits.
    pub id: Option<CompactString>,
    /// When it happens in a scenario, as written.
    pub at: Option<CompactString>,
    /// What it asks for.
    pub order: Order,
}

/// What a [`Request`] asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Order {
    /// Something happened to an instance.
    Command(Command),
    /// Deploy the workflows in the file at this path.
    DeployFile(String),
    /// Deploy the workflows in this text.
    DeploySource(String),
    /// Only move a scenario's clock.
    Advance,
}

/// A text that is not a command.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadCommand(String);

impl Request {
    /// Reads one JSON object. A key whose value is `null` counts as left out, and one that means
    /// nothing here, such as a comment, is ignored.
    ///
    /// # Errors
    /// Fails for an unknown `do`, a misspelt or missing key, a value of the wrong type, or one
    /// past the limits.
    pub fn parse(json: &str, limits: &Limits) -> Result<Self, BadCommand> {
        Self::read(json, limits).map_err(BadCommand)
    }

    fn read(json: &str, limits: &Limits) -> Result<Self, String> {
        if !json.trim_start().starts_with('{') {
            let example = r#"`{"do": "start", "instance": "order-17"}`"#;
            return Err(format!("a command must be a JSON object, such as {example}"));
        }
        let Members(members) = serde_json::from_str(json).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            let cause = if error.is_eof() { "it ends too soon" } else { &cause };
            format!("this is not valid JSON: {cause}")
        })?;
        let mut keys = Keys { members, verb: "", limits };
        keys.check()?;
        let order = match keys.verb {
            "advance" => Order::Advance,
            "deploy" => match (keys.text("file")?, keys.text("source")?) {
                (Some(file), None) => Order::DeployFile(file.into()),
                (None, Some(source)) => Order::DeploySource(source.into()),
                _ => return Err("`deploy` needs either `file` or `source`".to_owned()),
            },
            _ => Order::Command(keys.command()?),
        };
        let id = keys.token("id")?.map(|id| compact_str::format_compact!("{id}"));
        Ok(Self { id, at: keys.text("at")?, order })
    }
}

/// Reads a command for an instance from JSON, within the default limits.
impl FromStr for Command {
    type Err = BadCommand;

    fn from_str(json: &str) -> Result<Self, BadCommand> {
        match Request::parse(json, &Limits::DEFAULT)?.order {
            Order::Command(command) => Ok(command),
            _ => Err(BadCommand("this command is not about an instance".to_owned())),
        }
    }
}

type MemberList<'a> = SmallVec<[(CompactString, &'a RawValue); 8]>;

/// An object's members with their values unread, so that a context stays text.
struct Members<'a>(MemberList<'a>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(MemberList::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<CompactString, &RawValue>()? {
            if value.get() != "null" {
                self.0.push((key, value));
            }
        }
        Ok(self)
    }
}

struct Keys<'a> {
    members: MemberList<'a>,
    verb: &'static str,
    limits: &'a Limits,
}

impl<'a> Keys<'a> {
    /// Finds the verb, and checks the keys against it.
    fn check(&mut self) -> Result<(), String> {
        let verbs = FORMS.iter().map(|&(verb, _)| verb);
        let Some(word) = self.text("do")? else {
            return Err(format!("the command has no `do`; give one of {}", listed(verbs)));
        };
        let form = FORMS.iter().find(|(verb, _)| verb.eq_ignore_ascii_case(word.trim()));
        let &(verb, own) = form
            .ok_or_else(|| format!("{} is not a command; {}", quoted(&word), hint(&word, verbs)))?;
        self.verb = verb;
        let known = own.iter().chain(&COMMON_KEYS).copied();
        let mut strays = Vec::new();
        for (place, (key, _)) in self.members.iter().enumerate() {
            if !known.clone().any(|known| known == key) {
                strays.push(key.as_str());
            } else if self.members[..place].iter().any(|(earlier, _)| earlier == key) {
                return Err(format!("the key `{key}` is given twice"));
            }
        }
        if strays.is_empty() { Ok(()) } else { self.check_strays(&strays, known) }
    }

    /// Refuses a key that was meant to have an effect: a slip, or another command's. `complete`
    /// with an `activity` must not end the whole instance in silence.
    #[cold]
    fn check_strays(
        &self,
        strays: &[&str],
        known: impl Iterator<Item = &'static str> + Clone,
    ) -> Result<(), String> {
        let lacking: Vec<&str> = known.clone().filter(|key| self.raw(key).is_none()).collect();
        let is_meant = |key: &&&str| {
            **key != "reason" && FORMS.iter().any(|(_, keys)| keys.contains(key))
                || nearest(key, lacking.iter().copied()).is_some()
        };
        strays.iter().find(is_meant).map_or(Ok(()), |key| {
            Err(format!("`{}` takes no key {}; {}", self.verb, quoted(key), hint(key, known)))
        })
    }

    fn command(&self) -> Result<Command, String> {
        let instance = self.needed("instance")?;
        let (token, context) = (self.token("token")?, self.context()?);
        let action = match self.verb {
            "start" => Action::Start { context, zone: self.zone()? },
            "enter" => Action::Enter { activity: self.needed("activity")?, token, context },
            "leave" => Action::Leave { activity: self.needed("activity")?, token },
            "jump" => {
                Action::Jump { from: self.needed("from")?, to: self.needed("to")?, token, context }
            }
            "update" => Action::Update { context, zone: self.zone()? },
            "finish" => {
                let occurrence = self.number("occurrence")?;
                Action::Finish { timer: self.needed("timer")?, token, occurrence }
            }
            "reschedule" => {
                let due = self.needed("due")?;
                Zone::UTC.parse_moment(&due).map_err(|error| format!("`due`: {error}"))?;
                Action::Reschedule { timer: self.needed("timer")?, token, due: Due::Written(due) }
            }
            "pause" => Action::Pause,
            "fail" => Action::Fail { reason: self.text("reason")? },
            "resume" => Action::Resume,
            "restart" => Action::Restart,
            "abort" => Action::Abort,
            _ => Action::Complete,
        };
        Ok(Command { instance, workflow: self.name("workflow")?, run: self.number("run")?, action })
    }

    fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.members.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }

    fn value<T: Deserialize<'a>>(&self, key: &str, wanted: &str) -> Result<Option<T>, String> {
        let read = |raw: &'a RawValue| {
            serde_json::from_str(raw.get())
                .map_err(|_| format!("`{key}` must be {wanted}, not {}", quoted(raw.get())))
        };
        self.raw(key).map(read).transpose()
    }

    fn text(&self, key: &str) -> Result<Option<CompactString>, String> {
        self.value(key, "a string in double quotes")
    }

    /// A number may have been passed along as a string.
    fn number(&self, key: &str) -> Result<Option<u64>, String> {
        match self.raw(key).and_then(|raw| raw.get().trim_matches('"').parse().ok()) {
            None => self.value(key, "the whole number that an event gave"),
            number => Ok(number),
        }
    }

    fn name(&self, key: &str) -> Result<Option<CompactString>, String> {
        let name = self.text(key)?;
        name.as_ref().map_or(Ok(()), |name| check_name(key, name, self.limits))?;
        Ok(name)
    }

    fn needed(&self, key: &str) -> Result<CompactString, String> {
        self.name(key)?.ok_or_else(|| format!("`{}` needs the key `{key}`", self.verb))
    }

    fn token(&self, key: &str) -> Result<Option<Token>, String> {
        match self.raw(key) {
            Some(raw) if raw.get().starts_with('"') => Ok(self.name(key)?.map(Token::Text)),
            _ => Ok(self.value(key, "a string or a whole number")?.map(Token::Number)),
        }
    }

    fn zone(&self) -> Result<Option<Zone>, String> {
        let zone = self.text("zone")?.map(|name| name.parse::<Zone>());
        zone.transpose().map_err(|error| error.to_string())
    }

    fn context(&self) -> Result<Option<Variables>, String> {
        let read = |raw: &RawValue| {
            let context = Variables::from_raw(raw.to_owned())?;
            context.check_size(self.limits).map(|()| context)
        };
        self.raw("context").map(read).transpose().map_err(|error| error.to_string())
    }
}

/// Every store can keep and index a name that passes.
fn check_name(key: &str, name: &str, limits: &Limits) -> Result<(), String> {
    if name.is_empty() {
        Err(format!("`{key}` is empty"))
    } else if name.len() > limits.name_bytes {
        Err(format!("`{key}` is longer than the limit of {} bytes", limits.name_bytes))
    } else if name.contains('\0') {
        Err(format!("`{key}` holds a null character"))
    } else {
        Ok(())
    }
}
