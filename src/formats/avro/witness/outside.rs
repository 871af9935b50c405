//! A second opinion from the `apache-avro` crate, which shares no code with this one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use apache_avro::AvroResult;
use apache_avro::reader::datum::GenericDatumReader;

use crate::base::{Both, Value};
use crate::formats::avro::model::Schema;
use crate::formats::avro::print::{self, Renames};
use crate::formats::document::{self, Node};

pub(super) const NAME: &str = "apache-avro";

// The crate recurses without a bound, and doubles its work with each union or default inside another.
const MOST_TYPES: usize = 2_000;
const MOST_DEPTH: usize = 40;
const MOST_NESTED: usize = 12;

/// Both schemas without logical types, which the crate applies differently from Java.
pub(crate) struct Outside(Both<apache_avro::Schema>);

impl Outside {
    pub(crate) fn new(schemas: Both<&Schema>) -> Option<Self> {
        if !schemas.all(is_small_enough) {
            return None;
        }
        let parse =
            |schema, renames: &Renames<'_>| guarded(|| apache_avro::Schema::parse(print::bare(schema, renames)).ok());
        let reader = parse(schemas.reader, &Renames::default())?;
        let writer = parse(schemas.writer, &field_aliases(schemas.reader))?;
        Some(Self(Both { reader, writer }))
    }

    /// Whether the crate may be asked about this message of the writer's.
    pub(super) fn can_take(message: &Value) -> bool {
        union_depth(message) <= MOST_NESTED
    }

    /// Whether the writer reads the message and the reader does not.
    pub(crate) fn rejects(&self, message: &[u8]) -> bool {
        matches!(decode(message, &self.0.writer, None), Some(Ok(_)))
            && matches!(decode(message, &self.0.writer, Some(&self.0.reader)), Some(Err(_)))
    }

    /// Whether the reader makes the value of `message` that `predicted` is in the reader's own encoding.
    pub(crate) fn reads_as(&self, message: &[u8], predicted: &[u8]) -> bool {
        match (decode(message, &self.0.writer, Some(&self.0.reader)), decode(predicted, &self.0.reader, None)) {
            (Some(Ok(read)), Some(Ok(predicted))) => read == predicted,
            _ => false,
        }
    }
}

/// The writer's fields are renamed beforehand, since the crate does not follow aliases as other readers do.
fn field_aliases(reader: &Schema) -> Renames<'_> {
    let mut renames = Renames::default();
    for (slot, _) in reader.reached() {
        let record = &reader[slot];
        for full_name in record.aliases().iter().map(|alias| &*alias.text).chain([record.key()]) {
            for field in record.fields() {
                renames.extend(field.aliases.iter().map(|alias| ((full_name, &*alias.text), &*field.name.text)));
            }
        }
    }
    renames
}

/// `None` where the crate could not be asked.
fn decode(
    mut bytes: &[u8],
    writer: &apache_avro::Schema,
    reader: Option<&apache_avro::Schema>,
) -> Option<AvroResult<apache_avro::types::Value>> {
    guarded(|| {
        let decoder = GenericDatumReader::builder(writer).maybe_reader_schema(reader).build().ok()?;
        Some(decoder.read_value(&mut bytes))
    })
}

fn is_small_enough(schema: &Schema) -> bool {
    let is_nested = |default: &Node| match &default.value {
        document::Value::Array(items) => !items.is_empty(),
        other => matches!(other, document::Value::Object(_)),
    };
    let fields = schema.reached().flat_map(|(slot, _)| schema[slot].fields());
    schema.types.len() <= MOST_TYPES
        && schema.reached().all(|(_, depth)| depth <= MOST_DEPTH)
        && fields.filter(|field| field.default.as_ref().is_some_and(is_nested)).count() <= MOST_NESTED
}

/// How many unions lie inside one another at most.
fn union_depth(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(union_depth).max().unwrap_or(0),
        Value::Map(entries) => entries.iter().map(|(_, value)| union_depth(value)).max().unwrap_or(0),
        Value::Record(fields) => fields.iter().map(|(_, value)| union_depth(value)).max().unwrap_or(0),
        Value::Branch(_, inner) => 1 + union_depth(inner),
        _ => 0,
    }
}

fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}
