//! Asks a decoder that we did not write, protobuf-parse with dynamic messages, whether it sees what we predict.
//! It is stricter than Google's runtimes about wire types, and knows neither groups nor editions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use protobuf::reflect::{FileDescriptor, MessageDescriptor};
use protobuf::text_format::print_to_string_pretty;

use crate::base::RelPath;
use crate::formats::protobuf::model::{Both, MessageRef, Schema, Unit};
use crate::formats::protobuf::syntax::{Form, Syntax};

pub(super) const DECODER: &str = "protobuf-parse";

/// What the decoder is trusted with: it is slow on large schemas and crashes on deep ones.
const MOST_BYTES: usize = 64 << 10;
const MOST_FILES: usize = 32;
const MOST_BLOCKS: usize = 500;

const MAIN_FILE: &str = "schemaward-main.proto";

/// Whether the writer can parse `bytes`, and the reader then fails or, given `read_as`, sees what that encodes.
pub(super) fn confirms(messages: Both<MessageRef<'_>>, bytes: &[u8], read_as: Option<&[u8]>) -> bool {
    let ask = || {
        view(&descriptor(messages.writer)?, bytes)?;
        let reader = descriptor(messages.reader)?;
        let seen = view(&reader, bytes);
        Some(read_as.map_or(seen.is_none(), |expected| seen.is_some() && seen == view(&reader, expected)))
    };
    catch_unwind(AssertUnwindSafe(ask)).ok().flatten().unwrap_or(false)
}

/// The known fields as lines of text, sorted because maps come in any order. `None` if decoding fails.
fn view(message: &MessageDescriptor, bytes: &[u8]) -> Option<Vec<String>> {
    let parsed = message
        .parse_from_bytes(bytes)
        .ok()
        .filter(|parsed| parsed.is_initialized_dyn())?;
    let mut lines: Vec<String> = print_to_string_pretty(&*parsed).lines().map(str::to_owned).collect();
    lines.sort_unstable();
    Some(lines)
}

fn descriptor(message: MessageRef<'_>) -> Option<MessageDescriptor> {
    let files = message.schema.descriptors.get_or_init(|| load(message.schema)).as_ref()?;
    let name = format!(".{}", message.full_name());
    files.iter().find_map(|file| file.message_by_full_name(&name))
}

fn load(schema: &Schema) -> Option<Vec<FileDescriptor>> {
    let size: usize = schema.units.iter().map(|unit| unit.text().len()).sum();
    if size > MOST_BYTES || schema.units.len() > MOST_FILES || !schema.units.iter().all(is_supported) {
        return None;
    }
    // The decoder reads only from disk, where each file must lie under the path that imports it.
    let folder = tempfile::tempdir().ok()?;
    let imports = schema.units.iter().flat_map(|unit| unit.file.imports.iter().zip(&unit.imports));
    for (name, unit) in imports
        .map(|(import, unit)| (&*import.path, *unit))
        .chain([(MAIN_FILE, Some(0))])
    {
        let path = folder.path().join(name);
        if !path.exists() {
            std::fs::create_dir_all(path.parent()?).ok()?;
            std::fs::write(path, schema.units[unit?].text()).ok()?;
        } else if std::fs::read(path).ok()? != schema.units[unit?].text().as_bytes() {
            return None;
        }
    }
    let mut parser = protobuf_parse::Parser::new();
    let parsed = parser
        .pure()
        .include(folder.path())
        .input(folder.path().join(MAIN_FILE))
        .parse_and_typecheck()
        .ok()?;
    FileDescriptor::new_dynamic_fds(parsed.file_descriptors, &[]).ok()
}

fn is_supported(unit: &Unit) -> bool {
    // An import path becomes a path on disk, and must stay inside the temporary folder.
    let is_plain = |path: &str| {
        !path.contains(['\\', ':']) && RelPath::default().join(path).is_some_and(|normal| normal.as_str() == path)
    };
    unit.text().matches('{').count() <= MOST_BLOCKS
        && !matches!(unit.file.syntax, Syntax::Edition(_))
        && unit
            .file
            .messages
            .iter()
            .all(|message| !matches!(message.form, Form::Group | Form::WrittenEntry))
        && unit.file.imports.iter().all(|import| is_plain(&import.path))
}
