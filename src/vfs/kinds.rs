//! What a file's name says about its format.

use crate::base::RelPath;
use crate::formats::Format;

const BY_EXTENSION: [(&str, &[Format]); 8] = [
    ("avsc", &[Format::Avro]),
    ("avdl", &[Format::Avro]),
    ("proto", &[Format::Protobuf]),
    ("json", &[Format::Avro, Format::Json]),
    ("yaml", &[Format::Json]),
    ("yml", &[Format::Json]),
    ("jsonschema", &[Format::Json]),
    ("schema", &Format::ALL),
];

/// The formats that a file of this name could hold, in the order to try them.
pub(crate) fn possible_formats(path: &RelPath) -> &'static [Format] {
    match path.extension() {
        // Files such as `1-0-2` and `1.0.0` have no extension to speak of.
        Some(extension) if !extension.bytes().all(|digit| digit.is_ascii_digit()) => BY_EXTENSION
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(extension))
            .map_or(&[], |(_, formats)| formats),
        _ => &Format::ALL,
    }
}

/// The format, where the name alone makes the file a schema.
pub(crate) fn telling_format(path: &RelPath) -> Option<Format> {
    let is_yaml = path.has_extension("yaml") || path.has_extension("yml");
    if let ([format], false) = (possible_formats(path), is_yaml) {
        Some(*format)
    } else {
        None
    }
}
