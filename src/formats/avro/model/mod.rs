//! A resolved Avro schema: an arena of types, in which all uses of a name are one node.

pub(super) mod defaults;
pub(super) mod logical;
pub(super) mod name;
pub(super) mod resolution;
pub(super) mod trail;

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::base::{Location, Source, Span, shorten};
use crate::formats::document::{Member, Node};

pub(crate) struct Schema {
    pub(crate) types: Types,
    pub(crate) root: Slot,
    /// The main file first. A [`Place`] counts in this list.
    pub(crate) sources: Vec<Arc<Source>>,
    /// The `.avsc` files, each after those that it refers to. Empty for IDL, which is registered as one text.
    pub(crate) links: Vec<Link>,
    namesakes: OnceLock<HashSet<Box<str>>>,
}

/// A file, with one name and the file that defines it for each file that it refers to.
pub(crate) struct Link {
    pub(crate) file: usize,
    pub(crate) references: Vec<(String, usize)>,
}

#[derive(Default)]
pub(crate) struct Types(Vec<Type>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(usize);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub(crate) file: usize,
    pub(crate) span: Span,
}

/// A type where it is used, which for a name is not where it is defined.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub(crate) id: TypeId,
    pub(crate) place: Place,
}

pub(crate) struct Type {
    pub(crate) kind: Kind,
    pub(crate) place: Place,
    /// Set on records, enums and fixed types.
    pub(crate) named: Option<Box<Named>>,
    /// Everything that Avro does not reserve, logical types included.
    pub(crate) properties: Vec<Member>,
}

pub(crate) enum Kind {
    Primitive(Primitive),
    Array(Slot),
    Map(Slot),
    Union(Union),
    Record(Record),
    Enum(Enum),
    Fixed(usize),
    /// Stands in for a name or a mistake during loading. No loaded schema reaches one.
    Unresolved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
}

pub(crate) struct Named {
    pub(crate) full: Word,
    /// Completed with the type's own namespace.
    pub(crate) aliases: Vec<Word>,
    pub(crate) doc: Option<Box<str>>,
}

/// A name and where it is written.
#[derive(Clone)]
pub(crate) struct Word {
    pub(crate) text: Box<str>,
    pub(crate) span: Span,
}

pub(crate) struct Record {
    pub(crate) fields: Vec<Field>,
    /// Declared as `error`, which changes nothing but the printed text.
    pub(crate) is_error: bool,
    pub(crate) positions: Positions,
}

pub(crate) struct Field {
    pub(crate) name: Word,
    pub(crate) place: Place,
    pub(crate) slot: Slot,
    pub(crate) default: Option<Node>,
    pub(crate) aliases: Vec<Word>,
    /// `None` is ascending.
    pub(crate) order: Option<&'static str>,
    pub(crate) doc: Option<Box<str>>,
    pub(crate) properties: Vec<Member>,
}

pub(crate) struct Enum {
    pub(crate) symbols: Vec<Word>,
    pub(crate) default: Option<usize>,
    pub(crate) positions: Positions,
}

#[derive(Default)]
pub(crate) struct Union {
    pub(crate) branches: Vec<Slot>,
    by_key: OnceLock<HashMap<Box<str>, Vec<usize>>>,
}

/// Finds a name in a list: by a scan where that is short, else by an index built on first use.
#[derive(Default)]
pub(crate) struct Positions(OnceLock<HashMap<Box<str>, usize>>);

impl Positions {
    fn find<T>(&self, items: &[T], name_of: fn(&T) -> &str, wanted: &str) -> Option<usize> {
        const SHORT: usize = 24;
        if items.len() <= SHORT {
            return items.iter().position(|item| name_of(item) == wanted);
        }
        let index = || {
            items
                .iter()
                .enumerate()
                .map(|(position, item)| (name_of(item).into(), position))
                .collect()
        };
        self.0.get_or_init(index).get(wanted).copied()
    }
}

impl Record {
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.positions.find(&self.fields, |field| &field.name.text, name)
    }
}

impl Enum {
    pub(crate) fn position(&self, symbol: &str) -> Option<usize> {
        self.positions.find(&self.symbols, |word| &word.text, symbol)
    }
}

impl Union {
    pub(crate) fn new(branches: Vec<Slot>) -> Self {
        Self { branches, by_key: OnceLock::new() }
    }

    /// The positions, in order, of the branches whose name without namespace, alias or base type is `key`.
    pub(crate) fn filed_under(&self, types: &Types, key: &str) -> &[usize] {
        let index = || {
            let mut index = HashMap::<Box<str>, Vec<usize>>::default();
            for (position, branch) in self.branches.iter().enumerate() {
                let branch = &types[branch.id];
                let aliases = branch.aliases().iter().map(|alias| &*alias.text);
                for key in aliases.chain([branch.key()]) {
                    let positions = index.entry(name::simple(key).into()).or_default();
                    if positions.last() != Some(&position) {
                        positions.push(position);
                    }
                }
            }
            index
        };
        self.by_key.get_or_init(index).get(key).map_or(&[], Vec::as_slice)
    }

    /// The position of the branch with the same [`Type::key`] as `other`.
    pub(crate) fn position_of(&self, types: &Types, other: &Type) -> Option<usize> {
        let filed = self.filed_under(types, other.short_key());
        filed
            .iter()
            .copied()
            .find(|&position| types[self.branches[position].id].key() == other.key())
    }
}

impl Primitive {
    pub(crate) const ALL: [Self; 8] =
        [Self::Null, Self::Boolean, Self::Int, Self::Long, Self::Float, Self::Double, Self::Bytes, Self::String];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|primitive| primitive.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Bytes => "bytes",
            Self::String => "string",
        }
    }
}

impl Type {
    pub(crate) fn base(&self) -> &'static str {
        match &self.kind {
            Kind::Primitive(primitive) => primitive.name(),
            Kind::Array(_) => "array",
            Kind::Map(_) => "map",
            Kind::Union(_) => "union",
            Kind::Record(_) => "record",
            Kind::Enum(_) => "enum",
            Kind::Fixed(_) => "fixed",
            Kind::Unresolved => "unknown",
        }
    }

    /// What tells the branches of a union apart: the full name, or else the base type.
    pub(crate) fn key(&self) -> &str {
        self.named.as_ref().map_or(self.base(), |named| &named.full.text)
    }

    pub(crate) fn short_key(&self) -> &str {
        name::simple(self.key())
    }

    pub(crate) fn aliases(&self) -> &[Word] {
        self.named.as_ref().map_or(&[], |named| &named.aliases)
    }

    pub(crate) fn fields(&self) -> &[Field] {
        if let Kind::Record(record) = &self.kind { &record.fields } else { &[] }
    }

    pub(crate) fn branches(&self) -> &[Slot] {
        if let Kind::Union(union) = &self.kind { &union.branches } else { &[] }
    }

    pub(crate) fn symbols(&self) -> &[Word] {
        if let Kind::Enum(enumeration) = &self.kind {
            &enumeration.symbols
        } else {
            &[]
        }
    }

    pub(crate) fn is(&self, primitive: Primitive) -> bool {
        matches!(self.kind, Kind::Primitive(own) if own == primitive)
    }

    pub(crate) fn is_union(&self) -> bool {
        matches!(self.kind, Kind::Union(_))
    }

    pub(crate) fn property(&self, key: &str) -> Option<&Node> {
        self.properties
            .iter()
            .find(|member| &*member.key == key)
            .map(|member| &member.node)
    }

    /// The types directly inside this one.
    pub(crate) fn children(&self) -> impl Iterator<Item = Slot> {
        let element = if let Kind::Array(element) | Kind::Map(element) = self.kind {
            Some(element)
        } else {
            None
        };
        self.fields()
            .iter()
            .map(|field| field.slot)
            .chain(self.branches().iter().copied())
            .chain(element)
    }

    /// Its name, or all of it where it has none.
    pub(crate) fn name_place(&self) -> Place {
        self.named.as_ref().map_or(self.place, |named| self.place.with(named.full.span))
    }
}

impl Field {
    pub(crate) fn name_place(&self) -> Place {
        self.place.with(self.name.span)
    }
}

impl Place {
    /// Another span of the same file.
    pub(crate) fn with(self, span: Span) -> Self {
        Self { span, ..self }
    }

    pub(crate) fn contains(self, inner: Self) -> bool {
        self.file == inner.file && self.span.start() <= inner.span.start() && inner.span.end() <= self.span.end()
    }
}

impl Types {
    pub(crate) fn add(&mut self, new: Type) -> TypeId {
        self.0.push(new);
        TypeId(self.0.len() - 1)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// The types added since there were `start` of them.
    pub(crate) fn since(&self, start: usize) -> impl Iterator<Item = &Type> {
        self.0.iter().skip(start)
    }

    /// Makes the types added since `start` use each value of `targets` in place of its key.
    pub(crate) fn redirect(&mut self, start: usize, targets: &HashMap<TypeId, TypeId>) {
        let redirect = |slot: &mut Slot| slot.id = targets.get(&slot.id).copied().unwrap_or(slot.id);
        for own in self.0.iter_mut().skip(start) {
            match &mut own.kind {
                Kind::Array(element) | Kind::Map(element) => redirect(element),
                Kind::Union(union) => union.branches.iter_mut().for_each(redirect),
                Kind::Record(record) => record.fields.iter_mut().for_each(|field| redirect(&mut field.slot)),
                _ => {}
            }
        }
    }

    /// A short description for messages, such as `array<string>` or `null | Money`.
    pub(crate) fn describe(&self, id: TypeId) -> String {
        shorten(&self.describe_to(id, 3), 80)
    }

    fn describe_to(&self, id: TypeId, depth: usize) -> String {
        const BRANCHES: usize = 6;
        let own = &self[id];
        match &own.kind {
            Kind::Array(element) | Kind::Map(element) if depth > 0 => {
                format!("{}<{}>", own.base(), self.describe_to(element.id, depth - 1))
            }
            Kind::Union(union) if union.branches.is_empty() => "[]".to_owned(),
            Kind::Union(union) => {
                let shown = union
                    .branches
                    .iter()
                    .take(BRANCHES)
                    .map(|branch| self.describe_to(branch.id, depth));
                let more = (union.branches.len() > BRANCHES).then(|| "…".to_owned());
                shown.chain(more).collect::<Vec<_>>().join(" | ")
            }
            _ => own.short_key().to_owned(),
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.0]
    }
}

impl Index<Slot> for Schema {
    type Output = Type;

    fn index(&self, slot: Slot) -> &Type {
        &self.types[slot.id]
    }
}

impl Schema {
    pub(crate) fn new(types: Types, root: Slot, sources: Vec<Arc<Source>>, links: Vec<Link>) -> Self {
        Self { types, root, sources, links, namesakes: OnceLock::new() }
    }

    pub(crate) fn locate(&self, place: Place) -> Location {
        self.sources[place.file].at(place.span)
    }

    /// The type in `slot`, narrowed to its name where a whole definition stands there.
    pub(crate) fn locate_type(&self, slot: Slot) -> Location {
        let own = &self[slot];
        self.locate(if slot.place.contains(own.place) { own.name_place() } else { slot.place })
    }

    pub(crate) fn describe(&self, slot: Slot) -> String {
        self.types.describe(slot.id)
    }

    /// How paths call a type: without its namespace, unless another type of this schema has the same name.
    pub(crate) fn title<'a>(&self, own: &'a Type) -> &'a str {
        let namesakes = self.namesakes.get_or_init(|| {
            let mut first = HashMap::default();
            let named = self.types.since(0).filter(|other| other.named.is_some());
            named
                .filter(|other| *first.entry(other.short_key()).or_insert(other.key()) != other.key())
                .map(|other| other.short_key().into())
                .collect()
        });
        if namesakes.contains(own.short_key()) { own.key() } else { own.short_key() }
    }

    /// Each type that the root reaches, once, with how deep it lies when the schema is written as one text.
    pub(crate) fn reached(&self) -> impl Iterator<Item = (TypeId, usize)> {
        let mut seen = vec![false; self.types.len()];
        let mut stack = vec![(self.root.id, 0)];
        std::iter::from_fn(move || {
            loop {
                let (id, depth) = stack.pop()?;
                if !std::mem::replace(&mut seen[id.0], true) {
                    let start = stack.len();
                    stack.extend(self.types[id].children().map(|child| (child.id, depth + 1)));
                    stack[start..].reverse();
                    return Some((id, depth));
                }
            }
        })
    }
}
