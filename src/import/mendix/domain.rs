//! From domain models, enumerations, constants and settings to a schema.

use foldhash::{HashMap, HashSet};

use super::contents::{Contents, ModelUnit, UnitKind};
use super::element::Element;
use super::finding::Finding;
use super::system::{self, Association};
use crate::base::decimal::Rounding;
use crate::base::diagnostic::quoted;
use crate::expr::schema::{Coverage, Name, Named, Schema, Type};

#[derive(Default)]
struct SchemaBuilder {
    schema: Schema,
    associations: Vec<Association>,
    /// The language of captions.
    language: String,
}

/// A project's schema. It covers the modules that could be read whole; the rest is in `damage`.
pub(super) fn read(contents: &Contents, damage: &mut Vec<Finding>) -> Schema {
    let mut builder = SchemaBuilder::default();
    builder.associations = system::describe(&mut builder.schema);
    for kind in
        [UnitKind::Settings, UnitKind::DomainModel, UnitKind::Enumeration, UnitKind::Constant]
    {
        let is_named = |unit: &&ModelUnit| unit.module.is_some() || kind == UnitKind::Settings;
        for unit in contents.of_kind(kind).filter(is_named) {
            contents.read(unit, damage, |root| builder.add(unit, root));
        }
    }
    builder.cut_endless_lineages(damage);
    builder.associate();
    builder.name_absent_enumerations();

    let damaged: HashSet<&str> =
        damage.iter().filter_map(|of| of.place.module.as_deref()).collect();
    let mut whole: Vec<Name> = (contents.of_kind(UnitKind::DomainModel))
        .filter_map(|unit| Some(unit.module.as_ref()?.name.clone()))
        .filter(|module| !damaged.contains(&**module) && **module != *"System")
        .collect();
    whole.dedup();
    let mut schema = Schema { coverage: Coverage::Modules(whole), ..builder.schema };
    schema.entities.sort_keys();
    schema.generalizations.sort_keys();
    schema.enumerations.sort_keys();
    schema.constants.sort_keys();
    schema
}

impl SchemaBuilder {
    fn add(&mut self, unit: &ModelUnit, root: Element<'_>) {
        let name = unit.qualify(root.text("Name")).into();
        match unit.kind {
            UnitKind::Settings => root.children("Settings").for_each(|part| self.settings(part)),
            UnitKind::DomainModel => self.domain_model(unit, root),
            UnitKind::Enumeration => {
                let value =
                    |value: Element<'_>| (value.text("Name").into(), Some(self.caption(value)));
                let values = root.children("Values").map(value).collect();
                self.schema.enumerations.insert(name, values);
            }
            // A constant's value may be a secret, so it is never read.
            _ => drop(self.schema.constants.insert(name, root.ty("Type"))),
        }
    }

    fn settings(&mut self, part: Element<'_>) {
        match part.kind() {
            "LanguageSettings" => {
                part.text("DefaultLanguageCode").clone_into(&mut self.language);
                self.schema.locale = self.language.parse().ok();
            }
            "ModelSettings" | "RuntimeSettings" => {
                self.schema.rounding = match part.text("RoundingMode") {
                    "HalfEven" => Some(Rounding::HalfEven),
                    "HalfUp" => Some(Rounding::HalfUp),
                    _ => None,
                };
                self.schema.first_day_of_week = part.text("FirstDayOfWeek").parse().ok();
            }
            _ => {}
        }
    }

    /// An enumeration value's caption in the app's default language, or else in any.
    fn caption(&self, value: Element<'_>) -> String {
        let translations = value.children("Caption").flat_map(|caption| caption.children("Items"));
        let best = translations.min_by_key(|item| item.text("LanguageCode") != self.language);
        best.map_or(value.text("Name"), |item| item.text("Text")).to_owned()
    }

    fn domain_model(&mut self, unit: &ModelUnit, model: Element<'_>) {
        let mut names = HashMap::default();
        for entity in model.children("Entities") {
            let name = Name::from(unit.qualify(entity.text("Name")));
            names.insert(entity.id("$ID"), name.clone());
            self.entity(name, entity);
        }
        for stated in model.children("Associations").chain(model.children("CrossAssociations")) {
            let end = |key| names.get(stated.id(key)).cloned();
            self.associations.push(Association {
                name: unit.qualify(stated.text("Name")).into(),
                owner: end("ParentPointer").unwrap_or_default(),
                target: stated
                    .first_text(&["Child"])
                    .map(Name::from)
                    .or(end("ChildPointer"))
                    .unwrap_or_default(),
                is_set: stated.text("Type") == "ReferenceSet",
                is_mutual: stated.text("Owner") == "Both",
            });
        }
    }

    fn entity(&mut self, name: Name, entity: Element<'_>) {
        let attribute = |stated: Element<'_>| (stated.text("Name").into(), stated.ty("NewType"));
        let mut members: Named<Type> = entity.children("Attributes").map(attribute).collect();
        for descent in entity.children("MaybeGeneralization") {
            if let Some(parent) = descent.first_text(&["Generalization"]) {
                self.schema.generalizations.insert(name.clone(), parent.into());
            }
            let optional = [
                ("HasCreatedDateAttr", "createdDate", Type::DateTime),
                ("HasChangedDateAttr", "changedDate", Type::DateTime),
                ("HasOwnerAttr", "System.owner", system::object("User")),
                ("HasChangedByAttr", "System.changedBy", system::object("User")),
            ];
            let enabled = optional.into_iter().filter(|(switch, ..)| descent.is(switch));
            members.extend(enabled.map(|(_, member, ty)| (member.into(), ty)));
        }
        self.schema.entities.insert(name, members);
    }

    /// A schema follows only so many generalizations, and would silently lose the members beyond.
    fn cut_endless_lineages(&mut self, damage: &mut Vec<Finding>) {
        let parents = &self.schema.generalizations;
        let is_endless = |&entity: &&Name| {
            self.schema.lineage(entity).last().is_some_and(|last| parents.contains_key(last))
        };
        let endless: HashSet<Name> = parents.keys().filter(is_endless).cloned().collect();
        self.schema.generalizations.retain(|entity, _| {
            if endless.contains(entity) {
                let message =
                    format!("the generalizations of {} never end, or are too many", quoted(entity));
                damage.push(Finding::of_damage(entity.split('.').next(), message));
            }
            !endless.contains(entity)
        });
    }

    /// Makes each association a member of both its ends, where those are described.
    fn associate(&mut self) {
        for Association { name, owner, target, is_set, is_mutual } in self.associations.drain(..) {
            let backward = if self.schema.lineage(&target).any(|entity| *entity == owner) {
                // Such a target is an owner too, and the direction cannot be told.
                Type::Unknown
            } else if is_mutual && !is_set {
                Type::Object(owner.clone())
            } else {
                Type::List(owner.clone())
            };
            let forward =
                if is_set { Type::List(target.clone()) } else { Type::Object(target.clone()) };
            // From an entity to itself, the forward direction stays.
            for (end, ty) in [(target, backward), (owner, forward)] {
                if let Some(members) = self.schema.entities.get_mut(&end) {
                    members.insert(name.clone(), ty);
                }
            }
        }
    }

    /// In a schema's text, a type is an enumeration only if it is listed as one.
    fn name_absent_enumerations(&mut self) {
        let Schema { entities, constants, enumerations, .. } = &mut self.schema;
        for ty in entities.values().flat_map(Named::values).chain(constants.values()) {
            if let Type::Enumeration(name) = ty
                && !name.is_empty()
            {
                enumerations.entry(name.clone()).or_default();
            }
        }
    }
}
