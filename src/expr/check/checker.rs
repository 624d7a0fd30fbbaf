//! The walk over a tree that infers and settles its types.

use super::codes;
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::expr::schema::Type;
use crate::expr::scope::Scope;
use crate::expr::syntax::{self, Branch, Expr, ExprKind, Kinds};

/// A checked expression.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis<'s> {
    /// The tree with its types. Its own `ty` is the expression's.
    pub tree: Expr<'s>,
    /// Every error and warning, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl Analysis<'_> {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// What becomes of a value whose type nothing fixes.
pub(crate) enum Untyped<'a> {
    /// It stays unknown. That is enough for validating.
    Trust,
    /// It is an error that asks for a declaration.
    Refuse,
    /// A sample context, asked for each such path in turn, narrows it; then the likeliest type is
    /// taken.
    Sample(&'a mut dyn FnMut(&[&str]) -> Kinds),
}

pub(super) struct Checker<'c, 'u, 's> {
    pub source: &'s str,
    pub scope: &'c Scope,
    pub untyped: Untyped<'u>,
    pub diagnostics: Vec<Diagnostic>,
    /// Held back, as any other error may be why these have no type.
    pub undeclared: Vec<Diagnostic>,
    pub most_diagnostics: usize,
}

/// Parses and checks `source` for a place that expects a type.
pub(crate) fn check<'s>(
    source: &'s str,
    expected: &Type,
    scope: &Scope,
    untyped: Untyped<'_>,
) -> Analysis<'s> {
    let limits = &scope.settings.limits;
    let syntax::Parse { mut tree, diagnostics } = syntax::parse(source, limits);
    let most_diagnostics = limits.diagnostics.max(1);
    let mut checker =
        Checker { source, scope, untyped, diagnostics, undeclared: Vec::new(), most_diagnostics };
    checker.infer(&mut tree);
    checker.result(&mut tree, expected);
    let mut diagnostics =
        if checker.diagnostics.is_empty() { checker.undeclared } else { checker.diagnostics };
    diagnostics.sort_by_key(|found| found.span.start);
    Analysis { tree, diagnostics }
}

/// The types that a node has or may take.
pub(super) fn kinds(expr: &Expr<'_>) -> Kinds {
    if is_open(expr) { expr.open } else { Kinds::of(&expr.ty) }
}

/// The types as which a node can serve: an Integer is a Decimal too.
pub(super) fn serves_as(expr: &Expr<'_>) -> Kinds {
    kinds(expr) | Kinds::DECIMAL.when(kinds(expr).meets(Kinds::INTEGER))
}

pub(super) fn is_open(expr: &Expr<'_>) -> bool {
    matches!(expr.ty, Type::Unknown)
}

/// What the parts of a node say about its type.
pub(super) enum Inferred {
    Known(Type),
    Open(Kinds),
}

/// After an error, or on trust, a node may be anything.
pub(super) const ANYTHING: Inferred = Inferred::Open(Kinds::ALL);

impl From<Type> for Inferred {
    fn from(ty: Type) -> Self {
        if ty == Type::Unknown { ANYTHING } else { Self::Known(ty) }
    }
}

impl<'s> Checker<'_, '_, 's> {
    /// Reports an error. Finding its suggestion can be slow, so past the limit that is not done.
    #[cold]
    pub(super) fn report(&mut self, diagnostic: impl FnOnce(&Self) -> Diagnostic) {
        if self.diagnostics.len() < self.most_diagnostics {
            let found = diagnostic(self);
            // A word that the parser has complained of, or a part of one, is not reported again.
            let explains = |earlier: &Diagnostic| {
                [&syntax::codes::MISSING_OPERATOR, &syntax::codes::UNEXPECTED_TEXT]
                    .contains(&earlier.code)
                    && found.span.touches(earlier.span.start)
                    && earlier.span.of(self.source).starts_with(char::is_alphabetic)
            };
            if !self.diagnostics.iter().any(explains) {
                self.diagnostics.push(found);
            }
        }
    }

    pub(super) fn text(&self, expr: &Expr<'_>) -> &'s str {
        expr.span.of(self.source)
    }

    pub(super) fn infer(&mut self, expr: &mut Expr<'s>) {
        let span = expr.span;
        let inferred = match &mut expr.kind {
            ExprKind::Call(call) => self.call(call, span),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::If(branches, otherwise) => self.conditional(branches, otherwise),
            ExprKind::Negate(operand) => self.negation(operand),
            ExprKind::Not(operand) => self.condition(operand, "`not`"),
            ExprKind::Group(inner) => {
                self.infer(inner);
                if is_open(inner) {
                    Inferred::Open(inner.open)
                } else {
                    Inferred::Known(inner.ty.clone())
                }
            }
            ExprKind::Error(parts) => {
                parts.iter_mut().for_each(|part| self.infer(part));
                ANYTHING
            }
            leaf => self.leaf(leaf, span),
        };
        self.assign(expr, inferred);
    }

    fn assign(&mut self, expr: &mut Expr<'s>, inferred: Inferred) {
        match inferred {
            Inferred::Known(ty) => expr.ty = ty,
            Inferred::Open(kinds) => {
                expr.open = kinds;
                if let Some(only) = kinds.only() {
                    self.settle(expr, &only);
                }
            }
        }
    }

    pub(super) fn fits(&self, expr: &Expr<'_>, wanted: &Type) -> bool {
        if is_open(expr) {
            serves_as(expr).meets(Kinds::of(wanted))
        } else {
            self.scope.schema.accepts(wanted, &expr.ty)
        }
    }

    /// Settles a node on the type that `user` needs, or reports that it cannot have it.
    pub(super) fn expect(&mut self, expr: &mut Expr<'s>, wanted: &Type, user: &str) {
        if self.fits(expr, wanted) {
            self.settle(expr, wanted);
        } else {
            self.report(|this| this.mismatch(expr, wanted, user));
        }
    }

    fn result(&mut self, tree: &mut Expr<'s>, expected: &Type) {
        // Without a description of it, a name in the expected type may be an enumeration as well.
        let expected = match (expected, &tree.ty) {
            (Type::Object(name), Type::Enumeration(found)) if name == found => return,
            (Type::Object(name), Type::Unknown)
                if !tree.open.meets(Kinds::OBJECT) && self.scope.schema.trusts(name) =>
            {
                &Type::Enumeration(name.clone())
            }
            _ => expected,
        };
        if *expected == Type::Unknown {
            self.settle(tree, expected)
        } else {
            self.expect(tree, expected, "this place")
        }
    }

    fn condition(&mut self, expr: &mut Expr<'s>, user: &str) -> Inferred {
        self.infer(expr);
        self.expect(expr, &Type::Boolean, user);
        Inferred::Known(Type::Boolean)
    }

    /// Gives an open node a type that it fits, and its open parts the types that follow from that.
    pub(super) fn settle(&mut self, expr: &mut Expr<'s>, wanted: &Type) {
        if !is_open(expr) {
            return;
        }
        let ty = match wanted {
            Type::Unknown => return self.leave_open(expr),
            Type::Decimal if !expr.open.meets(Kinds::DECIMAL) => &Type::Integer,
            _ => wanted,
        };
        match &mut expr.kind {
            ExprKind::Group(inner) | ExprKind::Negate(inner) => self.settle(inner, ty),
            ExprKind::If(branches, otherwise) => {
                values(branches, otherwise).for_each(|value| self.settle(value, ty))
            }
            ExprKind::Chain(first, links) => self.settle_arithmetic(first, links, ty),
            ExprKind::Call(call) => self.settle_call(call, ty),
            _ => {}
        }
        expr.ty = ty.clone();
    }

    /// Deals with an open node whose use does not fix its type.
    fn leave_open(&mut self, expr: &mut Expr<'s>) {
        if let Some(ty) = self.guess(expr.open, expr) {
            self.settle(expr, &ty);
        }
    }

    /// One of several possible types for `expr`, if this run may choose.
    pub(super) fn guess(&mut self, kinds: Kinds, expr: &Expr<'s>) -> Option<Type> {
        match self.untyped {
            Untyped::Sample(_) => return kinds.types().next(),
            Untyped::Refuse if self.undeclared.len() < self.most_diagnostics => {
                self.ask_to_declare(expr)
            }
            _ => {}
        }
        None
    }

    #[cold]
    fn ask_to_declare(&mut self, expr: &Expr<'s>) {
        let is_read = |part: &&Expr<'_>| {
            is_open(part) && matches!(part.kind, ExprKind::Path(_) | ExprKind::Constant(_))
        };
        let read = expr.descendants().find(is_read).unwrap_or(expr);
        let help = match &read.kind {
            ExprKind::Path(steps) if steps.len() > 1 => {
                format!("declare the member {} in a schema", quoted(steps[steps.len() - 1].name))
            }
            _ => format!("declare {} in a schema", quoted(self.text(read))),
        };
        let message =
            format!("the type of {} does not follow from its use", quoted(self.text(read)));
        self.undeclared.push(Diagnostic::new(&codes::UNDECLARED_TYPE, read.span, message, help));
    }

    fn conditional(&mut self, branches: &mut [Branch<'s>], otherwise: &mut Expr<'s>) -> Inferred {
        for Branch { condition, value } in branches.iter_mut() {
            self.condition(condition, "`if`");
            self.infer(value);
        }
        self.infer(otherwise);
        self.join_branches(branches, otherwise)
    }

    fn join_branches(&mut self, branches: &mut [Branch<'s>], otherwise: &mut Expr<'s>) -> Inferred {
        let (mut known, mut possible, mut any_open) = (Type::Empty, Kinds::ALL, false);
        let mut first_typed: Option<&Expr<'s>> = None;
        for value in values(branches, otherwise).filter(|value| value.ty != Type::Empty) {
            possible = possible & serves_as(value);
            any_open |= is_open(value);
            let joined =
                if is_open(value) { Some(known) } else { self.scope.common_type(known, &value.ty) };
            match joined.filter(|_| possible != Kinds::NONE) {
                Some(joined) => known = joined,
                None => {
                    self.report(|this| this.branches_differ(first_typed.unwrap_or(value), value));
                    return ANYTHING;
                }
            }
            if first_typed.is_none_or(|first| kinds(first) == Kinds::ALL) {
                first_typed = Some(value);
            }
        }
        if any_open && matches!(known, Type::Empty | Type::Integer) {
            return Inferred::Open(possible);
        }
        values(branches, otherwise).for_each(|value| self.settle(value, &known));
        Inferred::Known(known)
    }
}

fn values<'e, 's>(
    branches: &'e mut [Branch<'s>],
    otherwise: &'e mut Expr<'s>,
) -> impl Iterator<Item = &'e mut Expr<'s>> {
    branches.iter_mut().map(|branch| &mut branch.value).chain([otherwise])
}
