//! The nodes of the operators. A chain is one loop, however long it is.

use std::cmp::Ordering;

use super::lower::Lowering;
use super::numerals::{self, ambiguous_start, is_guessed};
use crate::base::decimal::{Decimal, NumberError, Operation, Rounding};
use crate::base::diagnostic::Span;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::expr::context::Want;
use crate::expr::nodes::{
    AnyNode, AnyOperand, Frame, Node, Operand, Stop, ToText, Typed, for_any_type,
};
use crate::expr::schema::Type;
use crate::expr::syntax::{Expr, Link, Operator, Precedence, operands};

const LIKELY_BYTES_IN_A_PART: usize = 8;

impl Lowering<'_> {
    pub fn negation(&mut self, operand: &Expr<'_>, span: Span) -> AnyNode {
        let zero = AnyOperand { node: AnyNode::Integer(Node::Const(0)), span };
        let subtracted = vec![(Operator::Subtract, self.lower(operand))];
        self.operations(zero, subtracted, &operand.ty).node
    }

    pub fn chain<'s>(&mut self, first: &Expr<'s>, links: &[Link<'s>]) -> AnyNode {
        let Some(link) = links.first() else { return self.lower(first).node };
        match link.operator.precedence() {
            Precedence::Or => self.logic(first, links, true),
            Precedence::And => self.logic(first, links, false),
            Precedence::Comparison => self.comparison(first, link.operator, &link.operand),
            Precedence::Sum | Precedence::Product => self.arithmetic(first, links).node,
        }
    }

    fn comparison(&mut self, left: &Expr<'_>, operator: Operator, right: &Expr<'_>) -> AnyNode {
        let wants_equal = operator == Operator::Equal;
        let (typed, other) = if left.ty == Type::Empty { (right, left) } else { (left, right) };
        if other.ty == Type::Empty {
            return self.emptiness(typed, other, wants_equal);
        }
        let ty = if right.ty == Type::Decimal { &right.ty } else { &left.ty };
        let is_ambiguous = is_guessed(left) && is_guessed(right);
        let (left, right) = (self.lower(left), self.lower(right));
        if is_ambiguous {
            return numerals::comparison(left, right, move |order| operator.holds(order)).into();
        }
        let is_fixed = left.node.is_constant() && right.node.is_constant();
        self.fold(compare(left, operator, right, ty).into(), is_fixed)
    }

    /// `value = empty` or `value != empty`, where `nothing` is the side that is always empty.
    fn emptiness(&mut self, value: &Expr<'_>, nothing: &Expr<'_>, wants_empty: bool) -> AnyNode {
        let is_plain = matches!(
            value.ty,
            Type::Boolean
                | Type::Integer
                | Type::Decimal
                | Type::String
                | Type::DateTime
                | Type::Enumeration(_)
        );
        let (value, ty) = match (!is_plain).then(|| self.slot(value, Want::Presence)).flatten() {
            Some(slot) => (AnyNode::Boolean(Node::Slot(slot)), &Type::Boolean),
            None => (self.lower(value).node, &value.ty),
        };
        let is_fixed = value.is_constant();
        let test = self.fold(
            for_any_type!(ty, T => is_empty::<T>(T::node(value), wants_empty)).into(),
            is_fixed,
        );
        match self.lower(nothing).node {
            AnyNode::Empty => test,
            // An `if` whose every branch is `empty` can still fail in a condition.
            nothing => {
                let test = bool::node(test);
                Node::write(move |frame, out| {
                    nothing.value(frame).map_err(Stop::from).and_then(|_| test.put(frame, out))
                })
                .into()
            }
        }
    }

    /// A sum or a product. Its type can widen as it goes, from Integer to Decimal to String.
    fn arithmetic<'s>(&mut self, first: &Expr<'s>, links: &[Link<'s>]) -> AnyOperand {
        let operands = operands(first, links);
        let (mut so_far, mut ty, links) = match ambiguous_start(operands.clone()) {
            Some((count @ 2.., numbers)) => {
                let sum = numbers.checked_sub(1).map(|end| self.arithmetic(first, &links[..end]));
                let texts = operands.take(count).skip(numbers).map(|operand| self.lower(operand));
                let span = first.span.to(links[count - 2].operand.span);
                let node = numerals::join(sum.into_iter().chain(texts).collect(), span);
                (AnyOperand { node, span }, &Type::String, &links[count - 1..])
            }
            _ => (self.lower(first), &first.ty, links),
        };
        let mut pending = Vec::with_capacity(links.len());
        for Link { operator, operand, .. } in links {
            let widened = match (ty, &operand.ty) {
                (Type::String, _) | (_, Type::String) => &Type::String,
                (Type::Integer, Type::Integer) if *operator != Operator::Divide => &Type::Integer,
                _ => &Type::Decimal,
            };
            if widened != ty && !pending.is_empty() {
                so_far = self.operations(so_far, std::mem::take(&mut pending), ty);
            }
            ty = widened;
            pending.push((*operator, self.lower(operand)));
        }
        if pending.is_empty() { so_far } else { self.operations(so_far, pending, ty) }
    }

    /// Operations whose results all have one type.
    fn operations(
        &self,
        first: AnyOperand,
        rest: Vec<(Operator, AnyOperand)>,
        ty: &Type,
    ) -> AnyOperand {
        let span = rest.last().map_or(first.span, |(_, last)| first.span.to(last.span));
        let is_fixed =
            first.node.is_constant() && rest.iter().all(|(_, operand)| operand.node.is_constant());
        let rounding = self.scope.settings.rounding;
        let node = match ty {
            Type::Integer => calculation::<i64>(first, rest, rounding),
            Type::Decimal => calculation::<Decimal>(first, rest, rounding),
            _ => {
                let rest = rest.into_iter().map(|(_, part)| part.node);
                concatenation(std::iter::once(first.node).chain(rest).collect(), span)
            }
        };
        AnyOperand { node: self.fold(node, is_fixed), span }
    }
}

fn is_empty<T: Typed>(value: Node<T>, wants_empty: bool) -> Node<bool> {
    Node::run(move |frame| {
        Ok(value.optional(frame, &mut T::default())?.is_none_or(T::counts_as_empty) == wants_empty)
    })
}

fn compare(left: AnyOperand, operator: Operator, right: AnyOperand, ty: &Type) -> Node<bool> {
    if matches!(operator, Operator::Equal | Operator::NotEqual) {
        return for_any_type!(ty, T => equality::<T>(left, right, operator == Operator::Equal));
    }
    let holds = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| operator.holds(it));
    match ty {
        Type::Integer => ordering(left, right, holds, i64::cmp),
        Type::Decimal => ordering(left, right, holds, Decimal::cmp),
        Type::DateTime => ordering(left, right, holds, Instant::cmp),
        _ => ordering(left, right, holds, |left: &Text, right: &Text| {
            left.encode_utf16().cmp(right.encode_utf16())
        }),
    }
}

/// A test of two values. Most are of a member and a constant, which `holds` gets with no call and
/// nothing to drop. `in_general` deals with all else, out of their way.
fn test<T: Typed>(
    left: AnyOperand,
    right: AnyOperand,
    holds: impl Fn(&T, &T) -> bool + Copy + Send + Sync + 'static,
    in_general: impl Fn(&[Operand<T>; 2], &Frame<'_>) -> Result<bool, Stop> + Send + Sync + 'static,
) -> Node<bool> {
    #[inline(never)]
    fn out_of_line<T>(
        run: &impl Fn(&T, &Frame<'_>) -> Result<bool, Stop>,
        sides: &T,
        frame: &Frame<'_>,
        out: &mut bool,
    ) -> Result<(), Stop> {
        run(sides, frame).map(|outcome| *out = outcome)
    }
    let sides = [left.typed::<T>(), right.typed::<T>()];
    Node::write(move |frame, out| {
        let (Some(left), Some(right)) = (sides[0].node.peek(frame), sides[1].node.peek(frame))
        else {
            return out_of_line(&in_general, &sides, frame, out);
        };
        *out = holds(left, right);
        Ok(())
    })
}

fn equality<T: Typed>(left: AnyOperand, right: AnyOperand, wants_equal: bool) -> Node<bool> {
    let holds = move |left: &T, right: &T| (left == right) == wants_equal;
    test(left, right, holds, move |[left, right], frame| {
        let (spare, other_spare) = (&mut T::default(), &mut T::default());
        let left = left.node.optional(frame, spare)?;
        Ok((left == right.node.optional(frame, other_spare)?) == wants_equal)
    })
}

fn ordering<T: Typed>(
    left: AnyOperand,
    right: AnyOperand,
    accepted: [bool; 3],
    order: impl Fn(&T, &T) -> Ordering + Copy + Send + Sync + 'static,
) -> Node<bool> {
    let holds = move |left: &T, right: &T| accepted[(order(left, right) as i8 + 1) as usize];
    test(left, right, holds, move |[left, right], frame| {
        Ok(holds(
            left.required(frame, &mut T::default())?,
            right.required(frame, &mut T::default())?,
        ))
    })
}

trait Number: Typed {
    fn apply(&mut self, operation: Operation, other: &Self, frame: &Frame<'_>) -> Result<(), Stop>;
}

impl Number for i64 {
    #[inline]
    fn apply(&mut self, operation: Operation, &other: &Self, _: &Frame<'_>) -> Result<(), Stop> {
        let result = match operation {
            Operation::Add => self.checked_add(other),
            Operation::Subtract => self.checked_sub(other),
            Operation::Multiply => self.checked_mul(other),
            // Division gives a Decimal, so this is `mod`.
            _ if other == 0 => return Err(NumberError::DivisionByZero.into()),
            _ => Some(self.wrapping_rem(other)),
        };
        result.map(|result| *self = result).ok_or_else(Stop::overflow)
    }
}

impl Number for Decimal {
    #[inline]
    fn apply(&mut self, operation: Operation, other: &Self, frame: &Frame<'_>) -> Result<(), Stop> {
        Ok(self.apply(operation, other, &frame.budget)?)
    }
}

fn calculation<T: Number>(
    first: AnyOperand,
    rest: Vec<(Operator, AnyOperand)>,
    rounding: Rounding,
) -> AnyNode {
    let operation = |operator: Operator| match operator {
        Operator::Add => Operation::Add,
        Operator::Subtract => Operation::Subtract,
        Operator::Multiply => Operation::Multiply,
        Operator::Divide => Operation::Divide(rounding),
        _ => Operation::Remainder,
    };
    let first = first.typed::<T>();
    let rest: Vec<(Operation, Operand<T>)> = rest
        .into_iter()
        .map(|(operator, operand)| (operation(operator), operand.typed()))
        .collect();
    Node::write(move |frame, result: &mut T| {
        first.node.put(frame, result).map_err(|stop| stop.required_at(&first.span))?;
        for (operation, operand) in &rest {
            result
                .apply(*operation, operand.required(frame, &mut T::default())?, frame)
                .map_err(|stop| stop.at(first.span.to(operand.span)))?;
        }
        Ok(())
    })
    .into()
}

/// Joins strings and numbers. An empty part adds nothing.
fn concatenation(mut parts: Vec<AnyNode>, span: Span) -> AnyNode {
    #[inline(never)]
    fn append<T: ToText>(part: &Node<T>, frame: &Frame<'_>, out: &mut Text) -> Result<(), Stop> {
        part.optional(frame, &mut T::default())?.map_or(Ok(()), |value| value.append_to(frame, out))
    }
    parts.retain(|part| !matches!(part, AnyNode::Empty));
    // Growing past the inline bytes costs a copy, which room for the likely length spares.
    let literal = |part: &AnyNode| {
        if let AnyNode::String(Node::Const(text)) = part {
            text.len()
        } else {
            LIKELY_BYTES_IN_A_PART
        }
    };
    let likely: usize = parts.iter().map(literal).sum();
    Node::write(move |frame, text: &mut Text| {
        if likely > size_of::<Text>() {
            *text = Text::with_capacity(2 * likely);
        }
        for part in &parts {
            if let AnyNode::String(part) = part
                && let Some(short) = part.peek(frame)
            {
                text.push_str(short);
                continue;
            }
            match part {
                AnyNode::Integer(part) => append(part, frame, text),
                AnyNode::Decimal(part) => append(part, frame, text),
                AnyNode::String(part) => append(part, frame, text),
                _ => Err(Stop::internal()),
            }
            .map_err(|stop| stop.at(span))?;
        }
        frame.allow_string(text.len()).map_err(|stop| stop.at(span))
    })
    .into()
}
