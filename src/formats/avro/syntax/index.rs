//! A file that declares several types, parsed once and indexed by name, since each type is loaded on its own.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::idl;
use super::names::{self, Mention, Names, Need};
use super::unit::{Syntax, Unit};
use crate::base::{Name, Source, Span, limits};

/// The member that stands for IDL's `schema` declaration. No Avro type can have this name.
pub(crate) const SCHEMA_MEMBER: &str = "(schema)";

pub(crate) struct Index {
    pub(crate) unit: Unit,
    /// The positions of the items that define each full name, at any depth.
    items_by_name: HashMap<Name, Vec<usize>>,
    /// For each item, the names that it uses and does not define.
    needs: Vec<Vec<Need>>,
    /// The use at which a chain of the file's types grows longer than the limit.
    pub(crate) overlong: Option<Span>,
}

// A memo is found by its type, and an import may read one file in any of the three ways.
struct AsSchema(Arc<Index>);
struct AsProtocol(Arc<Index>);
struct AsIdl(Arc<Index>);

impl Index {
    pub(crate) fn of(source: &Source, syntax: Syntax) -> Arc<Self> {
        let text = &source.text;
        match syntax {
            Syntax::Schema => Arc::clone(&source.memo(|| AsSchema(Self::new(Unit::of_schema(text)))).0),
            Syntax::Protocol => Arc::clone(&source.memo(|| AsProtocol(Self::new(Unit::of_protocol(text)))).0),
            Syntax::Idl => Arc::clone(&source.memo(|| AsIdl(Self::new(idl::parse(text)))).0),
        }
    }

    fn new(unit: Unit) -> Arc<Self> {
        let mut index = Self { unit, items_by_name: HashMap::default(), needs: Vec::new(), overlong: None };
        for (position, item) in index.unit.items.iter().enumerate() {
            let names = Names::of(&item.node, &item.namespace);
            index.needs.push(names.needed);
            for name in names.defined.into_keys() {
                index.items_by_name.entry(name).or_default().push(position);
            }
        }
        let mut lengths = vec![None; index.needs.len()];
        index.overlong = (0..index.needs.len()).find_map(|item| index.chain_length(item, 0, &mut lengths).err());
        Arc::new(index)
    }

    pub(crate) fn items_defining(&self, full_name: &str) -> &[usize] {
        self.items_by_name.get(full_name).map_or(&[], Vec::as_slice)
    }

    /// The file's subjects: each record, each named type that no record uses, and the `schema` declaration.
    /// A file over the limit has none, so that it is refused once and quickly. Nor has one that does not parse, since
    /// the types after its fault would seem removed.
    pub(super) fn members(&self) -> Vec<String> {
        if self.overlong.is_some() || self.unit.error.is_some() {
            return Vec::new();
        }
        let mut used_by_records: HashSet<&str> = HashSet::default();
        for (item, needs) in self.unit.items.iter().zip(&self.needs) {
            if names::is_record(&item.node) {
                used_by_records.extend(needs.iter().filter_map(|need| self.defined_spelling(need)));
            }
        }
        let mut members = Vec::new();
        let mut seen = HashSet::default();
        for item in &self.unit.items {
            names::for_each_mention(&item.node, &item.namespace, &mut |mention| {
                let Mention::Definition { full_name, node, depth } = mention else { return };
                let is_member = names::is_record(node) || (depth == 0 && !used_by_records.contains(full_name));
                if is_member && seen.insert(full_name.to_owned()) {
                    members.push(full_name.to_owned());
                }
            });
        }
        if self.unit.schema.is_some() {
            members.push(SCHEMA_MEMBER.to_owned());
        }
        members
    }

    fn defined_spelling<'a>(&self, need: &'a Need) -> Option<&'a str> {
        need.spellings().find(|name| self.items_by_name.contains_key(*name))
    }

    /// The longest chain of types that starts at `item`. Every record is a subject that loads all it reaches, so
    /// the work on a file grows with the square of this. The error is the use at which a chain that is `depth` long
    /// so far exceeds the limit.
    fn chain_length(&self, item: usize, depth: usize, lengths: &mut [Option<usize>]) -> Result<usize, Span> {
        if let Some(known) = lengths[item] {
            return Ok(known);
        }
        lengths[item] = Some(0);
        let mut length = 0;
        for need in &self.needs[item] {
            let Some(name) = self.defined_spelling(need) else { continue };
            if depth >= limits::REFERENCE_DEPTH {
                return Err(need.span);
            }
            length = length.max(1 + self.chain_length(self.items_defining(name)[0], depth + 1, lengths)?);
            if depth + length > limits::REFERENCE_DEPTH {
                return Err(need.span);
            }
        }
        lengths[item] = Some(length);
        Ok(length)
    }
}
