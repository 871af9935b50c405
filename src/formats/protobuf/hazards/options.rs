//! Options that protoc does not know. The registry takes any name.

use std::borrow::Cow;

use foldhash::HashSet;

use super::protoc::{Linter, Refusal};
use crate::base::Profile;
use crate::formats::protobuf::model::Schema;
use crate::formats::protobuf::resolve::builtin;
use crate::formats::protobuf::syntax::lexer::Lexer;
use crate::formats::protobuf::syntax::{File, Form, Setting};

const UNKNOWN_OPTION: Refusal =
    Refusal { detail: "unknown-option", help: "correct its name, or import the file that defines it" };

pub(super) fn check_names(linter: &mut Linter<'_>) {
    let (schema, main) = (linter.schema, linter.schema.main());
    let mut custom = None;
    let mut seen = HashSet::default();
    for (owner, options) in uses(&main.file) {
        for option in options {
            let name = main.slice(option.name);
            if !seen.insert((owner, name)) {
                continue;
            }
            let is_known = match extension_name(name) {
                // A file that we cannot see may define any custom option.
                Some(_) if main.lacks_import => true,
                Some(extension) => custom
                    .get_or_insert_with(|| extensions(schema))
                    .contains(&(owner, extension.into())),
                None => is_standard(owner, name.split('.').next().unwrap_or(name).trim()),
            };
            if !is_known {
                linter.refuse(&UNKNOWN_OPTION, name.to_owned(), option.name, format!("the unknown option `{name}`"));
            }
        }
    }
}

/// `rule` for `(acme.rule).text`.
fn extension_name(option: &str) -> Option<&str> {
    let inside = option.strip_prefix('(')?;
    let words = Lexer::new(inside).map(|(_, token)| token).take_while(|&token| token != ")");
    words.last()?.rsplit('.').next()
}

/// Each extension's name, after that of the message that it extends.
fn extensions(schema: &Schema) -> HashSet<(&str, Cow<'_, str>)> {
    let blocks = (0..schema.units.len()).flat_map(|unit| schema.blocks(unit));
    let fields = blocks
        .filter(|block| matches!(block.def.form, Form::Extend(_)))
        .flat_map(|block| block.fields());
    fields.map(|field| (field.owner().name(), field.generated_name())).collect()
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
        let (source, file) = builtin::parsed(builtin::DESCRIPTOR, Profile::default())?;
        let options = file
            .messages
            .iter()
            .find(|message| &source.text[message.name.range()] == owner)?;
        Some(options.fields.iter().any(|field| &source.text[field.name.range()] == name))
    };
    // These two are written like options, and are not.
    (owner == "FieldOptions" && matches!(name, "default" | "json_name")) || declares() == Some(true)
}
