//! The fields of two records or messages that have different names. Names are not sent, so a consumer may choose its
//! own, but Protobuf compares only namesakes, and Avro looks only in those for values that are misread.

use super::breaks::{Break, Harm};
use crate::base::{Both, Name};
use crate::formats::domain::Numbers;
use crate::formats::structure::{Field, Form, Part, Structure};

/// A reader's type, and the writer's other types of which it reads every value.
const WIDER: [(&str, &[&str]); 6] = [
    ("int32", &["bool"]),
    ("int64", &["int32", "uint32", "bool"]),
    ("uint32", &["bool"]),
    ("uint64", &["uint32", "bool"]),
    ("sint64", &["sint32"]),
    ("bytes", &["string"]),
];

/// An Avro time in another unit, or a decimal of another scale.
pub(super) fn other_scale(structures: Both<&Structure>, fields: Both<&Field>, way: &[Name]) -> Option<Break> {
    let scale = |part: &Part| match part.domain.numbers {
        Some(Numbers::Decimal { scale, .. }) => Some((None, scale)),
        _ => part.domain.unit.map(|unit| (Some(unit), 0)),
    };
    let scaled = structures.zip(fields).map(|(structure, field)| {
        let parts = structure.contents(&[field.part]).into_iter().map(|id| structure.part(id));
        parts.filter(|part| scale(part).is_some()).collect::<Vec<_>>()
    });
    let is_read = |sent: &Part| scaled.reader.iter().any(|read| scale(read) == scale(sent));
    let (reader, writer) = (scaled.reader.first()?, scaled.writer.iter().find(|sent| !is_read(sent))?);
    let (reader, writer) = (&reader.domain.label, &writer.domain.label);
    let broken = Break::new(Harm::OtherType, way, format!("reader type `{reader}` misreads writer type `{writer}`"));
    Some(Break { detail: writer.clone(), ..broken.in_writer(&fields.writer.at, format!("writes `{writer}`")) })
}

/// `fields` are Protobuf's, and have one number.
pub(super) fn other_type(structures: Both<&Structure>, fields: Both<&Field>, way: &[Name]) -> Option<Break> {
    let parts = structures.zip(fields).map(|(structure, field)| structure.part(field.part));
    if reads(structures, parts) {
        return None;
    }
    let Both { reader, writer } = structures.zip(parts).map(|(structure, part)| describe(structure, part));
    let broken = Break::new(Harm::OtherType, way, format!("reader type `{reader}` cannot read writer type `{writer}`"));
    Some(Break { detail: writer.clone(), ..broken.in_writer(&fields.writer.at, format!("writes `{writer}`")) })
}

fn reads(structures: Both<&Structure>, parts: Both<&Part>) -> bool {
    match (&parts.reader.form, &parts.writer.form) {
        (Form::Map(_), Form::Map(_)) if !parts.agree(|part| part.domain.keys.is_some()) => false,
        (Form::List(reader), Form::List(writer)) | (Form::Map(reader), Form::Map(writer)) => {
            reads(structures, Both { reader: structures.reader.part(*reader), writer: structures.writer.part(*writer) })
        }
        (Form::List(reader), _) => reads(structures, Both { reader: structures.reader.part(*reader), ..parts }),
        // Their fields are followed in turn.
        (Form::Record(_), Form::Record(_)) | (Form::Any, Form::Any) => true,
        (Form::Symbols(known), Form::Symbols(sent)) => known
            .iter()
            .all(|known| sent.iter().all(|sent| sent.value != known.value || sent.number == known.number)),
        (Form::Scalar(_), Form::Scalar(_) | Form::Symbols(_)) => {
            let is_enum = matches!(parts.writer.form, Form::Symbols(_));
            let (reader, writer) = (name(parts.reader), if is_enum { "int32" } else { name(parts.writer) });
            reader == writer || WIDER.iter().any(|(wide, narrow)| *wide == reader && narrow.contains(&writer))
        }
        _ => false,
    }
}

fn name(part: &Part) -> &str {
    part.names.first().map_or("unknown", String::as_str)
}

fn describe(structure: &Structure, part: &Part) -> String {
    match part.form {
        Form::List(items) => format!("repeated {}", name(structure.part(items))),
        Form::Map(values) => format!("map<{}, {}>", part.domain.keys.unwrap_or("string"), name(structure.part(values))),
        _ => name(part).to_owned(),
    }
}
