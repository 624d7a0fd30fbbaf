//! How an evaluation came to its result.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::base::diagnostic::{Span, one_line};
use crate::base::time::Zone;
use crate::expr::nodes::EvalError;
use crate::expr::syntax::string_literal;
use crate::expr::value::Value;

/// A result, with the value of each part that led to it. It displays as a tree.
///
/// ```
/// use duetime::{Engine, Instant, Json, Type, Zone};
///
/// let large = Engine::default().compile("$Total > 1000 or $Urgent", Type::Boolean)?;
/// let why = large.explain(&Json(r#"{"Total": 1250}"#), Instant(0), &Zone::UTC);
/// assert_eq!(why.to_string(), "\
/// $Total > 1000 or $Urgent → true
/// └─ $Total > 1000 → true
///    └─ $Total → 1250
/// ");
/// # Ok::<(), duetime::Report>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// What `eval` gives.
    pub result: Result<Value, EvalError>,
    /// The parts that gave a value, in the order of the source, each before those inside it.
    /// Literals are left out, and so is an object or a list that is only tested or counted.
    pub parts: Vec<Part>,
    source: Arc<str>,
    zone: Zone,
}

/// A part of an expression, and its value in one evaluation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Part {
    /// Where it stands in the source, without the parentheses around it.
    #[serde(flatten)]
    pub span: Span,
    /// How many of the other parts it lies in.
    pub depth: usize,
    /// What it gave.
    #[serde(flatten)]
    pub value: Value,
}

impl Explanation {
    pub(super) fn new(
        result: Result<Value, EvalError>,
        mut values: Vec<(Span, Value)>,
        source: Arc<str>,
        zone: Zone,
    ) -> Self {
        values.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let mut open_until: Vec<usize> = Vec::new();
        let part = |(span, value): (Span, Value)| {
            open_until.retain(|&end| end > span.start);
            open_until.push(span.end);
            Part { span, depth: open_until.len() - 1, value }
        };
        Self { result, parts: values.into_iter().map(part).collect(), source, zone }
    }
}

impl Value {
    /// The value on one short line: a String in quotes, and a DateTime on the zone's clock.
    pub(crate) fn brief(&self, zone: Zone) -> String {
        match self {
            Self::DateTime(instant) => zone.show(*instant),
            Self::String(text) => one_line(&string_literal(text), 80),
            other => one_line(&other.to_string(), 80),
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_CHARACTERS: usize = 60;
        // From the end, it is known at each depth whether a sibling follows.
        let (mut lines, mut sibling_follows) = (Vec::new(), Vec::new());
        for part in self.parts.iter().rev() {
            sibling_follows.resize(part.depth + 1, false);
            let branch = |depth: usize| match (depth == part.depth, sibling_follows[depth]) {
                (true, true) => "├─ ",
                (true, false) => "└─ ",
                (false, true) => "│  ",
                (false, false) => "   ",
            };
            let branches: String = (1..=part.depth).map(branch).collect();
            let pieces =
                part.span.of(&self.source).split('\n').map(str::trim).take(MOST_CHARACTERS);
            let text = one_line(&pieces.collect::<Vec<_>>().join(" "), MOST_CHARACTERS);
            lines.push(format!("{branches}{text} → {}", part.value.brief(self.zone)));
            sibling_follows[part.depth] = true;
        }
        lines.iter().rev().try_for_each(|line| writeln!(out, "{line}"))
    }
}
