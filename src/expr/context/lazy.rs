//! A context that fetches each member when the evaluation reaches it.

use std::cell::{OnceCell, RefCell};
use std::error::Error;

use super::binder::{Binder, Input};
use super::layout::Layout;
use super::source::Context;
use crate::base::time::Zone;
use crate::expr::nodes::{EvalError, Fetch};
use crate::expr::value::Value;

/// Looks members up in the host's own data, such as a database.
pub trait Resolver {
    /// The value at a path: `["Order", "Due"]` for `$Order/Due`, or `["@Sales.GraceDays"]`.
    ///
    /// An association is one key, without the entity after it. Give [`Value::Empty`] for what is
    /// absent. Values are converted as in JSON, so a String will do for a date or an enumeration.
    fn resolve(&self, path: &[&str]) -> Result<Value, Box<dyn Error + Send + Sync>>;
}

/// A [`Resolver`] as a context. It is not asked about a branch that is not taken, nor twice for one
/// value.
#[derive(Debug)]
pub struct Lazy<'a, R: ?Sized>(pub &'a R);

impl<R: Resolver + ?Sized> Lazy<'_, R> {
    fn resolve(&self, binder: &Binder<'_>, member: usize) -> Result<Value, EvalError> {
        let failed = |error| {
            binder.error(member, &format!("cannot be fetched: {error}"), "see the host's resolver")
        };
        self.0.resolve(&binder.layout.path(member)).map_err(failed)
    }
}

fn fill(binder: &mut Binder<'_>, slot: usize, value: &Value) -> Result<(), EvalError> {
    let json;
    let found = match value {
        Value::Empty => Input::Empty,
        Value::Boolean(value) => Input::Boolean(*value),
        Value::Integer(value) => Input::Integer(*value),
        Value::Decimal(value) => Input::Decimal(value.clone()),
        Value::String(text) | Value::Enumeration(text) => Input::Text(text),
        Value::DateTime(instant) => Input::Instant(*instant),
        Value::Object(object) => Input::Object(object.json()),
        Value::List(objects) => {
            json = value.to_string();
            Input::List(objects.len(), &json)
        }
    };
    binder.fill(slot, &found)
}

impl<R: Resolver + ?Sized> Context for Lazy<'_, R> {
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        for (index, slot) in binder.layout.slots.iter().enumerate() {
            let value = self.resolve(binder, slot.member)?;
            if !matches!(value, Value::Empty) {
                fill(binder, index, &value)?;
            }
        }
        Ok(())
    }

    fn with_slots<T>(
        &self,
        layout: &Layout,
        zone: Zone,
        run: impl FnOnce(&[Value], Option<Fetch<'_>>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        let mut slots = vec![Value::Empty; layout.slots.len()];
        let fetched = vec![OnceCell::new(); layout.members.len()];
        let binder = RefCell::new(Binder::new(layout, zone, &mut slots));
        let fetch = |slot: usize| {
            let (binder, member) = (&mut *binder.borrow_mut(), layout.slots[slot].member);
            let value = fetched[member].get_or_init(|| self.resolve(binder, member));
            fill(binder, slot, value.as_ref().map_err(Clone::clone)?)?;
            Ok(std::mem::take(&mut binder.slots[slot]))
        };
        run(&[], Some(&fetch))
    }
}
