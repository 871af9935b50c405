//! Whether an old Avro or Protobuf value is a new one as it stands, in every notation.

use foldhash::HashMap;

use crate::formats::Format;
use crate::formats::structure::{Field, Form, PartId};
use crate::migration::model::Model;

pub(in crate::migration) struct Identity<'a> {
    old: &'a Model<'a>,
    new: &'a Model<'a>,
    known: HashMap<(PartId, PartId), bool>,
}

impl<'a> Identity<'a> {
    pub(in crate::migration) fn new(old: &'a Model<'a>, new: &'a Model<'a>) -> Self {
        Self { old, new, known: HashMap::default() }
    }

    /// It holds if no pair of parts that these two lead to differs.
    pub(in crate::migration) fn holds(&mut self, old: PartId, new: PartId) -> bool {
        if self.old.format() != self.new.format() || self.new.format() == Format::Json {
            return false;
        }
        // Each pair that is reached, with the one that it was reached from.
        let mut parents = HashMap::from_iter([((old, new), None)]);
        let mut waiting = vec![(old, new)];
        while let Some(pair) = waiting.pop() {
            let inner = match self.known.get(&pair) {
                Some(true) => continue,
                Some(false) => None,
                None => self.inner_pairs(pair),
            };
            let Some(inner) = inner else {
                let way = std::iter::successors(Some(pair), |pair| parents[pair]);
                self.known.extend(way.map(|pair| (pair, false)));
                return false;
            };
            for child in inner {
                parents.entry(child).or_insert_with(|| {
                    waiting.push(child);
                    Some(pair)
                });
            }
        }
        self.known.extend(parents.into_keys().map(|pair| (pair, true)));
        true
    }

    /// `None` if the two differ in themselves.
    fn inner_pairs(&self, (old, new): (PartId, PartId)) -> Option<Vec<(PartId, PartId)>> {
        let (old, new) = (self.old.part(old), self.new.part(new));
        let (from, to) = (&old.domain, &new.domain);
        if (&from.numbers, from.unit, from.size, from.is_uuid, from.is_open, from.keys)
            != (&to.numbers, to.unit, to.size, to.is_uuid, to.is_open, to.keys)
        {
            return None;
        }
        match (&old.form, &new.form) {
            (Form::Any, Form::Any) => Some(Vec::new()),
            (Form::Scalar(old), Form::Scalar(new)) => (old == new).then(Vec::new),
            (Form::Symbols(old), Form::Symbols(new)) => {
                let is_start = old.len() <= new.len() && old.iter().zip(new).all(|(old, new)| old.value == new.value);
                is_start.then(Vec::new)
            }
            (Form::List(old), Form::List(new)) | (Form::Map(old), Form::Map(new)) => Some(vec![(*old, *new)]),
            (Form::Union(old), Form::Union(new)) => {
                let pairs: Vec<_> = old.iter().copied().zip(new.iter().copied()).collect();
                let are_namesakes = |&(old, new): &(PartId, PartId)| {
                    self.old.part(old).domain.full_name == self.new.part(new).domain.full_name
                };
                (old.len() <= new.len() && pairs.iter().all(are_namesakes)).then_some(pairs)
            }
            (Form::Record(old), Form::Record(new)) => {
                let is_same = |(old, new): (&Field, &Field)| {
                    (&old.name, old.oneof, old.is_always_sent) == (&new.name, new.oneof, new.is_always_sent)
                        && (old.number.is_none() || (&old.default, old.is_needed) == (&new.default, new.is_needed))
                };
                let parts = old.iter().zip(new).map(|(old, new)| (old.part, new.part));
                (old.len() == new.len() && old.iter().zip(new).all(is_same)).then(|| parts.collect())
            }
            _ => None,
        }
    }
}
