//! The variables at one place in a document.

use std::sync::Arc;

use crate::expr::schema::{Name, Named, Type};

/// The variables along one path, which can be wound back to where the path forked.
#[derive(Default)]
pub(super) struct FlowScope {
    pub types: Arc<Named<Type>>,
    /// For each definition, the index and the type of the variable that it hid.
    hidden: Vec<Option<(usize, Type)>>,
}

impl FlowScope {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.types.get(name)
    }

    pub fn ty(&self, name: &str) -> Type {
        self.get(name).cloned().unwrap_or_default()
    }

    /// Defines a variable, unless it has no name or stands for "nothing".
    pub fn define(&mut self, name: &str, ty: Type) {
        if !name.is_empty() && ty != Type::Empty {
            let (index, before) = Arc::make_mut(&mut self.types).insert_full(Name::from(name), ty);
            self.hidden.push(before.map(|before| (index, before)));
        }
    }

    pub fn mark(&self) -> usize {
        self.hidden.len()
    }

    pub fn rewind(&mut self, mark: usize) {
        for hidden in self.hidden.drain(mark..).rev() {
            let types = Arc::make_mut(&mut self.types);
            match hidden {
                Some((index, before)) => types[index] = before,
                None => drop(types.pop()),
            }
        }
    }
}
