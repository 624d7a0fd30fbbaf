//! The table of contents: what each unit is, and in which module it lies.

use std::fmt::Display;

use foldhash::{HashMap, HashSet};

use super::Finding;
use super::element::Element;
use super::storage::{Id, Storage, Unit};
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::expr::schema::Name;
use crate::import::codes::DAMAGED_PROJECT;
use crate::import::outline::RESTORE;

/// Folders inside one another.
const MOST_DEPTH: usize = 256;

/// The units that bear on expressions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Settings,
    DomainModel,
    Enumeration,
    Constant,
    /// A microflow, a nanoflow or a rule.
    Flow,
    Workflow,
    /// A Java or JavaScript action.
    CodeAction,
}

impl Role {
    fn of(kind: &str) -> Option<Self> {
        Some(match kind {
            "ProjectSettings" => Self::Settings,
            "DomainModel" => Self::DomainModel,
            "Enumeration" => Self::Enumeration,
            "Constant" => Self::Constant,
            "Microflow" | "Nanoflow" | "Rule" => Self::Flow,
            "Workflow" => Self::Workflow,
            "JavaAction" | "JavaScriptAction" => Self::CodeAction,
            _ => return None,
        })
    }
}

#[derive(Clone)]
pub(super) struct Module {
    pub name: Name,
    pub is_from_marketplace: bool,
}

pub(super) struct Entry {
    unit: Unit,
    pub role: Role,
    pub module: Option<Module>,
}

impl Entry {
    /// A name of this unit's, with its module in front.
    pub fn qualify(&self, name: &str) -> String {
        match &self.module {
            Some(module) => format!("{}.{name}", module.name),
            None => name.to_owned(),
        }
    }

    /// The unit's bytes, for a look at a few keys.
    pub fn bytes(&self, storage: &Storage) -> Option<Vec<u8>> {
        storage.read(&self.unit).ok()
    }

    /// Reads the unit, unless it is excluded from the app.
    pub fn read<T>(
        &self,
        storage: &Storage,
        reader: impl FnOnce(Element<'_>) -> T,
    ) -> Result<Option<T>, Box<Finding>> {
        let damage = |cause: &dyn Display| damage(&self.unit, self.module.as_ref(), cause);
        let bytes = storage.read(&self.unit).map_err(|cause| damage(&cause))?;
        let root = Element::verified(&bytes).map_err(|cause| damage(&cause))?;
        Ok((!root.is("Excluded")).then(|| reader(root)))
    }
}

#[derive(Default)]
pub(super) struct Contents {
    /// In the order of their names.
    pub modules: Vec<Module>,
    /// In the order of their modules.
    pub entries: Vec<Entry>,
    pub damage: Vec<Finding>,
}

impl Contents {
    pub fn list(storage: &Storage) -> Self {
        let mut seen = HashSet::default();
        let (mut modules, mut wanted, mut faults) = (HashMap::default(), Vec::new(), Vec::new());
        for unit in storage.units.iter().filter(|unit| seen.insert(unit.id)) {
            match storage.kind(unit).as_deref() {
                Ok("ModuleImpl" | "Module") => match module(storage, unit) {
                    Ok(module) => drop(modules.insert(unit.id, module)),
                    Err(cause) => faults.push((unit, cause)),
                },
                Ok(kind) => wanted.extend(Role::of(kind).map(|role| (unit, role))),
                Err(cause) => faults.push((unit, cause.to_string())),
            }
        }
        let containers: HashMap<Id, Id> =
            storage.units.iter().map(|unit| (unit.id, unit.container)).collect();
        let around = |unit: &Unit| {
            std::iter::successors(Some(unit.container), |id| containers.get(id).copied())
                .take(MOST_DEPTH)
        };
        let module_of = |unit| around(unit).find_map(|id| modules.get(&id));
        let unreadable: HashSet<Id> = faults.iter().map(|(unit, _)| unit.id).collect();

        let mut contents = Self::default();
        for (unit, role) in wanted {
            let module = module_of(unit).cloned();
            // A module that cannot be read is reported once, not for all that it holds.
            let needs_module = role != Role::Settings && storage.version.is_some();
            if module.is_none() && needs_module && !around(unit).any(|id| unreadable.contains(&id))
            {
                faults.push((unit, "its folders lead to no module".to_owned()));
            }
            contents.entries.push(Entry { unit: *unit, role, module });
        }
        contents.damage =
            faults.iter().map(|(unit, cause)| damage(unit, module_of(unit), cause)).collect();
        contents.entries.sort_by_key(|entry| entry.module.as_ref().map(|of| of.name.clone()));
        contents.modules = modules.into_values().collect();
        contents.modules.sort_by(|one, other| one.name.cmp(&other.name));
        contents
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.role == role)
    }
}

fn module(storage: &Storage, unit: &Unit) -> Result<Module, String> {
    let bytes = storage.read(unit).map_err(|cause| cause.to_string())?;
    let module = Element::verified(&bytes)?;
    Ok(Module { name: module.text("Name").into(), is_from_marketplace: module.is("FromAppStore") })
}

fn damage(unit: &Unit, module: Option<&Module>, cause: &dyn Display) -> Finding {
    let id = if unit.id == Id::default() { String::new() } else { format!(" `{}`", unit.uuid()) };
    let place = module.map(|module| format!(" in {}", quoted(&module.name))).unwrap_or_default();
    let message = format!("the unit{id}{place} is damaged: {cause}");
    Finding::of_damage(module.map(|module| &*module.name), message)
}

impl Finding {
    pub(super) fn of_damage(module: Option<&str>, message: String) -> Self {
        let mut finding = Self::default();
        finding.place.module = module.map(str::to_owned);
        finding.diagnostics =
            vec![Diagnostic::new(&DAMAGED_PROJECT, Span::default(), message, RESTORE)];
        finding
    }
}
