//! What has been seen at one place in the messages.

use foldhash::HashMap;

use super::strings::Strings;
use crate::base::limits;
use crate::formats::document::{Member, Node, Value};

/// Past this many names, an object is a map whatever they look like, which also bounds memory.
const MOST_PROPERTIES: usize = 1_000;

/// Each count is of values.
#[derive(Default)]
pub(super) struct Shape {
    pub(super) nulls: usize,
    pub(super) booleans: usize,
    pub(super) integers: usize,
    pub(super) fractions: usize,
    pub(super) strings: Strings,
    pub(super) arrays: usize,
    pub(super) objects: usize,
    /// `None` where every array was empty.
    pub(super) items: Option<Box<Shape>>,
    pub(super) members: Members,
}

pub(super) enum Members {
    /// In the order in which they were first seen.
    Named { properties: Vec<(Box<str>, Shape)>, positions: HashMap<Box<str>, usize> },
    /// The names are data, such as ids, and all values have one shape.
    Map(Box<Shape>),
}

/// How many named properties there are in all.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) properties: usize,
}

impl Default for Members {
    fn default() -> Self {
        Self::Named { properties: Vec::new(), positions: HashMap::default() }
    }
}

impl Shape {
    pub(super) fn values(&self) -> usize {
        self.nulls + self.booleans + self.integers + self.fractions + self.strings.count + self.arrays + self.objects
    }

    pub(super) fn add(&mut self, node: &Node, depth: usize, tally: &mut Tally) {
        let looks_inside = depth < limits::INFERRED_DEPTH;
        match &node.value {
            Value::Null => self.nulls += 1,
            Value::Bool(_) => self.booleans += 1,
            // Validators differ on whether `1.0` is an integer, and whoever writes it has a float.
            Value::Number(digits) if digits.contains(['.', 'e', 'E']) => self.fractions += 1,
            Value::Number(_) => self.integers += 1,
            Value::String(text) => self.strings.add(text),
            Value::Array(items) => {
                self.arrays += 1;
                for item in items.iter().filter(|_| looks_inside) {
                    self.items.get_or_insert_default().add(item, depth + 1, tally);
                }
            }
            Value::Object(members) => {
                self.objects += 1;
                for Member { key, node, .. } in members.iter().filter(|_| looks_inside) {
                    self.members.slot(key, tally).add(node, depth + 1, tally);
                }
            }
        }
    }

    /// Makes this the shape of its own values and of `other`'s.
    fn merge(&mut self, other: Self, tally: &mut Tally) {
        self.nulls += other.nulls;
        self.booleans += other.booleans;
        self.integers += other.integers;
        self.fractions += other.fractions;
        self.strings.merge(&other.strings);
        self.arrays += other.arrays;
        self.objects += other.objects;
        if let Some(items) = other.items {
            self.items.get_or_insert_default().merge(*items, tally);
        }
        match other.members {
            Members::Map(values) => self.members.make_map(tally).merge(*values, tally),
            Members::Named { properties, .. } => {
                tally.properties = tally.properties.saturating_sub(properties.len());
                for (name, shape) in properties {
                    self.members.slot(&name, tally).merge(shape, tally);
                }
            }
        }
    }
}

impl Members {
    /// The shape that a member of this name adds to.
    fn slot(&mut self, name: &str, tally: &mut Tally) -> &mut Shape {
        if let Self::Named { properties, positions } = self
            && !positions.contains_key(name)
        {
            if properties.len() == MOST_PROPERTIES {
                self.make_map(tally);
            } else {
                positions.insert(name.into(), properties.len());
                properties.push((name.into(), Shape::default()));
                tally.properties += 1;
            }
        }
        match self {
            Self::Map(values) => values,
            Self::Named { properties, positions } => &mut properties[positions[name]].1,
        }
    }

    /// Forgets the names, and gives the shape of all the values.
    pub(super) fn make_map(&mut self, tally: &mut Tally) -> &mut Shape {
        match self {
            Self::Map(values) => values,
            Self::Named { properties, .. } => {
                tally.properties = tally.properties.saturating_sub(properties.len());
                let mut values = Shape::default();
                for (_, shape) in properties.drain(..) {
                    values.merge(shape, tally);
                }
                *self = Self::Map(Box::new(values));
                self.make_map(tally)
            }
        }
    }
}
