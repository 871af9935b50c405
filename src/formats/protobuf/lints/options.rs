//! Options that protoc does not know. The registry takes any name.

use foldhash::HashSet;

use super::{Linter, Refusal};
use crate::formats::protobuf::link::{builtin, parse_shared};
use crate::formats::protobuf::syntax::{File, Form, Setting};

const UNKNOWN_OPTION: Refusal =
    Refusal { detail: "unknown-option", help: "correct its name, or import the file that defines it" };

impl Linter<'_> {
    pub(super) fn option_names(&mut self) {
        let (schema, main) = (self.schema, self.schema.main());
        let mut uses = uses(&main.file)
            .flat_map(|(owner, all)| all.iter().map(move |one| (owner, one.name)))
            .peekable();
        if uses.peek().is_none() {
            return;
        }
        let blocks = (0..schema.units.len()).flat_map(|unit| schema.blocks(unit));
        let extensions = blocks
            .filter(|block| matches!(block.def.form, Form::Extend(_)))
            .flat_map(|block| block.fields());
        let custom: HashSet<_> = extensions.map(|field| (field.owner().name(), field.name())).collect();
        // A file that we cannot see may define any custom option.
        let sees_all = schema.units.iter().all(|unit| unit.missing_imports().next().is_none());
        let mut seen = HashSet::default();
        for (owner, span) in uses.filter(|&(owner, span)| seen.insert((owner, main.slice(span)))) {
            let name = main.slice(span);
            let is_known = match name.strip_prefix('(').and_then(|name| name.split(')').next()) {
                Some(full) => !sees_all || custom.contains(&(owner, full.rsplit('.').next().unwrap_or(full).trim())),
                None => is_standard(owner, name.split('.').next().unwrap_or(name).trim()),
            };
            if !is_known {
                self.refuse(&UNKNOWN_OPTION, name.to_owned(), span, format!("the unknown option `{name}`"));
            }
        }
    }
}

/// Each list of options, with the message of descriptor.proto that says which it may hold.
fn uses(file: &File) -> impl Iterator<Item = (&'static str, &Vec<Setting>)> {
    let messages = file.messages.iter().flat_map(|message| {
        let fields = message.fields.iter().map(|field| ("FieldOptions", &field.options));
        let oneofs = message.oneofs.iter().map(|oneof| ("OneofOptions", &oneof.options));
        fields.chain(oneofs).chain([("MessageOptions", &message.options)])
    });
    let enums = file.enums.iter().flat_map(|declared| {
        let values = declared.values.iter().map(|value| ("EnumValueOptions", &value.options));
        values.chain([("EnumOptions", &declared.options)])
    });
    let services = file.services.iter().flat_map(|service| {
        let methods = service.methods.iter().map(|method| ("MethodOptions", &method.options));
        methods.chain([("ServiceOptions", &service.options)])
    });
    [("FileOptions", &file.options)]
        .into_iter()
        .chain(messages)
        .chain(enums)
        .chain(services)
}

fn is_standard(owner: &str, name: &str) -> bool {
    let declares = || {
        let source = builtin::source(builtin::DESCRIPTOR)?;
        let file = parse_shared(&source).ok()?;
        let options = file
            .messages
            .iter()
            .find(|message| &source.text[message.name.range()] == owner)?;
        Some(options.fields.iter().any(|field| &source.text[field.name.range()] == name))
    };
    // These two are written like options, and are not.
    (owner == "FieldOptions" && matches!(name, "default" | "json_name")) || declares() == Some(true)
}
