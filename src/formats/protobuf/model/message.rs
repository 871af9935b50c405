use std::sync::OnceLock;

use foldhash::HashMap;

use super::wire::{MAP_KEY, MAP_VALUE, WireMessage};
use super::{FieldId, FieldRef, FieldType, MessageId, Schema, Target, Unit};
use crate::base::{Location, PathStep, SchemaPath};
use crate::formats::protobuf::syntax::camel_case;
use crate::formats::protobuf::syntax::{Form, Message, Type};

/// A message, or another block of fields: a group, a map's entry or an `extend` block.
#[derive(Clone, Copy)]
pub(crate) struct MessageRef<'a> {
    pub(crate) schema: &'a Schema,
    pub(crate) unit: &'a Unit,
    pub(crate) id: MessageId,
    pub(crate) def: &'a Message,
}

/// A message's fields by their numbers on the wire.
pub(super) struct Layout {
    by_tag: HashMap<i32, FieldId>,
    required: Vec<FieldId>,
    wire: OnceLock<Box<WireMessage>>,
}

impl<'a> MessageRef<'a> {
    pub(crate) fn name(self) -> &'a str {
        match self.map_field() {
            Some(field) => field.name(),
            None => self.unit.slice(self.def.name),
        }
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.def.parent.map(|index| self.sibling(index))
    }

    /// Its name, then those of the messages around it.
    pub(crate) fn names(self) -> impl Iterator<Item = &'a str> {
        let blocks = std::iter::successors(Some(self), |block| block.parent());
        blocks
            .filter(|block| !matches!(block.def.form, Form::Extend(_)))
            .map(Self::name)
    }

    /// `Outer.Inner`, without the package.
    pub(crate) fn local_name(self) -> String {
        let mut names: Vec<_> = self.names().collect();
        names.reverse();
        names.join(".")
    }

    pub(crate) fn full_name(self) -> String {
        self.unit.qualify(self.local_name())
    }

    /// What findings call it. That is the same in every subject that reaches it, so that its edit is shown once.
    /// An `extend` block is called by what it extends.
    pub(crate) fn path(self) -> String {
        let message = self.extended().unwrap_or(self);
        if message.unit.builtin { message.full_name() } else { message.local_name() }
    }

    /// The path of a name that the message declares, such as a oneof's.
    pub(crate) fn declaration_path(self, name: &str) -> SchemaPath {
        SchemaPath::named(self.path()).then(PathStep::Declaration(name.into()))
    }

    /// Whether it is a map's entry and has a map's two fields. An entry that is written by hand may have any.
    pub(crate) fn has_key_and_value(self) -> bool {
        if !self.is_map_entry() || self.wire_fields().count() != 2 {
            return false;
        }
        let (Some(key), Some(value)) = (self.by_tag(MAP_KEY), self.by_tag(MAP_VALUE)) else { return false };
        let is_key = matches!(key.field_type(), FieldType::Scalar(scalar) if scalar.can_be_map_key());
        is_key && !key.is_repeated() && !value.is_repeated()
    }

    /// `path`, and then a step into this message.
    pub(crate) fn enter(self, path: &SchemaPath) -> SchemaPath {
        match &self.wire().step {
            Some(step) => path.then(step.clone()),
            None => path.clone(),
        }
    }

    /// Like [`Self::local_name`], but a map's entry has the name that protoc gives it.
    pub(crate) fn descriptor_name(self) -> String {
        match (self.def.form, self.parent()) {
            (Form::Map, Some(parent)) => {
                format!("{}.{}Entry", parent.local_name(), camel_case(&format!("_{}", self.name())))
            }
            _ => self.local_name(),
        }
    }

    pub(crate) fn at(self) -> Location {
        self.unit.at(self.def.name)
    }

    /// Whether both are one declaration of one version of a file, whose imports are the same too.
    pub(crate) fn is_shared_with(self, other: Self) -> bool {
        self.id.index == other.id.index && self.unit.links.id == other.unit.links.id
    }

    pub(crate) fn in_main_file(self) -> bool {
        self.id.unit == 0
    }

    pub(crate) fn is_map_entry(self) -> bool {
        matches!(self.def.form, Form::Map | Form::WrittenEntry)
    }

    /// The field that `map<K, V>` declares this entry for.
    pub(crate) fn map_field(self) -> Option<FieldRef<'a>> {
        if self.def.form != Form::Map {
            return None;
        }
        let block = self.parent()?;
        let index = block.def.fields.partition_point(|field| field.span.end() < self.def.span.end());
        let def = block
            .def
            .fields
            .get(index)
            .filter(|field| matches!(field.written_type, Type::Inline(_)))?;
        Some(FieldRef { block, index, def })
    }

    /// The message that an `extend` block adds to.
    pub(crate) fn extended(self) -> Option<Self> {
        let Form::Extend(name) = self.def.form else { return None };
        let Target::Message(id) = self.unit.target(name)? else { return None };
        Some(self.schema.message(id))
    }

    pub(crate) fn nested_blocks(self) -> impl Iterator<Item = Self> {
        self.def.nested.iter().map(move |&index| self.sibling(index))
    }

    pub(crate) fn nested_messages(self) -> impl Iterator<Item = Self> {
        self.nested_blocks().filter(|block| block.def.form == Form::Message)
    }

    /// The fields written in this block.
    pub(crate) fn fields(self) -> impl Iterator<Item = FieldRef<'a>> {
        self.def
            .fields
            .iter()
            .enumerate()
            .map(move |(index, def)| FieldRef { block: self, index, def })
    }

    /// The fields that can be on the wire: extensions too, and of a repeated number only the last.
    pub(crate) fn wire_fields(self) -> impl Iterator<Item = FieldRef<'a>> {
        let by_tag = &self.layout().by_tag;
        self.with_extensions()
            .filter(move |field| by_tag.get(&field.def.tag) == Some(&field.id()))
    }

    pub(crate) fn by_tag(self, tag: i32) -> Option<FieldRef<'a>> {
        self.layout().by_tag.get(&tag).map(|&id| self.schema.field(id))
    }

    pub(crate) fn by_name(self) -> HashMap<&'a str, FieldRef<'a>> {
        self.fields().map(|field| (field.name(), field)).collect()
    }

    pub(crate) fn required_fields(self) -> impl ExactSizeIterator<Item = FieldRef<'a>> {
        self.layout().required.iter().map(move |&id| self.schema.field(id))
    }

    pub(crate) fn wire(self) -> &'a WireMessage {
        self.layout().wire.get_or_init(|| Box::new(WireMessage::of(self)))
    }

    pub(super) fn sibling(self, index: usize) -> Self {
        self.schema.message(MessageId { unit: self.id.unit, index })
    }

    fn with_extensions(self) -> impl Iterator<Item = FieldRef<'a>> {
        let blocks = self.schema.extensions.get(&self.id).into_iter().flatten();
        self.fields()
            .chain(blocks.flat_map(move |&id| self.schema.message(id).fields()))
    }

    fn layout(self) -> &'a Layout {
        self.unit.layouts.get_or_init(self.id.index, || {
            let by_tag: HashMap<_, _> = self.with_extensions().map(|field| (field.def.tag, field.id())).collect();
            let required = self
                .fields()
                .filter(|field| field.is_required() && by_tag[&field.def.tag] == field.id());
            Layout { required: required.map(FieldRef::id).collect(), by_tag, wire: OnceLock::new() }
        })
    }
}
