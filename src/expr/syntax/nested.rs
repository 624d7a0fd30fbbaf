//! The forms that hold other expressions: parentheses, calls and `if`.

use pest::iterators::Pair;

use super::ast::{Branch, Call, Expr, ExprKind};
use super::builder::{Builder, Items, joined};
use super::codes;
use super::grammar::Rule;
use crate::base::diagnostic::{Diagnostic, Span, span_of};

impl<'s> Builder<'s, '_> {
    pub fn group(&mut self, pair: Pair<'s, Rule>) -> Expr<'s> {
        let span = span_of(&pair);
        let parts = self.enclosed(pair);
        Expr::new(ExprKind::Group(Box::new(self.single(parts, span))), span)
    }

    /// The expressions between a pair of parentheses.
    fn enclosed(&mut self, pair: Pair<'s, Rule>) -> Vec<Expr<'s>> {
        let span = span_of(&pair);
        let mut parts = Vec::new();
        let mut inner = pair.into_inner().peekable();
        while let Some(part) = inner.next() {
            let is_last = |next: Option<&Pair<'_, Rule>>| {
                next.is_none_or(|next| next.as_rule() == Rule::close)
            };
            match part.as_rule() {
                Rule::close => return parts,
                Rule::expression
                    if parts.is_empty() && part.as_str().is_empty() && is_last(inner.peek()) => {}
                Rule::expression => parts.push(self.expression(part)),
                _ => {}
            }
        }
        self.unclosed(span);
        parts
    }

    #[cold]
    fn unclosed(&mut self, span: Span) {
        let end = span.start + span.of(self.source).trim_ascii_end().len();
        let open = Span::new(span.start, span.start + 1);
        self.report_unbalanced(|| {
            Diagnostic::new(
                &codes::UNCLOSED,
                open,
                "this `(` is never closed",
                "close the parenthesis with `)`",
            )
            .fix(Span::at(end), ")")
        });
    }

    /// The one expression that parentheses or `not` hold.
    fn single(&mut self, mut parts: Vec<Expr<'s>>, span: Span) -> Expr<'s> {
        if parts.is_empty() {
            self.report_unbalanced(|| {
                Diagnostic::new(
                    &codes::MISSING_VALUE,
                    span,
                    "these parentheses hold no value",
                    "add the value",
                )
            });
            return Expr::error(Span::at(
                span.end - usize::from(span.of(self.source).ends_with(')')),
            ));
        }
        let first = parts.remove(0);
        if let Some(second) = parts.first() {
            let (message, help) = (
                "these parentheses hold one value only",
                "only a function takes several; there are no lists or tuples",
            );
            self.report(Diagnostic::new(&codes::UNEXPECTED_TEXT, second.span, message, help));
        }
        joined(first, parts)
    }

    /// A call, `not`, or a bare name.
    pub fn word(&mut self, word: Span, items: &mut Items<'s>) -> Expr<'s> {
        let has_arguments = items.next_rule() == Some(Rule::arguments);
        if let Some(arguments) = has_arguments.then(|| self.advance(items)).flatten() {
            let span = word.to(span_of(&arguments));
            return self.nested(span, |this| {
                let arguments = this.enclosed(arguments);
                this.call(word, arguments, span)
            });
        }
        if word.of(self.source).eq_ignore_ascii_case("not") {
            return self.nested(word, |this| {
                let operand = this.operand(items);
                this.foreign_sign(word, operand)
            });
        }
        self.leaf(Rule::word, word)
    }

    fn call(&mut self, word: Span, arguments: Vec<Expr<'s>>, span: Span) -> Expr<'s> {
        let name = word.of(self.source);
        if name.eq_ignore_ascii_case("not") {
            self.keyword(word);
            return Expr::new(ExprKind::Not(Box::new(self.single(arguments, span))), span);
        }
        Expr::new(ExprKind::Call(Call { name, arguments, signature: None }), span)
    }

    /// `+x`, `!x`, or `not x` without parentheses.
    #[cold]
    pub fn foreign_sign(&mut self, sign: Span, operand: Expr<'s>) -> Expr<'s> {
        let span = sign.to(operand.span);
        if sign.of(self.source) == "+" {
            self.report(
                Diagnostic::new(
                    &codes::FOREIGN_SYNTAX,
                    sign,
                    "a number takes no `+` sign",
                    "remove the `+`",
                )
                .replace_with(""),
            );
            return operand;
        }
        let found = match sign.of(self.source) {
            "!" => Diagnostic::new(
                &codes::FOREIGN_SYNTAX,
                sign,
                "`!` is not an operator",
                "write `not(…)`",
            ),
            _ => Diagnostic::new(
                &codes::NEEDS_PARENTHESES,
                span,
                "`not` is written like a function",
                "`not` needs parentheses: `not(…)`",
            ),
        };
        // In `not $a = $b` the parentheses could close in two places, so there is no evident fix.
        let rest = self.source[span.end..].trim_ascii_start();
        if rest.starts_with(['=', '!', '<', '>', '+', '-', '*', ':']) {
            self.report(found);
            return Expr::new(ExprKind::Error(vec![operand]), span);
        }
        if !operand.span.of(self.source).is_empty() {
            self.report(
                found.fix(span, format!("not({})", operand.ungrouped().span.of(self.source))),
            );
        }
        Expr::new(ExprKind::Not(Box::new(operand)), span)
    }

    pub fn conditional(&mut self, pair: Pair<'s, Rule>) -> Expr<'s> {
        let whole = span_of(&pair);
        let mut branches: Vec<Branch<'s>> = Vec::new();
        let mut otherwise = None;
        let mut keyword = Rule::if_keyword;
        let mut without_then = None;
        for part in pair.into_inner() {
            if part.as_rule() != Rule::expression {
                keyword = part.as_rule();
                self.branch_keyword(keyword, span_of(&part), &mut without_then);
                continue;
            }
            let expr = self.expression(part);
            match (keyword, branches.last_mut()) {
                (Rule::then_keyword, Some(branch)) => branch.value = expr,
                (Rule::else_keyword, _) => otherwise = Some(expr),
                _ => branches
                    .push(Branch { value: Expr::error(Span::at(expr.span.end)), condition: expr }),
            }
        }
        self.finish_conditional(whole, branches, otherwise, without_then)
    }

    /// Checks `if`, `then` or `else`, keeping track of an `if` whose `then` is still owed.
    fn branch_keyword(&mut self, keyword: Rule, word: Span, without_then: &mut Option<Span>) {
        match keyword {
            Rule::if_keyword => *without_then = Some(word),
            Rule::then_keyword => *without_then = None,
            Rule::else_keyword => self.report_without_then(without_then.take()),
            _ => return,
        }
        self.keyword(word);
    }

    fn report_without_then(&mut self, word: Option<Span>) {
        if let Some(word) = word {
            self.report_unbalanced(|| {
                Diagnostic::new(
                    &codes::INCOMPLETE_IF,
                    word,
                    "this `if` has no `then`",
                    "write `if … then … else …`",
                )
            });
        }
    }

    fn finish_conditional(
        &mut self,
        whole: Span,
        branches: Vec<Branch<'s>>,
        otherwise: Option<Expr<'s>>,
        without_then: Option<Span>,
    ) -> Expr<'s> {
        self.report_without_then(without_then);
        let end = branches.last().map_or(whole.end, |branch| branch.value.span.end);
        let otherwise = otherwise.unwrap_or_else(|| {
            let help = "both outcomes need a value; add `else …`";
            self.report_unbalanced(|| {
                Diagnostic::new(
                    &codes::INCOMPLETE_IF,
                    whole.start..end,
                    "this `if` has no `else`",
                    help,
                )
            });
            Expr::error(Span::at(end))
        });
        let span = whole.to(otherwise.span);
        Expr::new(ExprKind::If(branches, Box::new(otherwise)), span)
    }

    /// Reports a keyword that is not in lower case.
    pub fn keyword(&mut self, span: Span) {
        let text = span.of(self.source);
        if text.bytes().any(|letter| letter.is_ascii_uppercase()) {
            self.respell(
                &codes::FOREIGN_SYNTAX,
                span,
                "must be in lower case",
                &text.to_ascii_lowercase(),
            );
        }
    }
}
