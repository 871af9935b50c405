//! Reads a message as Google's runtimes do: a value of the wrong wire type is skipped, integers are cut to fit, the
//! last single value wins, and the parts of a message merge.

use foldhash::HashSet;

use super::items::{Item, items};
use super::merge::{Content, Entry, Merger};
use crate::base::{Budget, PathStep, SchemaPath, Value};
use crate::formats::codec::{DecodeError, DecodeErrorKind};
use crate::formats::protobuf::model::{
    Cardinality, MessageId, MessageRef, Schema, WireField, WireKind, WireType, text_or_bytes,
};
use crate::formats::protobuf::syntax::Scalar;

/// A well-formed message, which may still lack a required field.
pub(crate) struct Parsed<'a> {
    pub(crate) value: Value,
    /// The way to the first required field that is absent.
    pub(crate) missing: Option<Route<'a>>,
    /// The types of the messages in which something was skipped.
    pub(crate) with_unknown_fields: HashSet<MessageId>,
}

pub(crate) struct Failure<'a> {
    pub(crate) route: Route<'a>,
    offset: usize,
    kind: DecodeErrorKind,
}

/// The fields that lead to a place in a message, innermost first, each with the position in its list.
#[derive(Default)]
pub(crate) struct Route<'a>(pub(crate) Vec<(&'a WireField, Option<usize>)>);

/// Fails on a missing required field too.
pub(crate) fn decode<'a>(message: MessageRef<'a>, bytes: &[u8]) -> Result<Parsed<'a>, DecodeError> {
    match parse(message, bytes) {
        Ok(Parsed { missing: Some(route), .. }) => {
            let kind = DecodeErrorKind::Invalid("a required field is missing".to_owned());
            Err(DecodeError { path: route.path(message), offset: bytes.len(), kind })
        }
        Ok(parsed) => Ok(parsed),
        Err(failure) => {
            Err(DecodeError { path: failure.route.path(message), offset: failure.offset, kind: failure.kind })
        }
    }
}

pub(crate) fn parse<'a>(message: MessageRef<'a>, bytes: &[u8]) -> Result<Parsed<'a>, Failure<'a>> {
    let mut decoder = Decoder {
        schema: message.schema,
        bytes,
        offset: 0,
        budget: Budget::for_message(bytes.len()),
        with_unknown_fields: HashSet::default(),
    };
    let entries = decoder.entries(message, bytes.len(), None)?;
    let mut merger = Merger { with_unknown_fields: decoder.with_unknown_fields, lacks_required: false };
    let value = Value::Record(merger.record(message, entries));
    let missing = if merger.lacks_required {
        missing_required(message, Item::Value(&value))
    } else {
        None
    };
    Ok(Parsed { value, missing, with_unknown_fields: merger.with_unknown_fields })
}

impl Route<'_> {
    pub(crate) fn path(&self, root: MessageRef<'_>) -> SchemaPath {
        let mut steps = Vec::new();
        for &(field, position) in self.0.iter().rev() {
            steps.extend(root.schema.field(field.id).owner().wire().step.clone());
            steps.push(field.step.clone());
            steps.extend(position.map(PathStep::Item));
        }
        if steps.is_empty() {
            steps.extend(root.wire().step.clone());
        }
        steps.into_iter().collect()
    }
}

fn missing_required<'a>(message: MessageRef<'a>, item: Item<'_>) -> Option<Route<'a>> {
    let (wire, set) = (message.wire(), item.fields(message));
    if set.iter().filter(|(field, _)| field.is_required).count() < wire.required_count {
        let is_set = |number| set.binary_search_by_key(&number, |(field, _)| field.number).is_ok();
        let field = wire.fields.iter().find(|field| field.is_required && !is_set(field.number))?;
        return Some(Route(vec![(field, None)]));
    }
    for (field, value) in set {
        let WireKind::Message(inner) = field.kind else { continue };
        for item in items(value) {
            if let Some(mut route) = missing_required(message.schema.message(inner), item) {
                route.0.push((field, None));
                return Some(route);
            }
        }
    }
    None
}

struct Decoder<'a, 'b> {
    schema: &'a Schema,
    bytes: &'b [u8],
    offset: usize,
    budget: Budget,
    with_unknown_fields: HashSet<MessageId>,
}

type Step<'a, T> = Result<T, Failure<'a>>;

impl<'a, 'b> Decoder<'a, 'b> {
    /// Reads up to the offset `end`, or to the end tag of the group with the number `group`.
    fn entries(&mut self, message: MessageRef<'a>, end: usize, group: Option<i32>) -> Step<'a, Vec<Entry<'a>>> {
        self.budget.descend().map_err(|limit| failure(self.offset, limit.into()))?;
        let (wire, mut entries) = (message.wire(), Vec::new());
        while let Some((number, wire_type)) = self.next_tag(end, group)? {
            let Some(field) = wire.by_number(number).filter(|field| accepts(field, wire_type)) else {
                self.skip(number, wire_type, end)?;
                self.with_unknown_fields.insert(message.id);
                continue;
            };
            if let Err(mut failure) = self.field(field, wire_type, end, &mut entries) {
                let position = entries.iter().filter(|entry| entry.field.number == number).count();
                let is_list = field.cardinality == Cardinality::List;
                failure.route.0.push((field, is_list.then_some(position)));
                return Err(failure);
            }
        }
        self.budget.ascend();
        Ok(entries)
    }

    fn field(
        &mut self,
        field: &'a WireField,
        wire_type: WireType,
        end: usize,
        entries: &mut Vec<Entry<'a>>,
    ) -> Step<'a, ()> {
        if wire_type == WireType::Length && field.can_be_packed() {
            let end_of_run = self.length(end)?;
            while self.offset < end_of_run {
                entries.push(Entry { field, content: self.content(field, field.wire_type, end_of_run)? });
            }
        } else {
            entries.push(Entry { field, content: self.content(field, wire_type, end)? });
        }
        Ok(())
    }

    fn content(&mut self, field: &'a WireField, wire_type: WireType, end: usize) -> Step<'a, Content<'a>> {
        let value = match field.kind {
            WireKind::Message(id) => {
                let is_group = wire_type == WireType::StartGroup;
                let (end, group) = if is_group { (end, Some(field.number)) } else { (self.length(end)?, None) };
                return self.entries(self.schema.message(id), end, group).map(Content::Message);
            }
            WireKind::Enum(id) => {
                let declared = self.schema.enumeration(id);
                match declared.value_of(self.varint(end)? as i32) {
                    Value::Integer(_) if declared.is_closed() => return Ok(Content::UnknownEnumValue),
                    value => value,
                }
            }
            WireKind::Scalar(Scalar::String) => {
                let start = self.offset;
                match text_or_bytes(self.delimited(end)?.to_vec()) {
                    Value::Bytes(_) if field.verifies_utf8 => {
                        return Err(failure(start, DecodeErrorKind::Invalid("a string is not UTF-8 text".to_owned())));
                    }
                    value => value,
                }
            }
            WireKind::Unresolved if wire_type == WireType::Varint => number(Scalar::Int32, self.varint(end)?),
            WireKind::Scalar(Scalar::Bytes) | WireKind::Unresolved => Value::Bytes(self.delimited(end)?.to_vec()),
            WireKind::Scalar(scalar) => number(scalar, self.bits(wire_type, end)?),
        };
        Ok(Content::Scalar(value))
    }

    fn skip(&mut self, number: i32, wire_type: WireType, end: usize) -> Step<'a, ()> {
        match wire_type {
            WireType::Length => self.offset = self.length(end)?,
            WireType::StartGroup => {
                self.budget.descend().map_err(|limit| failure(self.offset, limit.into()))?;
                while let Some((inner, wire_type)) = self.next_tag(end, Some(number))? {
                    self.skip(inner, wire_type, end)?;
                }
                self.budget.ascend();
            }
            _ => drop(self.bits(wire_type, end)?),
        }
        Ok(())
    }

    /// `None` at the end of the message or group.
    fn next_tag(&mut self, end: usize, group: Option<i32>) -> Step<'a, Option<(i32, WireType)>> {
        if self.offset == end && group.is_none() {
            return Ok(None);
        }
        let start = self.offset;
        let tag = self.varint(end)?;
        let (Ok(tag), Some(wire_type)) = (u32::try_from(tag), WireType::from_bits(tag & 7)) else {
            return Err(malformed(start, format!("{tag} is not a field's tag")));
        };
        match ((tag >> 3) as i32, wire_type) {
            (0, _) => Err(malformed(start, "a field has the number 0".to_owned())),
            (number, WireType::EndGroup) if group == Some(number) => Ok(None),
            (number, WireType::EndGroup) => Err(malformed(start, format!("group {number} ends without a start"))),
            tag => Ok(Some(tag)),
        }
    }

    /// Reads a length, and returns the offset at which what it measures ends.
    fn length(&mut self, end: usize) -> Step<'a, usize> {
        let start = self.offset;
        match usize::try_from(self.varint(end)?) {
            Ok(length) if length <= end - self.offset => Ok(self.offset + length),
            _ => Err(self.overrun(start, end)),
        }
    }

    fn delimited(&mut self, end: usize) -> Step<'a, &'b [u8]> {
        let end = self.length(end)?;
        let start = std::mem::replace(&mut self.offset, end);
        Ok(&self.bytes[start..end])
    }

    fn bits(&mut self, wire_type: WireType, end: usize) -> Step<'a, u64> {
        let width = match wire_type {
            WireType::Fixed32 => 4,
            WireType::Fixed64 => 8,
            _ => return self.varint(end),
        };
        let Some(bytes) = self.bytes[self.offset..end].get(..width) else {
            return Err(self.overrun(self.offset, end));
        };
        self.offset += width;
        Ok(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn varint(&mut self, end: usize) -> Step<'a, u64> {
        const LONGEST: usize = 10;
        let mut bits = 0;
        for (index, &byte) in self.bytes[self.offset..end].iter().enumerate() {
            if index == LONGEST {
                return Err(malformed(self.offset, format!("a number is longer than {LONGEST} bytes")));
            }
            bits |= u64::from(byte & 0x7f) << (7 * index);
            if byte < 0x80 {
                self.offset += index + 1;
                return Ok(bits);
            }
        }
        Err(self.overrun(self.offset, end))
    }

    fn overrun(&self, start: usize, end: usize) -> Failure<'a> {
        if end == self.bytes.len() {
            failure(start, DecodeErrorKind::Truncated)
        } else {
            malformed(start, "a value runs past the end of the one that holds it".to_owned())
        }
    }
}

fn accepts(field: &WireField, wire_type: WireType) -> bool {
    match wire_type {
        _ if wire_type == field.wire_type => true,
        WireType::Length => field.can_be_packed(),
        WireType::Varint => field.kind == WireKind::Unresolved,
        _ => false,
    }
}

fn number(scalar: Scalar, bits: u64) -> Value {
    let unzigzag = |bits: u64| i128::from(bits >> 1) ^ -i128::from(bits & 1);
    match scalar {
        Scalar::Float => Value::Float(f32::from_bits(bits as u32)),
        Scalar::Double => Value::Double(f64::from_bits(bits)),
        Scalar::Bool => Value::Bool(bits != 0),
        Scalar::Int32 | Scalar::Sfixed32 => Value::Integer((bits as i32).into()),
        Scalar::Int64 | Scalar::Sfixed64 => Value::Integer((bits as i64).into()),
        Scalar::Uint32 | Scalar::Fixed32 => Value::Integer((bits as u32).into()),
        Scalar::Sint32 => Value::Integer(unzigzag((bits as u32).into())),
        Scalar::Sint64 => Value::Integer(unzigzag(bits)),
        Scalar::Uint64 | Scalar::Fixed64 | Scalar::String | Scalar::Bytes => Value::Integer(bits.into()),
    }
}

fn failure<'a>(offset: usize, kind: DecodeErrorKind) -> Failure<'a> {
    Failure { route: Route::default(), offset, kind }
}

fn malformed<'a>(offset: usize, reason: String) -> Failure<'a> {
    failure(offset, DecodeErrorKind::Malformed(reason))
}
