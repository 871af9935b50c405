//! The `format` keyword, checked by the `jsonschema` crate.

use std::sync::OnceLock;

use serde_json::json;

use crate::formats::json_schema::syntax::keyword::{KNOWN_FORMATS, KnownFormat};

pub(crate) fn has_format(format: &KnownFormat, text: &str) -> bool {
    const COUNT: usize = KNOWN_FORMATS.len();
    static VALIDATORS: [OnceLock<Option<jsonschema::Validator>>; COUNT] = [const { OnceLock::new() }; COUNT];
    if text == format.example {
        return true;
    }
    let Some(position) = KNOWN_FORMATS.iter().position(|known| known.name == format.name) else { return false };
    let validator = VALIDATORS[position].get_or_init(|| {
        let options = jsonschema::draft202012::options().should_validate_formats(true).offline();
        options.build(&json!({ "format": format.name })).ok()
    });
    validator.as_ref().is_some_and(|validator| validator.is_valid(&text.into()))
}
