//! What an expression is compiled against.

use std::sync::Arc;

use crate::base::time::Weekday;
use crate::expr::functions::{self, Function};
use crate::expr::pattern::{Locale, LocaleError};
use crate::expr::schema::{Coverage, Name, Named, Schema, Type};
use crate::expr::settings::{Overrides, Settings};

/// A schema, the variables and functions that are laid over it, and the settings.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    pub schema: Arc<Schema>,
    pub variables: Arc<Named<Type>>,
    /// The functions that the host supplies.
    pub supplied: Arc<Named<Function>>,
    /// Those that the schema declares.
    pub declared: Arc<Named<Function>>,
    pub settings: Settings,
    pub locale: Locale,
    /// Whether the first day of the week was set, so that it does not follow the locale.
    pub is_first_day_chosen: bool,
    pub never_folds: bool,
}

impl Scope {
    pub fn adopt(&mut self, chosen: &Overrides) {
        self.settings = chosen.over(self.settings);
        self.is_first_day_chosen |= chosen.first_day_of_week.is_some();
        self.locale = chosen.locale.unwrap_or(self.locale);
        self.settings.first_day_of_week = self.first_day().unwrap_or(Weekday::Sun);
    }

    pub fn first_day(&self) -> Result<Weekday, LocaleError> {
        match self.is_first_day_chosen {
            true => Ok(self.settings.first_day_of_week),
            false => self.locale.first_day(),
        }
    }

    pub fn variable(&self, name: &str) -> Option<&Type> {
        self.variables.get(name).or_else(|| self.schema.variables.get(name))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&Name, &Type)> {
        let declared =
            self.schema.variables.iter().filter(|(name, _)| !self.variables.contains_key(*name));
        self.variables.iter().chain(declared)
    }

    /// Whether a variable that is not declared may exist all the same.
    pub fn trusts_variables(&self) -> bool {
        match self.schema.coverage {
            Coverage::Nothing => true,
            Coverage::Modules(_) => self.variables().all(|(_, ty)| *ty == Type::Unknown),
            Coverage::Everything => false,
        }
    }

    fn tables(&self) -> [&Named<Function>; 3] {
        [functions::built_in(), &self.supplied, &self.declared]
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.tables().into_iter().find_map(|table| table.get(name))
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        let is_visible = |function: &&Function| {
            self.function(&function.name).is_some_and(|found| std::ptr::eq(found, *function))
        };
        self.tables().into_iter().flat_map(Named::values).filter(is_visible)
    }

    /// The type that holds the values of both, for the branches of an `if`.
    pub fn common_type(&self, one: Type, other: &Type) -> Option<Type> {
        // A schema need not list generalizations, so unrelated entities meet in "any entity".
        let ancestor = |one: &Name, other: &Name| {
            let shared = self
                .schema
                .lineage(one)
                .find(|entity| self.schema.lineage(other).any(|of_other| of_other == *entity));
            shared.cloned().unwrap_or_default()
        };
        match (&one, other) {
            (Type::Empty, _) | (Type::Integer, Type::Decimal) => Some(other.clone()),
            (Type::Object(one), Type::Object(other)) => Some(Type::Object(ancestor(one, other))),
            (Type::List(one), Type::List(other)) => Some(Type::List(ancestor(one, other))),
            _ => self.schema.accepts(&one, other).then_some(one),
        }
    }
}
