//! A schema, and the questions that the checker asks of it.

use super::types::{Name, Type, split_enumeration};
use crate::base::decimal::Rounding;
use crate::base::string::Text;
use crate::base::time::Weekday;
use crate::expr::pattern::Locale;

/// Things by name, in the order of their declaration.
pub(crate) type Named<T> = indexmap::IndexMap<Name, T, foldhash::fast::RandomState>;

/// The names that expressions may use, and their types.
///
/// The default is no schema at all: every name is taken on trust, and its use fixes its type.
/// With serde it reads and writes what a schema file holds, and reads a JSON Schema of the context.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// Where a name that is not listed is an error.
    pub(crate) coverage: Coverage,
    /// The app's rounding mode, which an engine adopts with the schema.
    pub(crate) rounding: Option<Rounding>,
    /// The app's first day of the week, which an engine adopts with the schema.
    pub(crate) first_day_of_week: Option<Weekday>,
    /// The app's default language, which an engine adopts with the schema.
    pub(crate) locale: Option<Locale>,
    /// Variables, without the `$`. One of [`Type::Unknown`] is taken on trust, with its members.
    pub(crate) variables: Named<Type>,
    /// Each entity's attributes and associations.
    pub(crate) entities: Named<Named<Type>>,
    /// The entity that each specialization inherits from.
    pub(crate) generalizations: Named<Name>,
    /// Each enumeration's values, with their captions where they have one.
    pub(crate) enumerations: Named<Named<Option<String>>>,
    /// Constants, without the `@`.
    pub(crate) constants: Named<Type>,
    /// The host's own functions, so that editors know them.
    pub(crate) functions: Named<DeclaredFunction>,
}

/// How much of the world a schema describes. Outside that, names are taken on trust.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Coverage {
    /// Nothing for certain.
    #[default]
    Nothing,
    /// All that lies in these modules, and all variables once any has a type.
    Modules(Vec<Name>),
    /// Everything.
    Everything,
}

/// The signature of a function that the host supplies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredFunction {
    /// The types of its arguments.
    pub params: Vec<Type>,
    /// The type of its result.
    pub returns: Type,
}

/// Finds a name as it is written or, since a schema needs no modules, without its module.
pub(crate) fn lookup<'a, T>(named: &'a Named<T>, name: &str) -> Option<(&'a Name, &'a T)> {
    named.get_key_value(name).or_else(|| named.get_key_value(name.split_once('.')?.1))
}

impl Schema {
    /// The type that a schema means by `Integer`, `Sales.Status` or `List of Sales.Line`.
    /// Any name that is not built in or an enumeration is an entity.
    pub fn resolve(&self, name: &str) -> Type {
        const LIST: &str = "List of ";
        let name = name.trim();
        if let Some((_, ty)) =
            Type::BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            return ty.clone();
        }
        if let Some((enumeration, _)) = lookup(&self.enumerations, name) {
            return Type::Enumeration(enumeration.clone());
        }
        let entity = |name: &str| {
            lookup(&self.entities, name).map_or_else(|| name.into(), |(name, _)| name.clone())
        };
        match name.split_at_checked(LIST.len()) {
            Some((start, item)) if start.eq_ignore_ascii_case(LIST) => {
                Type::List(entity(item.trim_start()))
            }
            _ => [Type::any_enumeration(), Type::any_object(), Type::any_list(), Type::Unknown]
                .into_iter()
                .find(|general| general.category() == name && !self.entities.contains_key(name))
                .unwrap_or_else(|| Type::Object(entity(name))),
        }
    }

    /// The type of a variable, named without the `$`.
    pub fn variable(&self, name: &str) -> Option<&Type> {
        self.variables.get(name)
    }

    /// Whether a qualified name that the schema lacks may exist all the same.
    pub(crate) fn trusts(&self, name: &str) -> bool {
        match &self.coverage {
            _ if name.is_empty() => true,
            Coverage::Nothing => true,
            Coverage::Modules(modules) => {
                let module = name.split_once('.').map_or(name, |(module, _)| module);
                !modules.iter().any(|covered| **covered == *module)
            }
            Coverage::Everything => false,
        }
    }

    /// The whole name of the value that `text` gives by its key or by its whole name.
    pub(crate) fn enumeration_value(&self, enumeration: &str, text: &str) -> Option<Text> {
        if enumeration.is_empty() {
            return Some(text.trim().into());
        }
        let is_bare_key = text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'.');
        let (named, key) = if is_bare_key { ("", text) } else { split_enumeration(text.trim()) };
        let key = match self.enumerations.get(enumeration) {
            Some(values) if !values.contains_key(key) => {
                let mut keys = values.keys().map(|known| &**known);
                keys.find(|known| known.eq_ignore_ascii_case(key))
                    .or(Some(key).filter(|_| self.trusts(enumeration)))?
            }
            _ => key,
        };
        let is_this_one =
            named.is_empty() || named == enumeration || split_enumeration(named).1 == enumeration;
        is_this_one.then(|| {
            let mut name = Text::with_capacity(enumeration.len() + 1 + key.len());
            name.push_str(enumeration);
            name.push('.');
            name.push_str(key);
            name
        })
    }

    /// An entity, then those that it inherits from.
    pub(crate) fn lineage<'a>(
        &'a self,
        entity: &'a Name,
    ) -> impl Iterator<Item = &'a Name> + Clone {
        // Real models have a handful. This ends a circle too, and keeps each look-up quick.
        const MOST_ANCESTORS: usize = 32;
        std::iter::successors(Some(entity), |entity| self.generalizations.get(*entity))
            .take(self.generalizations.len().min(MOST_ANCESTORS) + 1)
    }

    /// An entity's members, with those that it inherits, each once.
    pub fn members<'a>(&'a self, entity: &'a Name) -> impl Iterator<Item = (&'a Name, &'a Type)> {
        let mut seen = foldhash::HashSet::default();
        let declared = self.lineage(entity).filter_map(|entity| self.entities.get(entity));
        declared.flatten().filter(move |(name, _)| seen.insert(*name))
    }

    /// One member of an entity, under the name that the schema gives it.
    pub(crate) fn member<'a>(
        &'a self,
        entity: &'a Name,
        name: &str,
    ) -> Option<(&'a Name, &'a Type)> {
        self.lineage(entity).find_map(|entity| lookup(self.entities.get(entity)?, name))
    }

    /// Whether a value of type `found` may stand where one of type `wanted` is expected.
    pub(crate) fn accepts(&self, wanted: &Type, found: &Type) -> bool {
        match (wanted, found) {
            (Type::Unknown, _) | (_, Type::Unknown) | (Type::Decimal, Type::Integer) => true,
            (wanted, Type::Empty) => *wanted != Type::Boolean,
            (Type::Enumeration(wanted), Type::Enumeration(found)) => {
                wanted == found || wanted.is_empty() || found.is_empty()
            }
            (Type::Object(wanted), Type::Object(found))
            | (Type::List(wanted), Type::List(found)) => {
                let may_be = |entity: &Name| {
                    entity == wanted || self.trusts(entity) && !self.entities.contains_key(entity)
                };
                wanted.is_empty() || self.lineage(found).any(may_be)
            }
            (wanted, found) => wanted == found,
        }
    }
}
