//! Warnings for what is valid but almost surely wrong.

use std::collections::HashMap;

use super::checker::Analysis;
use super::codes;
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::limits::Budget;
use crate::expr::environment::Environment;
use crate::expr::functions::ParamRole;
use crate::expr::pattern::{DatePattern, NumberPattern, PatternError, Regex, Symbols};
use crate::expr::syntax::{Call, Expr, ExprKind, Link, Operator};

struct Linter<'a> {
    source: &'a str,
    env: &'a Environment,
    budget: Budget<'a>,
    warnings: Vec<Diagnostic>,
}

/// Adds the warnings to a checked expression.
pub(crate) fn lint(analysis: &mut Analysis<'_>, source: &str, env: &Environment) {
    let limits = &env.settings.limits;
    let mut linter = Linter { source, env, budget: Budget::new(limits), warnings: Vec::new() };
    let room = limits.diagnostics.saturating_sub(analysis.diagnostics.len());
    for expr in analysis.tree.descendants() {
        match &expr.kind {
            _ if linter.warnings.len() >= room => break,
            ExprKind::Call(call) => linter.call(call, expr.span),
            ExprKind::Chain(first, links) => {
                linter.zero_divisors(links);
                linter.never_empty(first, links);
                linter.contradiction(first, links);
            }
            _ => {}
        }
    }
    analysis.diagnostics.extend(linter.warnings.into_iter().take(room));
    analysis.diagnostics.sort_by_key(|found| found.span.start);
}

impl Linter<'_> {
    fn call(&mut self, call: &Call<'_>, span: Span) {
        let Some(signature) =
            call.signature.and_then(|index| self.env.function(call.name)?.signatures.get(index))
        else {
            return;
        };
        if signature.client_only {
            let message =
                format!("this form of `{}` exists only in pages and nanoflows", call.name);
            let help = if call.name == "formatDecimal" {
                "give it a pattern, or use `toString`"
            } else {
                "it is always false here"
            };
            self.warnings.push(Diagnostic::new(&codes::CLIENT_ONLY, span, message, help));
        }
        for (argument, param) in call.arguments.iter().map(Expr::ungrouped).zip(&signature.params) {
            let ExprKind::String(text) = &argument.kind else { continue };
            // Once the budget is spent, every pattern would seem to fail.
            if let Some(error) = self
                .pattern(text, param.role, argument.span)
                .err()
                .filter(|_| self.budget.left() > 0)
            {
                let help = format!(
                    "repair the {}, or `{}` fails whenever it is reached",
                    param.name, call.name
                );
                self.warnings.push(Diagnostic::new(
                    &codes::WILL_FAIL,
                    argument.span,
                    error.to_string(),
                    help,
                ));
            }
        }
    }

    fn pattern(&mut self, text: &str, role: ParamRole, literal: Span) -> Result<(), PatternError> {
        match role {
            ParamRole::NumberPattern => NumberPattern::new(text, self.budget.limits).map(drop),
            ParamRole::Regex => Regex::anywhere(text, &self.budget).map(drop),
            ParamRole::LanguageTag => Symbols::for_language(text).map(drop),
            ParamRole::DatePattern => {
                // The literal has an opening quote, and doubles those inside it.
                let in_source = |offset: usize| {
                    literal.start + 1 + offset + Span::new(0, offset).of(text).matches('\'').count()
                };
                let wrong_letters = DatePattern::new(text, self.budget.limits)?.slips();
                let is_plain_literal = literal.of(self.source).starts_with('\'');
                for wrong in wrong_letters
                    .into_iter()
                    .filter(|_| is_plain_literal)
                    .take(self.budget.limits.diagnostics)
                {
                    let span = in_source(wrong.span.start)..in_source(wrong.span.end);
                    self.warnings.push(
                        Diagnostic::new(&codes::DATE_PATTERN, span, wrong.message, wrong.help)
                            .replace_with(wrong.replacement),
                    );
                }
                Ok(())
            }
            ParamRole::Plain | ParamRole::DatePart(..) => Ok(()),
        }
    }

    fn zero_divisors(&mut self, links: &[Link<'_>]) {
        let is_zero = |expr: &Expr<'_>| match &expr.ungrouped().kind {
            ExprKind::Decimal(number) => number.is_zero(),
            kind => matches!(kind, ExprKind::Integer(0)),
        };
        for link in links.iter().filter(|link| {
            matches!(link.operator, Operator::Divide | Operator::Modulo) && is_zero(&link.operand)
        }) {
            let span = link.span.to(link.operand.span);
            self.warnings.push(Diagnostic::new(
                &codes::WILL_FAIL,
                span,
                "this divides by zero",
                "use another divisor, or it fails whenever it is reached",
            ));
        }
    }

    /// `trim($s) != empty`.
    fn never_empty(&mut self, first: &Expr<'_>, links: &[Link<'_>]) {
        if let (
            ExprKind::Call(call),
            [
                Link {
                    operator: operator @ (Operator::Equal | Operator::NotEqual), operand, ..
                },
            ],
        ) = (&first.ungrouped().kind, links)
            && matches!(operand.kind, ExprKind::Empty)
            && ["trim", "toString", "toLowerCase", "toUpperCase", "getKey", "getCaption"]
                .contains(&call.name)
        {
            let message = format!(
                "this is always {}, as `{}` gives `''` for `empty`",
                *operator == Operator::NotEqual,
                call.name
            );
            let found = Diagnostic::new(
                &codes::CONSTANT_CONDITION,
                first.span.to(operand.span),
                message,
                "compare with `''`",
            );
            self.warnings.push(found.fix(operand.span, "''"));
        }
    }

    /// `$s != empty or $s != ''`, and `$s = empty and $s = ''`.
    fn contradiction(&mut self, first: &Expr<'_>, links: &[Link<'_>]) {
        let (test, outcome, meant) = match links.first().map(|link| link.operator) {
            Some(Operator::Or) => (Operator::NotEqual, "true", "and"),
            Some(Operator::And) => (Operator::Equal, "false", "or"),
            _ => return,
        };
        let mut tested: HashMap<String, (String, Span)> = HashMap::new();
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
                return self.warnings.push(match joint.filter(|_| links.len() == 1) {
                    Some(joint) => found.fix(joint, meant),
                    None => found,
                });
            }
        }
    }
}

fn path_against_literal<'e, 's>(
    expr: &'e Expr<'s>,
    test: Operator,
) -> Option<(&'e Expr<'s>, &'e Expr<'s>)> {
    let ExprKind::Chain(left, links) = &expr.ungrouped().kind else { return None };
    let right = &links.first().filter(|link| link.operator == test)?.operand;
    let is_literal = matches!(
        right.kind,
        ExprKind::Empty | ExprKind::String(_) | ExprKind::Integer(_) | ExprKind::Name(_)
    );
    (matches!(left.kind, ExprKind::Path(_)) && is_literal).then_some((left, right))
}
