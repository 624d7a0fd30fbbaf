//! What can serve as a context.

use smallvec::SmallVec;

use super::binder::{Binder, Input, kinds_in};
use super::layout::Layout;
use crate::base::time::Zone;
use crate::expr::nodes::{EvalError, Fetch, codes};
use crate::expr::syntax::Kinds;
use crate::expr::value::Value;

/// The variables and constants of an evaluation.
///
/// | Context | Holds |
/// |---|---|
/// | [`Json`](crate::Json) | JSON text |
/// | [`Serde`](crate::Serde) | any struct or map that serde can serialize |
/// | [`serde_json::Value`] | parsed JSON. Its numbers have been through a float; [`Json`](crate::Json)'s have not. |
/// | [`Lazy`](crate::Lazy) | a [`Resolver`](crate::Resolver), asked for each member when the evaluation reaches it |
/// | [`Bound`] | the values that one expression reads, already converted: the fastest |
/// | `(first, second)` | the variables of both; where both have one, the second's |
/// | `()` | nothing |
pub trait Context {
    #[doc(hidden)]
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError>;

    #[doc(hidden)]
    #[inline]
    fn with_slots<T>(
        &self,
        layout: &Layout,
        zone: Zone,
        run: impl FnOnce(&[Value], Option<Fetch<'_>>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        let mut slots = SmallVec::<[Value; 8]>::new();
        layout.slots.iter().for_each(|_| slots.push(Value::Empty));
        self.fill(&mut Binder::new(layout, zone, &mut slots))?;
        run(&slots, None)
    }

    /// What each slot of a layout of `Want::Kinds` could be read as.
    #[doc(hidden)]
    fn survey(&self, layout: &Layout, zone: Zone) -> Result<SmallVec<[Kinds; 8]>, EvalError> {
        let mut slots: SmallVec<[Value; 8]> = layout.slots.iter().map(|_| Value::Empty).collect();
        self.fill(&mut Binder::new(layout, zone, &mut slots))?;
        Ok(slots.iter().map(kinds_in).collect())
    }
}

/// What one expression reads from a context, made by [`Expression::bind`](crate::Expression::bind).
#[derive(Clone, Debug)]
pub struct Bound {
    pub(super) layout: u64,
    pub(super) slots: Box<[Value]>,
}

impl Bound {
    pub(crate) fn new(
        context: &impl Context,
        layout: &Layout,
        zone: Zone,
    ) -> Result<Self, EvalError> {
        let mut slots: Box<[Value]> = vec![Value::Empty; layout.slots.len()].into();
        context.fill(&mut Binder::new(layout, zone, &mut slots))?;
        Ok(Self { layout: layout.id, slots })
    }

    #[inline]
    pub(crate) fn slots(&self, layout: &Layout) -> Result<&[Value], EvalError> {
        if self.layout == layout.id {
            return Ok(&self.slots);
        }
        Err(EvalError::new(
            &codes::BAD_CONTEXT,
            "this context was bound for another expression",
            "bind it for each expression, or pass the data itself",
        ))
    }
}

impl Context for Bound {
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        binder.slots.clone_from_slice(self.slots(binder.layout)?);
        Ok(())
    }

    #[inline]
    fn with_slots<T>(
        &self,
        layout: &Layout,
        _: Zone,
        run: impl FnOnce(&[Value], Option<Fetch<'_>>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        run(self.slots(layout)?, None)
    }
}

/// A context for hosts that fetch values themselves: one for each of the expression's `reads()`,
/// in that order, or else why the host has none.
#[derive(Clone, Copy, Debug)]
pub struct Inputs<I>(pub I);

impl<'a, I: Iterator<Item = Result<Input<'a>, &'a str>> + Clone> Context for Inputs<I> {
    #[inline]
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        let mut inputs = self.0.clone();
        for &member in &binder.layout.read {
            match &inputs.next().unwrap_or(Err("the host gave no value for it")) {
                Ok(input) => binder.store(member, input)?,
                Err(cause) => return Err(binder.unreadable(member, cause)),
            }
        }
        Ok(())
    }

    /// Any error is left to `fill`, which follows.
    #[inline]
    fn survey(&self, layout: &Layout, zone: Zone) -> Result<SmallVec<[Kinds; 8]>, EvalError> {
        let mut shape = SmallVec::from_elem(Kinds::ALL, layout.slots.len());
        for (&member, input) in layout.read.iter().zip(self.0.clone()) {
            if let (Some(&slot), Ok(input)) = (layout.members[member].slots.first(), &input) {
                shape[slot] = input.kinds(zone);
            }
        }
        Ok(shape)
    }
}

impl Context for () {
    fn fill(&self, _: &mut Binder<'_>) -> Result<(), EvalError> {
        Ok(())
    }
}

impl<A: Context, B: Context> Context for (A, B) {
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        self.0.fill(binder)?;
        binder.overlays = true;
        self.1.fill(binder)
    }
}
