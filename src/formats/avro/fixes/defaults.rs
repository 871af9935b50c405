//! Fixes that give a field or an enum a default, or correct one.

use super::editor::Editor;
use crate::base::finding::Fix;
use crate::base::{Both, Value, nearest};
use crate::formats::avro::model::logical::Logical;
use crate::formats::avro::model::misfit::{Misfit, MisfitKind, has_quoted_null};
use crate::formats::avro::model::{Field, Kind, Primitive, Schema, Type};
use crate::formats::document::quoted;

/// Symbols that say "none of the others", best first.
const CATCH_ALL_SYMBOLS: [&str; 5] = ["UNKNOWN", "UNSPECIFIED", "UNDEFINED", "OTHER", "UNRECOGNIZED"];
const NIL_UUID: &str = "00000000-0000-0000-0000-000000000000";
/// The longest fixed whose default is spelled out.
const LONGEST_FIXED: usize = 64;

/// A default that says "nothing". A nullable field gets null or none.
pub(super) fn neutral_default(schema: &Schema, field: &Field) -> Option<Fix> {
    let first = schema[field.slot].branches().first().copied().unwrap_or(field.slot);
    if null_position(schema, field).is_some_and(|position| position > 0) {
        return None;
    }
    let value = neutral_value(&schema[first])?;
    let edits = vec![Editor(schema).set_default(field, &value)?];
    let name = &field.name.text;
    let summary = format!("give `{name}` a default");
    Some(if schema[first].is(Primitive::Null) {
        Fix::safe(summary, edits)
    } else {
        Fix::guessing(summary, edits, format!("invents a value: old messages read `{name}` as {value}"))
    })
}

/// As JSON. Dates, amounts and records have none.
fn neutral_value(wanted: &Type) -> Option<String> {
    let value = match &wanted.kind {
        _ if Logical::of(wanted).is_some() => return None,
        Kind::Primitive(Primitive::Null) => "null",
        Kind::Primitive(Primitive::Boolean) => "false",
        Kind::Primitive(Primitive::Int | Primitive::Long) => "0",
        Kind::Primitive(Primitive::Float | Primitive::Double) => "0.0",
        Kind::Primitive(Primitive::Bytes | Primitive::String) => "\"\"",
        Kind::Array(_) => "[]",
        Kind::Map(_) => "{}",
        Kind::Enum(enumeration) => return Some(quoted(enumeration.default_symbol()?)),
        _ => return None,
    };
    Some(value.to_owned())
}

/// Makes null the field's first branch, and its default.
pub(super) fn null_default(schema: &Schema, field: &Field) -> Option<Fix> {
    let (editor, name) = (Editor(schema), &field.name.text);
    let mut fix = match null_position(schema, field) {
        Some(position) => {
            let summary = format!("give `{name}` the default null, and put null first");
            Fix::safe(summary, editor.move_branch_first(field.slot, position)?)
        }
        None => {
            let summary = format!("make `{name}` nullable, with the default null");
            Fix::safe(summary, editor.add_first_branch(field.slot, "null")?)
                .cost(format!("consumers must handle a null `{name}`"))
        }
    };
    let default = editor.set_default(field, "null")?;
    // Two insertions at one offset would have no certain order.
    match fix.edits.last_mut() {
        Some(last) if last.at.span == default.at.span => last.text += &default.text,
        _ => fix.edits.push(default),
    }
    Some(fix)
}

fn null_position(schema: &Schema, field: &Field) -> Option<usize> {
    schema[field.slot]
        .branches()
        .iter()
        .position(|&branch| schema[branch].is(Primitive::Null))
}

/// The field's default fits the branch at `position`, and must fit the first.
pub(super) fn match_first_branch(schema: &Schema, field: &Field, position: usize) -> Option<Fix> {
    let editor = Editor(schema);
    if has_quoted_null(schema, field) {
        let edit = editor.replace(field.place.with(field.default.as_ref()?.span), "null".to_owned());
        return Some(Fix::safe("write the default as null, without quotes", vec![edit]));
    }
    Some(Fix::safe("put the default's branch first", editor.move_branch_first(field.slot, position)?))
}

pub(super) fn enum_default(schema: &Schema, enums: Both<&Type>) -> Option<Fix> {
    let (editor, name) = (Editor(schema), enums.reader.short_key());
    let mut edits = Vec::new();
    let (symbol, summary) = match CATCH_ALL_SYMBOLS.iter().find_map(|symbol| find_symbol(enums.reader, symbol)) {
        Some(symbol) => (symbol, format!("give `{name}` the default `{symbol}`")),
        None => {
            let symbol = CATCH_ALL_SYMBOLS
                .into_iter()
                .find(|symbol| find_symbol(enums.writer, symbol).is_none())?;
            edits.push(editor.add_symbol(enums.reader, symbol)?);
            (symbol, format!("give `{name}` a new symbol `{symbol}` as its default"))
        }
    };
    edits.push(editor.set_enum_default(enums.reader, symbol)?);
    Some(Fix::losing_data(
        summary,
        edits,
        format!("the removed symbols are read as `{symbol}`, and their meaning is lost"),
    ))
}

/// In any letter case.
fn find_symbol<'a>(enumeration: &'a Type, wanted: &str) -> Option<&'a str> {
    enumeration
        .symbols()
        .iter()
        .map(|symbol| &*symbol.text)
        .find(|symbol| symbol.eq_ignore_ascii_case(wanted))
}

pub(super) fn fitting_default(schema: &Schema, misfit: &Misfit) -> Option<Fix> {
    let expected = &schema[misfit.slot];
    if expected.fixed_size().is_some_and(|size| size > LONGEST_FIXED) {
        return None;
    }
    let (value, guess) = match misfit.kind {
        MisfitKind::WrongType if &*misfit.text == "null" => {
            let edits = Editor(schema).add_first_branch(misfit.slot, "null")?;
            return Some(Fix::guessing("make the field nullable", edits, "consumers must handle null"));
        }
        MisfitKind::WrongType => return None,
        MisfitKind::NotASymbol => {
            let symbol = nearest(&misfit.text, expected.symbols().iter().map(|symbol| &*symbol.text))?;
            (quoted(symbol), Some(format!("assumes that `{symbol}` was meant")))
        }
        MisfitKind::NumberAsBytes if misfit.text.is_empty() => {
            (decimal_default(expected, "0")?, Some("invents a value: zero".to_owned()))
        }
        MisfitKind::NumberAsBytes => (decimal_default(expected, &misfit.text)?, None),
        MisfitKind::WrongLength(size) => (escaped(&vec![0; size]), Some("invents a value: all bytes zero".to_owned())),
        MisfitKind::NotAUuid => (quoted(NIL_UUID), Some("invents a value: the nil UUID".to_owned())),
    };
    let summary = format!("write the default as {value}");
    let edits = vec![Editor(schema).replace(misfit.place, value)];
    Some(match guess {
        Some(guess) => Fix::guessing(summary, edits, guess),
        None => Fix::safe(summary, edits),
    })
}

fn decimal_default(decimal: &Type, number: &str) -> Option<String> {
    match Logical::of(decimal)?.parse(number, decimal)? {
        Value::Bytes(bytes) => Some(escaped(&bytes)),
        _ => None,
    }
}

/// A JSON string with one escape for each byte.
fn escaped(bytes: &[u8]) -> String {
    let escapes: Vec<String> = bytes.iter().map(|byte| format!("\\u{byte:04x}")).collect();
    format!("\"{}\"", escapes.concat())
}
