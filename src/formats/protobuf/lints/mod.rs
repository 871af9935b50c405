//! Mistakes that the registry lets through.

mod history;
mod options;
mod protoc;

pub(super) use self::history::since;
use super::Cause;
use super::model::Schema;
use crate::base::Span;
use crate::base::finding::{Finding, Found};
use crate::rules::protobuf::{IMPORT_NOT_FOUND, REFUSED_BY_PROTOC};

/// Looks at the main file alone: each imported file is a subject of its own.
pub(super) fn lints(schema: &Schema) -> Vec<Found<Cause>> {
    let mut linter = Linter { schema, found: Vec::new() };
    for import in schema.main().missing_imports() {
        let path = &import.path;
        let finding = Finding::new(IMPORT_NOT_FOUND, path, format!("the import `{path}` was not found"))
            .at(schema.main().at(import.span), "no field needs it, but protoc does")
            .help("remove it, or list its root under `import-roots` in schemaward.toml");
        linter.found.push(Found { finding, cause: Cause::Unmendable });
    }
    linter.declarations();
    linter.imported_types();
    linter.option_names();
    linter.found
}

struct Linter<'a> {
    schema: &'a Schema,
    found: Vec<Found<Cause>>,
}

/// One kind of thing that protoc refuses.
struct Refusal {
    detail: &'static str,
    help: &'static str,
}

impl Linter<'_> {
    /// `what` follows "protoc refuses".
    fn refuse(&mut self, refusal: &Refusal, path: String, span: Span, what: String) -> &mut Found<Cause> {
        let finding = Finding::new(REFUSED_BY_PROTOC, path, format!("protoc refuses {what}"))
            .detail(refusal.detail)
            .at(self.schema.main().at(span), "the registry accepts this")
            .help(refusal.help);
        self.found.push_mut(Found { finding, cause: Cause::Unmendable })
    }
}
