//! From the tree of `grammar/formula.pest` to an expression in Mendix's language.

use std::cell::RefCell;
use std::sync::LazyLock;

use pest::Parser;
use pest::iterators::Pair;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::term::Sort::{self, Boolean, Date, Duration, Number, Text, Unknown};
use super::term::Term::{self, Choice, Literal, Null, Variable, Written};
use super::term::{Lack, Lowered, Reads, Unlowered};
use crate::base::diagnostic::Span;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/formula.pest"]
struct FormulaGrammar;

/// Each `(`, `?`, `+` and `if` may deepen a recursion, and real formulas have a handful.
const MOST_OPENINGS: usize = 64;

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    PrattParser::new()
        .op(infix(Rule::or))
        .op(infix(Rule::and))
        .op(infix(Rule::equal) | infix(Rule::unequal))
        .op(infix(Rule::less) | infix(Rule::at_most) | infix(Rule::more) | infix(Rule::at_least))
        .op(infix(Rule::join))
        .op(infix(Rule::plus) | infix(Rule::minus))
        .op(infix(Rule::times) | infix(Rule::divided) | infix(Rule::modulo))
        .op(Op::prefix(Rule::not) | Op::prefix(Rule::is_empty) | Op::prefix(Rule::negate))
        .op(Op::postfix(Rule::method) | Op::postfix(Rule::member) | Op::postfix(Rule::index))
});

/// What follows `plus` or `minus` in the name of a Joda or java.time method.
const UNITS: [(&str, &str); 8] = [
    ("Years", "P1Y"),
    ("Months", "P1M"),
    ("Weeks", "P7D"),
    ("Days", "P1D"),
    ("Hours", "PT1H"),
    ("Minutes", "PT1M"),
    ("Seconds", "PT1S"),
    ("Millis", "PT0.001S"),
];
/// Joda's setters, in the order of `Moment::with_field`.
const FIELDS: [&str; 5] =
    ["DayOfMonth", "HourOfDay", "MinuteOfHour", "SecondOfMinute", "MillisOfSecond"];

/// A formula in Mendix's language.
pub(super) struct Translation {
    /// A String expression that gives a schedule's text. It reads `$now`, `$zone` and `reads`.
    pub code: String,
    pub reads: Reads,
    /// The places of the quoted texts that it may give as they are.
    pub literals: Vec<Span>,
}

pub(super) fn lower(text: &str) -> Lowered<Translation> {
    if text.matches(['(', '?', '+']).count() + text.matches("if").count() > MOST_OPENINGS {
        return Err(Unlowered::Foreign);
    }
    let mut nodes = FormulaGrammar::parse(Rule::formula, text).map_err(|_| Unlowered::Foreign)?;
    let root = nodes.next().ok_or(Unlowered::Foreign)?;
    let translator =
        Translator { is_feel: root.as_rule() == Rule::feel, reads: RefCell::default() };
    let term = translator.term(root)?;
    let literals = term.literals();
    let code = translator.write(term, Text)?;
    Ok(Translation { code, reads: translator.reads.into_inner(), literals })
}

struct Translator {
    is_feel: bool,
    reads: RefCell<Reads>,
}

impl Translator {
    fn write(&self, term: Term, wanted: Sort) -> Lowered<String> {
        self.reads.borrow_mut().write(term, wanted)
    }

    fn write_nullable(&self, term: Term, wanted: Sort) -> Lowered<String> {
        self.reads.borrow_mut().write_lacking(term, wanted, Lack::Key)
    }

    /// Puts terms in the place of each `{}` of a pattern.
    fn fill<const N: usize>(
        &self,
        sort: Sort,
        pattern: &str,
        terms: [(Term, Sort); N],
    ) -> Lowered<Term> {
        let mut parts = pattern.split("{}");
        let mut code = parts.next().unwrap_or_default().to_owned();
        for ((term, wanted), part) in terms.into_iter().zip(parts) {
            code.extend([&self.write(term, wanted)?, part]);
        }
        Ok(Written(sort, code))
    }

    fn terms<'a>(&self, nodes: impl Iterator<Item = Pair<'a, Rule>>) -> Lowered<Vec<Term>> {
        let is_word = |rule| matches!(rule, Rule::if_word | Rule::then_word | Rule::else_word);
        nodes.filter(|node| !is_word(node.as_rule())).map(|node| self.term(node)).collect()
    }

    fn term(&self, node: Pair<'_, Rule>) -> Lowered<Term> {
        let (text, start) = (node.as_str(), node.as_span().start());
        Ok(match node.as_rule() {
            Rule::plain => Literal(text.to_owned(), Span::new(start, start + text.len())),
            Rule::string => Literal(unquoted(text), Span::new(start + 1, start + text.len() - 1)),
            Rule::number => Written(Number, text.to_owned()),
            Rule::boolean => Written(Boolean, text.to_owned()),
            Rule::null => Null,
            Rule::name => Variable(vec![text.trim_matches('`').into()], Lack::Value),
            Rule::chain => PRECEDENCE
                .map_primary(|node| self.term(node))
                .map_prefix(|sign, operand| self.prefix(sign.as_rule(), operand?))
                .map_postfix(|owner, suffix| self.suffix(owner?, suffix))
                .map_infix(|left, sign, right| self.infix(left?, sign.as_rule(), right?))
                .parse(node.into_inner())?,
            Rule::call => {
                let mut nodes = node.into_inner();
                self.call(nodes.next().map_or("", |name| name.as_str()), &self.terms(nodes)?)?
            }
            rule => self.compound(rule, self.terms(node.into_inner())?)?,
        })
    }

    fn compound(&self, rule: Rule, parts: Vec<Term>) -> Lowered<Term> {
        match (rule, &parts[..]) {
            (Rule::temporal, [Literal(text, _)]) => match text.trim_start_matches('-').as_bytes() {
                [b'P' | b'p', ..] => self.call("duration", &parts),
                [_, _, b':', ..] => self.call("time", &parts),
                _ => self.call("date", &parts),
            },
            (_, [only]) => Ok(only.clone()),
            (Rule::choice | Rule::ternary, [condition, yes, no]) => {
                let condition = self.write(condition.clone(), Boolean)?;
                Ok(Choice(condition, Box::new([yes.clone(), no.clone()])))
            }
            _ => {
                let parts = parts.into_iter().map(|part| self.write(part, Text));
                Ok(Written(Text, parts.collect::<Lowered<Vec<_>>>()?.join(" + ")))
            }
        }
    }

    fn prefix(&self, sign: Rule, operand: Term) -> Lowered<Term> {
        match (sign, operand.sort()) {
            (Rule::not, _) => self.fill(Boolean, "not({})", [(operand, Boolean)]),
            (Rule::is_empty, _) => {
                let text = self.write_nullable(operand.optional(), Text)?;
                Ok(Written(Boolean, format!(r"isMatch({text}, '|\[\]|\{{\}}')")))
            }
            (_, Duration) => self.fill(Duration, "scaleDuration({}, -1)", [(operand, Duration)]),
            _ => self.fill(Number, "(-{})", [(operand, Number)]),
        }
    }

    fn infix(&self, left: Term, sign: Rule, right: Term) -> Lowered<Term> {
        use Rule::{and, divided, join, minus, modulo, or, plus, times};

        let (sort, pattern, [first, second]) = match (left.sort(), sign, right.sort()) {
            (_, or, _) => (Boolean, "({} or {})", [Boolean; 2]),
            (_, and, _) => (Boolean, "({} and {})", [Boolean; 2]),
            (Date | Unknown, minus, Date) => {
                let pattern = "scaleDuration('PT0.001S', epochOf({}, $zone) - epochOf({}, $zone))";
                (Duration, pattern, [Date; 2])
            }
            (Text | Date | Duration | Unknown, minus, Duration) | (Date | Duration, minus, _) => {
                let right = self.fill(Duration, "scaleDuration({}, -1)", [(right, Duration)])?;
                return self.infix(left, plus, right);
            }
            (Duration | Unknown, plus, Date) | (Number | Unknown, times, Duration) => {
                return self.infix(right, sign, left);
            }
            (Date, plus, _) | (Unknown, plus, Duration) => {
                (Date, "addDuration({}, {}, true)", [Date, Duration])
            }
            (Duration, plus, _) => (Duration, "addDurations({}, {})", [Duration; 2]),
            (Duration, times, _) => (Duration, "scaleDuration({}, {})", [Duration, Number]),
            (Duration, divided, _) => (Duration, "scaleDuration({}, 1 div {})", [Duration, Number]),
            // FEEL joins a text to nothing but a text.
            (_, plus, Date | Duration) => return Err(Unlowered::Foreign),
            (_, join, _) | (Text, plus, _) | (_, plus, Text) => (Text, "{} + {}", [Text; 2]),
            (Unknown, plus, Unknown) if self.is_feel => {
                return Ok(Term::Sum(Box::new([left, right])));
            }
            (_, plus, _) => (Number, "({} + {})", [Number; 2]),
            (_, minus, _) => (Number, "({} - {})", [Number; 2]),
            (_, times, _) => (Number, "({} * {})", [Number; 2]),
            (_, divided, _) => (Number, "({} div {})", [Number; 2]),
            (_, modulo, _) => (Number, "({} mod {})", [Number; 2]),
            _ => return self.comparison(left, sign, right),
        };
        self.fill(sort, pattern, [(left, first), (right, second)])
    }

    fn comparison(&self, left: Term, sign: Rule, right: Term) -> Lowered<Term> {
        let sign = match sign {
            Rule::equal => "=",
            Rule::unequal => "!=",
            Rule::less => "<",
            Rule::at_most => "<=",
            Rule::more => ">",
            _ => ">=",
        };
        let is_equality = ["=", "!="].contains(&sign);
        let tests_null = matches!((&left, &right), (Null, _) | (_, Null));
        let sorts = [left.sort(), right.sort()];
        let sort =
            [Date, Duration, Number, Boolean, Text].into_iter().find(|it| sorts.contains(it));
        let sort = if tests_null { Text } else { sort.unwrap_or(Unknown) };
        let [left, right] = [left, right].map(|side| match sort {
            _ if tests_null => self.write_nullable(side.optional(), sort),
            Text | Unknown if is_equality => self.write_nullable(side, sort),
            _ => self.write(side, sort),
        });
        let (left, right) = (left?, right?);
        let code = match sort {
            Date => format!("(epochOf({left}, $zone) {sign} epochOf({right}, $zone))"),
            Duration => format!("(lengthOf({left}) {sign} lengthOf({right}))"),
            Unknown => format!("(compare({left}, {right}) {sign} 0)"),
            _ => format!("({left} {sign} {right})"),
        };
        Ok(Written(Boolean, code))
    }

    fn call(&self, function: &str, arguments: &[Term]) -> Lowered<Term> {
        let with = |index: usize, sort| (arguments[index].clone(), sort);
        match (function, arguments) {
            ("now" | "dateTime", []) => Ok(Written(Date, "$now".to_owned())),
            ("today", []) => Ok(Written(Date, "dayOf($now)".to_owned())),
            ("date", [date]) if date.sort() == Date => {
                self.fill(Date, "dayOf({})", [with(0, Date)])
            }
            ("date" | "date and time", [_]) => self.fill(Date, "{}", [with(0, Date)]),
            ("date and time", [_, Literal(zone, _)]) if !zone.starts_with(char::is_numeric) => {
                self.fill(Date, "inZone({}, {})", [with(0, Date), with(1, Text)])
            }
            ("date and time", [_, _]) => {
                self.fill(Date, "dayOf({}) + 'T' + {}", [with(0, Date), with(1, Text)])
            }
            ("duration", [_]) => self.fill(Duration, "{}", [with(0, Duration)]),
            ("string", [Term::Sum(_)]) => self.fill(Text, "toString({})", [with(0, Number)]),
            ("string" | "time", [_]) => self.fill(Text, "{}", [with(0, Text)]),
            ("number", [_]) => self.fill(Number, "{}", [with(0, Number)]),
            ("cycle", [_] | [Null, _]) => {
                self.fill(Text, "'R/' + {}", [with(arguments.len() - 1, Duration)])
            }
            ("cycle", [_, _]) => {
                self.fill(Text, "'R' + floor({}) + '/' + {}", [with(0, Number), with(1, Duration)])
            }
            ("is defined", [value]) => self.comparison(value.clone(), Rule::unequal, Null),
            ("get or else", [value @ Variable(..), default]) => {
                let is_there = self.write(self.call("is defined", &arguments[..1])?, Boolean)?;
                Ok(Choice(is_there, Box::new([value.clone(), default.clone()])))
            }
            _ => Err(Unlowered::Foreign),
        }
    }

    fn suffix(&self, owner: Term, suffix: Pair<'_, Rule>) -> Lowered<Term> {
        let (rule, mut nodes) = (suffix.as_rule(), suffix.into_inner());
        let name = nodes.next().map_or("", |name| name.as_str());
        match (rule, owner) {
            (Rule::method, owner) => self.method(owner, name, &self.terms(nodes)?),
            (_, Variable(mut path, lack)) => {
                let name = if rule == Rule::index { &unquoted(name) } else { name };
                path.push(name.trim_matches('`').into());
                Ok(Variable(path, lack))
            }
            _ => Err(Unlowered::Foreign),
        }
    }

    fn method(&self, owner: Term, name: &str, arguments: &[Term]) -> Lowered<Term> {
        let is_scope =
            matches!(&owner, Variable(path, _) if *path == ["execution"] || *path == ["task"]);
        let is_date = owner.sort() == Date;
        match (name, arguments) {
            ("getVariable" | "getVariableLocal", [Literal(name, _)]) if is_scope => {
                Ok(Variable(vec![name.into()], Lack::Key))
            }
            ("hasVariable" | "hasVariableLocal", [Literal(name, _)]) if is_scope => {
                self.call("is defined", &[Variable(vec![name.into()], Lack::Key)])
            }
            ("toDate", []) => self.fill(Date, "{}", [(owner, Date)]),
            ("toString", []) => self.fill(Text, "{}", [(owner, Text)]),
            ("parse", [text]) if is_date => self.fill(Date, "{}", [(text.clone(), Date)]),
            ("concat", [other]) => self.infix(owner, Rule::join, other.clone()),
            ("equals", [other]) => self.comparison(owner, Rule::equal, other.clone()),
            ("isBefore" | "before" | "isAfter" | "after", [other]) => {
                let sign = if name.ends_with("fore") { Rule::less } else { Rule::more };
                self.comparison(self.fill(Date, "{}", [(owner, Date)])?, sign, other.clone())
            }
            ("withTimeAtStartOfDay", []) => {
                self.set_fields(owner, 1, &vec![Written(Number, "0".to_owned()); 4])
            }
            ("withTime", [_, _, _, _]) => self.set_fields(owner, 1, arguments),
            (_, [amount]) => {
                let setter = name.strip_prefix("with");
                if let Some(field) = FIELDS.iter().position(|&field| Some(field) == setter) {
                    return self.set_fields(owner, field, arguments);
                }
                let (sign, unit) = (name.strip_prefix("plus").map(|unit| ("", unit)))
                    .or_else(|| Some(("-", name.strip_prefix("minus")?)))
                    .ok_or(Unlowered::Foreign)?;
                let (_, one) = UNITS.iter().find(|it| it.0 == unit).ok_or(Unlowered::Foreign)?;
                let pattern =
                    format!("addDuration({{}}, scaleDuration('{sign}{one}', {{}}), false)");
                self.fill(Date, &pattern, [(owner, Date), (amount.clone(), Number)])
            }
            _ => Err(Unlowered::Foreign),
        }
    }

    fn set_fields(&self, date: Term, first: usize, values: &[Term]) -> Lowered<Term> {
        (first..).zip(values).try_fold(date, |date, (field, value)| {
            let pattern = format!("setField({{}}, {field}, round({{}}))");
            self.fill(Date, &pattern, [(date, Date), (value.clone(), Number)])
        })
    }
}

/// The content of a quoted text. No escape but that of a quote has a use in a schedule.
fn unquoted(text: &str) -> String {
    let mut letters = text[1..text.len() - 1].chars();
    let next = || letters.next().and_then(|it| if it == '\\' { letters.next() } else { Some(it) });
    std::iter::from_fn(next).collect()
}
