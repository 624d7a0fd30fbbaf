//! Variables, members and associations.

use super::checker::{ANYTHING, Checker, Inferred, Untyped};
use super::codes;
use super::names::{is_qualified, listing, writable};
use crate::base::diagnostic::{Diagnostic, Span, nearest, quoted};
use crate::base::spelling::only;
use crate::expr::schema::{Name, Type, lookup};
use crate::expr::syntax::{Kinds, Step, is_writable};

fn is_association(step: &Step<'_>) -> bool {
    step.key.is_some() && step.name.contains('.')
}

impl<'s> Checker<'_, '_, 's> {
    pub(super) fn path(&mut self, steps: &mut [Step<'s>]) -> Inferred {
        for index in 0..steps.len() {
            let (before, rest) = steps.split_at_mut(index);
            let step = &mut rest[0];
            let found = match before.last() {
                _ if step.name.is_empty() => None,
                None => self.variable(step),
                Some(owner) if self.is_entity_step(owner, step) => self.entity(owner, step),
                Some(owner) => self.member(owner, step),
            };
            let Some(ty) = found else { return ANYTHING };
            step.ty = ty;
        }
        let Some(last) = steps.last() else { return ANYTHING };
        // An entity on trust does not say whether its association leads to one object or to many.
        let is_trusted_entity = last.key.is_none() && steps[steps.len() - 2].ty == Type::Unknown;
        if last.ty != Type::Unknown && !is_trusted_entity {
            return Inferred::Known(last.ty.clone());
        }
        match self.on_trust(
            &steps.iter().filter_map(|step| step.key).collect::<smallvec::SmallVec<[_; 4]>>(),
        ) {
            Inferred::Open(Kinds::ALL) if is_trusted_entity || is_association(last) => {
                Inferred::Open(Kinds::OBJECT | Kinds::LIST)
            }
            inferred => inferred,
        }
    }

    /// A value of the context, at these keys, that no schema describes.
    pub(super) fn on_trust(&mut self, keys: &[&str]) -> Inferred {
        match &mut self.untyped {
            Untyped::Sample(sample) => Inferred::Open(sample(keys)),
            _ => ANYTHING,
        }
    }

    fn variable(&mut self, step: &mut Step<'s>) -> Option<Type> {
        step.key = Some(step.name);
        let trusted = || self.scope.trusts_variables().then_some(Type::Unknown);
        let found = self.scope.variable(step.name).cloned().or_else(trusted);
        if found.is_none() {
            self.report(|this| {
                let names = || this.scope.variables().map(|(name, _)| &**name);
                let meant = nearest(step.name, writable(names())).map(|name| format!("${name}"));
                let message = format!("there is no variable {}", quoted(step.span.of(this.source)));
                let help = listing("the schema", names().map(|name| format!("${name}")));
                Diagnostic::new(&codes::UNKNOWN_VARIABLE, step.span, message, help).suggest(meant)
            });
        }
        found
    }

    /// Whether `step` names the entity that the association before it leads to.
    fn is_entity_step(&self, owner: &Step<'_>, step: &Step<'_>) -> bool {
        let schema = &self.scope.schema;
        match &owner.ty {
            _ if is_association(owner) && step.name.contains('.') => true,
            Type::Object(target) | Type::List(target)
                if owner.key.is_some() && **target == *step.name =>
            {
                schema.member(target, step.name).is_none()
            }
            _ => false,
        }
    }

    fn entity(&mut self, association: &Step<'_>, step: &Step<'_>) -> Option<Type> {
        let schema = &self.scope.schema;
        let target = if let Type::Object(target) | Type::List(target) = &association.ty {
            Some(target)
        } else {
            None
        };
        let described = lookup(&schema.entities, step.name).map(|(name, _)| name);
        let named = || {
            target.filter(|target| {
                [step.name, step.name.split_once('.').unwrap_or_default().1].contains(&&***target)
            })
        };
        let trusted = || {
            (schema.trusts(step.name) && is_qualified(step.name, 2)).then(|| Name::from(step.name))
        };
        match (described.or_else(named).cloned().or_else(trusted), &association.ty) {
            (Some(entity), Type::List(_)) => return Some(Type::List(entity)),
            (Some(entity), Type::Object(_) | Type::Unknown) => return Some(Type::Object(entity)),
            (Some(_), _) => self.report(|_| no_members(association, step)),
            (None, _) => self.report(|_| {
                let message = format!("there is no entity {}", quoted(step.name));
                let help = "an association is followed by its entity, as `Module.Entity`";
                let meant = target.filter(|target| is_writable(target));
                Diagnostic::new(&codes::BAD_PATH, step.span, message, help).suggest(meant)
            }),
        }
        None
    }

    fn member(&mut self, owner: &Step<'_>, step: &mut Step<'s>) -> Option<Type> {
        let schema = &self.scope.schema;
        step.key = Some(step.name);
        let any = Name::default;
        let entity = match &owner.ty {
            Type::Object(entity) => entity,
            Type::Unknown => &any(),
            _ => {
                self.report(|_| no_members(owner, step));
                return None;
            }
        };
        if is_association(owner) {
            self.report(|_| lacks_entity(owner, entity, step));
        }
        if let Some((key, ty)) = schema.member(entity, step.name) {
            step.key = step.name.get(step.name.len() - key.len()..);
            return Some(ty.clone());
        }
        let is_well_formed = !step.name.contains('.') || is_qualified(step.name, 2);
        let may_exist = schema.lineage(entity).any(|entity| schema.trusts(entity))
            || step.name.contains('.') && schema.trusts(step.name);
        if is_well_formed && may_exist {
            return Some(Type::Unknown);
        }
        self.report(|_| {
            let names = || schema.members(entity).map(|(name, _)| &**name);
            let meant = nearest(step.name, writable(names())).or_else(|| {
                only(writable(names()).filter(|name| name.rsplit('.').next() == Some(step.name)))
            });
            let owner = if entity.is_empty() { owner.name } else { entity };
            let message = format!("{} has no member {}", quoted(owner), quoted(step.name));
            let help = match is_well_formed {
                true => listing("it", names()),
                false => "an association is written `Module.Name`".to_owned(),
            };
            Diagnostic::new(&codes::UNKNOWN_MEMBER, step.span, message, help).suggest(meant)
        });
        None
    }
}

fn no_members(owner: &Step<'_>, step: &Step<'_>) -> Diagnostic {
    let message =
        format!("{} is {}, which has no members", quoted(owner.name), owner.ty.described());
    let help = match owner.ty {
        Type::List(_) => "a list can only be counted with `length`, or compared",
        Type::Integer | Type::Decimal => "end the path there; to divide, use `div` or `:`",
        _ => "end the path there",
    };
    Diagnostic::new(&codes::BAD_PATH, step.span, message, help)
}

fn lacks_entity(association: &Step<'_>, entity: &str, step: &Step<'_>) -> Diagnostic {
    let message =
        format!("the association {} must be followed by its entity", quoted(association.name));
    let shown = if entity.is_empty() { "Module.Entity" } else { entity };
    let found = Diagnostic::new(
        &codes::BAD_PATH,
        step.span,
        message,
        format!("write {}", quoted(&format!("{shown}/{}", step.name))),
    );
    if is_writable(entity) {
        found.fix(Span::at(step.span.start), format!("{entity}/"))
    } else {
        found
    }
}
