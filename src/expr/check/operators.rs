//! The types that operators take and give.

use super::checker::{ANYTHING, Checker, Inferred, is_open, kinds, serves_as};
use crate::expr::schema::Type;
use crate::expr::syntax::{Expr, ExprKind, Kinds, Link, Operator, Precedence};

impl<'s> Checker<'_, '_, 's> {
    pub(super) fn chain(&mut self, first: &mut Expr<'s>, links: &mut [Link<'s>]) -> Inferred {
        self.infer(first);
        for link in links.iter_mut() {
            self.infer(&mut link.operand);
        }
        let Some(link) = links.first_mut() else { return ANYTHING };
        match link.operator.precedence() {
            Precedence::Sum | Precedence::Product => return self.arithmetic(first, links),
            Precedence::Comparison => self.comparison(first, link),
            level => {
                let user = if level == Precedence::And { "`and`" } else { "`or`" };
                operands_mut(first, links)
                    .for_each(|operand| self.expect(operand, &Type::Boolean, user));
            }
        }
        Inferred::Known(Type::Boolean)
    }

    pub(super) fn negation(&mut self, operand: &mut Expr<'s>) -> Inferred {
        self.infer(operand);
        if kinds(operand).meets(Kinds::NUMBER) {
            return Inferred::Open(kinds(operand) & Kinds::NUMBER);
        }
        self.report(|this| this.bad_operand(operand, Operator::Subtract, None));
        ANYTHING
    }

    fn arithmetic(&mut self, first: &Expr<'s>, links: &[Link<'s>]) -> Inferred {
        let (mut left, mut left_span, mut is_sound) = (kinds(first), first.span, true);
        for (index, Link { operator, operand, .. }) in links.iter().enumerate() {
            let taken = Kinds::NUMBER | Kinds::STRING.when(*operator == Operator::Add);
            let (one, other) = (left & taken, kinds(operand) & taken);
            left = if one == Kinds::NONE || other == Kinds::NONE {
                let so_far = Expr { ty: Type::String, ..Expr::error(left_span) };
                let so_far = if index == 0 { first } else { &so_far };
                let (wrong, beside) =
                    if one == Kinds::NONE { (so_far, kinds(operand)) } else { (operand, left) };
                self.report(|this| this.bad_operand(wrong, *operator, Some(beside)));
                is_sound = false;
                Kinds::ALL
            } else {
                let divides = *operator == Operator::Divide;
                let both = |kind: Kinds| one.meets(kind) && other.meets(kind);
                Kinds::INTEGER.when(both(Kinds::INTEGER) && !divides)
                    | Kinds::DECIMAL.when(
                        both(Kinds::NUMBER) && (divides || (one | other).meets(Kinds::DECIMAL)),
                    )
                    | (one | other) & Kinds::STRING
            };
            left_span = left_span.to(operand.span);
        }
        if is_sound { Inferred::Open(left) } else { ANYTHING }
    }

    /// Passes a sum's or a product's type down. Reading an Integer as a Decimal changes no result.
    pub(super) fn settle_arithmetic(
        &mut self,
        first: &mut Expr<'s>,
        links: &mut [Link<'s>],
        ty: &Type,
    ) {
        let numbers = links
            .iter()
            .rposition(|link| link.operator != Operator::Add)
            .map_or(0, |last| last + 2);
        for (index, operand) in operands_mut(first, links).enumerate() {
            let is_number =
                *ty == Type::String && (index < numbers || !kinds(operand).meets(Kinds::STRING));
            self.settle(operand, if is_number { &Type::Decimal } else { ty });
        }
    }

    fn comparison(&mut self, left: &mut Expr<'s>, link: &mut Link<'s>) {
        let is_equality = matches!(link.operator, Operator::Equal | Operator::NotEqual);
        let right = &mut link.operand;
        if is_equality && (left.ty == Type::Empty || right.ty == Type::Empty) {
            // Whether a value of the context is there can be told without its type.
            let needs_type = |side: &&mut Expr<'_>| {
                !matches!(side.ungrouped().kind, ExprKind::Path(_) | ExprKind::Constant(_))
            };
            return [left, right]
                .into_iter()
                .filter(needs_type)
                .for_each(|side| self.settle(side, &Type::Unknown));
        }
        let ordered = Kinds::NUMBER | Kinds::STRING | Kinds::DATE_TIME;
        let comparable = ordered
            | (Kinds::BOOLEAN | Kinds::ENUMERATION | Kinds::OBJECT | Kinds::LIST).when(is_equality);
        let both = serves_as(left) & serves_as(right);
        let shared = both & comparable;
        let enumerations_differ =
            shared == Kinds::ENUMERATION && !self.scope.schema.accepts(&left.ty, &right.ty);
        if shared == Kinds::NONE || enumerations_differ {
            return self.report(|this| this.incomparable(left, link, comparable));
        }
        let ty = match [&left.ty, &right.ty].into_iter().find(|ty| **ty != Type::Unknown) {
            _ if !is_open(left) && !is_open(right) => return,
            _ if shared & Kinds::NUMBER == shared => Some(Type::Decimal),
            Some(known) => Some(known.clone()),
            None if !is_equality && both.meets(Kinds::DATE_LIKE) => Some(Type::DateTime),
            None => shared.only().or_else(|| self.guess(shared, left)),
        };
        if let Some(ty) = ty {
            self.settle(left, &ty);
            self.settle(right, &ty);
        }
    }
}

fn operands_mut<'e, 's>(
    first: &'e mut Expr<'s>,
    links: &'e mut [Link<'s>],
) -> impl Iterator<Item = &'e mut Expr<'s>> {
    std::iter::once(first).chain(links.iter_mut().map(|link| &mut link.operand))
}
