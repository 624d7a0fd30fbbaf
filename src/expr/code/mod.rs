//! Compiled code: typed closures over the slots of a context.
//!
//! Each node has the Rust type of its value, so running it inspects no types and boxes nothing.
//! Constants and slots are not closures: their reader takes them in place, without a call.

mod error;
mod spelled;
mod surprise;
mod typed;

use std::cell::Cell;

pub(crate) use error::Stop;
pub use error::{EvalError, codes};
pub(crate) use spelled::Spelled;
pub use surprise::Surprise;
pub(crate) use typed::{Code, Typed, for_any_type};

use crate::base::diagnostic::Span;
use crate::base::limits::{Budget, Limits};
use crate::base::time::{Instant, Zone};
use crate::expr::value::Value;

/// A value, `empty`, or a failure.
pub(crate) type Out<T> = Result<T, Stop>;

/// Fetches the value of a slot that was not filled beforehand.
pub(crate) type Fetch<'a> = &'a dyn Fn(usize) -> Result<Value, EvalError>;

/// All that one evaluation can see.
pub(crate) struct Frame<'a> {
    pub slots: &'a [Value],
    pub fetch: Option<Fetch<'a>>,
    pub now: Instant,
    pub zone: Zone,
    pub budget: Budget<'a>,
    /// The latest turn of the calendar that a date function had to settle, for a sweep to report.
    pub surprise: Cell<Option<Surprise>>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn new(
        slots: &'a [Value],
        fetch: Option<Fetch<'a>>,
        now: Instant,
        zone: Zone,
        limits: &'a Limits,
    ) -> Self {
        Self { slots, fetch, now, zone, budget: Budget::new(limits), surprise: Cell::new(None) }
    }

    /// Refuses to build a string past the limit.
    #[inline]
    pub fn allow_string(&self, bytes: usize) -> Out<()> {
        #[cold]
        fn refusal(limit: usize) -> Stop {
            Stop::bad_value(
                format!("the string would be longer than the limit of {limit} bytes"),
                "build a shorter one",
            )
        }
        let limit = self.budget.limits.string_bytes;
        if bytes <= limit { Ok(()) } else { Err(refusal(limit)) }
    }

    /// Puts the value of a slot that was not filled beforehand in `out`.
    #[cold]
    fn fetch<T: Typed>(&self, slot: usize, out: &mut T) -> Out<()> {
        let value = self.fetch.ok_or_else(Stop::internal)?(slot)?;
        *out = T::view(&value, &mut T::default()).ok_or(Stop::Empty)?.clone();
        Ok(())
    }
}

/// It writes its value where its caller wants it. Returning it would mean copying what was just
/// written, which stalls the processor for longer than most nodes take.
type Closure<T> = Box<dyn Fn(&Frame<'_>, &mut T) -> Out<()> + Send + Sync>;

/// The slot that stands for `[%CurrentDateTime%]`. As a fourth kind of node it would turn every
/// choice between the kinds into a jump table, which is slower.
pub(crate) const NOW: usize = usize::MAX;

/// Code that gives a `T`.
// A tag of its own is read in one step, unlike one that is hidden in the constant.
#[repr(u8)]
pub(crate) enum Node<T> {
    Const(T),
    Slot(usize),
    Run(Closure<T>),
}

impl<T: Typed> Node<T> {
    /// A node that writes its value over a default one.
    pub fn write(closure: impl Fn(&Frame<'_>, &mut T) -> Out<()> + Send + Sync + 'static) -> Self {
        Self::Run(Box::new(closure))
    }

    /// A node that returns its value.
    pub fn run(closure: impl Fn(&Frame<'_>) -> Out<T> + Send + Sync + 'static) -> Self {
        Self::write(move |frame, out| closure(frame).map(|value| *out = value))
    }

    pub fn constant(&self) -> Option<&T> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }

    /// The same node, with the type's default in place of `empty`.
    pub fn or_default(self) -> Self {
        Self::write(move |frame, out| match self.put(frame, out) {
            Err(Stop::Empty) => Ok(()),
            outcome => outcome,
        })
    }

    /// Its value, if that is at hand and small: a constant, the present, or in a slot.
    #[inline(always)]
    pub fn peek<'a>(&'a self, frame: &'a Frame<'_>) -> Option<&'a T> {
        let value = match self {
            Self::Const(value) => value,
            Self::Slot(slot) => match frame.slots.get(*slot) {
                Some(value) => T::exact(value)?,
                None => T::now(frame).filter(|_| *slot == NOW)?,
            },
            Self::Run(_) => return None,
        };
        value.is_small().then_some(value)
    }

    /// Its value: in place if it is a constant or in a slot, and otherwise in `spare`, a default.
    #[inline(always)]
    pub fn get<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Out<&'a T> {
        let value = match self {
            Self::Const(value) => value,
            Self::Slot(slot) => match frame.slots.get(*slot) {
                // Filling saw to its type, so a slot that holds no `T` is empty.
                Some(value) => T::view(value, spare).ok_or(Stop::Empty)?,
                None => match T::now(frame).filter(|_| *slot == NOW) {
                    Some(now) => now,
                    None => frame.fetch(*slot, spare).map(|()| &*spare)?,
                },
            },
            Self::Run(closure) => closure(frame, spare).map(|()| &*spare)?,
        };
        value.charge(&frame.budget)?;
        Ok(value)
    }

    /// Writes its value over a default one.
    #[inline(always)]
    pub fn put(&self, frame: &Frame<'_>, out: &mut T) -> Out<()> {
        if let Self::Run(closure) = self {
            return closure(frame, out);
        }
        match self.peek(frame) {
            Some(value) => *out = value.clone(),
            None => return self.put_slowly(frame, out),
        }
        Ok(())
    }

    #[inline(never)]
    fn put_slowly(&self, frame: &Frame<'_>, out: &mut T) -> Out<()> {
        *out = self.get(frame, &mut T::default())?.clone();
        Ok(())
    }

    /// Its value, or `None` if it is empty.
    #[inline(always)]
    pub fn optional<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Out<Option<&'a T>> {
        match self.get(frame, spare) {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Empty) => Ok(None),
            Err(failed) => Err(failed),
        }
    }
}

/// A node as the input of an operator or a function, with its place for errors.
pub(crate) struct Operand<T> {
    pub node: Node<T>,
    pub span: Span,
}

impl<T: Typed> Operand<T> {
    /// Its value. `empty` is an error.
    #[inline(always)]
    pub fn required<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Out<&'a T> {
        self.node.get(frame, spare).map_err(|stop| stop.required_at(&self.span))
    }

    /// Its value, for a type that is cheap to copy. `empty` is an error.
    #[inline(always)]
    pub fn value(&self, frame: &Frame<'_>) -> Out<T>
    where
        T: Copy,
    {
        self.required(frame, &mut T::default()).copied()
    }

    /// Its value as an argument: an empty String counts as `''`, and any other `empty` is an error.
    #[inline(always)]
    pub fn argument<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Out<&'a T> {
        self.node.get(frame, spare).or_else(|stop| match (stop, T::blank()) {
            (Stop::Empty, Some(blank)) => Ok(blank),
            (stop, _) => Err(stop.required_at(&self.span)),
        })
    }
}

/// Code of any type, with its place in the source.
pub(crate) struct Piece {
    pub code: Code,
    pub span: Span,
}

impl Piece {
    /// The piece as the type that the checker found for it.
    pub fn typed<T: Typed>(self) -> Operand<T> {
        Operand { node: T::node(self.code), span: self.span }
    }
}
