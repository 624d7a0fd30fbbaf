//! The tree of an expression. Chains are flat lists, so only real nesting makes it deep.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::kinds::Kinds;
use crate::base::decimal::Decimal;
use crate::base::diagnostic::Span;
use crate::expr::schema::Type;

/// A node of the tree. It prints back to source with [`Display`](std::fmt::Display).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Expr<'s> {
    /// What it is.
    #[doc(hidden)]
    pub kind: ExprKind<'s>,
    /// Where it stands in the source.
    pub span: Span,
    /// Its type: [`Type::Unknown`] before checking, and where nothing fixes it.
    pub ty: Type,
    /// The types that it may still take while `ty` is unknown.
    pub(crate) open: Kinds,
}

/// The forms of expression.
#[derive(Clone, Debug)]
pub enum ExprKind<'s> {
    /// `true` or `false`.
    Boolean(bool),
    /// `42`.
    Integer(i64),
    /// `0.5`.
    Decimal(Decimal),
    /// `'isn''t'`, with its quotes resolved.
    String(Cow<'s, str>),
    /// `empty`.
    Empty,
    /// `[%CurrentDateTime%]`, without its brackets.
    Token(&'s str),
    /// `@Sales.GraceDays`, without the `@`.
    Constant(&'s str),
    /// `Sales.Status.Paid`. The checker refuses any bare name that is no enumeration value.
    Name(&'s str),
    /// `$Order/Sales.Order_Customer/Sales.Customer/Name`: the variable, then each step.
    Path(Vec<Step<'s>>),
    /// `addDays($d, 2)`.
    Call(Call<'s>),
    /// `-x`.
    Negate(Box<Expr<'s>>),
    /// `not(x)`.
    Not(Box<Expr<'s>>),
    /// `(x)`.
    Group(Box<Expr<'s>>),
    /// A first operand, and one or more operators of the same [`Precedence`], left to right.
    Chain(Box<Expr<'s>>, Vec<Link<'s>>),
    /// `if … then …`, any number of `else if … then …`, and the last `else`.
    If(Vec<Branch<'s>>, Box<Expr<'s>>),
    /// Missing or mistaken text, with the sound parts that were found in it.
    Error(Vec<Expr<'s>>),
}

/// One name in a path.
#[derive(Clone, Debug)]
pub struct Step<'s> {
    /// The name, without `$` or `/`. It is empty where it has yet to be typed.
    pub name: &'s str,
    /// Where it stands, with the `$` of a variable.
    pub span: Span,
    /// The type of the path up to here, as far as the schema or the context tells.
    pub ty: Type,
    /// Its key in a context, once checked. The entity after an association has none.
    pub key: Option<&'s str>,
}

/// A call of a function.
#[derive(Clone, Debug)]
pub struct Call<'s> {
    /// The function's name, with which the node's span starts.
    pub name: &'s str,
    /// Its arguments.
    pub arguments: Vec<Expr<'s>>,
    /// Which of the function's signatures applies, once checked.
    pub signature: Option<usize>,
}

/// An operator in a chain, and its right operand.
#[derive(Clone, Debug)]
pub struct Link<'s> {
    /// The operator.
    pub operator: Operator,
    /// Where the operator stands.
    pub span: Span,
    /// Its right operand.
    pub operand: Expr<'s>,
}

/// The operands of a chain, left to right.
pub(crate) fn operands<'e, 's>(
    first: &'e Expr<'s>,
    links: &'e [Link<'s>],
) -> impl Iterator<Item = &'e Expr<'s>> + Clone {
    std::iter::once(first).chain(links.iter().map(|link| &link.operand))
}

/// A condition, and the value when it is the first to hold.
#[derive(Clone, Debug)]
pub struct Branch<'s> {
    /// What follows `if`.
    pub condition: Expr<'s>,
    /// What follows `then`.
    pub value: Expr<'s>,
}

/// The binary operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `or`.
    Or,
    /// `and`.
    And,
    /// `=`.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `<=`.
    LessOrEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterOrEqual,
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `div` or `:`.
    Divide,
    /// `mod`.
    Modulo,
}

/// How tightly operators bind, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    /// `or`.
    Or,
    /// `and`.
    And,
    /// `=`, `!=`, `<`, `<=`, `>` and `>=`, which do not chain.
    Comparison,
    /// `+` and `-`.
    Sum,
    /// `*`, `div`, `:` and `mod`.
    Product,
}

impl Operator {
    /// How tightly it binds.
    pub fn precedence(self) -> Precedence {
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Add | Self::Subtract => Precedence::Sum,
            Self::Multiply | Self::Divide | Self::Modulo => Precedence::Product,
            _ => Precedence::Comparison,
        }
    }

    /// Whether a comparison is true of two values in that order.
    pub(crate) fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
            Self::NotEqual => order.is_ne(),
            _ => order.is_eq(),
        }
    }

    /// How it is written.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Or => "or",
            Self::And => "and",
            Self::Equal => "=",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "div",
            Self::Modulo => "mod",
        }
    }
}

impl<'s> Expr<'s> {
    pub(crate) fn new(kind: ExprKind<'s>, span: Span) -> Self {
        Self { kind, span, ty: Type::Unknown, open: Kinds::NONE }
    }

    pub(crate) fn error(span: Span) -> Self {
        Self::new(ExprKind::Error(Vec::new()), span)
    }

    /// The expression inside any parentheses.
    pub fn ungrouped(&self) -> &Self {
        let mut expr = self;
        while let ExprKind::Group(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }

    /// Whether it spells out its own value.
    pub(crate) fn is_literal(&self) -> bool {
        use ExprKind::{Boolean, Decimal, Empty, Integer, Name, Negate, String};
        match &self.kind {
            Negate(number) => matches!(number.kind, Integer(_) | Decimal(_)),
            kind => {
                matches!(kind, Boolean(_) | Integer(_) | Decimal(_) | String(_) | Empty | Name(_))
            }
        }
    }

    /// The nodes directly below this one, in the order of the source.
    pub fn children(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Call(Call { arguments: parts, .. }) | ExprKind::Error(parts) => {
                parts.iter().collect()
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) | ExprKind::Group(inner) => vec![inner],
            ExprKind::Chain(first, links) => operands(first, links).collect(),
            ExprKind::If(branches, otherwise) => {
                let pairs = branches.iter().flat_map(|branch| [&branch.condition, &branch.value]);
                pairs.chain([&**otherwise]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// This node and all below it, each before its children.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }
}
