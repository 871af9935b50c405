//! What readers do with one value. A witness is shown only if it has the claimed effect here.

use foldhash::HashMap;

use super::encode::Datum;
use crate::base::limits;
use crate::formats::avro::Versions;
use crate::formats::avro::model::defaults::{Judge, by_key};
use crate::formats::avro::model::resolution::{self, Fault, Outcome};
use crate::formats::avro::model::trail::Via;
use crate::formats::avro::model::{Kind, Primitive, Slot, Type};
use crate::formats::document::{Node, Value};

pub(crate) struct Decoder<'a> {
    pair: Versions<'a>,
    steps_left: usize,
    default_depth: usize,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new(pair: Versions<'a>) -> Self {
        Self { pair, steps_left: 2 * limits::WITNESS_STEPS, default_depth: 0 }
    }

    /// Whether the value fails whichever branches a reader takes. In doubt, it does not.
    pub(crate) fn refuses(&mut self, datum: &Datum, reader: Slot, writer: Slot) -> bool {
        let pair = self.pair;
        if self.step().is_none() {
            return false;
        }
        if let Datum::Branch(position, inner) = datum {
            return self.refuses(inner, reader, pair.writer[writer].branches()[*position]);
        }
        if let Kind::Union(union) = &pair.reader[reader].kind {
            let positions = resolution::counterparts(pair, reader, writer);
            return positions
                .into_iter()
                .all(|position| self.refuses(datum, union.branches[position], writer));
        }
        let mut refused = false;
        resolution::resolve(pair, reader, writer, |outcome| {
            refused = refused
                || match (outcome, datum) {
                    (Outcome::Fault(Fault::Symbols(missing)), Datum::Symbol(symbol)) => missing.contains(symbol),
                    (Outcome::Fault(fault), _) => !matches!(fault, Fault::SeveralMatches(_)),
                    (Outcome::Inside(step), _) => {
                        inner_values(datum, step.via).any(|inner| self.refuses(inner, step.reader, step.writer))
                    }
                };
        });
        refused
    }

    /// The value that Java's generic reader gives, before logical types. `None` if it fails, and in doubt.
    pub(crate) fn read(&mut self, datum: &Datum, reader: Slot, writer: Slot) -> Option<Datum> {
        let pair = self.pair;
        let (ours, theirs) = (&pair.reader[reader], &pair.writer[writer]);
        self.step()?;
        if let Datum::Branch(position, inner) = datum {
            return self.read(inner, reader, theirs.branches()[*position]);
        }
        if ours.is_union() {
            let position = resolution::chosen_branch(pair, reader, writer)?;
            return Some(Datum::Branch(position, Box::new(self.read(datum, ours.branches()[position], writer)?)));
        }
        if !resolution::is_counterpart(ours, theirs) {
            return None;
        }
        let mut element = |inner| self.read(inner, ours.children().next()?, theirs.children().next()?);
        Some(match (datum, &ours.kind) {
            (Datum::Integer(number), Kind::Primitive(Primitive::Float)) => Datum::Float(*number as f32),
            (Datum::Integer(number), Kind::Primitive(Primitive::Double)) => Datum::Double(*number as f64),
            (Datum::Float(number), Kind::Primitive(Primitive::Double)) => Datum::Double((*number).into()),
            (Datum::Fixed(bytes), Kind::Fixed(size)) if bytes.len() != *size => return None,
            (Datum::Symbol(symbol), Kind::Enum(enumeration)) => {
                Datum::Symbol(enumeration.position(&theirs.symbols()[*symbol].text).or(enumeration.default)?)
            }
            (Datum::Array(items), _) => Datum::Array(items.iter().map(element).collect::<Option<_>>()?),
            (Datum::Map(entries), _) => Datum::Map(
                entries
                    .iter()
                    .map(|(key, value)| Some((key.clone(), element(value)?)))
                    .collect::<Option<_>>()?,
            ),
            (Datum::Record(values), _) => {
                let fields = ours.fields().iter().zip(java_sources(ours, theirs));
                let read = fields.map(|(field, source)| match source {
                    Some(source) => self.read(&values[source], field.slot, theirs.fields()[source].slot),
                    None => self.default(field.default.as_ref()?, field.slot),
                });
                Datum::Record(read.collect::<Option<_>>()?)
            }
            _ => datum.clone(),
        })
    }

    /// What a default of the reader's stands for.
    pub(crate) fn default(&mut self, node: &Node, slot: Slot) -> Option<Datum> {
        self.step().filter(|()| self.default_depth < limits::NESTING)?;
        self.default_depth += 1;
        let datum = self.default_of(node, &self.pair.reader[slot]);
        self.default_depth -= 1;
        datum
    }

    fn default_of(&mut self, node: &Node, own: &Type) -> Option<Datum> {
        let latin1 = |text: &str| text.chars().map(|character| u8::try_from(character).unwrap_or(b'?')).collect();
        Some(match (&own.kind, &node.value) {
            (Kind::Union(union), _) => {
                let position = Judge::new(&self.pair.reader.types).branch_for(own, node)?;
                Datum::Branch(position, Box::new(self.default(node, union.branches[position])?))
            }
            (Kind::Primitive(primitive), Value::Number(text) | Value::String(text)) => match primitive {
                Primitive::Int | Primitive::Long => Datum::Integer(text.parse().ok()?),
                Primitive::Float => Datum::Float(text.parse().ok()?),
                Primitive::Double => Datum::Double(text.parse().ok()?),
                Primitive::Bytes => Datum::Bytes(latin1(text)),
                _ => Datum::text(text),
            },
            (Kind::Primitive(Primitive::Null), _) => Datum::Null,
            (Kind::Primitive(_), Value::Bool(truth)) => Datum::Boolean(*truth),
            (Kind::Fixed(size), Value::String(text)) => {
                self.steps_left = self.steps_left.checked_sub(*size)?;
                let mut bytes: Vec<u8> = latin1(text);
                bytes.resize(*size, 0);
                Datum::Fixed(bytes)
            }
            (Kind::Enum(enumeration), Value::String(symbol)) => Datum::Symbol(enumeration.position(symbol)?),
            (Kind::Array(slot), Value::Array(items)) => {
                Datum::Array(items.iter().map(|item| self.default(item, *slot)).collect::<Option<_>>()?)
            }
            (Kind::Map(slot), Value::Object(members)) => {
                let entries = members
                    .iter()
                    .map(|it| Some((it.key.to_string(), self.default(&it.node, *slot)?)));
                Datum::Map(entries.collect::<Option<_>>()?)
            }
            (Kind::Record(record), Value::Object(members)) => {
                let given = by_key(members);
                let values = record.fields.iter().map(|field| {
                    self.default(given.get(&*field.name.text).copied().or(field.default.as_ref())?, field.slot)
                });
                Datum::Record(values.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn step(&mut self) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        Some(())
    }
}

fn inner_values(datum: &Datum, via: Via) -> impl Iterator<Item = &Datum> {
    let (values, entries): (&[Datum], &[(String, Datum)]) = match (datum, via) {
        (Datum::Record(fields), Via::Field { writer, .. }) => (&fields[writer..=writer], &[]),
        (Datum::Array(items), _) => (items, &[]),
        (Datum::Map(entries), _) => (&[], entries),
        _ => (&[], &[]),
    };
    values.iter().chain(entries.iter().map(|(_, value)| value))
}

/// For each reader field, the writer field that Java gives it. Java first renames the writer's fields by the
/// reader's aliases, so each goes to one field only, and it does so only in a record that it knows by full name.
pub(crate) fn java_sources(reader: &Type, writer: &Type) -> Vec<Option<usize>> {
    let applies = reader.key() == writer.key() || resolution::has_alias_for(reader, writer);
    let aliased = reader.fields().iter().filter(|_| applies);
    let renames: HashMap<&str, &str> = aliased
        .flat_map(|field| field.aliases.iter().map(|alias| (&*alias.text, &*field.name.text)))
        .collect();
    let written = writer
        .fields()
        .iter()
        .map(|field| renames.get(&*field.name.text).copied().unwrap_or(&field.name.text));
    let positions: HashMap<&str, usize> = written.zip(0..).collect();
    reader
        .fields()
        .iter()
        .map(|field| positions.get(&*field.name.text).copied())
        .collect()
}
