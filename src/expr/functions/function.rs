//! A function and its signatures.

use std::fmt;
use std::sync::Arc;

use super::site::CallSite;
use crate::expr::nodes::AnyNode;
use crate::expr::schema::Type;

/// A function of the language, or of the host.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name, as it is called.
    pub name: String,
    /// The heading that it has in the reference.
    pub family: &'static str,
    /// What it does, in one line.
    pub summary: String,
    /// The ways to call it. The first that fits applies.
    pub signatures: Vec<Signature>,
    /// An expression that shows its use. A host's function has none.
    pub example: Option<Example>,
    pub(crate) depends_on: DependsOn,
    pub(crate) in_utc: bool,
}

/// An expression and its result, in UTC, as [`Value`](crate::Value) displays it.
#[derive(Clone, Debug)]
pub struct Example {
    /// The expression.
    pub source: String,
    /// Its result.
    pub result: String,
}

/// What a function's result depends on besides its arguments. With nothing, calls can be folded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DependsOn {
    Nothing,
    Zone,
    /// The zone and the present moment.
    Clock,
    /// Chance, or the host.
    More,
}

/// One way to call a function.
#[derive(Clone)]
pub struct Signature {
    /// Its parameters.
    pub params: Vec<Param>,
    /// How many of them must be given.
    pub required: usize,
    /// Whether the last may be given any number of times.
    pub repeats: bool,
    /// The type of the result.
    pub returns: Type,
    /// Whether Mendix has this form only in the browser client.
    pub client_only: bool,
    pub(crate) build: Arc<dyn Fn(CallSite<'_>) -> AnyNode + Send + Sync>,
}

/// A parameter of a function.
#[derive(Clone, Debug)]
pub struct Param {
    /// What it is for. A host's parameters have no names.
    pub name: &'static str,
    /// Its type.
    pub ty: Type,
    pub(crate) role: ParamRole,
}

/// What more the checker can say about a literal argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ParamRole {
    Plain,
    DatePattern,
    NumberPattern,
    Regex,
    LanguageTag,
    /// An integer literal, from the one number to the other.
    DatePart(i64, i64),
}

impl Function {
    pub(super) fn new(
        family: &'static str,
        name: impl Into<String>,
        summary: impl Into<String>,
    ) -> Self {
        let (name, summary) = (name.into(), summary.into());
        Self {
            name,
            family,
            summary,
            signatures: Vec::new(),
            example: None,
            depends_on: DependsOn::Nothing,
            in_utc: false,
        }
    }

    /// Adds a signature.
    pub(super) fn takes(
        mut self,
        params: impl Into<Vec<Param>>,
        returns: Type,
        build: impl Fn(CallSite<'_>) -> AnyNode + Send + Sync + 'static,
    ) -> Self {
        let params = params.into();
        self.signatures.push(Signature {
            required: params.len(),
            params,
            repeats: false,
            returns,
            client_only: false,
            build: Arc::new(build),
        });
        self
    }

    pub(super) fn amend_last_signature(mut self, amend: impl FnOnce(&mut Signature)) -> Self {
        self.signatures.last_mut().map(amend);
        self
    }

    pub(super) fn optional(self, count: usize) -> Self {
        self.amend_last_signature(|signature| signature.required -= count)
    }

    pub(super) fn repeats(self) -> Self {
        self.amend_last_signature(|signature| signature.repeats = true)
    }

    pub(super) fn client_only(self) -> Self {
        self.amend_last_signature(|signature| signature.client_only = true)
    }

    /// Sets the example. `{}` stands for the function's name.
    pub(super) fn example(self, source: &str, result: impl Into<String>) -> Self {
        Self {
            example: Some(Example {
                source: source.replace("{}", &self.name),
                result: result.into(),
            }),
            ..self
        }
    }

    pub(super) fn depends_on(self, depends_on: DependsOn) -> Self {
        Self { depends_on, ..self }
    }

    /// The function, which works in the zone, and its twin that works in UTC.
    pub(super) fn with_utc_twin(self) -> [Self; 2] {
        let name = format!("{}UTC", self.name);
        let call = |name: &str| format!("{name}(");
        let twin = Self {
            summary: format!("Like `{}`, but in UTC.", self.name),
            example: self.example.clone().map(|example| Example {
                source: example.source.replacen(&call(&self.name), &call(&name), 1),
                ..example
            }),
            in_utc: true,
            name,
            ..self.clone()
        };
        [Self { depends_on: self.depends_on.max(DependsOn::Zone), ..self }, twin]
    }

    /// A signature as the manual prints it: `addDays(date: DateTime, days: Integer): DateTime`.
    pub fn label(&self, signature: &Signature) -> String {
        let params: Vec<String> =
            (0..signature.params.len()).filter_map(|index| signature.param_label(index)).collect();
        format!(
            "{}({}{}): {}",
            self.name,
            params.join(", "),
            if signature.repeats { ", …" } else { "" },
            signature.returns
        )
    }
}

impl Signature {
    /// The parameter that takes the argument of that index, from 0.
    pub fn param(&self, index: usize) -> Option<&Param> {
        self.params.get(index).or(self.params.last().filter(|_| self.repeats))
    }

    /// Whether it can be called with that many arguments.
    pub fn takes(&self, count: usize) -> bool {
        count >= self.required && (self.repeats || count <= self.params.len())
    }

    /// A parameter as it stands in [`Function::label`]: `days: Integer`, or `from?: Integer` if
    /// optional.
    pub fn param_label(&self, index: usize) -> Option<String> {
        let Param { name, ty, .. } = self.params.get(index)?;
        let mark = if index < self.required { "" } else { "?" };
        Some(if name.is_empty() { ty.to_string() } else { format!("{name}{mark}: {ty}") })
    }
}

impl fmt::Debug for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Signature")
            .field("params", &self.params)
            .field("returns", &self.returns)
            .finish_non_exhaustive()
    }
}

pub(super) fn param(name: &'static str, ty: Type) -> Param {
    Param { name, ty, role: ParamRole::Plain }
}

pub(super) fn pattern(name: &'static str, role: ParamRole) -> Param {
    Param { name, ty: Type::String, role }
}
