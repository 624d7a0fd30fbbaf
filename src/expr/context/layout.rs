//! The members that an expression reads, as a tree of keys that leads to slots.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use smallvec::SmallVec;

use crate::base::limits::Limits;
use crate::base::string::Text;
use crate::expr::schema::Type;
use crate::expr::scope::Scope;

/// Up to this many members are searched one by one, which beats hashing.
const NARROW: usize = 8;

/// The slots of one expression.
#[derive(Debug)]
pub struct Layout {
    pub(crate) id: u64,
    pub(crate) scope: Arc<Scope>,
    /// The first is the context itself.
    pub(super) members: Vec<Member>,
    pub(super) slots: Vec<SlotUse>,
    /// The members that have slots, each once, in the order of the source.
    pub(super) read: SmallVec<[usize; NARROW]>,
    /// Finds the members of those that have many.
    wide: foldhash::HashMap<(usize, Text), usize>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Member {
    key: Box<str>,
    owner: usize,
    pub members: Vec<usize>,
    /// The [`mark`]s of its members' keys, by which most other keys are passed over at once.
    marks: u64,
    pub slots: SmallVec<[usize; 2]>,
    is_read: bool,
    /// Whether a slot wants it as an object or a list, with all that is in it.
    pub is_read_whole: bool,
}

#[derive(Debug)]
pub(super) struct SlotUse {
    pub member: usize,
    pub want: Want,
}

/// What a slot holds of its member. It is empty where the member is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Want {
    Value(Type),
    /// `true`, unless it is a list with no objects. This spares copying an object for `!= empty`.
    Presence,
    /// The length of a list.
    Count,
    /// The types that it could be read as.
    Kinds,
}

/// A value that an expression reads from its context. It displays as `$Order/Due`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Read<'a> {
    /// The keys that lead to it, starting with the variable's name or the constant's
    /// `@Module.Name`.
    pub path: Vec<&'a str>,
    /// The type that it must have. It is unknown where only its presence is tested, and where
    /// each context's value decides.
    pub ty: Type,
    /// Whether an object or a list here is needed with all that is in it, and not just to test
    /// that it is there or to count it.
    pub is_whole: bool,
}

impl fmt::Display for Read<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_constant = self.path.first().is_some_and(|key| key.starts_with('@'));
        write!(out, "{}{}", if is_constant { "" } else { "$" }, self.path.join("/"))
    }
}

impl Layout {
    pub(super) const ROOT: usize = 0;

    pub(crate) fn new(scope: Arc<Scope>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let mut members = Vec::with_capacity(NARROW);
        members.push(Member::default());
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self {
            id,
            scope,
            members,
            slots: Vec::new(),
            read: SmallVec::new(),
            wide: foldhash::HashMap::default(),
        }
    }

    #[inline]
    pub(crate) fn limits(&self) -> &Limits {
        &self.scope.settings.limits
    }

    /// The slot for the value at these keys, which is added if it is new.
    pub(crate) fn slot<'k>(
        &mut self,
        keys: impl IntoIterator<Item = &'k str>,
        want: Want,
    ) -> usize {
        let index = keys.into_iter().fold(Self::ROOT, |owner, key| {
            self.find(owner, key).unwrap_or_else(|| self.add(owner, key))
        });
        let member = &mut self.members[index];
        if !std::mem::replace(&mut member.is_read, true) {
            self.read.push(index);
        }
        // Only contrived sources read a member as more types than that, and a second slot does no
        // harm.
        if let Some(&slot) =
            member.slots.iter().take(NARROW).find(|&&slot| self.slots[slot].want == want)
        {
            return slot;
        }
        member.is_read_whole |= matches!(want, Want::Value(Type::Object(_) | Type::List(_)));
        member.slots.push(self.slots.len());
        self.slots.push(SlotUse { member: index, want });
        self.slots.len() - 1
    }

    fn add(&mut self, owner: usize, key: &str) -> usize {
        let index = self.members.len();
        self.members.push(Member { key: key.into(), owner, ..Member::default() });
        self.members[owner].members.push(index);
        self.members[owner].marks |= mark(key);
        if self.members[owner].members.len() > NARROW {
            self.wide.insert((owner, key.into()), index);
        }
        index
    }

    /// The member of `owner` with this key, if it is read.
    #[inline]
    pub(super) fn find(&self, owner: usize, key: &str) -> Option<usize> {
        if self.members[owner].marks & mark(key) == 0 { None } else { self.search(owner, key) }
    }

    fn search(&self, owner: usize, key: &str) -> Option<usize> {
        let members = &self.members[owner].members;
        let first =
            members.iter().take(NARROW).copied().find(|&index| *self.members[index].key == *key);
        if first.is_some() || members.len() <= NARROW {
            first
        } else {
            self.wide.get(&(owner, key.into())).copied()
        }
    }

    pub(super) fn path(&self, member: usize) -> Vec<&str> {
        let upwards =
            std::iter::successors(Some(member), |&member| Some(self.members[member].owner));
        let mut path: Vec<&str> = upwards
            .take_while(|&member| member != Self::ROOT)
            .map(|member| &*self.members[member].key)
            .collect();
        path.reverse();
        path
    }

    pub(crate) fn reads(&self) -> impl Iterator<Item = Read<'_>> {
        self.read.iter().map(|&member| self.read(member))
    }

    pub(super) fn read(&self, index: usize) -> Read<'_> {
        let member = &self.members[index];
        let mut types = member.slots.iter().map(|&slot| self.slots[slot].want.ty());
        let ty = types.find(|ty| *ty != Type::Unknown).unwrap_or_default();
        Read { path: self.path(index), ty, is_whole: member.is_read_whole }
    }

    /// A layout that reads the same members in the same order, and has no slots yet.
    pub(crate) fn without_slots(&self) -> Self {
        let bare = |member: &Member| Member {
            slots: SmallVec::new(),
            is_read_whole: false,
            ..member.clone()
        };
        Self {
            members: self.members.iter().map(bare).collect(),
            read: self.read.clone(),
            wide: self.wide.clone(),
            ..Self::new(self.scope.clone())
        }
    }

    /// Whether the member of that index among the reads has a slot.
    pub(crate) fn fills(&self, read: usize) -> bool {
        !self.members[self.read[read]].slots.is_empty()
    }
}

/// One bit that a key's length and first letter choose.
#[inline]
fn mark(key: &str) -> u64 {
    1 << ((key.len() * 7 + usize::from(key.bytes().next().unwrap_or(0))) % 64)
}

impl Want {
    pub(super) fn ty(&self) -> Type {
        match self {
            Self::Value(ty) => ty.clone(),
            Self::Count => Type::any_list(),
            Self::Presence | Self::Kinds => Type::Unknown,
        }
    }
}
