//! A second opinion from the `apache-avro` crate, which shares no code with ours.

use std::panic::{AssertUnwindSafe, catch_unwind};

use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::types::Value;

use crate::formats::avro::Versions;
use crate::formats::avro::codec::encode::Datum;
use crate::formats::avro::model::Schema;
use crate::formats::avro::print::{self, Renames};
use crate::formats::document::{self, Node};

pub(super) const NAME: &str = "apache-avro";

// The crate recurses without a bound, and doubles its work with each union or default inside another.
const MOST_TYPES: usize = 2_000;
const MOST_DEPTH: usize = 40;
const MOST_NESTED: usize = 12;

/// Both schemas without logical types, which the crate applies differently from Java.
pub(super) struct Outside {
    reader: apache_avro::Schema,
    writer: apache_avro::Schema,
}

impl Outside {
    pub(super) fn new(pair: Versions<'_>) -> Option<Self> {
        if !is_modest(pair.reader) || !is_modest(pair.writer) {
            return None;
        }
        // Field aliases are applied beforehand, since the crate does not follow them as other readers do.
        let records = pair.reader.reached().map(|(id, _)| &pair.reader.types[id]);
        let renames: Renames<'_> = records
            .flat_map(|record| record.fields().iter().map(move |field| (record, field)))
            .flat_map(|(record, field)| {
                let titles = record.aliases().iter().map(|alias| &*alias.text).chain([record.key()]);
                titles.flat_map(move |title| {
                    field
                        .aliases
                        .iter()
                        .map(move |alias| ((title, &*alias.text), &*field.name.text))
                })
            })
            .collect();
        let parse = |schema, renames| guarded(|| apache_avro::Schema::parse(print::bare(schema, renames)).ok());
        Some(Self { reader: parse(pair.reader, &Renames::default())?, writer: parse(pair.writer, &renames)? })
    }

    pub(super) fn rejects(&self, message: &Datum) -> bool {
        decode(message, &self.writer, None).is_some_and(|alone| alone.is_ok())
            && decode(message, &self.writer, Some(&self.reader)).is_some_and(|resolved| resolved.is_err())
    }

    pub(super) fn reads(&self, message: &Datum, predicted: &Datum) -> bool {
        let both = (decode(message, &self.writer, Some(&self.reader)), decode(predicted, &self.reader, None));
        matches!(both, (Some(Ok(read)), Some(Ok(predicted))) if read == predicted)
    }
}

/// `None` where the crate could not be asked.
fn decode(
    datum: &Datum,
    writer: &apache_avro::Schema,
    reader: Option<&apache_avro::Schema>,
) -> Option<apache_avro::AvroResult<Value>> {
    if datum.union_depth() > MOST_NESTED {
        return None;
    }
    guarded(|| {
        let decoder = GenericDatumReader::builder(writer).maybe_reader_schema(reader).build().ok()?;
        Some(decoder.read_value(&mut datum.encode().as_slice()))
    })
}

fn is_modest(schema: &Schema) -> bool {
    let is_nested = |default: &Node| match &default.value {
        document::Value::Array(items) => !items.is_empty(),
        other => matches!(other, document::Value::Object(_)),
    };
    let fields = schema.reached().flat_map(|(id, _)| schema.types[id].fields());
    schema.types.len() <= MOST_TYPES
        && schema.reached().all(|(_, depth)| depth <= MOST_DEPTH)
        && fields.filter(|field| field.default.as_ref().is_some_and(is_nested)).count() <= MOST_NESTED
}

fn guarded<T>(work: impl FnOnce() -> Option<T>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok().flatten()
}
