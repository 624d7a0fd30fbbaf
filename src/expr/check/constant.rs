//! Tests that always have the same outcome, and so do not do what their author meant.

use std::cell::OnceCell;
use std::cmp::Ordering;

use foldhash::{HashMap, HashSet};

use super::codes;
use crate::base::decimal::Decimal;
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::expr::functions::built_in;
use crate::expr::syntax::{Call, Expr, ExprKind, Link, Operator, Precedence, operands};

/// These give `''` for `empty`.
const NEVER_EMPTY: [&str; 6] =
    ["trim", "toString", "toLowerCase", "toUpperCase", "getKey", "getCaption"];

pub(super) struct ConstantTests<'a> {
    tree: &'a Expr<'a>,
    source: &'a str,
    tested_for_blank: OnceCell<HashSet<String>>,
    /// The operator that each operand of an `and` or an `or` is joined by.
    joined_by: HashMap<Span, Operator>,
}

impl<'a> ConstantTests<'a> {
    pub fn new(tree: &'a Expr<'a>, source: &'a str) -> Self {
        Self { tree, source, tested_for_blank: OnceCell::new(), joined_by: HashMap::default() }
    }

    /// Chains must come in the order of the source, each before those inside it.
    pub fn check(
        &mut self,
        chain: &Expr<'_>,
        first: &Expr<'_>,
        links: &[Link<'_>],
    ) -> Option<Diagnostic> {
        let operator = links.first()?.operator;
        if operator.precedence() < Precedence::Comparison {
            let spans = operands(first, links).map(|operand| operand.ungrouped().span);
            self.joined_by.extend(spans.map(|span| (span, operator)));
            return self.contradiction(first, links);
        }
        self.never_empty(chain).or_else(|| never_negative(chain))
    }

    /// `trim($s) != empty`. Beside `trim($s) != ''` it is needless but does no harm.
    fn never_empty(&self, test: &Expr<'_>) -> Option<Diagnostic> {
        let (value, operator, other) = comparison(test)?;
        let call =
            call_among(value, &NEVER_EMPTY).filter(|_| matches!(other.kind, ExprKind::Empty))?;
        let (outcome, decides) = match operator {
            Operator::NotEqual => (true, Operator::Or),
            Operator::Equal => (false, Operator::And),
            _ => return None,
        };
        if self.joined_by.get(&test.span) != Some(&decides)
            && self
                .tested_for_blank
                .get_or_init(|| tested_for_blank(self.tree))
                .contains(&value.to_string())
        {
            return None;
        }
        let message =
            format!("this is always {outcome}, as `{}` gives `''` for `empty`", call.name);
        let found =
            Diagnostic::new(&codes::CONSTANT_CONDITION, test.span, message, "compare with `''`");
        Some(found.fix(other.span, "''"))
    }

    /// `$s != empty or $s != ''`, and `$s = empty and $s = ''`.
    fn contradiction(&self, first: &Expr<'_>, links: &[Link<'_>]) -> Option<Diagnostic> {
        let (test, outcome, meant) = match links.first().map(|link| link.operator) {
            Some(Operator::Or) => (Operator::NotEqual, "true", "and"),
            Some(Operator::And) => (Operator::Equal, "false", "or"),
            _ => return None,
        };
        let mut tested: HashMap<String, (String, Span)> = HashMap::default();
        for (joint, operand) in std::iter::once((None, first))
            .chain(links.iter().map(|link| (Some(link.span), &link.operand)))
        {
            let Some((path, literal)) = path_against_literal(operand, test) else { continue };
            let (earlier, start) = tested
                .entry(path.to_string())
                .or_insert_with(|| (literal.to_string(), operand.span));
            if *earlier != literal.to_string() {
                let message = format!(
                    "this is always {outcome}, as {} cannot be both {} and {}",
                    quoted(path.span.of(self.source)),
                    quoted(earlier),
                    quoted(&literal.to_string())
                );
                let found = Diagnostic::new(
                    &codes::CONSTANT_CONDITION,
                    start.to(operand.span),
                    message,
                    format!("join the tests with `{meant}`"),
                );
                return Some(match joint.filter(|_| links.len() == 1) {
                    Some(joint) => found.fix(joint, meant),
                    None => found,
                });
            }
        }
        None
    }
}

/// The calls that an expression compares with `''`, or takes the length of.
fn tested_for_blank(tree: &Expr<'_>) -> HashSet<String> {
    let is_blank = |expr: &Expr<'_>| matches!(&expr.kind, ExprKind::String(it) if it.is_empty());
    let tested = tree.descendants().filter_map(|expr| match (&expr.kind, comparison(expr)) {
        (ExprKind::Call(call), _) if call.name == "length" => call.arguments.first(),
        (_, Some((one, _, other))) if is_blank(other) => Some(one),
        _ => None,
    });
    let calls = tested.map(Expr::ungrouped).filter(|it| call_among(it, &NEVER_EMPTY).is_some());
    calls.map(Expr::to_string).collect()
}

fn path_against_literal<'e, 's>(
    expr: &'e Expr<'s>,
    test: Operator,
) -> Option<(&'e Expr<'s>, &'e Expr<'s>)> {
    let (left, _, right) =
        comparison(expr.ungrouped()).filter(|&(_, operator, _)| operator == test)?;
    let is_literal = matches!(
        right.kind,
        ExprKind::Empty | ExprKind::String(_) | ExprKind::Integer(_) | ExprKind::Name(_)
    );
    (matches!(left.kind, ExprKind::Path(_)) && is_literal).then_some((left, right))
}

/// `daysBetween($a, $b) < 0`, as if the order of the dates gave a sign.
fn never_negative(test: &Expr<'_>) -> Option<Diagnostic> {
    let (mut value, operator, bound) = comparison(test)?;
    while let Some(rounded) = call_among(value, &["round", "floor", "ceil"]) {
        value = rounded.arguments.first()?.ungrouped();
    }
    let ExprKind::Call(call) = &value.kind else { return None };
    // A host's own function may well have a sign.
    built_in().get(call.name).filter(|function| function.name.ends_with("Between"))?;
    let outcome = operator.holds(Decimal::ZERO.cmp(&number(bound)?));
    if number(bound)? > Decimal::ZERO || outcome != operator.holds(Ordering::Greater) {
        return None;
    }
    let message = format!("this is always {outcome}, as `{}` is never negative", call.name);
    let help = "to tell which date comes first, compare the dates themselves with `<`";
    Some(Diagnostic::new(&codes::CONSTANT_CONDITION, test.span, message, help))
}

/// A comparison's sides without their parentheses, turned so that a literal is on the right.
fn comparison<'e, 's>(expr: &'e Expr<'s>) -> Option<(&'e Expr<'s>, Operator, &'e Expr<'s>)> {
    let ExprKind::Chain(left, links) = &expr.kind else { return None };
    let link = links.first().filter(|link| link.operator.precedence() == Precedence::Comparison)?;
    let (left, right) = (left.ungrouped(), link.operand.ungrouped());
    let mirrored = match link.operator {
        Operator::Less => Operator::Greater,
        Operator::LessOrEqual => Operator::GreaterOrEqual,
        Operator::Greater => Operator::Less,
        Operator::GreaterOrEqual => Operator::LessOrEqual,
        same => same,
    };
    Some(if left.is_literal() { (right, mirrored, left) } else { (left, link.operator, right) })
}

fn call_among<'e, 's>(expr: &'e Expr<'s>, names: &[&str]) -> Option<&'e Call<'s>> {
    if let ExprKind::Call(call) = &expr.kind
        && names.contains(&call.name)
    {
        Some(call)
    } else {
        None
    }
}

pub(super) fn number(expr: &Expr<'_>) -> Option<Decimal> {
    match &expr.ungrouped().kind {
        ExprKind::Integer(whole) => Some((*whole).into()),
        ExprKind::Decimal(number) => Some(number.clone()),
        ExprKind::Negate(positive) => Some(number(positive)?.neg()),
        _ => None,
    }
}
