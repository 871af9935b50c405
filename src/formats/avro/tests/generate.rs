//! Seeded schemas, their later versions, and values for them.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::avsc;
use crate::base::{Both, Value};
use crate::formats::avro::model::logical::Logical;
use crate::formats::avro::model::{Kind, Primitive, Schema, Slot};

/// A schema, as the writer, and a version of it with a few edits, as the reader.
pub(super) fn versions(seed: u64) -> Both<Schema> {
    let version = |edit_rate| {
        let mut generator =
            Generator { shape: Rng::with_seed(seed), edits: Rng::with_seed(!seed), edit_rate, names: 0 };
        avsc(&generator.record(3).to_string())
    };
    Both { reader: version(0.06), writer: version(0.0) }
}

/// `shape` is drawn from alike whatever `edits` gives, so that two versions stay related.
struct Generator {
    shape: Rng,
    edits: Rng,
    edit_rate: f32,
    names: usize,
}

impl Generator {
    fn edited(&mut self) -> bool {
        self.edits.f32() < self.edit_rate
    }

    /// A definition of this kind with its name, which may have been changed with or without an alias.
    fn named(&mut self, kind: &str) -> Json {
        self.names += 1;
        let name = format!("T{}", self.names);
        if !self.edited() {
            return json!({"type": kind, "name": name});
        }
        let aliases = Vec::from_iter(self.edits.bool().then_some(&name));
        json!({"type": kind, "name": format!("{name}New"), "aliases": aliases})
    }

    fn record(&mut self, depth: u8) -> Json {
        let mut record = self.named("record");
        let mut fields = Vec::new();
        for position in 0..self.shape.usize(1..5) {
            let field = self.field(&format!("f{position}"), depth);
            if !self.edited() {
                fields.push(field);
            }
            if self.edited() {
                let kind = self
                    .edits
                    .choice([json!("string"), json!(["long", "null"]), json!(["null", "int"])]);
                fields.push(json!({"name": format!("added{position}"), "type": kind}));
            }
        }
        if self.shape.u8(..5) == 0 {
            fields.push(json!({"name": "next", "type": ["null", record["name"]]}));
        }
        if self.edited() {
            fields.reverse();
        }
        record["fields"] = fields.into();
        record
    }

    fn field(&mut self, name: &str, depth: u8) -> Json {
        let mut field = json!({"name": name, "type": self.schema(depth)});
        let is_optional = (self.shape.u8(..3) == 0) != self.edited();
        let has_second_branch = self.shape.u8(..4) == 0;
        if is_optional {
            let mut branches = vec![json!("null"), field["type"].take()];
            if has_second_branch && !self.edited() {
                branches.push(json!("boolean"));
            }
            field["type"] = branches.into();
            field["default"] = Json::Null;
        }
        if self.edited() {
            field["name"] = format!("{name}_new").into();
            field["aliases"] = json!(Vec::from_iter(self.edits.bool().then_some(name)));
        }
        field
    }

    fn schema(&mut self, depth: u8) -> Json {
        match self.shape.u8(..if depth == 0 { 7 } else { 11 }) {
            0 => {
                let mut enumeration = self.named("enum");
                enumeration["symbols"] = if self.edited() { json!(["C", "A"]) } else { json!(["A", "B", "C"]) };
                enumeration
            }
            1 => {
                let mut fixed = self.named("fixed");
                fixed["size"] = (self.shape.usize(..4) + usize::from(self.edited())).into();
                fixed
            }
            2 => self.logical(),
            7 => json!({"type": "array", "items": self.schema(depth - 1)}),
            8 => json!({"type": "map", "values": self.schema(depth - 1)}),
            9 | 10 => self.record(depth - 1),
            _ => {
                const PRIMITIVES: [&str; 6] = ["int", "long", "float", "double", "string", "bytes"];
                let position = self.shape.usize(..PRIMITIVES.len());
                PRIMITIVES[if self.edited() { self.edits.usize(..PRIMITIVES.len()) } else { position }].into()
            }
        }
    }

    fn logical(&mut self) -> Json {
        let (base, name) = [
            ("bytes", "decimal"),
            ("int", "date"),
            ("long", "time-micros"),
            ("long", "timestamp-millis"),
            ("long", "local-timestamp-nanos"),
        ][self.shape.usize(..5)];
        json!({"type": base, "logicalType": name, "precision": 60, "scale": 2})
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Range {
    /// Values that every promotion keeps: small numbers, and ASCII.
    Tame,
    Full,
}

pub(super) fn value(schema: &Schema, random: &mut Rng, range: Range) -> Value {
    value_in(schema, schema.root, random, range, 0)
}

fn value_in(schema: &Schema, slot: Slot, random: &mut Rng, range: Range, depth: usize) -> Value {
    const DEEPEST: usize = 8;
    let count = if depth < DEEPEST { random.usize(..3) } else { 0 };
    let inner = |slot, random: &mut Rng| value_in(schema, slot, random, range, depth + 1);
    match &schema[slot].kind {
        Kind::Record(record) => Value::Record(
            record
                .fields
                .iter()
                .map(|field| (field.name.text.clone(), inner(field.slot, random)))
                .collect(),
        ),
        Kind::Union(union) => {
            // The first branch of a recursive union is null.
            let position = if depth < DEEPEST { random.usize(..union.branches.len()) } else { 0 };
            Value::Branch(position, Box::new(inner(union.branches[position], random)))
        }
        Kind::Array(items) => (0..count).map(|_| inner(*items, random)).collect(),
        Kind::Map(values) => Value::Map(
            (0..count)
                .map(|key| (format!("k{key}").into(), inner(*values, random)))
                .collect(),
        ),
        Kind::Enum(enumeration) => Value::Symbol(random.choice(&enumeration.symbols).unwrap().text.clone()),
        Kind::Fixed(size) => Value::Bytes((0..*size).map(|_| random.u8(..)).collect()),
        Kind::Primitive(_) if matches!(Logical::of(&schema[slot]), Some(Logical::Time { .. })) => {
            random.i64(0..86_400_000_000).into()
        }
        Kind::Primitive(primitive) => primitive_value(*primitive, random, range),
        Kind::Unresolved => unreachable!(),
    }
}

fn primitive_value(primitive: Primitive, random: &mut Rng, range: Range) -> Value {
    // Shifted, so that every length of number comes up.
    let (number, length) = match range {
        Range::Tame => (random.i64(-999..999), 3),
        Range::Full => (random.i64(..) >> random.u32(..64), random.usize(1..30)),
    };
    match (primitive, range) {
        (Primitive::Null, _) => Value::Null,
        (Primitive::Boolean, _) => random.bool().into(),
        (Primitive::Int, _) => Value::Integer((number as i32).into()),
        (Primitive::Long, _) => number.into(),
        (Primitive::Float, _) => Value::Float(number as f32 / 4.0),
        (Primitive::Double, _) => Value::Double(number as f64 / 4.0),
        (Primitive::Bytes, Range::Tame) => Value::Bytes((0..length).map(|_| random.u8(b'a'..=b'z')).collect()),
        (Primitive::Bytes, Range::Full) => Value::Bytes((0..length).map(|_| random.u8(..)).collect()),
        (Primitive::String, Range::Tame) => (0..length).map(|_| random.lowercase()).collect::<String>().into(),
        (Primitive::String, Range::Full) => (1..length).map(|_| random.char(..)).collect::<String>().into(),
    }
}
