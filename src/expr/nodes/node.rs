//! A node of one Rust type.

use super::error::Stop;
use super::frame::Frame;
use super::native::Native;
use crate::base::diagnostic::Span;

/// It writes its value where its caller wants it. Returning it would mean copying what was just
/// written, which stalls the processor for longer than most nodes take.
type Closure<T> = Box<dyn Fn(&Frame<'_>, &mut T) -> Result<(), Stop> + Send + Sync>;

/// What gives a `T` when it is run.
// A tag of its own is read in one step, unlike one that is hidden in the constant.
#[repr(u8)]
pub(crate) enum Node<T> {
    Const(T),
    Slot(usize),
    /// `[%CurrentDateTime%]`.
    Now,
    Run(Closure<T>),
}

impl<T: Native> Node<T> {
    /// A node that writes its value over a default one.
    pub fn write(
        closure: impl Fn(&Frame<'_>, &mut T) -> Result<(), Stop> + Send + Sync + 'static,
    ) -> Self {
        Self::Run(Box::new(closure))
    }

    /// A node that returns its value.
    pub fn run(closure: impl Fn(&Frame<'_>) -> Result<T, Stop> + Send + Sync + 'static) -> Self {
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
    #[inline]
    pub fn peek<'a>(&'a self, frame: &'a Frame<'_>) -> Option<&'a T> {
        let value = match self {
            Self::Const(value) => value,
            Self::Slot(slot) => T::exact(frame.slots.get(*slot)?)?,
            Self::Now => T::now(frame)?,
            Self::Run(_) => return None,
        };
        value.is_small().then_some(value)
    }

    /// Its value: in place if it is a constant or in a slot, and otherwise in `spare`, a default.
    #[inline(always)]
    pub fn get<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Result<&'a T, Stop> {
        let value = match self {
            Self::Const(value) => value,
            Self::Slot(slot) => match frame.slots.get(*slot) {
                // Filling saw to its type, so a slot that holds no `T` is empty.
                Some(value) => T::view(value, spare).ok_or(Stop::Empty)?,
                None => fetch(frame, *slot, spare).map(|()| &*spare)?,
            },
            Self::Now => T::now(frame).ok_or(Stop::Empty)?,
            Self::Run(closure) => closure(frame, spare).map(|()| &*spare)?,
        };
        value.charge(&frame.budget)?;
        Ok(value)
    }

    /// Writes its value over a default one.
    #[inline]
    pub fn put(&self, frame: &Frame<'_>, out: &mut T) -> Result<(), Stop> {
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
    fn put_slowly(&self, frame: &Frame<'_>, out: &mut T) -> Result<(), Stop> {
        *out = self.get(frame, &mut T::default())?.clone();
        Ok(())
    }

    /// Its value, or `None` if it is empty.
    #[inline]
    pub fn optional<'a>(
        &'a self,
        frame: &'a Frame<'_>,
        spare: &'a mut T,
    ) -> Result<Option<&'a T>, Stop> {
        match self.get(frame, spare) {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Empty) => Ok(None),
            Err(failed) => Err(failed),
        }
    }
}

/// Puts the value of a slot that was not filled beforehand in `out`.
#[cold]
fn fetch<T: Native>(frame: &Frame<'_>, slot: usize, out: &mut T) -> Result<(), Stop> {
    let value = frame.fetch.ok_or_else(Stop::internal)?(slot)?;
    *out = T::view(&value, &mut T::default()).ok_or(Stop::Empty)?.clone();
    Ok(())
}

/// A node as the input of an operator or a function, with its place for errors.
pub(crate) struct Operand<T> {
    pub node: Node<T>,
    pub span: Span,
}

impl<T: Native> Operand<T> {
    /// Its value. `empty` is an error.
    #[inline]
    pub fn required<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Result<&'a T, Stop> {
        self.node.get(frame, spare).map_err(|stop| stop.required_at(&self.span))
    }

    /// Its value, for a type that is cheap to copy. `empty` is an error.
    #[inline]
    pub fn value(&self, frame: &Frame<'_>) -> Result<T, Stop>
    where
        T: Copy,
    {
        self.required(frame, &mut T::default()).copied()
    }

    /// Its value as an argument: an empty String counts as `''`, and any other `empty` is an error.
    #[inline]
    pub fn argument<'a>(&'a self, frame: &'a Frame<'_>, spare: &'a mut T) -> Result<&'a T, Stop> {
        self.node.get(frame, spare).or_else(|stop| match (stop, T::blank()) {
            (Stop::Empty, Some(blank)) => Ok(blank),
            (stop, _) => Err(stop.required_at(&self.span)),
        })
    }
}
