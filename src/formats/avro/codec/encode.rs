//! One Avro value: its bytes on the wire, and how people see it.

use serde_json::Value;

use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::{Kind, Schema, Slot, Type};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Datum {
    Null,
    Boolean(bool),
    Integer(i64),
    Float(f32),
    Double(f64),
    /// Also a string, since the wire does not tell them apart.
    Bytes(Vec<u8>),
    Fixed(Vec<u8>),
    Symbol(usize),
    Array(Vec<Datum>),
    Map(Vec<(String, Datum)>),
    Record(Vec<Datum>),
    Branch(usize, Box<Datum>),
}

impl Datum {
    pub(crate) fn text(text: &str) -> Self {
        Self::Bytes(text.into())
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes);
        bytes
    }

    fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => {}
            Self::Boolean(truth) => out.push(u8::from(*truth)),
            Self::Integer(number) => write_long(*number, out),
            Self::Float(number) => out.extend(number.to_le_bytes()),
            Self::Double(number) => out.extend(number.to_le_bytes()),
            Self::Bytes(bytes) => write_bytes(bytes, out),
            Self::Fixed(bytes) => out.extend(bytes),
            Self::Symbol(position) => write_long(*position as i64, out),
            Self::Array(items) => write_block(items, out, Self::write),
            Self::Map(entries) => write_block(entries, out, |(key, value), out| {
                write_bytes(key.as_bytes(), out);
                value.write(out);
            }),
            Self::Record(fields) => fields.iter().for_each(|field| field.write(out)),
            Self::Branch(position, value) => {
                write_long(*position as i64, out);
                value.write(out);
            }
        }
    }

    /// The value as a consumer with this type sees it, or `None` where a logical type refuses it.
    pub(crate) fn show(&self, schema: &Schema, slot: Slot) -> Option<Value> {
        let own = &schema[slot];
        let element = || own.children().next();
        Some(match self {
            Self::Null => Value::Null,
            Self::Boolean(truth) => (*truth).into(),
            Self::Integer(number) => match Logical::of(own) {
                Some(logical) => logical.show((*number).into())?.into(),
                None => (*number).into(),
            },
            Self::Float(number) => f64::from(*number).into(),
            Self::Double(number) => (*number).into(),
            Self::Bytes(bytes) | Self::Fixed(bytes) => show_bytes(bytes, own)?.into(),
            Self::Symbol(position) => (*own.symbols().get(*position)?.text).into(),
            Self::Array(items) => items.iter().map(|item| item.show(schema, element()?)).collect::<Option<_>>()?,
            Self::Map(entries) => {
                let shown = entries.iter().map(|(key, value)| Some((key, value.show(schema, element()?)?)));
                shown.collect::<Option<_>>()?
            }
            Self::Record(values) => {
                let fields = own.fields().iter().zip(values);
                let shown = fields.map(|(field, value)| Some((&*field.name.text, value.show(schema, field.slot)?)));
                shown.collect::<Option<_>>()?
            }
            Self::Branch(position, value) => value.show(schema, *own.branches().get(*position)?)?,
        })
    }

    /// How many unions lie inside one another at most.
    pub(crate) fn union_depth(&self) -> usize {
        match self {
            Self::Array(inner) | Self::Record(inner) => inner.iter().map(Self::union_depth).max().unwrap_or(0),
            Self::Map(entries) => entries.iter().map(|(_, value)| value.union_depth()).max().unwrap_or(0),
            Self::Branch(_, value) => 1 + value.union_depth(),
            _ => 0,
        }
    }
}

/// Raw bytes are shown as in Avro's JSON: one character for each.
fn show_bytes(bytes: &[u8], own: &Type) -> Option<String> {
    let raw = || bytes.iter().map(|&byte| char::from(byte)).collect();
    match (Logical::of(own), &own.kind) {
        (Some(Logical::Decimal { .. }), _) if bytes.is_empty() => None,
        (Some(logical @ Logical::Decimal { .. }), _) | (Some(logical @ Logical::Uuid), Kind::Fixed(_)) => {
            logical::unscaled(bytes).map_or_else(|| Some(raw()), |number| logical.show(number))
        }
        (Some(Logical::Uuid), _) => String::from_utf8(bytes.to_vec()).ok().filter(|text| logical::is_uuid(text)),
        _ if own.base() == "string" => Some(String::from_utf8_lossy(bytes).into_owned()),
        _ => Some(raw()),
    }
}

fn write_long(number: i64, out: &mut Vec<u8>) {
    let mut zigzag = ((number << 1) ^ (number >> 63)).cast_unsigned();
    while zigzag >= 0x80 {
        out.push(zigzag as u8 | 0x80);
        zigzag >>= 7;
    }
    out.push(zigzag as u8);
}

fn write_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    write_long(bytes.len() as i64, out);
    out.extend(bytes);
}

fn write_block<T>(items: &[T], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
    if !items.is_empty() {
        write_long(items.len() as i64, out);
        items.iter().for_each(|item| write(item, out));
    }
    out.push(0);
}
