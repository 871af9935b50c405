//! Asks a decoder that we did not write, prost-reflect, what it makes of a witness.
//!
//! It gets descriptors built from our model, so it checks the decoding and not the parsing. Unlike Google's runtimes,
//! it fails on a value of the wrong wire type and keeps a number that a closed enum lacks. Such a witness stays
//! unconfirmed.

use foldhash::HashMap;
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumOptions, EnumValueDescriptorProto, FieldDescriptorProto,
    FileDescriptorProto, FileDescriptorSet, MessageOptions, OneofDescriptorProto,
};
use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MessageDescriptor, ReflectMessage};

use crate::base::Value;
use crate::formats::protobuf::model::{
    Cardinality, EnumId, MessageId, MessageRef, Schema, WireField, WireKind, WireType,
};
use crate::formats::protobuf::syntax::Scalar;

pub(super) const DECODER: &str = "prost-reflect";

/// How many fields and enum values are described. Those that lie further from the root are left out.
const MOST_MEMBERS: usize = 2_000;

/// Whether the decoder reads `bytes` as `expected`, or refuses them where that is `None`.
pub(super) fn agrees(message: MessageRef<'_>, bytes: &[u8], expected: Option<&Value>) -> bool {
    let Some(descriptor) = describe(message) else { return false };
    let read = DynamicMessage::decode(descriptor, bytes).ok().as_ref().and_then(to_value);
    // As JSON, since a map comes in any order and NaN does not equal itself.
    read.as_ref().map(Value::to_json) == expected.map(Value::to_json)
}

/// `None` if a required field is not set, which the decoder leaves to its caller.
pub(in crate::formats::protobuf) fn to_value(message: &DynamicMessage) -> Option<Value> {
    let mut record = Vec::new();
    for field in message.descriptor().fields() {
        if message.has_field(&field) {
            record.push((field.name().into(), convert(&message.get_field(&field), &field.kind())?));
        } else if field.is_required() {
            return None;
        }
    }
    Some(Value::Record(record))
}

fn convert(value: &prost_reflect::Value, kind: &Kind) -> Option<Value> {
    use prost_reflect::Value as Outside;
    Some(match value {
        Outside::Bool(truth) => Value::Bool(*truth),
        Outside::I32(integer) => Value::Integer((*integer).into()),
        Outside::I64(integer) => Value::Integer((*integer).into()),
        Outside::U32(integer) => Value::Integer((*integer).into()),
        Outside::U64(integer) => Value::Integer((*integer).into()),
        Outside::F32(number) => Value::Float(*number),
        Outside::F64(number) => Value::Double(*number),
        Outside::String(text) => Value::String(text.clone()),
        Outside::Bytes(bytes) => Value::Bytes(bytes.to_vec()),
        Outside::EnumNumber(number) => match kind.as_enum()?.get_value(*number) {
            Some(symbol) => Value::Symbol(symbol.name().into()),
            None => Value::Integer((*number).into()),
        },
        Outside::Message(message) => to_value(message)?,
        Outside::List(items) => Value::List(items.iter().map(|item| convert(item, kind)).collect::<Option<_>>()?),
        Outside::Map(entries) => {
            let value_kind = kind.as_message()?.map_entry_value_field().kind();
            let mut pairs = Vec::new();
            for (key, value) in entries {
                pairs.push((convert(&key.clone().into(), kind)?, convert(value, &value_kind)?));
            }
            Value::Map(pairs)
        }
    })
}

/// Describes `root` and the types that it reaches. They stand side by side under made-up names, and extensions are
/// plain fields, so that files which only the registry accepts can be described too.
fn describe(root: MessageRef<'_>) -> Option<MessageDescriptor> {
    let mut describer = Describer {
        schema: root.schema,
        pending: vec![root.id],
        message_names: [(root.id, ".M0".to_owned())].into_iter().collect(),
        enum_names: HashMap::default(),
        enum_scopes: Vec::new(),
        member_count: 0,
    };
    let mut messages = Vec::new();
    while let Some(&id) = describer.pending.get(messages.len()) {
        messages.push(describer.message(root.schema.message(id), format!("M{}", messages.len())));
    }
    // Only proto3 has fields without presence, and only proto2 has enums that do not start at 0.
    let file = |name: &str, syntax: &str, message_type| FileDescriptorProto {
        name: Some(name.to_owned()),
        syntax: Some(syntax.to_owned()),
        message_type,
        ..FileDescriptorProto::default()
    };
    let enums = file("enums", "proto2", describer.enum_scopes);
    let messages = FileDescriptorProto { dependency: vec!["enums".to_owned()], ..file("messages", "proto3", messages) };
    let pool = DescriptorPool::from_file_descriptor_set(FileDescriptorSet { file: vec![enums, messages] }).ok()?;
    pool.get_message_by_name("M0")
}

struct Describer<'a> {
    schema: &'a Schema,
    /// Every message met so far, in that order.
    pending: Vec<MessageId>,
    message_names: HashMap<MessageId, String>,
    enum_names: HashMap<EnumId, String>,
    /// A message around each enum, since the values of sibling enums share their names.
    enum_scopes: Vec<DescriptorProto>,
    member_count: usize,
}

impl Describer<'_> {
    fn message(&mut self, message: MessageRef<'_>, name: String) -> DescriptorProto {
        let mut descriptor = DescriptorProto { name: Some(name), ..DescriptorProto::default() };
        let fields = &message.wire().fields;
        if !self.has_room_for(fields.len()) {
            return descriptor;
        }
        descriptor.field = fields.iter().filter_map(|field| self.field(field)).collect();
        descriptor.oneof_decl = (0..message.def.oneofs.len())
            .map(|index| OneofDescriptorProto { name: Some(format!("oneof {index}")), options: None })
            .collect();
        if message.has_key_and_value() && descriptor.field.len() == fields.len() {
            descriptor.options = Some(MessageOptions { map_entry: Some(true), ..MessageOptions::default() });
        }
        descriptor
    }

    fn field(&mut self, field: &WireField) -> Option<FieldDescriptorProto> {
        let (field_type, type_name) = match field.kind {
            WireKind::Scalar(scalar) => (scalar_type(scalar)?, None),
            WireKind::Enum(id) => (Type::Enum, Some(self.enum_name(id)?)),
            WireKind::Message(id) if field.wire_type == WireType::StartGroup => {
                (Type::Group, Some(self.message_name(id)))
            }
            WireKind::Message(id) => (Type::Message, Some(self.message_name(id))),
            WireKind::Unresolved => return None,
        };
        let label = match field.cardinality {
            Cardinality::List | Cardinality::Map => Label::Repeated,
            Cardinality::Single if field.is_required => Label::Required,
            Cardinality::Single => Label::Optional,
        };
        Some(FieldDescriptorProto {
            name: Some(field.name.to_string()),
            number: Some(field.number),
            label: Some(label.into()),
            r#type: Some(field_type.into()),
            type_name,
            oneof_index: field.oneof.map(|index| index as i32),
            proto3_optional: Some(label != Label::Repeated && !field.omits_zero),
            ..FieldDescriptorProto::default()
        })
    }

    fn message_name(&mut self, id: MessageId) -> String {
        let name = self.message_names.entry(id).or_insert_with(|| {
            self.pending.push(id);
            format!(".M{}", self.pending.len() - 1)
        });
        name.clone()
    }

    fn enum_name(&mut self, id: EnumId) -> Option<String> {
        if let Some(name) = self.enum_names.get(&id) {
            return Some(name.clone());
        }
        let declared = self.schema.enumeration(id);
        if !self.has_room_for(declared.def.values.len()) {
            return None;
        }
        let values = declared.values().map(|(name, value)| EnumValueDescriptorProto {
            name: Some(name.to_owned()),
            number: Some(value.number),
            options: None,
        });
        let descriptor = EnumDescriptorProto {
            name: Some("Enum".to_owned()),
            value: values.collect(),
            options: Some(EnumOptions { allow_alias: Some(true), ..EnumOptions::default() }),
            ..EnumDescriptorProto::default()
        };
        let scope = format!("E{}", self.enum_scopes.len());
        let name = format!(".{scope}.Enum");
        self.enum_scopes
            .push(DescriptorProto { name: Some(scope), enum_type: vec![descriptor], ..Default::default() });
        self.enum_names.insert(id, name.clone());
        Some(name)
    }

    fn has_room_for(&mut self, members: usize) -> bool {
        let has_room = self.member_count + members <= MOST_MEMBERS;
        if has_room {
            self.member_count += members;
        }
        has_room
    }
}

fn scalar_type(scalar: Scalar) -> Option<Type> {
    Type::from_str_name(&format!("TYPE_{}", scalar.name().to_ascii_uppercase()))
}
