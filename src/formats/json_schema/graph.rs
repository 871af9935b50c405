//! A schema as its author wrote it: every subschema that the registry reads, with its references resolved.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::file::File;
use super::keyword::{Draft, Keyword, Keywords, Type};
use super::pattern::Pattern;
use super::table::{Row, Table};
use crate::base::{Location, Span};
use crate::formats::document::Node;

pub(super) struct Graph {
    /// The main file first.
    pub(super) files: Vec<Arc<File>>,
    /// The main file's root first.
    pub(super) subschemas: Vec<Subschema>,
    pub(super) links: Vec<Link>,
}

/// A reference from one file to another, by their places in [`Graph::files`].
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) name: String,
    pub(super) to: usize,
}

/// A place in [`Graph::subschemas`].
pub(super) type Id = usize;

pub(super) struct Subschema {
    pub(super) file: usize,
    pub(super) span: Span,
    pub(super) draft: Draft,
    pub(super) place: Place,
    /// Set for the schemas `true` and `false`.
    pub(super) truth: Option<bool>,
    pub(super) entries: Vec<Entry>,
    pub(super) keywords: Keywords,
    pub(super) notes: Notes,
}

/// What the registry's quirks need to know of the keys that are not among the entries.
#[derive(Default)]
pub(super) struct Notes {
    /// How many keys the object has in all.
    pub(super) keys: usize,
    pub(super) digest: u64,
    pub(super) has_default: bool,
    pub(super) has_unknown_key: bool,
    /// The first constraint that stands beside a classic `$ref`, and is not read.
    pub(super) ignored: Option<(Keyword, Span)>,
}

pub(super) enum Place {
    /// A file's root or a reference's target, with the keys that lead to it.
    Top(Vec<String>),
    /// Under a keyword of `parent`, at `index` if that holds several schemas.
    Within { parent: Id, keyword: Keyword, index: usize },
}

pub(super) struct Entry {
    pub(super) keyword: Keyword,
    pub(super) key_span: Span,
    pub(super) value_span: Span,
    pub(super) operand: Operand,
}

pub(super) enum Operand {
    Flag(bool),
    Number { value: f64, digits: Box<str> },
    Text(Box<str>),
    Pattern(Pattern),
    Type(Type),
    Types(Vec<Type>),
    Values(Values),
    Names(Table<()>),
    NameSets(Table<Table<()>>),
    Schema(Id),
    Schemas(Vec<Id>),
    Named(Table<Id>),
    Patterns(Vec<Row<(Pattern, Id)>>),
    Reference { text: Box<str>, target: Id },
}

/// The values of an `enum`, or the one of a `const`.
pub(super) struct Values {
    pub(super) nodes: Vec<Node>,
    /// Filled by the validator on first use.
    pub(super) index: OnceLock<HashSet<String>>,
}

impl Entry {
    /// The schema at `index` among those written inside this entry.
    fn child(&self, index: usize) -> Option<Id> {
        match &self.operand {
            Operand::Schema(id) => (index == 0).then_some(*id),
            Operand::Schemas(ids) => ids.get(index).copied(),
            Operand::Named(table) => table.rows().get(index).map(|row| row.value),
            Operand::Patterns(rows) => rows.get(index).map(|row| row.value.1),
            _ => None,
        }
    }

    pub(super) fn children(&self) -> impl Iterator<Item = Id> {
        (0..).map_while(|index| self.child(index))
    }

    pub(super) fn target(&self) -> Option<Id> {
        if let Operand::Reference { target, .. } = self.operand {
            Some(target)
        } else {
            None
        }
    }

    /// The key under which the child at `index` is written, and where.
    pub(super) fn key(&self, index: usize) -> Option<(&str, Span)> {
        match &self.operand {
            Operand::Named(table) => table.rows().get(index).map(|row| (&*row.name, row.span)),
            Operand::Patterns(rows) => rows.get(index).map(|row| (&*row.name, row.span)),
            _ => None,
        }
    }
}

impl Graph {
    pub(super) fn root(&self) -> Sub<'_> {
        self.sub(0)
    }

    pub(super) fn sub(&self, id: Id) -> Sub<'_> {
        Sub { graph: self, id }
    }

    pub(super) fn subs(&self) -> impl Iterator<Item = Sub<'_>> {
        (0..self.subschemas.len()).map(|id| self.sub(id))
    }
}

/// A subschema together with its graph. Equal only to itself.
#[derive(Clone, Copy)]
pub(super) struct Sub<'a> {
    pub(super) graph: &'a Graph,
    pub(super) id: Id,
}

impl<'a> Sub<'a> {
    pub(super) fn get(self) -> &'a Subschema {
        &self.graph.subschemas[self.id]
    }

    pub(super) fn file(self) -> &'a File {
        &self.graph.files[self.file]
    }

    pub(super) fn at(self, span: Span) -> Location {
        self.file().source.at(span)
    }

    pub(super) fn has(self, keyword: Keyword) -> bool {
        self.keywords.has(keyword)
    }

    pub(super) fn entry(self, keyword: Keyword) -> Option<&'a Entry> {
        self.has(keyword)
            .then(|| self.get().entries.iter().find(|entry| entry.keyword == keyword))?
    }

    pub(super) fn operand(self, keyword: Keyword) -> Option<&'a Operand> {
        self.entry(keyword).map(|entry| &entry.operand)
    }

    pub(super) fn flag(self, keyword: Keyword) -> bool {
        matches!(self.operand(keyword), Some(Operand::Flag(true)))
    }

    pub(super) fn number(self, keyword: Keyword) -> Option<f64> {
        if let Operand::Number { value, .. } = self.operand(keyword)? {
            Some(*value)
        } else {
            None
        }
    }

    /// A keyword's string, or its number as written.
    pub(super) fn text(self, keyword: Keyword) -> Option<&'a str> {
        match self.operand(keyword)? {
            Operand::Text(text) | Operand::Number { digits: text, .. } | Operand::Reference { text, .. } => Some(text),
            Operand::Pattern(pattern) => Some(pattern.text()),
            _ => None,
        }
    }

    pub(super) fn types(self) -> Option<&'a [Type]> {
        match self.operand(Keyword::Type)? {
            Operand::Type(only) => Some(std::slice::from_ref(only)),
            Operand::Types(types) => Some(types),
            _ => None,
        }
    }

    pub(super) fn values(self, keyword: Keyword) -> Option<&'a [Node]> {
        if let Operand::Values(values) = self.operand(keyword)? {
            Some(&values.nodes)
        } else {
            None
        }
    }

    /// The one schema under `keyword`, or the target of a reference.
    pub(super) fn child(self, keyword: Keyword) -> Option<Self> {
        match self.operand(keyword)? {
            Operand::Schema(id) | Operand::Reference { target: id, .. } => Some(self.graph.sub(*id)),
            _ => None,
        }
    }

    pub(super) fn list(self, keyword: Keyword) -> &'a [Id] {
        if let Some(Operand::Schemas(ids)) = self.operand(keyword) { ids } else { &[] }
    }

    pub(super) fn branches(self, keyword: Keyword) -> impl Iterator<Item = Self> + use<'a> {
        self.list(keyword).iter().map(move |&id| self.graph.sub(id))
    }

    /// The schemas under `properties`, `dependentSchemas` or `$defs`.
    pub(super) fn named(self, keyword: Keyword) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let rows = if let Some(Operand::Named(table)) = self.operand(keyword) {
            table.rows()
        } else {
            &[]
        };
        rows.iter().map(move |row| (&*row.name, self.graph.sub(row.value)))
    }

    pub(super) fn by_name(self, keyword: Keyword, name: &str) -> Option<Self> {
        let Operand::Named(table) = self.operand(keyword)? else { return None };
        Some(self.graph.sub(table.get(name)?.value))
    }

    pub(super) fn property(self, name: &str) -> Option<Self> {
        self.by_name(Keyword::Properties, name)
    }

    pub(super) fn patterns(self) -> impl Iterator<Item = (&'a Pattern, Self)> + use<'a> {
        let operand = self.operand(Keyword::PatternProperties);
        let rows = if let Some(Operand::Patterns(rows)) = operand { &rows[..] } else { &[] };
        rows.iter().map(move |row| (&row.value.0, self.graph.sub(row.value.1)))
    }

    pub(super) fn required(self) -> &'a [Row<()>] {
        if let Some(Operand::Names(names)) = self.operand(Keyword::Required) {
            names.rows()
        } else {
            &[]
        }
    }

    /// Where `required` lists `name`.
    pub(super) fn requirement(self, name: &str) -> Option<Span> {
        let Operand::Names(names) = self.operand(Keyword::Required)? else { return None };
        names.get(name).map(|row| row.span)
    }

    /// For each name that brings others with it, those others.
    pub(super) fn name_sets(self) -> Option<&'a Table<Table<()>>> {
        if let Operand::NameSets(sets) = self.operand(Keyword::DependentRequired)? {
            Some(sets)
        } else {
            None
        }
    }

    /// The schema that holds this one, with the entry and the index under which it does.
    pub(super) fn parent(self) -> Option<(Self, &'a Entry, usize)> {
        let Place::Within { parent, keyword, index } = self.place else { return None };
        let parent = self.graph.sub(parent);
        Some((parent, parent.entry(keyword)?, index))
    }
}

impl Deref for Sub<'_> {
    type Target = Subschema;

    fn deref(&self) -> &Subschema {
        self.get()
    }
}

impl PartialEq for Sub<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.graph, other.graph)
    }
}

impl Eq for Sub<'_> {}

impl Hash for Sub<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// One step from a value to a value inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step<Name = Box<str>> {
    Property(Name),
    Item(usize),
    /// Any property that the schemas do not name.
    OtherProperty,
    /// Any item past the tuples.
    OtherItem,
}

impl Step<&str> {
    pub(super) fn owned(self) -> Step {
        match self {
            Self::Property(name) => Step::Property(name.into()),
            Self::Item(index) => Step::Item(index),
            Self::OtherProperty => Step::OtherProperty,
            Self::OtherItem => Step::OtherItem,
        }
    }
}

impl<Name: Deref<Target = str>> Step<Name> {
    pub(super) fn borrowed(&self) -> Step<&str> {
        match self {
            Self::Property(name) => Step::Property(name),
            Self::Item(index) => Step::Item(*index),
            Self::OtherProperty => Step::OtherProperty,
            Self::OtherItem => Step::OtherItem,
        }
    }

    pub(super) fn is_property(&self) -> bool {
        matches!(self, Self::Property(_) | Self::OtherProperty)
    }
}
