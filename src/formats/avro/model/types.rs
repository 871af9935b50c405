//! Avro's types, kept in an arena in which all uses of a name are one node.

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::name;
use crate::base::{Name, NameIndex, Span};
use crate::formats::document::{Member, Node};

/// The arena is cut into a segment for each file, so that the many schemas that refer to one file can share its types.
#[derive(Default)]
pub(crate) struct Types {
    finished: Vec<Arc<Segment>>,
    /// The segment that is being added to.
    unfinished: Vec<Type>,
}

/// Its types refer to earlier segments by position, so it is valid only after the ones that it was built after.
pub(crate) struct Segment {
    types: Box<[Type]>,
    /// How many types the earlier segments hold.
    start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId {
    segment: u32,
    position: u32,
}

/// A span in one of a schema's files.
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
    /// Completed with the type's namespace.
    pub(crate) aliases: Vec<Word>,
    pub(crate) doc: Option<Box<str>>,
}

/// A name and where it is written.
#[derive(Clone)]
pub(crate) struct Word {
    pub(crate) text: Name,
    pub(crate) span: Span,
}

pub(crate) struct Record {
    pub(crate) fields: Vec<Field>,
    /// Declared as `error`, which changes nothing but the printed text.
    pub(crate) is_error: bool,
    pub(crate) index: NameIndex,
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
    pub(crate) index: NameIndex,
}

pub(crate) struct Union {
    pub(crate) branches: Vec<Slot>,
    by_short_key: OnceLock<HashMap<Box<str>, Vec<usize>>>,
}

impl Record {
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.index.find(&self.fields, |field| &field.name.text, name)
    }
}

impl Enum {
    pub(crate) fn position(&self, symbol: &str) -> Option<usize> {
        self.index.find(&self.symbols, |word| &word.text, symbol)
    }

    pub(crate) fn default_symbol(&self) -> Option<&Name> {
        Some(&self.symbols[self.default?].text)
    }
}

impl Union {
    pub(crate) fn new(branches: Vec<Slot>) -> Self {
        Self { branches, by_short_key: OnceLock::new() }
    }

    /// The positions, in order, of the branches that have this [`Type::short_key`] or an alias that ends in it.
    pub(crate) fn positions_called(&self, types: &Types, short_key: &str) -> &[usize] {
        let index = self.by_short_key.get_or_init(|| {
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
        });
        index.get(short_key).map_or(&[], Vec::as_slice)
    }

    /// The position of the branch with this [`Type::key`].
    pub(crate) fn position(&self, types: &Types, key: &str) -> Option<usize> {
        let mut namesakes = self.positions_called(types, name::simple(key)).iter().copied();
        namesakes.find(|&position| types[self.branches[position].id].key() == key)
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

    pub(crate) fn full_name(&self) -> Option<&str> {
        Some(&self.named.as_ref()?.full.text)
    }

    /// What tells the branches of a union apart: the full name, or else the base type.
    pub(crate) fn key(&self) -> &str {
        self.full_name().unwrap_or(self.base())
    }

    /// The key without its namespace.
    pub(crate) fn short_key(&self) -> &str {
        name::simple(self.key())
    }

    pub(crate) fn aliases(&self) -> &[Word] {
        self.named.as_ref().map_or(&[], |named| &named.aliases)
    }

    pub(crate) fn doc(&self) -> Option<&str> {
        self.named.as_ref()?.doc.as_deref()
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

    /// The items of an array, or the values of a map.
    pub(crate) fn element(&self) -> Option<Slot> {
        if let Kind::Array(element) | Kind::Map(element) = self.kind {
            Some(element)
        } else {
            None
        }
    }

    pub(crate) fn fixed_size(&self) -> Option<usize> {
        if let Kind::Fixed(size) = self.kind { Some(size) } else { None }
    }

    pub(crate) fn primitive(&self) -> Option<Primitive> {
        if let Kind::Primitive(primitive) = self.kind { Some(primitive) } else { None }
    }

    pub(crate) fn is(&self, primitive: Primitive) -> bool {
        self.primitive() == Some(primitive)
    }

    pub(crate) fn is_union(&self) -> bool {
        matches!(self.kind, Kind::Union(_))
    }

    pub(crate) fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Record(_))
    }

    pub(crate) fn property(&self, key: &str) -> Option<&Node> {
        let member = self.properties.iter().find(|member| &*member.key == key)?;
        Some(&member.node)
    }

    /// The types directly inside this one.
    pub(crate) fn children(&self) -> impl Iterator<Item = Slot> {
        let fields = self.fields().iter().map(|field| field.slot);
        fields.chain(self.branches().iter().copied()).chain(self.element())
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
    /// The counts fit in 32 bits because the size of a file is limited.
    pub(crate) fn add(&mut self, new: Type) -> TypeId {
        let id = TypeId { segment: self.finished.len() as u32, position: self.unfinished.len() as u32 };
        self.unfinished.push(new);
        id
    }

    pub(crate) fn len(&self) -> usize {
        self.finished_count() + self.unfinished.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Type> {
        self.finished.iter().flat_map(|segment| &segment.types).chain(&self.unfinished)
    }

    /// Where `id` stands in [`Self::iter`].
    pub(super) fn position(&self, id: TypeId) -> usize {
        let start = self
            .finished
            .get(id.segment as usize)
            .map_or(self.finished_count(), |segment| segment.start);
        start + id.position as usize
    }

    pub(crate) fn unfinished(&self) -> &[Type] {
        &self.unfinished
    }

    /// Makes the unfinished types use each value of `targets` in place of its key.
    pub(crate) fn redirect(&mut self, targets: &HashMap<TypeId, TypeId>) {
        let redirect = |slot: &mut Slot| slot.id = targets.get(&slot.id).copied().unwrap_or(slot.id);
        for added in &mut self.unfinished {
            match &mut added.kind {
                Kind::Array(element) | Kind::Map(element) => redirect(element),
                Kind::Union(union) => union.branches.iter_mut().for_each(redirect),
                Kind::Record(record) => record.fields.iter_mut().for_each(|field| redirect(&mut field.slot)),
                _ => {}
            }
        }
    }

    pub(crate) fn finish_segment(&mut self) -> Arc<Segment> {
        let start = self.finished_count();
        let segment = Arc::new(Segment { types: std::mem::take(&mut self.unfinished).into(), start });
        self.finished.push(Arc::clone(&segment));
        segment
    }

    pub(crate) fn last_segment(&self) -> Option<&Arc<Segment>> {
        self.finished.last()
    }

    /// Adds a segment that was built after this arena's last one.
    pub(crate) fn share_segment(&mut self, segment: Arc<Segment>) {
        self.finished.push(segment);
    }

    fn finished_count(&self) -> usize {
        self.finished.last().map_or(0, |last| last.start + last.types.len())
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    #[inline]
    fn index(&self, id: TypeId) -> &Type {
        match self.finished.get(id.segment as usize) {
            Some(segment) => &segment.types[id.position as usize],
            None => &self.unfinished[id.position as usize],
        }
    }
}
