//! The words for a value of the wrong type, and the usual way to repair each kind.

use super::checker::{Checker, is_open, kinds};
use super::codes;
use super::names::{keys, listing, writable};
use crate::base::diagnostic::{Diagnostic, nearest, quoted};
use crate::expr::schema::{Type, split_enumeration};
use crate::expr::syntax::{Expr, ExprKind, Kinds, Link, Operator, is_writable};

/// What a node is, as part of a sentence.
fn described(expr: &Expr<'_>) -> String {
    match expr.open {
        _ if !is_open(expr) => expr.ty.described(),
        Kinds::NUMBER => "a number".to_owned(),
        open if open.meets(Kinds::STRING) && !open.meets(Kinds::NUMBER) => "a String".to_owned(),
        open => open.types().map(|ty| ty.described()).collect::<Vec<_>>().join(" or "),
    }
}

impl Checker<'_, '_, '_> {
    /// "`$x` is a String", or "`empty` is no value".
    fn statement(&self, expr: &Expr<'_>) -> String {
        let what = if expr.ty == Type::Empty { "no value".to_owned() } else { described(expr) };
        format!("{} is {what}", quoted(self.text(expr)))
    }

    /// `expr` stands where `user` needs another type.
    pub(super) fn mismatch(&self, expr: &Expr<'_>, wanted: &Type, user: &str) -> Diagnostic {
        let message = format!("{}, but {user} needs {}", self.statement(expr), wanted.described());
        self.with_repair(expr, wanted, message)
    }

    fn with_repair(&self, expr: &Expr<'_>, wanted: &Type, message: String) -> Diagnostic {
        let found =
            |help: &str| Diagnostic::new(&codes::TYPE_MISMATCH, expr.span, message.clone(), help);
        let is = |kind: Kinds| kinds(expr).meets(kind);
        match wanted {
            Type::Boolean if expr.ty == Type::Empty => found("write `true` or `false`"),
            Type::Boolean => found(
                "the condition must be Boolean; compare it with something, as in `… != empty`",
            ),
            Type::Integer if is(Kinds::DECIMAL) => {
                found("make it whole with `round`, `floor` or `ceil`")
            }
            Type::Integer if is(Kinds::STRING) => found("read it with `parseInteger`"),
            Type::Decimal if is(Kinds::STRING) && is_open(expr) => {
                found("declare it as a Decimal in a schema, or read it with `parseDecimal`")
            }
            Type::Decimal if is(Kinds::STRING) => found("read it with `parseDecimal`"),
            Type::DateTime if is(Kinds::NUMBER) => {
                found("count from a date, as in `addDays([%CurrentDateTime%], …)`")
            }
            Type::DateTime if is(Kinds::STRING) => {
                found("make a date with `parseDateTime` or `dateTime`")
            }
            Type::String
                if is(Kinds::NUMBER | Kinds::BOOLEAN | Kinds::DATE_TIME | Kinds::ENUMERATION) =>
            {
                found("make it text with `toString`")
                    .replace_with(format!("toString({})", self.text(expr)))
            }
            Type::Enumeration(name) if !name.is_empty() => match self.value_meant(expr, name) {
                Ok(value) => found(&format!("write `{value}`")).replace_with(value),
                Err(advice) => found(&advice),
            },
            Type::Object(_) | Type::List(_) => {
                found("give one of that entity, or of a specialization of it")
            }
            _ if is(Kinds::OBJECT) => found("select one of its members with `/`"),
            _ if is(Kinds::LIST) => found("a list can only be counted with `length`, or compared"),
            _ => found(&format!("put {} here", wanted.described())),
        }
    }

    /// The value of an enumeration that a string literal stands for, or else advice.
    fn value_meant(&self, expr: &Expr<'_>, enumeration: &str) -> Result<String, String> {
        let values = self.scope.schema.enumerations.get(enumeration);
        let key = match (&expr.ungrouped().kind, values) {
            (ExprKind::String(text), Some(values)) if is_writable(enumeration) => {
                nearest(split_enumeration(text).1, writable(keys(values)))
            }
            _ => None,
        };
        key.map(|key| format!("{enumeration}.{key}")).ok_or_else(|| match values {
            Some(values) => {
                listing("the enumeration", keys(values).map(|key| format!("{enumeration}.{key}")))
            }
            None => format!("write a value as `{enumeration}.…`, or compare text with `getKey`"),
        })
    }

    /// An operand that arithmetic does not take. `beside` is what the other operand may be.
    pub(super) fn bad_operand(
        &self,
        operand: &Expr<'_>,
        operator: Operator,
        beside: Option<Kinds>,
    ) -> Diagnostic {
        let joins = operator == Operator::Add
            && beside
                .is_some_and(|beside| beside.meets(Kinds::STRING) && !beside.meets(Kinds::NUMBER));
        let needs = if operator == Operator::Add { "a number or a String" } else { "a number" };
        let message =
            format!("{}, but `{}` needs {needs}", self.statement(operand), operator.symbol());
        let help = match operand.ty {
            Type::Empty => {
                if joins {
                    "write `''`"
                } else {
                    "write a number"
                }
            }
            Type::DateTime if !joins && beside == Some(Kinds::DATE_TIME) => {
                "for the time between two dates, use `daysBetween` and the like"
            }
            Type::DateTime if !joins => "shift a date with `addDays`, `addHours` and the like",
            _ => {
                return self.with_repair(
                    operand,
                    if joins { &Type::String } else { &Type::Decimal },
                    message,
                );
            }
        };
        Diagnostic::new(&codes::TYPE_MISMATCH, operand.span, message, help)
    }

    pub(super) fn incomparable(
        &self,
        left: &Expr<'_>,
        link: &Link<'_>,
        comparable: Kinds,
    ) -> Diagnostic {
        let right = &link.operand;
        if let Some(side) = [left, right].into_iter().find(|side| !kinds(side).meets(comparable)) {
            let message = format!(
                "{}, which `{}` cannot compare",
                self.statement(side),
                link.operator.symbol()
            );
            let help = match side.ty {
                Type::Empty | Type::Binary => "test with `= empty` or `!= empty`",
                _ => "only numbers, Strings and dates have an order; use `=` or `!=`",
            };
            return Diagnostic::new(&codes::TYPE_MISMATCH, side.span, message, help);
        }
        // A literal is the likelier side to be wrong.
        let is_literal = |side: &Expr<'_>| {
            matches!(side.kind, ExprKind::String(_) | ExprKind::Integer(_) | ExprKind::Decimal(_))
        };
        let (fixed, wrong) =
            if is_literal(left) && !is_literal(right) { (right, left) } else { (left, right) };
        let message = format!(
            "{}, which cannot be compared with {}",
            self.statement(wrong),
            described(fixed)
        );
        match (&fixed.ty, kinds(fixed).types().next()) {
            (Type::Boolean, _) => Diagnostic::new(
                &codes::TYPE_MISMATCH,
                wrong.span,
                message,
                "compare a Boolean with `true` or `false`",
            ),
            (Type::Unknown, Some(likeliest)) => self.with_repair(wrong, &likeliest, message),
            (wanted, _) => self.with_repair(wrong, wanted, message),
        }
    }

    pub(super) fn branches_differ(&self, earlier: &Expr<'_>, value: &Expr<'_>) -> Diagnostic {
        let message = format!(
            "{}, but an earlier branch gives {}",
            self.statement(value),
            described(earlier)
        );
        Diagnostic::new(
            &codes::TYPE_MISMATCH,
            value.span,
            message,
            "the branches need one type; convert one, or give `empty`",
        )
    }
}
