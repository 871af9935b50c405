//! Mistakes in one file that the registry lets through.

use super::{options, protoc};
use crate::base::finding::{Finding, Found};
use crate::formats::protobuf::Cause;
use crate::formats::protobuf::model::Schema;
use crate::rules::protobuf::IMPORT_NOT_FOUND;
use crate::rules::schema::ENCODING;

/// Looks at the main file alone: each imported file is a subject of its own.
pub(crate) fn lints(schema: &Schema) -> Vec<Found<Cause>> {
    let main = schema.main();
    let mut linter = protoc::Linter { schema, lints: Vec::new() };
    // An import that a type needs is reported with that type.
    if main.unknown_types().next().is_none() {
        for import in main.missing_imports() {
            let path = &import.path;
            let finding = Finding::new(IMPORT_NOT_FOUND, path, format!("the import `{path}` was not found"))
                .at(main.at(import.span), "no field needs it, but protoc does")
                .help(
                    "list its root under `import-roots` in schemaward.toml, or remove it if no option needs it either",
                );
            linter.lints.push(Found { finding, cause: Cause::NoFix });
        }
    }
    if let Some(span) = main.file.code_in_comment {
        let message = "protoc and the registry read this code as a comment, since a lone CR does not end one there";
        let finding = Finding::new(ENCODING, main.source.path.file_name(), message)
            .detail("code-in-comment")
            .at(main.at(span), "hidden from here to the next line feed")
            .help("save the file with LF line endings");
        linter.lints.push(Found { finding, cause: Cause::NoFix });
    }
    linter.declarations();
    linter.imported_types();
    linter.names_of_imports();
    options::check_names(&mut linter);
    linter.lints
}
