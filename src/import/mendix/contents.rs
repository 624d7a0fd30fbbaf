//! The table of contents: what each unit is, and in which module it lies.

use std::io;

use foldhash::{HashMap, HashSet};

use super::element::Element;
use super::finding::Finding;
use super::storage::{Storage, UnitId, UnitRow};
use crate::base::diagnostic::quoted;
use crate::expr::schema::Name;

/// Folders inside one another.
const MOST_DEPTH: usize = 256;

/// The units that bear on expressions and timers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnitKind {
    Settings,
    DomainModel,
    Enumeration,
    Constant,
    /// A microflow, a nanoflow or a rule.
    Flow,
    Workflow,
    ScheduledEvent,
    /// A Java or JavaScript action.
    CodeAction,
    /// A page, a snippet, a layout or a document template.
    Page,
    /// A database connection or a consumed REST service.
    Service,
}

impl UnitKind {
    /// Whether checking reads it. The other kinds are read for the schema.
    pub fn is_checked(self) -> bool {
        !matches!(self, Self::Settings | Self::DomainModel | Self::Enumeration | Self::Constant)
    }

    fn of(kind: &str) -> Option<Self> {
        Some(match kind {
            "ProjectSettings" => Self::Settings,
            "DomainModel" => Self::DomainModel,
            "Enumeration" => Self::Enumeration,
            "Constant" => Self::Constant,
            "Microflow" | "Nanoflow" | "Rule" => Self::Flow,
            "Workflow" => Self::Workflow,
            "ScheduledEvent" => Self::ScheduledEvent,
            "JavaAction" | "JavaScriptAction" => Self::CodeAction,
            "Page" | "Snippet" | "Layout" | "DocumentTemplate" => Self::Page,
            "DatabaseConnection" | "ConsumedRestService" => Self::Service,
            _ => return None,
        })
    }
}

#[derive(Clone)]
pub(super) struct Module {
    pub name: Name,
    pub is_from_marketplace: bool,
}

pub(super) struct ModelUnit {
    pub row: UnitRow,
    pub kind: UnitKind,
    pub module: Option<Module>,
}

impl ModelUnit {
    /// A name of this unit's, with its module in front.
    pub fn qualify(&self, name: &str) -> String {
        match &self.module {
            Some(module) => format!("{}.{name}", module.name),
            None => name.to_owned(),
        }
    }
}

pub(super) struct Contents {
    pub storage: Storage,
    pub modules: Vec<Module>,
    /// In the order of their modules.
    pub units: Vec<ModelUnit>,
}

impl Contents {
    pub fn list(storage: Storage, damage: &mut Vec<Finding>) -> Self {
        let mut seen = HashSet::default();
        let (mut modules, mut wanted, mut errors) = (HashMap::default(), Vec::new(), Vec::new());
        for unit in storage.units.iter().filter(|unit| seen.insert(unit.id)) {
            match storage.kind(unit) {
                Ok(kind) if matches!(&*kind, "ModuleImpl" | "Module") => {
                    match storage.read(unit, module) {
                        Ok(module) => drop(modules.insert(unit.id, module)),
                        Err(cause) => errors.push((unit, cause)),
                    }
                }
                Ok(kind) => wanted.extend(UnitKind::of(&kind).map(|kind| (unit, kind))),
                Err(cause) => errors.push((unit, cause)),
            }
        }
        let containers: HashMap<UnitId, UnitId> =
            storage.units.iter().map(|unit| (unit.id, unit.container)).collect();
        let around = |unit: &UnitRow| {
            std::iter::successors(Some(unit.container), |id| containers.get(id).copied())
                .take(MOST_DEPTH)
        };
        let module_of = |unit| around(unit).find_map(|id| modules.get(&id));
        let unreadable: HashSet<UnitId> = errors.iter().map(|(unit, _)| unit.id).collect();

        let mut units = Vec::new();
        for (unit, kind) in wanted {
            let module = module_of(unit).cloned();
            // A module that cannot be read is reported once, not for all that it holds.
            let needs_module = kind != UnitKind::Settings && storage.version.is_some();
            if module.is_none() && needs_module && !around(unit).any(|id| unreadable.contains(&id))
            {
                errors.push((unit, io::Error::other("its folders lead to no module")));
            }
            units.push(ModelUnit { row: *unit, kind, module });
        }
        damage.extend(errors.iter().map(|(unit, cause)| damaged(unit, module_of(unit), cause)));
        units.sort_by_key(|unit| unit.module.as_ref().map(|module| module.name.clone()));
        Self { storage, modules: modules.into_values().collect(), units }
    }

    pub fn of_kind(&self, kind: UnitKind) -> impl Iterator<Item = &ModelUnit> {
        self.units.iter().filter(move |unit| unit.kind == kind)
    }

    /// Reads a unit, unless it is excluded from the app or damaged.
    pub fn read<T>(
        &self,
        unit: &ModelUnit,
        damage: &mut Vec<Finding>,
        reader: impl FnOnce(Element<'_>) -> T,
    ) -> Option<T> {
        let included = |root: Element<'_>| (!root.is("Excluded")).then(|| reader(root));
        self.read_even_if_excluded(unit, damage, included)?
    }

    pub fn read_even_if_excluded<T>(
        &self,
        unit: &ModelUnit,
        damage: &mut Vec<Finding>,
        reader: impl FnOnce(Element<'_>) -> T,
    ) -> Option<T> {
        let read = self.storage.read(&unit.row, reader);
        read.map_err(|cause| damage.push(damaged(&unit.row, unit.module.as_ref(), &cause))).ok()
    }
}

fn module(root: Element<'_>) -> Module {
    Module { name: root.text("Name").into(), is_from_marketplace: root.is("FromAppStore") }
}

fn damaged(unit: &UnitRow, module: Option<&Module>, cause: &io::Error) -> Finding {
    let id =
        if unit.id == UnitId::default() { String::new() } else { format!(" `{}`", unit.uuid()) };
    let place = module.map(|module| format!(" in {}", quoted(&module.name))).unwrap_or_default();
    let message = format!("the unit{id}{place} is damaged: {cause}");
    Finding::of_damage(module.map(|module| &*module.name), message)
}
