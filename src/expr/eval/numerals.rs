//! Strings that no schema types, and that read as numbers.
//!
//! Many hosts write a decimal as a string. Taken as text, `"100.00"` is less than `"99.50"` and
//! their sum is `100.0099.50`. Where the two readings disagree, neither is chosen.

use std::cmp::Ordering;

use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Span, quoted};
use crate::base::string::Text;
use crate::expr::check::codes::UNDECLARED_TYPE;
use crate::expr::nodes::{AnyNode, AnyOperand, EvalError, Frame, Native, Node, Operand, Stop};
use crate::expr::schema::Type;
use crate::expr::syntax::{Expr, Kinds};
use crate::expr::value::Value;

/// Whether a node is a String only because the context happens to hold a string there.
pub(super) fn is_guessed(expr: &Expr<'_>) -> bool {
    expr.ty == Type::String && expr.open & Kinds::ALL == Kinds::TEXTUAL
}

/// How many of a sum's first operands could all be numbers, and which is the first guessed String.
pub(super) fn ambiguous_start<'e>(
    operands: impl Iterator<Item = &'e Expr<'e>> + Clone,
) -> Option<(usize, usize)> {
    let may_be_number =
        |operand: &&Expr<'_>| operand.ty != Type::String || operand.open.meets(Kinds::DATE_TIME);
    let start = operands.take_while(may_be_number);
    start.clone().any(is_guessed).then_some(())?;
    let first_text = start.clone().position(|operand| operand.ty == Type::String)?;
    Some((start.count(), first_text))
}

fn is_numeral(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.splitn(2, '.').all(|part| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit()))
}

fn ambiguous(doing: &str, one: &str, other: &str, span: Span) -> Stop {
    let message = format!(
        "{} and {} may be numbers or text, and {doing} differently; declare them as Decimal or \
         String in a schema",
        quoted(one),
        quoted(other)
    );
    let help = "without a schema, read numbers with `parseDecimal` and text with `toString`";
    EvalError::new(&UNDECLARED_TYPE, message, help).at(span).into()
}

/// A comparison of two guessed Strings. `holds` tells its outcome from their order.
pub(super) fn comparison(
    left: AnyOperand,
    right: AnyOperand,
    holds: impl Fn(Ordering) -> bool + Send + Sync + 'static,
) -> Node<bool> {
    let span = left.span.to(right.span);
    let (left, right): (Operand<Text>, Operand<Text>) = (left.typed(), right.typed());
    let is_equality = holds(Ordering::Less) == holds(Ordering::Greater);
    Node::run(move |frame| {
        let (spare, other_spare) = (&mut Text::default(), &mut Text::default());
        let (one, other) = (left.required(frame, spare)?, right.required(frame, other_spare)?);
        let as_text = holds(one.encode_utf16().cmp(other.encode_utf16()));
        // `007` and `7` are two codes, but `1.0` and `1.00` are one amount.
        let may_be_amounts = !is_equality || one.contains('.') || other.contains('.');
        if may_be_amounts && is_numeral(one) && is_numeral(other) {
            let number = |text| Decimal::parse(text, &frame.budget);
            if as_text != holds(number(one)?.cmp(&number(other)?)) {
                return Err(ambiguous("compare", one, other, span));
            }
        }
        Ok(as_text)
    })
}

/// Joins numbers and guessed Strings, unless all read as numbers and one has a fraction.
pub(super) fn join(parts: Vec<AnyOperand>, span: Span) -> AnyNode {
    let run = move |frame: &Frame<'_>| -> Result<Text, Stop> {
        let (mut joined, mut texts) = (Text::default(), Vec::new());
        for part in &parts {
            let text = match part.node.value(frame)? {
                Value::Empty => continue,
                Value::String(text) => text,
                number => number.to_string().into(),
            };
            text.charge(&frame.budget)?;
            frame.allow_string(joined.len() + text.len())?;
            joined.push_str(&text);
            texts.push(text);
        }
        match &texts[..] {
            [one, other, ..] if joined.contains('.') && texts.iter().all(|it| is_numeral(it)) => {
                Err(ambiguous("add up", one, other, span))
            }
            _ => Ok(joined),
        }
    };
    Node::run(move |frame| run(frame).map_err(|stop| stop.at(span))).into()
}
