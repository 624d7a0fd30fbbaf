//! Schedules with `${name}` in them, which are read from the context when a timer is armed.

use std::sync::Arc;

use compact_str::CompactString;
use indexmap::IndexMap;

use super::codes;
use super::formula::Formula;
use crate::Engine;
use crate::base::diagnostic::{Diagnostic, Span, hint, listed, quoted};
use crate::base::json::member;
use crate::base::time::{Instant, Zone};
use crate::timer::schedule::{BareNumbers, Calendar, Schedule, SignedPeriod, Weekdays};

/// A schedule's text with names in it: `PT${hours}H`, `#{order.due}` or FEEL's `=duration(wait)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub(super) text: Pieces,
    /// BPMN's `endDate`.
    pub(super) end: Option<Pieces>,
    pub(super) accepts: Accepts,
    pub(super) weekdays: Option<Weekdays>,
    pub(super) has_calendar: bool,
}

pub(super) type CalendarsByName = IndexMap<String, Arc<Calendar>>;

/// `calendar = "${name}"`: the context names one of the workflow's calendars.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct CalendarChoice {
    pub(super) name: Pieces,
    pub(super) calendars: Arc<CalendarsByName>,
}

impl CalendarChoice {
    /// The calendar's name for these contexts. Without one a deadline would silently count nights
    /// and weekends, so that is an error.
    pub fn choose(&self, contexts: &[&str]) -> Result<CompactString, String> {
        let given = self.name.fill(contexts, Instant(0), Zone::UTC);
        let known = self.calendars.keys().map(String::as_str);
        match given.map_err(|cause| format!("`calendar` failed: {cause}"))? {
            Some(name) if self.calendars.contains_key(name.trim()) => Ok(name.trim().into()),
            Some(name) => {
                Err(format!("there is no calendar {}; {}", quoted(&name), hint(&name, known)))
            }
            None => Err(format!("the context names no calendar; use one of {}", listed(known))),
        }
    }

    /// The names that it reads, each with the members after it.
    pub fn paths(&self) -> impl Iterator<Item = &[CompactString]> {
        self.name.paths()
    }
}

/// The kinds of schedule that a place takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Accepts {
    Duration,
    Date,
    Cycle,
    /// As in BPMN, where engines go by the text rather than by the element around it.
    Any(BareNumbers),
}

impl Accepts {
    pub(super) fn parse(
        self,
        text: &str,
        weekdays: Option<Weekdays>,
        has_calendar: bool,
    ) -> Result<Schedule, Box<Diagnostic>> {
        match self {
            Self::Any(bare) => Schedule::parse_foreign(text, weekdays, bare),
            _ if has_calendar => Schedule::parse_working(text, weekdays),
            _ => Schedule::parse(text, weekdays),
        }
    }

    pub(super) fn allows(self, schedule: &Schedule) -> bool {
        matches!(
            (self, schedule),
            (Self::Any(_), _)
                | (Self::Duration, Schedule::Duration(_))
                | (Self::Date, Schedule::Date(_))
                | (Self::Cycle, Schedule::Cycle(_))
        )
    }

    pub(super) fn described(self) -> &'static str {
        match self {
            Self::Duration => "a duration",
            Self::Date => "a date",
            Self::Cycle => "a cycle",
            Self::Any(_) => "a schedule",
        }
    }
}

impl Template {
    /// The schedule for these contexts, which are JSON objects; a later one overlays an earlier
    /// one.
    ///
    /// `None` if a timer file's text is a name alone and that is missing or `null`, like an `empty`
    /// expression. `armed` and `zone` are for the `now()` of JUEL and FEEL.
    ///
    /// A name is a key of a context or, failing that, a member of its `WorkflowContext`.
    ///
    /// # Errors
    /// Gives the reason why the values do not make a schedule that this timer takes.
    pub fn resolve(
        &self,
        contexts: &[&str],
        armed: Instant,
        zone: Zone,
    ) -> Result<Option<Schedule>, String> {
        let read = |pieces: &Pieces, accepts: Accepts| {
            let Some(text) = pieces.fill(contexts, armed, zone)? else { return Ok(None) };
            let cause = match accepts.parse(&text, self.weekdays, self.has_calendar) {
                Ok(schedule) if accepts.allows(&schedule) => return Ok(Some(schedule)),
                Ok(_) => format!("{} is needed", accepts.described()),
                // A time that is worked out may well have passed, and engines then fire at once.
                Err(_)
                    if let [Piece::Formula(_)] = pieces.0[..]
                        && let Some(wait) = text.parse().ok().and_then(SignedPeriod::wait)
                        && accepts.allows(&Schedule::Duration(wait)) =>
                {
                    return Ok(Some(Schedule::Duration(wait)));
                }
                Err(error) => format!("{}; {}", error.message, error.help),
            };
            Err(format!("the context gives {}, but {cause}", quoted(&text)))
        };
        let end = self.end.as_ref().map_or(Ok(None), |end| read(end, Accepts::Date));
        Ok(match (read(&self.text, self.accepts)?, end?) {
            (Some(Schedule::Cycle(series)), Some(Schedule::Date(end))) => {
                Some(Schedule::Cycle(series.ending(end)))
            }
            (schedule, _) => schedule,
        })
    }

    /// The names that it reads, each with the members after it.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &[CompactString]> {
        [&self.text].into_iter().chain(&self.end).flat_map(Pieces::paths)
    }

    /// The schedule, if it reads no name.
    pub(super) fn constant(&self) -> Option<Schedule> {
        let is_constant = self.end.iter().chain([&self.text]).all(Pieces::is_constant);
        is_constant.then(|| self.resolve(&[], Instant(0), Zone::UTC).ok()?)?
    }
}

/// Literal text and names, in turn.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Pieces(Vec<Piece>);

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Text(String),
    /// A name and the members after it.
    Path(Vec<CompactString>),
    /// The whole text of a BPMN timer.
    Formula(Formula),
}

impl Pieces {
    /// Reads the text of a BPMN timer. A diagnostic's span lies in `text`.
    pub(super) fn parse_foreign(text: &str) -> Result<Self, Box<Diagnostic>> {
        Ok(Self(vec![if Formula::is_in(text) && text.len() <= Schedule::MOST_BYTES {
            Piece::Formula(Formula::parse(text)?)
        } else {
            Piece::Text(text.to_owned())
        }]))
    }

    /// Splits a text. A diagnostic's span lies in `text`.
    pub(super) fn parse(text: &str, engine: &Engine) -> Result<Self, Box<Diagnostic>> {
        let foreign = |span: Span, help: &str| {
            let message = format!("{} is more than a name to read", quoted(span.of(text).trim()));
            Box::new(Diagnostic::new(&codes::FOREIGN_EXPRESSION, span, message, help))
        };
        if text.len() > Schedule::MOST_BYTES {
            // No schedule is that long, and reading it as one says so.
            return Ok(Self(vec![Piece::Text(text.to_owned())]));
        }
        if let Some(feel) = text.trim().strip_prefix('=') {
            let help = "of FEEL, `=name`, `=\"PT1H\"` and `=duration(name)` are understood";
            let piece = feel_piece(feel).ok_or_else(|| foreign(Span::new(0, text.len()), help))?;
            return Ok(Self(vec![piece]));
        }
        let mut pieces = Vec::new();
        let mut done = 0;
        for (brace, _) in text.match_indices('{') {
            if brace < done || !text[done..brace].ends_with(['$', '#']) {
                continue;
            }
            let Some(length) = text[brace..].find('}') else {
                let (span, help) = (brace - 1..text.len(), "close it, as in `${name}`");
                let message = "this `{` is never closed";
                return Err(Diagnostic::new(&codes::INVALID_TEMPLATE, span, message, help).into());
            };
            let help = "work the value out in the host, put it in the context and write `${name}`";
            let span = Span::new(brace - 1, brace + length + 1);
            pieces.push(Piece::Text(text[done..span.start].to_owned()));
            let inside = &text[brace + 1..span.end - 1];
            let piece = match association_path(inside, engine) {
                Some(path) => {
                    Piece::Path(path.map_err(|error| Diagnostic { span, fix: None, ..*error })?)
                }
                None => operand(inside).ok_or_else(|| foreign(span, help))?,
            };
            pieces.push(piece);
            done = span.end;
        }
        pieces.push(Piece::Text(text[done..].to_owned()));
        // Only a name that stands alone may be empty, so the space around it goes.
        if pieces.len() == 3
            && text.trim().starts_with(['$', '#'])
            && text[done..].trim().is_empty()
        {
            pieces = vec![pieces.swap_remove(1)];
        }
        Ok(Self(pieces))
    }

    fn is_constant(&self) -> bool {
        self.0.iter().all(|piece| match piece {
            Piece::Text(_) => true,
            Piece::Path(_) => false,
            Piece::Formula(formula) => formula.is_constant(),
        })
    }

    /// The text or why there is none, if it reads neither the context nor the time.
    pub(super) fn constant(&self) -> Option<Result<String, String>> {
        self.is_constant().then(|| self.fill(&[], Instant(0), Zone::UTC).transpose())?
    }

    /// The places of the quoted texts that a formula may give as they are.
    pub(super) fn literals(&self) -> &[Span] {
        if let [Piece::Formula(formula)] = &self.0[..] { &formula.literals } else { &[] }
    }

    /// The names that it reads, each with the members after it.
    pub(super) fn paths(&self) -> impl Iterator<Item = &[CompactString]> {
        self.0.iter().flat_map(|piece| match piece {
            Piece::Text(_) => Vec::new(),
            Piece::Path(path) => vec![path.as_slice()],
            Piece::Formula(formula) => formula.paths().collect(),
        })
    }

    fn fill(
        &self,
        contexts: &[&str],
        armed: Instant,
        zone: Zone,
    ) -> Result<Option<String>, String> {
        let mut text = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(literal) => text.push_str(literal),
                Piece::Formula(formula) => {
                    text.push_str(&formula.evaluate(
                        &|path| look_up(contexts, path),
                        armed,
                        zone,
                    )?);
                }
                Piece::Path(path) => match look_up(contexts, path) {
                    None | Some("null") if self.0.len() == 1 => return Ok(None),
                    None => return Err(format!("the context has no {}", quoted(&path.join(".")))),
                    Some(json) => text.push_str(&scalar(json).ok_or_else(|| {
                        let name = quoted(&path.join("."));
                        format!("{name} is {}, not a text or a number", quoted(json))
                    })?),
                },
            }
            if text.len() > Schedule::MOST_BYTES {
                break;
            }
        }
        Ok(Some(text))
    }
}

/// `name`, `"text"`, `@"text"`, or one of these in a function that only converts.
fn feel_piece(feel: &str) -> Option<Piece> {
    let feel = feel.trim();
    let argument = ["duration", "date and time", "date", "string"].iter().find_map(|function| {
        feel.strip_prefix(function)?.trim_start().strip_prefix('(')?.strip_suffix(')')
    });
    operand(argument.unwrap_or(feel).trim().trim_start_matches('@'))
}

/// A quoted text, or a name with members after `.` or `/`.
fn operand(text: &str) -> Option<Piece> {
    let text = text.trim();
    let in_quotes = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    if let Some(literal) = in_quotes('"').or_else(|| in_quotes('\'')) {
        return (!literal.contains(['"', '\'', '\\'])).then(|| Piece::Text(literal.to_owned()));
    }
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
    };
    let names = text.strip_prefix('$').unwrap_or(text).split(['.', '/']);
    names.map(|name| is_name(name).then(|| name.into())).collect::<Option<_>>().map(Piece::Path)
}

/// The keys of a path such as `Order/Sales.Order_Customer/Sales.Customer/Wait`, as an expression
/// reads them. `None` for a text with no association in it.
fn association_path(
    text: &str,
    engine: &Engine,
) -> Option<Result<Vec<CompactString>, Box<Diagnostic>>> {
    let text = text.trim().trim_start_matches('$');
    let is_qualified = |step: &str| step.contains('.') && step.starts_with(char::is_uppercase);
    let (first, steps) = text.rsplit_once('/')?.0.split_once('/')?;
    if !steps.split('/').any(is_qualified) || !matches!(operand(text), Some(Piece::Path(_))) {
        return None;
    }
    let root = if is_qualified(first) { "WorkflowContext/" } else { "" };
    Some(match engine.compile_adaptive(&format!("${root}{text}")) {
        Ok(path) => Ok(path.reads().next()?.path.into_iter().map(Into::into).collect()),
        Err(report) => Err(report.diagnostics.into_iter().find(Diagnostic::is_error)?.into()),
    })
}

/// The JSON at a path in a stack of contexts.
pub(super) fn look_up<'a>(contexts: &[&'a str], path: &[impl AsRef<str>]) -> Option<&'a str> {
    let (name, members) = path.split_first()?;
    let name = name.as_ref();
    let variable = |name| contexts.iter().rev().find_map(|context| member(context, name));
    let root = variable(name).or_else(|| member(variable("WorkflowContext")?, name))?;
    members.iter().try_fold(root, |object, name| member(object, name.as_ref()))
}

/// A string's content, or a number as it is written.
fn scalar(json: &str) -> Option<String> {
    let is_number = json.starts_with(|first: char| first.is_ascii_digit() || first == '-');
    if is_number { Some(json.to_owned()) } else { serde_json::from_str(json).ok() }
}
