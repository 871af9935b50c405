//! What a file's name says about its format.

use crate::base::RelPath;
use crate::formats::Format;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Certainty {
    AlwaysSchema,
    ContentTells,
}

const BY_EXTENSION: [(&str, &[Format], Certainty); 10] = [
    ("avsc", &[Format::Avro], Certainty::AlwaysSchema),
    ("avdl", &[Format::Avro], Certainty::AlwaysSchema),
    ("avpr", &[Format::Avro], Certainty::AlwaysSchema),
    ("proto", &[Format::Protobuf], Certainty::AlwaysSchema),
    ("jsonschema", &[Format::Json], Certainty::AlwaysSchema),
    ("avro", &[Format::Avro], Certainty::ContentTells),
    ("json", &[Format::Avro, Format::Json], Certainty::ContentTells),
    ("yaml", &[Format::Json], Certainty::ContentTells),
    ("yml", &[Format::Json], Certainty::ContentTells),
    ("schema", &Format::ALL, Certainty::ContentTells),
];

/// The formats that a file of this name could hold, in the order to try them.
pub(crate) fn possible_formats(path: &RelPath) -> &'static [Format] {
    kind(path).0
}

/// False for a file with no extension too, such as a Makefile.
pub(crate) fn has_schema_extension(path: &RelPath) -> bool {
    path.extension().is_some() && !possible_formats(path).is_empty()
}

/// The format, where the name alone makes the file a schema.
pub(crate) fn telling_format(path: &RelPath) -> Option<Format> {
    match kind(path) {
        ([format], Certainty::AlwaysSchema) => Some(*format),
        _ => None,
    }
}

/// Whether the file can hold several subjects, as Avro IDL and protocols do.
pub(crate) fn may_hold_members(path: &RelPath) -> bool {
    path.has_extension("avdl") || path.has_extension("avpr")
}

fn kind(path: &RelPath) -> (&'static [Format], Certainty) {
    // Files such as `1-0-2` and `1.0.0` have no extension to speak of.
    let is_number = |extension: &str| extension.bytes().all(|digit| digit.is_ascii_digit());
    let Some(extension) = path.extension().filter(|extension| !is_number(extension)) else {
        return (&Format::ALL, Certainty::ContentTells);
    };
    match BY_EXTENSION.iter().find(|(known, ..)| known.eq_ignore_ascii_case(extension)) {
        Some(&(_, formats, certainty)) => (formats, certainty),
        None => (&[], Certainty::ContentTells),
    }
}
