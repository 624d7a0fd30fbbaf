//! Applies precedence to the grammar's flat lists, and recovers from what is missing in them.

use pest::iterators::{Pair, Pairs};

use super::ast::{Expr, ExprKind, Link, Operator, Precedence};
use super::codes;
use super::grammar::Rule;
use crate::base::diagnostic::{Code, Diagnostic, Span, quoted, span_of};
use crate::base::limits::Limits;

pub(super) struct Builder<'s, 'l> {
    pub source: &'s str,
    pub limits: &'l Limits,
    pub diagnostics: Vec<Diagnostic>,
    pub too_deep_at: Option<usize>,
    depth: usize,
    /// Whether an error has left the structure in doubt, so that a missing piece may follow from
    /// it.
    is_recovering: bool,
}

/// The rest of one `expression`.
pub(super) struct Items<'s> {
    pairs: Pairs<'s, Rule>,
    next: Option<Pair<'s, Rule>>,
    /// The operator that `next` is, if it is one.
    operator: Option<Operator>,
    end: usize,
    /// Whether unexpected text was passed over just before `next`.
    skipped: bool,
}

impl Items<'_> {
    pub fn next_rule(&self) -> Option<Rule> {
        self.next.as_ref().map(Pair::as_rule)
    }
}

impl<'s, 'l> Builder<'s, 'l> {
    pub fn new(source: &'s str, limits: &'l Limits) -> Self {
        Self {
            source,
            limits,
            diagnostics: Vec::new(),
            too_deep_at: None,
            depth: 0,
            is_recovering: false,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < self.limits.diagnostics.max(1) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error after which the structure is a guess.
    pub fn recover(&mut self, diagnostic: Diagnostic) {
        self.is_recovering = true;
        self.report(diagnostic);
    }

    /// Reports a missing or stray closing piece, unless an earlier error may explain it.
    pub fn report_unbalanced(&mut self, diagnostic: impl FnOnce() -> Diagnostic) {
        if !self.is_recovering {
            self.recover(diagnostic());
        }
    }

    /// Reports text that is to be spelled another way, with that spelling as the fix.
    #[cold]
    pub fn respell(&mut self, code: &'static Code, span: Span, complaint: &str, right: &str) {
        let message = format!("{} {complaint}", quoted(span.of(self.source)));
        self.report(
            Diagnostic::new(code, span, message, format!("write {}", quoted(right)))
                .replace_with(right),
        );
    }

    pub fn too_deep(&self, offset: usize) -> Diagnostic {
        let limit = self.limits.nesting_in_force();
        let message = format!("the expression is nested more than {limit} levels deep");
        let help =
            "use fewer parentheses, calls and `if`s inside one another; `else if` does not count";
        Diagnostic::new(&codes::TOO_LARGE, Span::at(offset), message, help)
    }

    /// Builds one level further in, unless that is past the limit.
    pub fn nested(&mut self, span: Span, build: impl FnOnce(&mut Self) -> Expr<'s>) -> Expr<'s> {
        if self.depth >= self.limits.nesting_in_force() {
            self.too_deep_at.get_or_insert(span.start);
        }
        if self.too_deep_at.is_some() {
            return Expr::error(span);
        }
        self.depth += 1;
        let expr = build(self);
        self.depth -= 1;
        expr
    }

    pub fn source(&mut self, mut pairs: Pairs<'s, Rule>) -> Expr<'s> {
        let first = pairs.next().map_or(Expr::error(Span::default()), |pair| self.expression(pair));
        let mut rest = Vec::new();
        for pair in pairs {
            match pair.as_rule() {
                Rule::stray => self.stray(span_of(&pair)),
                Rule::expression if !pair.as_str().is_empty() => rest.push(self.expression(pair)),
                _ => {}
            }
        }
        joined(first, rest)
    }

    #[cold]
    fn stray(&mut self, span: Span) {
        let text = span.of(self.source);
        self.report_unbalanced(|| {
            let found = |message: &str, help: &str| {
                Diagnostic::new(&codes::UNEXPECTED_TEXT, span, message, help)
            };
            match text {
                ")" => {
                    found("this `)` closes nothing", "remove it, or add its `(`").replace_with("")
                }
                "," => found(
                    "this `,` is outside any call",
                    "only arguments have commas; a Decimal is written with a point",
                ),
                _ => found(
                    &format!("this `{text}` belongs to no `if`"),
                    "write `if … then … else …`",
                ),
            }
        });
    }

    pub fn expression(&mut self, pair: Pair<'s, Rule>) -> Expr<'s> {
        let end = pair.as_span().end();
        let mut items =
            Items { pairs: pair.into_inner(), next: None, operator: None, end, skipped: false };
        self.advance(&mut items);
        let first = self.operation(&mut items, None);
        if items.next.is_none() { first } else { self.adjacent(first, &mut items) }
    }

    /// Values that follow `first` with no operator between.
    #[cold]
    fn adjacent(&mut self, first: Expr<'s>, items: &mut Items<'s>) -> Expr<'s> {
        let mut rest = Vec::new();
        while let Some(next) = items.next.as_ref().filter(|_| self.too_deep_at.is_none()) {
            if !items.skipped && rest.is_empty() {
                self.recover(missing_operator(self.source, span_of(next)));
            }
            rest.push(self.operation(items, None));
        }
        joined(first, rest)
    }

    /// Takes the next item, and moves on past any unexpected text.
    pub fn advance(&mut self, items: &mut Items<'s>) -> Option<Pair<'s, Rule>> {
        let taken = items.next.take();
        (items.operator, items.skipped) = (None, false);
        for pair in items.pairs.by_ref() {
            match pair.as_rule() {
                Rule::unexpected | Rule::comment => {
                    self.unexpected(&pair);
                    items.skipped = true;
                    continue;
                }
                Rule::operator => items.operator = Some(self.operator(span_of(&pair))),
                _ => {}
            }
            items.next = Some(pair);
            break;
        }
        taken
    }

    /// An operand, with the operators after it that bind tighter than `above`.
    fn operation(&mut self, items: &mut Items<'s>, above: Option<Precedence>) -> Expr<'s> {
        let mut left = self.operand(items);
        while let Some(level) =
            items.operator.map(Operator::precedence).filter(|&level| Some(level) > above)
        {
            left = self.chain(left, items, level);
        }
        left
    }

    fn chain(&mut self, first: Expr<'s>, items: &mut Items<'s>, level: Precedence) -> Expr<'s> {
        let mut links = Vec::new();
        while let Some(operator) = items.operator.filter(|operator| operator.precedence() == level)
        {
            let span = self.advance(items).as_ref().map(span_of).unwrap_or_default();
            links.push(Link { operator, span, operand: self.operation(items, Some(level)) });
        }
        self.finish_chain(first, links, level)
    }

    fn finish_chain(
        &mut self,
        first: Expr<'s>,
        links: Vec<Link<'s>>,
        level: Precedence,
    ) -> Expr<'s> {
        let Some(last) = links.last() else { return first };
        self.check_bare_if(&last.operand);
        if level == Precedence::Comparison && links.len() > 1 {
            return self.chained_comparison(first, links);
        }
        let span = first.span.to(last.operand.span);
        Expr::new(ExprKind::Chain(Box::new(first), links), span)
    }

    #[cold]
    fn chained_comparison(&mut self, first: Expr<'s>, links: Vec<Link<'s>>) -> Expr<'s> {
        if let [left, right, ..] = &links[..] {
            let middle = left.operand.span;
            let help = "join two comparisons with `and`";
            let found = Diagnostic::new(
                &codes::CHAINED_COMPARISON,
                left.span.to(right.span),
                "comparisons cannot be chained",
                help,
            );
            self.report(
                found.fix(Span::at(middle.end), format!(" and {}", middle.of(self.source))),
            );
        }
        joined(first, links.into_iter().map(|link| link.operand).collect())
    }

    pub fn check_bare_if(&mut self, operand: &Expr<'s>) {
        if matches!(operand.kind, ExprKind::If(..)) {
            let (message, help) =
                ("an `if` used as an operand needs parentheses", "write `(if … then … else …)`");
            let found = Diagnostic::new(&codes::NEEDS_PARENTHESES, operand.span, message, help);
            self.report(found.replace_with(format!("({})", operand.span.of(self.source))));
        }
    }

    pub fn operand(&mut self, items: &mut Items<'s>) -> Expr<'s> {
        // After another sign or unexpected text, the grammar takes a minus for the operator.
        let is_sign = items.operator == Some(Operator::Subtract);
        let Some(pair) =
            (items.operator.is_none() || is_sign).then(|| self.advance(items)).flatten()
        else {
            return self.missing_operand(items);
        };
        let span = span_of(&pair);
        match pair.as_rule() {
            Rule::parentheses => self.nested(span, |this| this.group(pair)),
            Rule::conditional => self.nested(span, |this| this.conditional(pair)),
            Rule::word => self.word(span, items),
            Rule::sign | Rule::operator => self.nested(span, |this| this.signed(span, items)),
            rule => self.leaf(rule, span),
        }
    }

    fn signed(&mut self, sign: Span, items: &mut Items<'s>) -> Expr<'s> {
        // The only Integer whose digits alone are too large.
        let digits = items.next.as_ref().map(|next| next.as_str().trim_start_matches('0'));
        if sign.of(self.source) == "-" && digits == Some("9223372036854775808") {
            let end = self.advance(items).as_ref().map_or(sign, span_of);
            return Expr::new(ExprKind::Integer(i64::MIN), sign.to(end));
        }
        let operand = self.operand(items);
        let span = sign.to(operand.span);
        self.check_bare_if(&operand);
        match sign.of(self.source) {
            "-" => Expr::new(ExprKind::Negate(Box::new(operand)), span),
            _ => self.foreign_sign(sign, operand),
        }
    }

    #[cold]
    fn missing_operand(&mut self, items: &Items<'s>) -> Expr<'s> {
        let at = items.next.as_ref().map_or(items.end, |next| next.as_span().start());
        if !items.skipped {
            let before = self.source[..at].trim_ascii_end();
            let (message, help) = match (&items.next, before.split_ascii_whitespace().next_back()) {
                (Some(next), _) => (
                    format!("a value is missing before {}", quoted(next.as_str())),
                    "add the value, or remove the operator",
                ),
                (None, Some(last)) => {
                    (format!("a value is missing after {}", quoted(last)), "add the value")
                }
                (None, None) => (
                    "a value is missing".to_owned(),
                    "write one, such as `[%CurrentDateTime%]` or `empty`",
                ),
            };
            let span = items.next.as_ref().map_or(Span::at(before.len()), span_of);
            let found = Diagnostic::new(&codes::MISSING_VALUE, span, message, help);
            if items.next.is_none() { self.recover(found) } else { self.report(found) }
        }
        Expr::error(Span::at(at))
    }
}

fn missing_operator(source: &str, next: Span) -> Diagnostic {
    let text = next.of(source);
    let message = format!("nothing joins {} to what comes before it", quoted(text));
    let help = match text.to_ascii_lowercase().as_str() {
        "elseif" | "elsif" | "elif" => "write `else if`",
        "end" | "endif" => "an `if` ends with the value after its `else`",
        "is" | "in" | "like" => "compare with `=` or `!=`, or use a function such as `contains`",
        _ if source[..next.start].ends_with('\'') => "a quote inside a string is written `''`",
        _ => "put an operator, a comma, `then` or `else` between them",
    };
    Diagnostic::new(&codes::MISSING_OPERATOR, next, message, help)
}

/// `first` alone, or an error that holds it and the `rest`.
pub(super) fn joined<'s>(first: Expr<'s>, mut rest: Vec<Expr<'s>>) -> Expr<'s> {
    let Some(span) = rest.last().map(|last| first.span.to(last.span)) else { return first };
    rest.insert(0, first);
    Expr::new(ExprKind::Error(rest), span)
}
