//! Tests that need values, which the command line does not show. Those of what users see are in `tests/cli/json`.

mod codec;
mod generate;
mod laws;
mod members;
mod resolver;

use super::Schema;
use crate::base::{Profile, RelPath, Source};
use crate::formats::in_memory::Files;
use crate::formats::traits::{Request, SchemaFormat};

fn load(schema: &serde_json::Value) -> Schema {
    load_files(&[("order.json", &schema.to_string())], None, Profile::default())
}

/// The first file is the main one.
fn load_files(files: &[(&str, &str)], member: Option<&str>, profile: Profile) -> Schema {
    let sources = Files(
        files
            .iter()
            .map(|(path, text)| Source::new(RelPath::new(path), (*text).to_owned()))
            .collect(),
    );
    Schema::load(&Request { main: &sources.0[0], member, lookup: &sources, stored: false, profile })
        .unwrap_or_else(|errors| panic!("{}: {files:?}", errors[0].message))
}

/// The `jsonschema` crate, given the schema's own text and not what was read of it.
fn outside(schema: &serde_json::Value) -> jsonschema::Validator {
    let options = jsonschema::options().should_validate_formats(false).offline();
    options.build(schema).unwrap_or_else(|error| panic!("{error}: {schema}"))
}
