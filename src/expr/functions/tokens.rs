//! The tokens, such as `[%CurrentDateTime%]`.

use std::sync::LazyLock;

use super::calendar::{CalendarUnit, Edge};
use super::site::ZoneChoice;
use crate::base::diagnostic::Span;
use crate::base::time::{DAY, Wall, Weekday};
use crate::expr::nodes::{AnyNode, Node};
use crate::expr::pattern::LocaleError;
use crate::expr::schema::{Named, Type};

/// A token of the language.
#[derive(Clone)]
pub struct TokenDefinition {
    /// Its name, without `[%` and `%]`.
    pub name: String,
    /// What it stands for, in one line.
    pub summary: String,
    /// Its type.
    pub ty: Type,
    meaning: Meaning,
}

#[derive(Clone, Copy)]
enum Meaning {
    Now,
    Edge { edge: Edge, period: CalendarUnit, days_ahead: i64, choice: ZoneChoice },
    Variable(&'static str),
}

const PERIODS: [(&str, &str, CalendarUnit, i64); 8] = [
    ("CurrentMinute", "this minute", CalendarUnit::Minute, 0),
    ("CurrentHour", "this hour", CalendarUnit::Hour, 0),
    ("CurrentDay", "today", CalendarUnit::Day, 0),
    ("Yesterday", "yesterday", CalendarUnit::Day, -1),
    ("Tomorrow", "tomorrow", CalendarUnit::Day, 1),
    ("CurrentWeek", "this week", CalendarUnit::Week, 0),
    ("CurrentMonth", "this month", CalendarUnit::Month, 0),
    ("CurrentYear", "this year", CalendarUnit::Year, 0),
];

static TOKENS: LazyLock<Named<TokenDefinition>> = LazyLock::new(|| {
    let token = |name: &str, summary: &str, ty: Type, meaning: Meaning| TokenDefinition {
        name: name.to_owned(),
        summary: summary.to_owned(),
        ty,
        meaning,
    };
    let mut tokens = vec![token(
        "CurrentDateTime",
        "The present moment, which does not move during an evaluation.",
        Type::DateTime,
        Meaning::Now,
    )];
    for (suffix, place) in [("", "in the zone"), ("UTC", "in UTC")] {
        for (name, words, period, days_ahead) in PERIODS {
            for (prefix, which, edge) in
                [("BeginOf", "first", Edge::Begin), ("EndOf", "last", Edge::End)]
            {
                let meaning = Meaning::Edge {
                    edge,
                    period,
                    days_ahead,
                    choice: ZoneChoice::new(!suffix.is_empty()),
                };
                let summary = format!("The {which} millisecond of {words}, {place}.");
                tokens.push(token(
                    &format!("{prefix}{name}{suffix}"),
                    &summary,
                    Type::DateTime,
                    meaning,
                ));
            }
        }
    }
    let summary = "The context's `currentUser`, or `empty`. A workflow has no user.";
    tokens.push(token(
        "CurrentUser",
        summary,
        Type::Object("System.User".into()),
        Meaning::Variable("currentUser"),
    ));
    tokens.into_iter().map(|token| (token.name.as_str().into(), token)).collect()
});

/// All tokens.
pub fn tokens() -> impl Iterator<Item = &'static TokenDefinition> {
    TOKENS.values()
}

/// The token of that name.
pub fn token(name: &str) -> Option<&'static TokenDefinition> {
    TOKENS.get(name)
}

impl TokenDefinition {
    /// Its node, or as an `Err` the variable of the context that it stands for.
    pub(crate) fn node(
        &self,
        span: Span,
        first_day: Result<Weekday, LocaleError>,
    ) -> Result<AnyNode, &'static str> {
        Ok(AnyNode::DateTime(match self.meaning {
            Meaning::Now => Node::Now,
            Meaning::Edge { edge, period, days_ahead, choice } => Node::run(move |frame| {
                let zone = choice.zone(frame);
                let around = Wall(zone.wall(frame.now).0 + days_ahead * DAY);
                period.edge(edge, around, zone, &first_day, frame).map_err(|stop| stop.at(span))
            }),
            Meaning::Variable(name) => return Err(name),
        }))
    }
}
