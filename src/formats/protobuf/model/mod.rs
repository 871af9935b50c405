//! A file and its imports with every name resolved, and light views of the messages, fields and enums in them.

mod enums;
mod field;
mod message;
mod site;

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub(super) use self::enums::EnumRef;
pub(super) use self::field::{FieldRef, Shape};
pub(super) use self::message::MessageRef;
pub(super) use self::site::Site;
use super::syntax::{self, File, Form, Import, Setting, Syntax};
use crate::base::finding::Side;
use crate::base::{Location, Source, Span};

pub(crate) struct Schema {
    /// The main file first.
    pub(super) units: Vec<Unit>,

    pub(super) sources: Vec<Arc<Source>>,
    pub(super) import_path: String,
    /// The schema as the outside decoder has loaded it, if it can.
    pub(super) descriptors: OnceLock<Option<Vec<protobuf::reflect::FileDescriptor>>>,
    /// The `extend` blocks of each message that has any.
    extensions: HashMap<MessageId, Vec<MessageId>>,
}

/// One file of a schema.
pub(super) struct Unit {
    pub(super) source: Arc<Source>,
    pub(super) file: Arc<File>,
    pub(super) builtin: bool,
    /// The unit that answers each import, if one does.
    pub(super) imports: Vec<Option<usize>>,
    /// What each type name means. In a valid schema only a map's value can lack a target.
    pub(super) targets: Vec<Option<Target>>,
    layouts: Vec<OnceLock<Box<message::Layout>>>,
    enum_orders: Vec<OnceLock<Vec<usize>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MessageId {
    pub(super) unit: usize,
    pub(super) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumId {
    pub(super) unit: usize,
    pub(super) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldId {
    /// The block that declares it, which for an extension is its `extend` block.
    block: MessageId,
    index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    Message(MessageId),
    Enum(EnumId),
}

/// Something of the reader's, and its counterpart of the writer's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Both<T> {
    pub(super) reader: T,
    pub(super) writer: T,
}

impl Schema {
    pub(super) fn new(units: Vec<Unit>, import_path: String) -> Self {
        let mut extensions: HashMap<_, Vec<_>> = HashMap::default();
        for (unit, owner) in units.iter().enumerate() {
            for (index, block) in owner.file.messages.iter().enumerate() {
                if let Form::Extend(name) = block.form
                    && let Some(Target::Message(extended)) = owner.targets[name]
                {
                    extensions.entry(extended).or_default().push(MessageId { unit, index });
                }
            }
        }
        let sources = units
            .iter()
            .filter(|unit| !unit.builtin)
            .map(|unit| Arc::clone(&unit.source))
            .collect();
        Self { units, sources, import_path, descriptors: OnceLock::new(), extensions }
    }

    pub(super) fn main(&self) -> &Unit {
        &self.units[0]
    }

    pub(super) fn message(&self, id: MessageId) -> MessageRef<'_> {
        let unit = &self.units[id.unit];
        MessageRef { schema: self, unit, id, def: &unit.file.messages[id.index] }
    }

    pub(super) fn field(&self, id: FieldId) -> FieldRef<'_> {
        let block = self.message(id.block);
        FieldRef { block, index: id.index, def: &block.def.fields[id.index] }
    }

    pub(super) fn enumeration(&self, id: EnumId) -> EnumRef<'_> {
        let unit = &self.units[id.unit];
        EnumRef { schema: self, unit, id, def: &unit.file.enums[id.index] }
    }

    /// The main file's top-level messages.
    pub(super) fn top_level(&self) -> impl Iterator<Item = MessageRef<'_>> {
        let blocks = self
            .main()
            .file
            .top_level
            .iter()
            .map(|&index| self.message(MessageId { unit: 0, index }));
        blocks.filter(|block| block.def.form == Form::Message)
    }

    /// The main file's messages, nested ones too.
    pub(super) fn own_messages(&self) -> impl Iterator<Item = MessageRef<'_>> {
        self.blocks(0).filter(|block| block.def.form == Form::Message)
    }

    /// Every block of fields in one file.
    pub(super) fn blocks(&self, unit: usize) -> impl Iterator<Item = MessageRef<'_>> {
        (0..self.units[unit].file.messages.len()).map(move |index| self.message(MessageId { unit, index }))
    }

    pub(super) fn enums(&self, unit: usize) -> impl Iterator<Item = EnumRef<'_>> {
        (0..self.units[unit].file.enums.len()).map(move |index| self.enumeration(EnumId { unit, index }))
    }

    /// The indexes of the units that are not built in.
    pub(super) fn own_units(&self) -> impl Iterator<Item = usize> {
        (0..self.units.len()).filter(|&unit| !self.units[unit].builtin)
    }
}

impl Unit {
    pub(super) fn new(source: Arc<Source>, file: Arc<File>, builtin: bool) -> Self {
        let layouts = file.messages.iter().map(|_| OnceLock::new()).collect();
        let enum_orders = file.enums.iter().map(|_| OnceLock::new()).collect();
        Self { source, file, builtin, imports: Vec::new(), targets: Vec::new(), layouts, enum_orders }
    }

    pub(super) fn text(&self) -> &str {
        &self.source.text
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        &self.source.text[span.range()]
    }

    pub(super) fn at(&self, span: Span) -> Location {
        self.source.at(span)
    }

    /// Empty if the file has none.
    pub(super) fn package(&self) -> &str {
        self.file.package.as_ref().map_or("", |name| name.text(self.text()))
    }

    /// The place that stands for the whole file: its package, or else its start.
    pub(super) fn heading(&self) -> Location {
        let package = self.file.package.as_ref().map(|name| name.span);
        self.at(package.or(self.file.preamble.first().copied()).unwrap_or_default())
    }

    pub(super) fn missing_imports(&self) -> impl Iterator<Item = &Import> {
        self.file
            .imports
            .iter()
            .zip(&self.imports)
            .filter(|(_, unit)| unit.is_none())
            .map(|(import, _)| import)
    }

    /// The names of the messages, enums and services at the top level.
    pub(super) fn top_level_names(&self) -> impl Iterator<Item = Span> {
        let blocks = self.file.top_level.iter().map(|&index| &self.file.messages[index]);
        let messages = blocks
            .filter(|block| !matches!(block.form, Form::Extend(_)))
            .map(|message| message.name);
        let enums = self
            .file
            .enums
            .iter()
            .filter(|declared| declared.parent.is_none())
            .map(|declared| declared.name);
        messages
            .chain(enums)
            .chain(self.file.services.iter().map(|service| service.name))
    }

    pub(super) fn setting(&self, options: &[Setting], name: &str) -> Option<&str> {
        syntax::setting(options, name, self.text())
    }

    /// An edition's feature, as `options` or else the file sets it.
    fn feature(&self, options: &[Setting], name: &str) -> Option<&str> {
        let in_edition = matches!(self.file.syntax, Syntax::Edition(_));
        in_edition.then(|| self.setting(options, name).or_else(|| self.setting(&self.file.options, name)))?
    }

    /// `local`, with the package before it.
    fn qualify(&self, local: String) -> String {
        if self.package().is_empty() {
            local
        } else {
            format!("{}.{local}", self.package())
        }
    }
}

impl Target {
    pub(super) fn unit(self) -> usize {
        match self {
            Self::Message(id) => id.unit,
            Self::Enum(id) => id.unit,
        }
    }
}

impl<T> Both<T> {
    pub(super) fn map<U>(self, convert: impl Fn(T) -> U) -> Both<U> {
        Both { reader: convert(self.reader), writer: convert(self.writer) }
    }

    pub(super) fn all(self, test: impl Fn(T) -> bool) -> bool {
        test(self.reader) && test(self.writer)
    }

    /// Whether both sides give the same `aspect`.
    pub(super) fn agree<U: PartialEq>(self, aspect: impl Fn(T) -> U) -> bool {
        aspect(self.reader) == aspect(self.writer)
    }

    pub(super) fn side(self, side: Side) -> T {
        match side {
            Side::Reader => self.reader,
            Side::Writer => self.writer,
        }
    }
}

impl<'a> Both<&'a Schema> {
    pub(super) fn messages(self, ids: Both<MessageId>) -> Both<MessageRef<'a>> {
        Both { reader: self.reader.message(ids.reader), writer: self.writer.message(ids.writer) }
    }

    pub(super) fn fields(self, ids: Both<FieldId>) -> Both<FieldRef<'a>> {
        Both { reader: self.reader.field(ids.reader), writer: self.writer.field(ids.writer) }
    }
}
