//! Warnings for what is valid but almost surely wrong.

use super::checker::Analysis;
use super::codes;
use super::constant::{ConstantTests, number};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::Budget;
use crate::expr::functions::ParamRole;
use crate::expr::pattern::{DatePattern, NumberPattern, PatternError, Regex, Symbols};
use crate::expr::scope::Scope;
use crate::expr::syntax::{Call, Expr, ExprKind, Link, Operator};

struct Linter<'a> {
    source: &'a str,
    scope: &'a Scope,
    budget: Budget<'a>,
    warnings: Vec<Diagnostic>,
}

/// Adds the warnings to a checked expression.
pub(crate) fn lint(analysis: &mut Analysis<'_>, source: &str, scope: &Scope) {
    let limits = &scope.settings.limits;
    let mut linter = Linter { source, scope, budget: Budget::new(limits), warnings: Vec::new() };
    let mut constants = ConstantTests::new(&analysis.tree, source);
    let room = limits.diagnostics.saturating_sub(analysis.diagnostics.len());
    for expr in analysis.tree.descendants() {
        match &expr.kind {
            _ if linter.warnings.len() >= room => break,
            ExprKind::Call(call) => linter.call(call, expr.span),
            ExprKind::Chain(first, links) => {
                linter.zero_divisors(links);
                linter.warnings.extend(constants.check(expr, first, links));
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
            call.signature.and_then(|index| self.scope.function(call.name)?.signatures.get(index))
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
                let wrong_letters = DatePattern::new(text, self.budget.limits)?.wrong_letters();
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
        let is_zero = |expr| number(expr).is_some_and(|number| number.is_zero());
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
}
