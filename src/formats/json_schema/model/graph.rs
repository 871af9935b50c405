//! A schema as its author wrote it: every subschema that the registry reads, with its references resolved.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use super::table::{Row, Table};
use crate::base::{Location, Span};
use crate::formats::document::Node;
use crate::formats::json_schema::syntax::file::File;
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword, Keywords, Type};
use crate::formats::json_schema::syntax::pattern::Pattern;

pub(crate) struct Graph {
    /// The main file first.
    pub(crate) files: Vec<Arc<File>>,
    /// The schema's root first.
    pub(crate) subschemas: Vec<Subschema>,
    /// In the order in which they were found, so a file is the end of a link before it is the start of one.
    pub(crate) links: Vec<Link>,
    /// The JSON pointer to the root, where the schema is only a part of the main file.
    pub(crate) member: Option<String>,
    /// How many subschemas and listed values it has. Budgets grow with this.
    pub(crate) size: usize,
}

/// A reference from one file to another, by their places in [`Graph::files`].
pub(crate) struct Link {
    pub(crate) from: usize,
    /// The reference as it is written, without its fragment.
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) to: usize,
    /// Under what URI the registry looks for the file.
    pub(crate) address: String,
    /// Whether some reference by this name goes on to an anchor.
    pub(crate) has_anchor: bool,
}

/// A place in [`Graph::subschemas`].
pub(crate) type Id = usize;

pub(crate) struct Subschema {
    pub(crate) file: usize,
    pub(crate) span: Span,
    pub(crate) draft: Draft,
    pub(crate) position: Position,
    /// Set for the schemas `true` and `false`.
    pub(crate) truth: Option<bool>,
    pub(crate) entries: Vec<Entry>,
    pub(crate) keywords: Keywords,
    pub(crate) notes: Notes,
}

/// What the registry's quirks need to know of the keys that are not among the entries.
#[derive(Default)]
pub(crate) struct Notes {
    /// How many keys the object has in all.
    pub(crate) keys: usize,
    pub(crate) digest: u64,
    pub(crate) has_default: bool,
    pub(crate) has_unknown_key: bool,
    /// Whether `items` is an array, which is loaded as `prefixItems`.
    pub(crate) has_tuple_under_items: bool,
    /// The first constraint that stands beside a classic `$ref`, and is not read.
    pub(crate) ignored: Option<(Keyword, Span)>,
}

pub(crate) enum Position {
    /// A file's root or a reference's target, with the keys that lead to it.
    Top(Vec<String>),
    /// Under a keyword of `parent`, at `index` if that holds several schemas.
    Within { parent: Id, keyword: Keyword, index: usize },
}

pub(crate) struct Entry {
    pub(crate) keyword: Keyword,
    pub(crate) key_span: Span,
    pub(crate) value_span: Span,
    pub(crate) operand: Operand,
}

pub(crate) enum Operand {
    Flag(bool),
    Number {
        value: f64,
        digits: Box<str>,
    },
    /// Also a reference to a metaschema, which has no target.
    Text(Box<str>),
    Pattern(Pattern),
    Type(Type),
    Types(Vec<Type>),
    Values(Box<Values>),
    Names(Table<()>),
    NameSets(Table<Table<()>>),
    Schema(Id),
    Schemas(Vec<Id>),
    Named(Table<Id>),
    Patterns(Vec<Row<(Pattern, Id)>>),
    Reference {
        text: Box<str>,
        target: Id,
    },
}

/// The values of an `enum`, or the one of a `const`.
pub(crate) struct Values {
    pub(crate) nodes: Vec<Node>,
    /// Filled by the validator on first use.
    pub(crate) index: OnceLock<HashSet<u64>>,
}

impl Entry {
    /// The schema at `index` among those written inside this entry.
    fn child(&self, index: usize) -> Option<Id> {
        match &self.operand {
            Operand::Schema(id) if index == 0 => Some(*id),
            Operand::Schemas(ids) => ids.get(index).copied(),
            Operand::Named(table) => table.rows().get(index).map(|row| row.value),
            Operand::Patterns(rows) => rows.get(index).map(|row| row.value.1),
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = Id> {
        (0..).map_while(|index| self.child(index))
    }

    pub(crate) fn target(&self) -> Option<Id> {
        if let Operand::Reference { target, .. } = self.operand {
            Some(target)
        } else {
            None
        }
    }

    /// The schemas written inside it, or the one that it refers to.
    pub(crate) fn schemas(&self) -> impl Iterator<Item = Id> {
        self.children().chain(self.target())
    }

    /// The target of a reference that the registry follows. It takes `$recursiveRef` for an unknown key.
    pub(crate) fn followed_target(&self) -> Option<Id> {
        if self.keyword == Keyword::RecursiveRef { None } else { self.target() }
    }

    /// The key under which the child at `index` is written, and where.
    pub(crate) fn key(&self, index: usize) -> Option<(&str, Span)> {
        match &self.operand {
            Operand::Named(table) => table.rows().get(index).map(|row| (&*row.name, row.span)),
            Operand::Patterns(rows) => rows.get(index).map(|row| (&*row.name, row.span)),
            _ => None,
        }
    }
}

impl Graph {
    pub(crate) fn root(&self) -> SubschemaRef<'_> {
        self.sub(0)
    }

    pub(crate) fn sub(&self, id: Id) -> SubschemaRef<'_> {
        SubschemaRef { graph: self, id }
    }

    /// Where its draft keeps definitions.
    pub(crate) fn definitions_key(&self) -> &'static str {
        if self.root().draft.is_modern() { "$defs" } else { "definitions" }
    }

    pub(crate) fn subs(&self) -> impl Iterator<Item = SubschemaRef<'_>> {
        (0..self.subschemas.len()).map(|id| self.sub(id))
    }
}

/// A subschema together with its graph. Equal only to itself.
#[derive(Clone, Copy)]
pub(crate) struct SubschemaRef<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) id: Id,
}

impl<'a> SubschemaRef<'a> {
    pub(crate) fn get(self) -> &'a Subschema {
        &self.graph.subschemas[self.id]
    }

    pub(crate) fn file(self) -> &'a File {
        &self.graph.files[self.file]
    }

    pub(crate) fn at(self, span: Span) -> Location {
        self.file().source.at(span)
    }

    pub(crate) fn has(self, keyword: Keyword) -> bool {
        self.keywords.has(keyword)
    }

    pub(crate) fn entry(self, keyword: Keyword) -> Option<&'a Entry> {
        if !self.has(keyword) {
            return None;
        }
        self.get().entries.iter().find(|entry| entry.keyword == keyword)
    }

    /// The key under which this schema writes `keyword`.
    pub(crate) fn spelling(self, keyword: Keyword) -> &'static str {
        if keyword == Keyword::PrefixItems && self.notes.has_tuple_under_items {
            Keyword::Items.name()
        } else {
            keyword.spelling(self.draft)
        }
    }

    pub(crate) fn operand(self, keyword: Keyword) -> Option<&'a Operand> {
        self.entry(keyword).map(|entry| &entry.operand)
    }

    pub(crate) fn flag(self, keyword: Keyword) -> bool {
        matches!(self.operand(keyword), Some(Operand::Flag(true)))
    }

    pub(crate) fn number(self, keyword: Keyword) -> Option<f64> {
        if let Operand::Number { value, .. } = self.operand(keyword)? {
            Some(*value)
        } else {
            None
        }
    }

    /// A keyword's string, or its number as written.
    pub(crate) fn text(self, keyword: Keyword) -> Option<&'a str> {
        match self.operand(keyword)? {
            Operand::Text(text) | Operand::Number { digits: text, .. } | Operand::Reference { text, .. } => Some(text),
            Operand::Pattern(pattern) => Some(pattern.text()),
            _ => None,
        }
    }

    pub(crate) fn types(self) -> Option<&'a [Type]> {
        match self.operand(Keyword::Type)? {
            Operand::Type(only) => Some(std::slice::from_ref(only)),
            Operand::Types(types) => Some(types),
            _ => None,
        }
    }

    pub(crate) fn values(self, keyword: Keyword) -> Option<&'a [Node]> {
        if let Operand::Values(values) = self.operand(keyword)? {
            Some(&values.nodes)
        } else {
            None
        }
    }

    /// The one schema under `keyword`, or the target of a reference.
    pub(crate) fn child(self, keyword: Keyword) -> Option<Self> {
        match self.operand(keyword)? {
            Operand::Schema(id) | Operand::Reference { target: id, .. } => Some(self.graph.sub(*id)),
            _ => None,
        }
    }

    pub(crate) fn list(self, keyword: Keyword) -> &'a [Id] {
        if let Some(Operand::Schemas(ids)) = self.operand(keyword) { ids } else { &[] }
    }

    pub(crate) fn branches(self, keyword: Keyword) -> impl Iterator<Item = Self> + use<'a> {
        self.list(keyword).iter().map(move |&id| self.graph.sub(id))
    }

    /// The schemas under `properties`, `dependentSchemas` or `$defs`.
    pub(crate) fn named(self, keyword: Keyword) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let rows = if let Some(Operand::Named(table)) = self.operand(keyword) {
            table.rows()
        } else {
            &[]
        };
        rows.iter().map(move |row| (&*row.name, self.graph.sub(row.value)))
    }

    pub(crate) fn by_name(self, keyword: Keyword, name: &str) -> Option<Self> {
        let Operand::Named(table) = self.operand(keyword)? else { return None };
        Some(self.graph.sub(table.get(name)?.value))
    }

    pub(crate) fn property(self, name: &str) -> Option<Self> {
        self.by_name(Keyword::Properties, name)
    }

    pub(crate) fn patterns(self) -> impl Iterator<Item = (&'a Pattern, Self)> + use<'a> {
        let operand = self.operand(Keyword::PatternProperties);
        let rows = if let Some(Operand::Patterns(rows)) = operand { &rows[..] } else { &[] };
        rows.iter().map(move |row| (&row.value.0, self.graph.sub(row.value.1)))
    }

    pub(crate) fn required(self) -> &'a [Row<()>] {
        if let Some(Operand::Names(names)) = self.operand(Keyword::Required) {
            names.rows()
        } else {
            &[]
        }
    }

    /// Where `required` lists `name`.
    pub(crate) fn requirement(self, name: &str) -> Option<Span> {
        let Operand::Names(names) = self.operand(Keyword::Required)? else { return None };
        names.get(name).map(|row| row.span)
    }

    /// For each name that brings others with it, those others.
    pub(crate) fn name_sets(self) -> Option<&'a Table<Table<()>>> {
        if let Operand::NameSets(sets) = self.operand(Keyword::DependentRequired)? {
            Some(sets)
        } else {
            None
        }
    }

    /// The schema that holds this one, with the entry and the index under which it does.
    pub(crate) fn parent(self) -> Option<(Self, &'a Entry, usize)> {
        let Position::Within { parent, keyword, index } = self.position else { return None };
        let parent = self.graph.sub(parent);
        Some((parent, parent.entry(keyword)?, index))
    }
}

impl Deref for SubschemaRef<'_> {
    type Target = Subschema;

    fn deref(&self) -> &Subschema {
        self.get()
    }
}

impl PartialEq for SubschemaRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.graph, other.graph)
    }
}

impl Eq for SubschemaRef<'_> {}

impl Hash for SubschemaRef<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
