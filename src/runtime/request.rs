//! Commands as JSON, with a plain message for each way of getting one wrong.

use std::collections::BTreeMap;
use std::str::FromStr;

use compact_str::CompactString;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::command::{Action, Command, Due, Token};
use super::variables::Variables;
use crate::base::diagnostic::{hint, listed, quoted};
use crate::base::json::Members;
use crate::base::limits::Limits;
use crate::base::time::Zone;
use crate::timer::schedule::Schedule;

/// Each `do`, with the keys that it takes besides the common ones. A timer's `activity` says
/// nothing new, but comes along when a host copies the keys of an event.
pub(super) const FORMS: [(&str, &[&str]); 17] = [
    ("start", &["context", "zone"]),
    ("enter", &["activity", "token", "context"]),
    ("leave", &["activity", "token"]),
    ("jump", &["from", "to", "token", "context"]),
    ("update", &["context", "zone"]),
    ("finish", &["timer", "token", "occurrence", "activity"]),
    ("reschedule", &["timer", "token", "due", "activity"]),
    ("schedule", &["when", "context", "zone"]),
    ("pause", &[]),
    ("fail", &["reason"]),
    ("resume", &[]),
    ("restart", &[]),
    ("abort", &[]),
    ("complete", &[]),
    ("deploy", &["file", "source", "files", "dry_run"]),
    ("undeploy", &[]),
    ("advance", &[]),
];
pub(super) const COMMON_KEYS: [&str; 6] = ["at", "do", "instance", "workflow", "run", "id"];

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
    /// Deploy this text to a store, with the files that it names, or only tell what that would do.
    #[expect(missing_docs, reason = "they are the command's keys")]
    DeployWith { source: String, files: BTreeMap<String, String>, dry_run: bool },
    /// Remove this workflow from a store.
    Undeploy(String),
    /// Only move the clock.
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
        let members = Members::parse(json, "a command")?;
        let mut keys = Keys { members, verb: "", limits };
        keys.check()?;
        let order = match keys.verb {
            "advance" => Order::Advance,
            "deploy" => keys.deploy()?,
            "undeploy" if keys.members.raw("instance").is_some() => {
                return Err("`undeploy` takes no `instance`; `abort` ends one".to_owned());
            }
            "undeploy" => Order::Undeploy(keys.needed("workflow")?),
            _ => Order::Command(keys.command()?),
        };
        let id = keys.token("id")?.map(|id| compact_str::format_compact!("{id}"));
        Ok(Self { id, at: keys.members.text("at")?, order })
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

impl<'de> Deserialize<'de> for Command {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <Box<RawValue>>::deserialize(deserializer)?.get().parse().map_err(serde::de::Error::custom)
    }
}

struct Keys<'a> {
    members: Members<'a>,
    verb: &'static str,
    limits: &'a Limits,
}

impl Keys<'_> {
    /// Finds the verb, and checks the keys against it.
    fn check(&mut self) -> Result<(), String> {
        let verbs = FORMS.iter().map(|&(verb, _)| verb);
        let Some(word) = self.members.text::<CompactString>("do")? else {
            return Err(format!("the command has no `do`; give one of {}", listed(verbs)));
        };
        let form = FORMS.iter().find(|(verb, _)| verb.eq_ignore_ascii_case(word.trim()));
        let &(verb, own) = form
            .ok_or_else(|| format!("{} is not a command; {}", quoted(&word), hint(&word, verbs)))?;
        self.verb = verb;
        let known = own.iter().chain(&COMMON_KEYS).copied();
        // `complete` with an `activity` must not end the whole instance in silence.
        let is_comment = |key: &str| {
            let mut lacking = known.clone().filter(|key| self.members.raw(key).is_none());
            // Wider than a typo, since refusing a comment costs less than ignoring a key.
            let resembles = |other: &str| {
                strsim::normalized_damerau_levenshtein(&key.to_lowercase(), other) >= 0.66
            };
            (key == "reason" || FORMS.iter().all(|(_, keys)| !keys.contains(&key)))
                && (key.len() > 32 || !lacking.any(resembles))
        };
        self.members.check_keys(format_args!("`{verb}`"), known.clone(), is_comment)
    }

    fn deploy(&self) -> Result<Order, String> {
        let files = self.members.get("files", "an object from names to texts")?;
        let dry_run = self.members.get("dry_run", "`true` or `false`")?.unwrap_or(false);
        let is_plain = files.is_none() && !dry_run;
        match (self.members.text("file")?, self.members.text("source")?) {
            (Some(file), None) if is_plain => Ok(Order::DeployFile(file)),
            (Some(_), None) => Err("`files` and `dry_run` go with `source`".to_owned()),
            (None, Some(source)) if is_plain => Ok(Order::DeploySource(source)),
            (None, Some(source)) => {
                Ok(Order::DeployWith { source, files: files.unwrap_or_default(), dry_run })
            }
            _ => Err("`deploy` needs either `file` or `source`".to_owned()),
        }
    }

    fn command(&self) -> Result<Command, String> {
        let instance = self.needed("instance")?.into();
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
            "schedule" => {
                let when = self.needed("when")?;
                let error = Schedule::parse(&when, None).err();
                error.map_or(Ok(()), |error| Err(format!("`when`: {error}; {}", error.help)))?;
                if self.members.raw("workflow").is_some() {
                    return Err("`schedule` takes no `workflow`; use `start` for one".to_owned());
                }
                Action::Schedule { when, context, zone: self.zone()? }
            }
            "pause" => Action::Pause,
            "fail" => Action::Fail { reason: self.members.text("reason")? },
            "resume" => Action::Resume,
            "restart" => Action::Restart,
            "abort" => Action::Abort,
            _ => Action::Complete,
        };
        Ok(Command { instance, workflow: self.name("workflow")?, run: self.number("run")?, action })
    }

    /// A number may have been passed along as a string.
    fn number(&self, key: &str) -> Result<Option<u64>, String> {
        match self.members.raw(key).and_then(|raw| raw.get().trim_matches('"').parse().ok()) {
            None => self.members.get(key, "the whole number that an event gave"),
            number => Ok(number),
        }
    }

    fn name(&self, key: &str) -> Result<Option<String>, String> {
        let name: Option<String> = self.members.text(key)?;
        name.as_ref().map_or(Ok(()), |name| check_name(key, name, self.limits))?;
        Ok(name)
    }

    fn needed(&self, key: &str) -> Result<String, String> {
        self.name(key)?.ok_or_else(|| format!("`{}` needs the key `{key}`", self.verb))
    }

    fn token(&self, key: &str) -> Result<Option<Token>, String> {
        match self.members.raw(key) {
            Some(raw) if raw.get().starts_with('"') => Ok(self.name(key)?.map(Token::Text)),
            _ => Ok(self.members.get(key, "a string or a whole number")?.map(Token::Number)),
        }
    }

    fn zone(&self) -> Result<Option<Zone>, String> {
        let zone = self.members.text::<String>("zone")?.map(|name| name.parse::<Zone>());
        zone.transpose().map_err(|error| error.to_string())
    }

    fn context(&self) -> Result<Option<Variables>, String> {
        let read = |raw: &RawValue| {
            let context = Variables::from_raw(raw.to_owned())?;
            context.check_limits(self.limits).map(|()| context)
        };
        self.members.raw("context").map(read).transpose().map_err(|error| error.to_string())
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
