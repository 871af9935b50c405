//! A loaded schema, and two of them as reader and writer.

use std::collections::VecDeque;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::types::{Field, Place, Primitive, Slot, Type, TypeId, Types};
use crate::base::{Both, Location, PathStep, SchemaPath, Source};
use crate::formats::codec::{NoCodec, RootType};
use crate::formats::traits::Pair;

pub(crate) struct Schema {
    pub(crate) types: Types,
    pub(crate) root: Slot,
    /// The main file first. A [`Place`] counts in this list.
    pub(crate) sources: Vec<Arc<Source>>,
    /// For each file that the main one refers to, a name that it defines and its position in `sources`. `None` for IDL
    /// and protocols, which are registered as one text.
    pub(crate) references: Option<Vec<(String, usize)>>,
    /// The simple names that several types have.
    namesakes: OnceLock<HashSet<Box<str>>>,
}

pub(crate) type Versions<'a> = Pair<'a, Schema>;

impl<'a> Versions<'a> {
    pub(crate) fn roots(self) -> Both<Slot> {
        self.schemas().map(|schema| schema.root)
    }

    pub(crate) fn types(self, slots: Both<Slot>) -> Both<&'a Type> {
        Both { reader: &self.reader[slots.reader], writer: &self.writer[slots.writer] }
    }
}

impl Index<Slot> for Schema {
    type Output = Type;

    fn index(&self, slot: Slot) -> &Type {
        &self.types[slot.id]
    }
}

impl Schema {
    pub(crate) fn new(
        types: Types,
        root: Slot,
        sources: Vec<Arc<Source>>,
        references: Option<Vec<(String, usize)>>,
    ) -> Self {
        Self { types, root, sources, references, namesakes: OnceLock::new() }
    }

    /// A full name comes before a name without its namespace.
    pub(crate) fn find(&self, root: RootType<'_>) -> Result<Slot, NoCodec> {
        let name = match root {
            RootType::Main => return Ok(self.root),
            RootType::Named(name) => name,
            RootType::Indexes(_) | RootType::Rank(_) => return Err(NoCodec::UnknownType),
        };
        let named = || self.reached().map(|(slot, _)| slot).filter(|&slot| self[slot].named.is_some());
        let exact = named().find(|&slot| self[slot].key() == name);
        exact
            .or_else(|| named().find(|&slot| self[slot].short_key() == name))
            .ok_or(NoCodec::UnknownType)
    }

    pub(crate) fn locate(&self, place: Place) -> Location {
        self.sources[place.file].at(place.span)
    }

    /// The type in `slot`, narrowed to its name where a whole definition stands there.
    pub(crate) fn locate_type(&self, slot: Slot) -> Location {
        let held = &self[slot];
        self.locate(if slot.place.contains(held.place) { held.name_place() } else { slot.place })
    }

    pub(crate) fn describe(&self, slot: Slot) -> String {
        self.types.describe(slot.id)
    }

    pub(crate) fn signature(&self, slot: Slot) -> String {
        self.types.signature(slot.id)
    }

    /// The other branch of a union with null, or else `slot` itself.
    pub(crate) fn without_null(&self, slot: Slot) -> Slot {
        match *self[slot].branches() {
            [null, other] | [other, null] if self[null].is(Primitive::Null) => other,
            _ => slot,
        }
    }

    /// The path of a named type that `way` leads to. The name has its namespace only if another type shares it.
    pub(crate) fn type_path(&self, way: &SchemaPath, named: &Type) -> SchemaPath {
        let is_ambiguous = self.namesakes().contains(named.short_key());
        way.then(PathStep::Named(if is_ambiguous { named.key() } else { named.short_key() }.into()))
    }

    pub(crate) fn field_path(&self, way: &SchemaPath, record: &Type, field: &Field) -> SchemaPath {
        self.type_path(way, record).field(field.name.text.clone())
    }

    /// The shortest way from the root to each type.
    pub(crate) fn ways(&self) -> HashMap<TypeId, SchemaPath> {
        let mut ways = HashMap::default();
        let mut waiting = VecDeque::from([(self.root, SchemaPath::default())]);
        while let Some((slot, way)) = waiting.pop_front() {
            if ways.contains_key(&slot.id) {
                continue;
            }
            let held = &self[slot];
            waiting.extend(
                held.fields()
                    .iter()
                    .map(|field| (field.slot, self.field_path(&way, held, field))),
            );
            waiting.extend(held.branches().iter().map(|&branch| (branch, way.clone())));
            waiting.extend(held.element().map(|element| (element, way.then(PathStep::Items))));
            ways.insert(slot.id, way);
        }
        ways
    }

    /// Each type that the root reaches, once, with how deep it lies when the schema is written as one text.
    pub(crate) fn reached(&self) -> impl Iterator<Item = (Slot, usize)> {
        let mut seen = vec![false; self.types.len()];
        let mut stack = vec![(self.root, 0)];
        std::iter::from_fn(move || {
            loop {
                let (slot, depth) = stack.pop()?;
                if !std::mem::replace(&mut seen[self.types.position(slot.id)], true) {
                    let start = stack.len();
                    stack.extend(self[slot].children().map(|child| (child, depth + 1)));
                    stack[start..].reverse();
                    return Some((slot, depth));
                }
            }
        })
    }

    fn namesakes(&self) -> &HashSet<Box<str>> {
        self.namesakes.get_or_init(|| {
            let mut first_full_names = HashMap::default();
            let mut namesakes = HashSet::default();
            for named in self.types.iter().filter(|defined| defined.named.is_some()) {
                if *first_full_names.entry(named.short_key()).or_insert(named.key()) != named.key() {
                    namesakes.insert(named.short_key().into());
                }
            }
            namesakes
        })
    }
}
