//! Random schemas, edits of them, and messages.

use fastrand::Rng;

use crate::base::Value;
use crate::formats::protobuf::model::{Cardinality, MessageRef, Schema, WireField, WireKind};
use crate::formats::protobuf::syntax::Scalar;

const NAMED_TYPES: [&str; 5] = ["Status", "Status", "Line", "Line", "Order"];
const MAP_KEYS: [&str; 4] = ["string", "int32", "sint64", "bool"];

/// A file with the messages `Order`, `Line` and `Spare`, and the enum `Status`.
#[derive(Clone)]
pub(super) struct File {
    is_proto3: bool,
    messages: Vec<(&'static str, Vec<Field>)>,
    enum_values: Vec<(String, usize)>,
    /// Makes the next new name.
    names_taken: usize,
}

#[derive(Clone)]
struct Field {
    name: String,
    number: usize,
    form: Form,
    item_type: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// In proto3 without a label, in proto2 `required`.
    Plain,
    Optional,
    Repeated,
    Map(&'static str),
    Member,
}

impl File {
    pub(super) fn random(is_proto3: bool, random: &mut Rng) -> Self {
        let enum_values = (0..4).map(|number| (format!("V{number}"), number)).collect();
        let mut file = Self { is_proto3, messages: Vec::new(), enum_values, names_taken: 0 };
        for (name, count) in [("Order", 6), ("Line", 3), ("Spare", 2)] {
            let fields = (1..=count).map(|number| file.field(number, random)).collect();
            file.messages.push((name, fields));
        }
        file
    }

    fn field(&mut self, number: usize, random: &mut Rng) -> Field {
        let key = MAP_KEYS[random.usize(..MAP_KEYS.len())];
        let forms = [Form::Plain, Form::Optional, Form::Optional, Form::Repeated, Form::Map(key), Form::Member];
        self.names_taken += 1;
        Field {
            name: format!("f{}", self.names_taken),
            number,
            form: forms[random.usize(..forms.len())],
            item_type: item_type(random),
        }
    }

    /// The file after one edit of the kind that people make.
    pub(super) fn edited(mut self, random: &mut Rng) -> Self {
        let message = usize::from(random.u8(..4) == 0);
        let new_field = self.field(20 + self.names_taken, random);
        let fields = &mut self.messages[message].1;
        let (index, other) = (random.usize(..fields.len()), random.usize(..fields.len()));
        let number = fields[index].number;
        match random.u8(..12) {
            0 | 1 => fields[index].item_type = item_type(random),
            2 => fields[index].form = new_field.form,
            3 => fields[index].name = new_field.name,
            4 => fields.push(new_field),
            5 => drop(fields.remove(index)),
            6 => {
                fields.remove(index);
                fields
                    .iter_mut()
                    .filter(|field| field.number > number)
                    .for_each(|field| field.number -= 1);
            }
            7 => {
                fields
                    .iter_mut()
                    .filter(|field| field.number >= number)
                    .for_each(|field| field.number += 1);
                fields.insert(index, Field { number, ..new_field });
            }
            8 => fields[index].number = std::mem::replace(&mut fields[other].number, number),
            9 => [index, other].into_iter().for_each(|index| fields[index].form = Form::Member),
            10 => self.messages.truncate(2),
            _ => {
                self.enum_values.remove(1);
                self.enum_values
                    .iter_mut()
                    .enumerate()
                    .for_each(|(number, value)| value.1 = number);
            }
        }
        self
    }

    pub(super) fn text(&self) -> String {
        let mut text = format!("syntax = \"proto{}\";\npackage shop;\n", if self.is_proto3 { 3 } else { 2 });
        for (name, fields) in &self.messages {
            let (members, others): (Vec<_>, Vec<_>) = fields.iter().partition(|field| field.form == Form::Member);
            let lines =
                |fields: Vec<&Field>| fields.into_iter().map(|field| self.declaration(field)).collect::<String>();
            let oneof = if members.is_empty() {
                String::new()
            } else {
                format!("  oneof choice {{\n{}  }}\n", lines(members))
            };
            text += &format!("message {name} {{\n{}{oneof}}}\n", lines(others));
        }
        let values: String = self
            .enum_values
            .iter()
            .map(|(name, number)| format!("  {name} = {number};\n"))
            .collect();
        text + &format!("enum Status {{\n{values}}}\n")
    }

    fn declaration(&self, Field { name, number, form, item_type }: &Field) -> String {
        let written_type = match form {
            Form::Member => (*item_type).to_owned(),
            Form::Plain if self.is_proto3 => (*item_type).to_owned(),
            // A message that requires itself has no values.
            Form::Plain if !["Line", "Order"].contains(item_type) => format!("required {item_type}"),
            Form::Plain | Form::Optional => format!("optional {item_type}"),
            Form::Repeated => format!("repeated {item_type}"),
            Form::Map(key) => format!("map<{key}, {item_type}>"),
        };
        format!("  {written_type} {name} = {number};\n")
    }
}

fn item_type(random: &mut Rng) -> &'static str {
    let types = [Scalar::NAMES, &NAMED_TYPES].concat();
    types[random.usize(..types.len())]
}

/// The texts of a random file before and after one or two edits.
pub(super) fn change(random: &mut Rng) -> [String; 2] {
    let old = File::random(random.bool(), random);
    let mut new = old.clone().edited(random);
    if random.bool() {
        new = new.edited(random);
    }
    [old.text(), new.text()]
}

/// A message as the decoder would give it.
pub(super) fn message(message_type: MessageRef<'_>, depth: usize, random: &mut Rng) -> Value {
    let (mut record, mut set_oneofs) = (Vec::new(), Vec::new());
    for field in &message_type.wire().fields {
        let is_wanted = field.is_required || (depth > 0 && random.u8(..3) > 0);
        if !is_wanted || field.oneof.is_some_and(|oneof| set_oneofs.contains(&oneof)) {
            continue;
        }
        set_oneofs.extend(field.oneof);
        let value = field_value(message_type.schema, field, depth.saturating_sub(1), random);
        if !field.omits(&value) {
            record.push((field.name.clone(), value));
        }
    }
    Value::Record(record)
}

fn field_value(schema: &Schema, field: &WireField, depth: usize, random: &mut Rng) -> Value {
    match (field.cardinality, field.kind) {
        (Cardinality::Map, WireKind::Message(entry)) => {
            let [key, value] = schema.message(entry).wire().fields.as_array().unwrap();
            let mut entries: Vec<_> = (0..2)
                .map(|_| (item(schema, key, depth, random), item(schema, value, depth, random)))
                .collect();
            entries.dedup_by(|left, right| left.0 == right.0);
            Value::Map(entries)
        }
        (Cardinality::List, _) => {
            Value::List((0..random.usize(1..4)).map(|_| item(schema, field, depth, random)).collect())
        }
        _ => item(schema, field, depth, random),
    }
}

fn item(schema: &Schema, field: &WireField, depth: usize, random: &mut Rng) -> Value {
    match field.kind {
        WireKind::Message(id) => message(schema.message(id), depth, random),
        WireKind::Enum(id) => {
            let declared = schema.enumeration(id);
            declared.value_of(declared.def.values[random.usize(..declared.def.values.len())].number)
        }
        WireKind::Scalar(Scalar::Bool) => Value::Bool(random.bool()),
        WireKind::Scalar(Scalar::Float) => Value::Float(random.f32() - 0.5),
        WireKind::Scalar(Scalar::Double) => Value::Double((random.f64() - 0.5) * 1e200),
        WireKind::Scalar(Scalar::String) => "naïve ✓".repeat(random.usize(..20)).into(),
        WireKind::Scalar(Scalar::Bytes) | WireKind::Unresolved => {
            Value::Bytes((0..random.u8(..6)).map(|_| random.u8(..)).collect())
        }
        WireKind::Scalar(integer) => {
            let range = integer.range().unwrap();
            Value::Integer([0, 1, *range.start(), *range.end(), random.i128(range)][random.usize(..5)])
        }
    }
}
