//! Slots that are kept from one evaluation to the next. In WebAssembly, making and dropping them
//! takes longer than most rules do.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::binder::{Binder, Input};
use super::layout::{Layout, Want};
use super::source::{Bound, Context, Inputs};
use crate::base::string::Text;
use crate::base::time::Zone;
use crate::expr::nodes::{EvalError, Fetch};
use crate::expr::syntax::Kinds;
use crate::expr::value::Value;

const MOST_LAYOUTS: usize = 16;
const MOST_NAMES: usize = 16;

/// The slots of one rule, for each of the shapes of context that it met lately.
#[derive(Default)]
pub(crate) struct KeptSlots(RefCell<Vec<Slots>>);

struct Slots {
    layout: u64,
    values: Box<[Value]>,
    reads: Box<[KeptRead]>,
}

struct KeptRead {
    member: usize,
    /// Its slot, if it has just one and that holds its value. What is there then tells the type.
    slot: Option<usize>,
    /// The texts that it was given for an enumeration value, and their whole names.
    names: Vec<(Text, Text)>,
}

impl KeptSlots {
    /// Frees them, and the values of the latest evaluation.
    pub fn clear(&self) {
        if let Ok(mut all) = self.0.try_borrow_mut() {
            all.clear();
        }
    }
}

/// A context that writes its inputs over those of the evaluation before.
pub(crate) struct Overwriting<'k, I>(pub Inputs<I>, pub &'k KeptSlots);

impl<'a, I: Iterator<Item = Result<Input<'a>, &'a str>> + Clone> Context for Overwriting<'_, I> {
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        self.0.fill(binder)
    }

    #[inline]
    fn survey(&self, layout: &Layout, zone: Zone) -> Result<SmallVec<[Kinds; 8]>, EvalError> {
        self.0.survey(layout, zone)
    }

    #[inline]
    fn with_slots<T>(
        &self,
        layout: &Layout,
        zone: Zone,
        run: impl FnOnce(&[Value], Option<Fetch<'_>>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        // A host's function may evaluate the same rule, and must then leave these slots alone.
        let Ok(mut all) = self.1.0.try_borrow_mut() else {
            let fresh = Bound::new(&self.0, layout, zone)?;
            return run_seldom(run, &fresh.slots);
        };
        let place = all.iter().position(|slots| slots.layout == layout.id);
        let place = place.unwrap_or_else(|| Slots::add(&mut all, layout));
        let slots = &mut all[place];
        slots.fill(self.0.0.clone(), layout, zone)?;
        run(&slots.values, None)
    }
}

#[cold]
#[inline(never)]
fn run_seldom<T>(run: impl FnOnce(&[Value], Option<Fetch<'_>>) -> T, slots: &[Value]) -> T {
    run(slots, None)
}

impl Slots {
    #[cold]
    fn add(all: &mut Vec<Self>, layout: &Layout) -> usize {
        let read = |&member: &usize| {
            let of = &layout.members[member];
            let is_leaf = member != Layout::ROOT && of.members.is_empty();
            let slot = match of.slots[..] {
                [slot] if is_leaf && matches!(layout.slots[slot].want, Want::Value(_)) => {
                    Some(slot)
                }
                _ => None,
            };
            KeptRead { member, slot, names: Vec::new() }
        };
        all.truncate(MOST_LAYOUTS - 1);
        all.push(Self {
            layout: layout.id,
            values: vec![Value::Empty; layout.slots.len()].into(),
            reads: layout.read.iter().map(read).collect(),
        });
        all.len() - 1
    }

    #[inline]
    fn fill<'a>(
        &mut self,
        mut inputs: impl Iterator<Item = Result<Input<'a>, &'a str>>,
        layout: &Layout,
        zone: Zone,
    ) -> Result<(), EvalError> {
        let mut binder = Binder::new(layout, zone, &mut self.values);
        for read in &mut self.reads {
            let input = match inputs.next().unwrap_or(Err("the host gave no value for it")) {
                Ok(input) => input,
                Err(cause) => return Err(binder.unreadable(read.member, cause)),
            };
            match (read.slot.map(|slot| &mut binder.slots[slot]), input) {
                (Some(Value::Empty), Input::Empty) => {}
                (Some(Value::Boolean(old)), Input::Boolean(new)) => *old = new,
                (Some(Value::Integer(old)), Input::Integer(new)) => *old = new,
                (Some(Value::Decimal(old)), Input::Integer(new)) => *old = new.into(),
                (Some(Value::Decimal(old)), Input::Decimal(new)) => *old = new,
                (Some(Value::String(old)), Input::Text(new)) => old.assign(new),
                (Some(Value::DateTime(old)), Input::Instant(new)) if new.in_range().is_some() => {
                    *old = new
                }
                (Some(Value::Enumeration(old)), Input::Text(new))
                    if let Some((_, name)) = read.names.iter().find(|(text, _)| text == new) =>
                {
                    old.assign(name)
                }
                (_, input) => read.store(&mut binder, input)?,
            }
        }
        Ok(())
    }
}

impl KeptRead {
    #[inline(never)]
    fn store(&mut self, binder: &mut Binder<'_>, input: Input<'_>) -> Result<(), EvalError> {
        binder.store(self.member, &input)?;
        let stored = self.slot.map(|slot| &binder.slots[slot]);
        if let (Some(Value::Enumeration(name)), Input::Text(text)) = (stored, input)
            && self.names.len() < MOST_NAMES
            && self.names.iter().all(|(known, _)| known != text)
        {
            self.names.push((text.into(), name.clone()));
        }
        Ok(())
    }
}
