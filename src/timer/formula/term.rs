//! The parts of a formula, and how each is written in Mendix's language.
//!
//! JUEL and FEEL have no declared types. So a variable is read as its text, and stays unwritten
//! until its use says what it must be.

use compact_str::CompactString;

use super::functions::date;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::expr::syntax::string_literal;
use crate::timer::schedule::codes::{INVALID_DATE, INVALID_DURATION};
use crate::timer::schedule::{Schedule, SignedPeriod};

/// What a part of a formula gives. In Mendix's language all but the first two are Strings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Boolean,
    Number,
    Text,
    Date,
    Duration,
    /// Only the context can tell.
    Unknown,
}

#[derive(Clone)]
pub(super) enum Term {
    /// Written already, so that it can stand beside `+` or `=`.
    Written(Sort, String),
    /// A quoted text, and the place of its content.
    Literal(String, Span),
    Null,
    /// A name with its members, and the most that may be wrong with it where `null` can be used.
    Variable(Vec<CompactString>, Lack),
    /// A written condition and its two outcomes.
    Choice(String, Box<[Term; 2]>),
    /// FEEL's `+` of two unknowns, which adds where a number is wanted and otherwise joins.
    Sum(Box<[Term; 2]>),
}

/// What a variable may lack without failing the formula, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lack {
    Nothing,
    /// It may be `null`.
    Value,
    /// It may be missing too.
    Key,
}

/// Why a formula cannot be lowered.
pub(super) enum Unlowered {
    /// Only its own engine can run it.
    Foreign,
    /// No engine could.
    Invalid(Box<Diagnostic>),
}

pub(super) type Lowered<T> = Result<T, Unlowered>;

impl Term {
    pub fn sort(&self) -> Sort {
        match self {
            Self::Written(sort, _) => *sort,
            Self::Literal(..) => Sort::Text,
            Self::Choice(_, outcomes) => match outcomes[0].sort() {
                Sort::Unknown => outcomes[1].sort(),
                sort => sort,
            },
            Self::Null | Self::Variable(..) | Self::Sum(_) => Sort::Unknown,
        }
    }

    /// The places of the quoted texts that it may give as they are.
    pub fn literals(&self) -> Vec<Span> {
        match self {
            Self::Literal(text, place) if text.len() == place.end - place.start => vec![*place],
            Self::Choice(_, outcomes) => outcomes.iter().flat_map(Self::literals).collect(),
            _ => Vec::new(),
        }
    }

    /// The same, for a test of whether its variables are there at all.
    pub fn optional(self) -> Self {
        match self {
            Self::Variable(path, _) => Self::Variable(path, Lack::Key),
            other => other,
        }
    }
}

/// The variables that a lowered formula reads: the first is its `$v0`.
#[derive(Default)]
pub(super) struct Reads(pub Vec<(Vec<CompactString>, Lack)>);

impl Reads {
    /// Writes a term that must have a value.
    pub fn write(&mut self, term: Term, wanted: Sort) -> Lowered<String> {
        self.write_lacking(term, wanted, Lack::Nothing)
    }

    /// Writes a term whose variables may lack as much as `most`, if they themselves allow it.
    pub fn write_lacking(&mut self, term: Term, wanted: Sort, most: Lack) -> Lowered<String> {
        use Sort::{Boolean, Date, Duration, Number, Text, Unknown};

        // Both languages take `null` for false.
        let most = if wanted == Boolean { Lack::Key } else { most };
        let (sort, code) = match term {
            Term::Written(sort, code) => (sort, code),
            Term::Null => return Ok(if wanted == Boolean { "false" } else { "empty" }.to_owned()),
            Term::Literal(text, place) => {
                check_literal(&text, place, wanted)?;
                (Text, string_literal(&text))
            }
            Term::Variable(path, lack) => {
                self.0.push((path, lack.min(most)));
                (Unknown, format!("$v{}", self.0.len() - 1))
            }
            Term::Choice(condition, outcomes) => {
                let [yes, no] = outcomes.map(|outcome| self.write_lacking(outcome, wanted, most));
                return Ok(format!("(if {condition} then {} else {})", yes?, no?));
            }
            Term::Sum(operands) => {
                let sort = if wanted == Number { Number } else { Text };
                let [left, right] = operands.map(|operand| self.write(operand, sort));
                (sort, format!("({} + {})", left?, right?))
            }
        };
        match (sort, wanted) {
            _ if sort == wanted => Ok(code),
            (Text | Unknown, Number) => Ok(format!("parseDecimal(trim({code}))")),
            (Text | Unknown, Boolean) => Ok(format!("(toLowerCase({code}) = 'true')")),
            (Boolean | Number, Text | Unknown) => Ok(format!("toString({code})")),
            (Text | Unknown, _) | (Date | Duration, Text | Unknown) => Ok(code),
            _ => Err(Unlowered::Foreign),
        }
    }
}

/// A wrong date or duration in quotes would otherwise be found only when a timer is armed.
fn check_literal(text: &str, place: Span, wanted: Sort) -> Lowered<()> {
    let (code, outcome, help) = match wanted {
        Sort::Date => (&INVALID_DATE, date(text).map(drop), "write it as `2027-01-16T10:00:00Z`"),
        Sort::Duration => {
            (&INVALID_DURATION, text.parse::<SignedPeriod>().map(drop), "write it as `P1DT4H`")
        }
        _ => return Ok(()),
    };
    outcome.map_err(|message| {
        let closer = text.parse::<Schedule>().err().filter(|found| found.code == code);
        let (message, help) = closer.map_or((message, help.into()), |it| (it.message, it.help));
        Unlowered::Invalid(Box::new(Diagnostic::new(code, place, message, help)))
    })
}
