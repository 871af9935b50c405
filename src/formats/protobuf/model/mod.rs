//! A file and its imports with every name resolved, and light views of the messages, fields and enums in them.

mod enums;
mod field;
mod lazy;
mod links;
mod message;
mod site;
mod versions;
mod wire;

use std::sync::{Arc, LazyLock};

use foldhash::HashMap;

pub(crate) use self::enums::EnumRef;
pub(crate) use self::field::{FieldRef, FieldType, facts_of, renumbered_namesakes};
use self::lazy::LazyList;
pub(crate) use self::links::{EnumId, FileKey, Links, MessageId, Target};
pub(crate) use self::message::MessageRef;
pub(crate) use self::site::Site;
pub(crate) use self::versions::Versions;
pub(crate) use self::wire::{Cardinality, MAP_KEY, MAP_VALUE, WireField, WireKind, WireType, text_or_bytes};
use super::syntax::{self, File, Form, Import, Setting, Syntax, TypeName};
use crate::base::{Both, Location, Profile, Source, Span};

pub(crate) struct Schema {
    /// The main file first.
    pub(crate) units: Vec<Unit>,
    pub(crate) sources: Vec<Arc<Source>>,
    pub(crate) import_path: String,
    /// The profile that it was loaded under.
    pub(crate) profile: Profile,
    /// The `extend` blocks of each message that has any.
    extensions: HashMap<MessageId, Vec<MessageId>>,
}

/// One file of a schema.
pub(crate) struct Unit {
    pub(crate) source: Arc<Source>,
    pub(crate) file: Arc<File>,
    pub(crate) builtin: bool,
    /// Whether it is imported by the path of a built-in file, and so takes its place.
    pub(crate) has_builtin_path: bool,
    /// The unit that answers each import, if one does.
    pub(crate) imports: Vec<Option<usize>>,
    /// Whether it, or a file that it imports however indirectly, has an import that was not found.
    pub(crate) lacks_import: bool,
    pub(crate) links: Arc<Links>,
    /// The unit of each of the links' files.
    pub(crate) linked_units: Vec<usize>,
    layouts: LazyList<message::Layout>,
    enum_indexes: LazyList<enums::Index>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FieldId {
    /// The block that declares it, which for an extension is its `extend` block.
    block: MessageId,
    index: usize,
}

impl Schema {
    pub(crate) fn new(units: Vec<Unit>, import_path: String, profile: Profile) -> Self {
        let mut extensions: HashMap<_, Vec<_>> = HashMap::default();
        for (unit, owner) in units.iter().enumerate() {
            for &index in &owner.links.extend_blocks {
                if let Form::Extend(name) = owner.file.messages[index].form
                    && let Some(Target::Message(extended)) = owner.target(name)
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
        Self { units, sources, import_path, profile, extensions }
    }

    pub(crate) fn main(&self) -> &Unit {
        &self.units[0]
    }

    pub(crate) fn message(&self, id: MessageId) -> MessageRef<'_> {
        let unit = &self.units[id.unit];
        MessageRef { schema: self, unit, id, def: &unit.file.messages[id.index] }
    }

    pub(crate) fn field(&self, id: FieldId) -> FieldRef<'_> {
        let block = self.message(id.block);
        FieldRef { block, index: id.index, def: &block.def.fields[id.index] }
    }

    pub(crate) fn enumeration(&self, id: EnumId) -> EnumRef<'_> {
        let unit = &self.units[id.unit];
        EnumRef { schema: self, unit, id, def: &unit.file.enums[id.index] }
    }

    /// The main file's top-level messages.
    pub(crate) fn top_level(&self) -> impl Iterator<Item = MessageRef<'_>> {
        self.top_level_of(0)
    }

    pub(crate) fn top_level_of(&self, unit: usize) -> impl Iterator<Item = MessageRef<'_>> {
        let blocks = self.units[unit]
            .file
            .top_level
            .iter()
            .map(move |&index| self.message(MessageId { unit, index }));
        blocks.filter(|block| block.def.form == Form::Message)
    }

    /// The main file's messages, nested ones too.
    pub(crate) fn main_messages(&self) -> impl Iterator<Item = MessageRef<'_>> {
        self.blocks(0).filter(|block| block.def.form == Form::Message)
    }

    /// The message that has the name of `other`, which is of another version. If the two main files differ in their
    /// packages, their messages are still namesakes.
    pub(crate) fn namesake_of(&self, other: MessageRef<'_>) -> Option<MessageRef<'_>> {
        let has_name =
            |message: &MessageRef<'_>| message.def.form == Form::Message && message.names().eq(other.names());
        let in_package = self
            .tree_units()
            .filter(|&unit| self.units[unit].package() == other.unit.package());
        let mut units = in_package.chain(other.in_main_file().then_some(0));
        units.find_map(|unit| self.blocks(unit).filter(has_name).last())
    }

    /// Whether it extends any message but those that hold options.
    pub(crate) fn extends_data(&self) -> bool {
        self.extensions
            .keys()
            .any(|&id| self.message(id).unit.package() != "google.protobuf")
    }

    /// Every block of fields in one file.
    pub(crate) fn blocks(&self, unit: usize) -> impl Iterator<Item = MessageRef<'_>> {
        (0..self.units[unit].file.messages.len()).map(move |index| self.message(MessageId { unit, index }))
    }

    pub(crate) fn enums(&self, unit: usize) -> impl Iterator<Item = EnumRef<'_>> {
        (0..self.units[unit].file.enums.len()).map(move |index| self.enumeration(EnumId { unit, index }))
    }

    /// The indexes of the units that are not built in.
    pub(crate) fn tree_units(&self) -> impl Iterator<Item = usize> {
        (0..self.units.len()).filter(|&unit| !self.units[unit].builtin)
    }
}

impl Unit {
    pub(crate) fn new(source: Arc<Source>, file: Arc<File>, builtin: bool) -> Self {
        static UNRESOLVED: LazyLock<Arc<Links>> = LazyLock::new(Arc::default);
        Self {
            layouts: LazyList::new(file.messages.len()),
            enum_indexes: LazyList::new(file.enums.len()),
            source,
            file,
            builtin,
            has_builtin_path: false,
            imports: Vec::new(),
            lacks_import: false,
            links: Arc::clone(&UNRESOLVED),
            linked_units: Vec::new(),
        }
    }

    /// What the type name at this position of [`File::type_names`] means.
    pub(crate) fn target(&self, type_name: usize) -> Option<Target> {
        let target = self.links.targets[type_name]?;
        Some(target.in_unit(self.linked_units[target.unit()]))
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text
    }

    pub(crate) fn slice(&self, span: Span) -> &str {
        &self.source.text[span.range()]
    }

    pub(crate) fn at(&self, span: Span) -> Location {
        self.source.at(span)
    }

    /// Empty if the file has none.
    pub(crate) fn package(&self) -> &str {
        self.file.package.as_ref().map_or("", |name| name.text(self.text()))
    }

    /// The place that stands for the whole file: its package, or else its start.
    pub(crate) fn heading(&self) -> Location {
        let package = self.file.package.as_ref().map(|name| name.span);
        self.at(package.or(self.file.preamble.first().copied()).unwrap_or_default())
    }

    pub(crate) fn missing_imports(&self) -> impl Iterator<Item = &Import> {
        self.file
            .imports
            .iter()
            .zip(&self.imports)
            .filter(|(_, unit)| unit.is_none())
            .map(|(import, _)| import)
    }

    /// The uses of types that nothing defines, apart from the values of maps, which the registry does not resolve.
    pub(crate) fn unknown_types(&self) -> impl Iterator<Item = &TypeName> {
        self.links.unknown.iter().map(|&position| &self.file.type_names[position])
    }

    /// The names of the messages, enums and services at the top level.
    pub(crate) fn top_level_names(&self) -> impl Iterator<Item = Span> {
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

    pub(crate) fn setting(&self, options: &[Setting], name: &str) -> Option<&str> {
        syntax::setting(options, name, self.text())
    }

    /// An edition's feature, as `options` or else the file sets it.
    fn feature(&self, options: &[Setting], name: &str) -> Option<&str> {
        if !matches!(self.file.syntax, Syntax::Edition(_)) {
            return None;
        }
        syntax::feature(options, name, self.text()).or_else(|| syntax::feature(&self.file.options, name, self.text()))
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

impl<'a> Both<&'a Schema> {
    pub(crate) fn messages(self, ids: Both<MessageId>) -> Both<MessageRef<'a>> {
        Both { reader: self.reader.message(ids.reader), writer: self.writer.message(ids.writer) }
    }

    pub(crate) fn fields(self, ids: Both<FieldId>) -> Both<FieldRef<'a>> {
        Both { reader: self.reader.field(ids.reader), writer: self.writer.field(ids.writer) }
    }
}
