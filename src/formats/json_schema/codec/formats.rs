//! The `format` keyword, checked by the `jsonschema` crate.

use serde_json::json;

pub(crate) fn has_format(format: &str, text: &str) -> bool {
    let options = jsonschema::draft202012::options().should_validate_formats(true).offline();
    options
        .build(&json!({ "format": format }))
        .is_ok_and(|validator| validator.is_valid(&text.into()))
}
