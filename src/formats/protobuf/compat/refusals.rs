//! Why the registry refuses a file that can still be compared: syntax that its parser lacks, and imports that it
//! would not find.

use foldhash::HashSet;

use super::quirks;
use crate::base::finding::Finding;
use crate::base::{Profile, RelPath, Span};
use crate::formats::protobuf::model::{Schema, Unit};
use crate::formats::protobuf::syntax::{Construct, TypeName, Unsupported};
use crate::rules::protobuf::{EDITION, IMPORT_CYCLE, UNKNOWN_TYPE, UNSUPPORTED_SYNTAX};

/// One finding for each unknown type, and for each kind of unsupported syntax in each file.
pub(crate) fn refusals(schema: &Schema) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut unknown_names = HashSet::default();
    for unit in schema.units.iter().filter(|unit| !unit.builtin) {
        let group_as_type = unit
            .links
            .group_as_type
            .map(|span| Unsupported { construct: Construct::GroupAsType, span });
        for Unsupported { construct, span } in unit.file.unsupported.iter().copied().chain(group_as_type) {
            if is_refused(construct, schema.profile) {
                findings.push(unsupported(unit, construct, span));
            }
        }
        findings.extend(import_of_itself(unit));
        for used in unit.unknown_types() {
            if unknown_names.insert(used.name.text(unit.text())) {
                findings.push(external_type(schema, unit, used));
            }
        }
    }
    findings
}

fn is_refused(construct: Construct, profile: Profile) -> bool {
    match construct {
        Construct::WeakImport => profile.has(quirks::REFUSES_WEAK_IMPORT),
        _ => profile.has(quirks::OWN_PARSER) || is_refused_by_protoc_too(construct),
    }
}

fn is_refused_by_protoc_too(construct: Construct) -> bool {
    matches!(construct, Construct::EmptyStatement | Construct::CommentEndedByCr)
}

/// An import that no other file answers, and that is the file's own path or the end of it.
fn import_of_itself(unit: &Unit) -> Option<Finding> {
    let path = &unit.source.path;
    let names_itself = |import: &str| path.ancestors().any(|folder| folder.join(import).as_ref() == Some(path));
    let import = unit.missing_imports().find(|import| names_itself(&import.path))?;
    let finding = Finding::new(IMPORT_CYCLE, "", format!("`{}` imports itself", path.file_name()))
        .detail(path.file_name())
        .at(unit.at(import.span), "no other file has this path")
        .help("remove the import; if it means another file, list that file's root under `import-roots`");
    Some(finding)
}

fn external_type(schema: &Schema, unit: &Unit, used: &TypeName) -> Finding {
    let name = used.name.text(unit.text());
    let finding = Finding::new(UNKNOWN_TYPE, name, format!("unknown type `{name}`"))
        .detail(name)
        .at(unit.at(used.name.span), "defined neither here nor in an import");
    // The likeliest file is this one's own import whose folder spells the type's package.
    let units = std::iter::once(unit).chain(&schema.units);
    let missing = units.flat_map(|unit| unit.missing_imports().map(move |import| (unit, import)));
    let spells_package = |path: &str| {
        let package = RelPath::new(path).folder().as_str().replace('/', ".");
        !package.is_empty() && name.trim_start_matches('.').starts_with(&package)
    };
    let Some((importer, import)) = missing
        .take(SEARCHED_IMPORTS)
        .min_by_key(|(_, import)| !spells_package(&import.path))
    else {
        return finding;
    };
    let path = &import.path;
    finding.at(importer.at(import.span), "this file was not found").help(format!(
        "if `{path}` defines it, add that file, or say where it is in schemaward.toml: \
         `import-roots = [\"folder\"]`, or `\"{path}\" = \"file\"` under `[references]`"
    ))
}

/// How many missing imports are searched for the one that most likely defines a type.
const SEARCHED_IMPORTS: usize = 32;

fn unsupported(unit: &Unit, construct: Construct, span: Span) -> Finding {
    let (detail, what, help) = match construct {
        Construct::Edition => (
            "edition",
            "files that use an edition",
            "write it as proto3 or proto2; if your registry takes editions, lower `protobuf/edition` under `[rules]`",
        ),
        Construct::EmptyFile => ("empty-file", "an empty file", "delete the file, or start it with a `syntax` line"),
        Construct::GroupOptions => ("group-options", "options on a group", "remove the options"),
        Construct::DeclarationInGroup => {
            ("declaration-in-group", "anything but plain fields inside a group", "move this out of the group")
        }
        Construct::GroupAsType => ("group-as-type", "a group as another field's type", "declare a message for it"),
        Construct::QuotedDefault => (
            "bytes-default",
            "a quoted default that is not one plain word, unless the field is a string",
            "remove the default",
        ),
        Construct::AngleBrackets => ("angle-brackets", "`< >` in an option's value", "write `{ }` instead"),
        Construct::CodeAfterComment => {
            ("code-after-comment", "code on the line of a trailing `/* */`", "start a new line after the comment")
        }
        Construct::SpacedName => ("spaced-name", "blanks around the dots of a name", "write the name in one piece"),
        Construct::NegativeHex => ("negative-hex", "a negative hexadecimal enum number", "write it in decimal"),
        Construct::CrAfterComment => (
            "cr-after-comment",
            "a trailing `/* */` on a line that ends in CR or CRLF",
            "write a `//` comment instead, or save the file with LF line endings",
        ),
        Construct::SpacedMinus => ("spaced-minus", "a minus sign apart from its number", "remove the blank"),
        Construct::ExponentWithPlus => ("exponent-with-plus", "a `+` in an exponent", "leave the `+` out"),
        Construct::ExtensionInOptionPath => (
            "extension-in-option-path",
            "an extension after a plain part of an option's name",
            "set it in braces, as in `(rule).text = { [extension]: true }`",
        ),
        Construct::TypeUrlInOption => {
            ("type-url-in-option", "a type's URL in an option's value", "set `type_url` and `value` instead")
        }
        Construct::ListWithoutColon => {
            ("list-without-colon", "a list without a colon before it in an option's value", "write `name: [...]`")
        }
        Construct::EmptyStatement => ("empty-statement", "a spare `;` in a oneof or a group", "remove it"),
        Construct::TypeNamedMap => ("type-named-map", "a type named `map`", "rename the type, or write its full name"),
        Construct::WeakImport => ("weak-import", "`import weak` before version 8.0", "remove `weak`"),
        Construct::FormFeed => ("form-feed", "a form feed or a vertical tab", "remove it"),
        Construct::CommentEndedByCr => (
            "comment-ended-by-cr",
            "this file, since a lone CR does not end a `//` comment",
            "save the file with LF line endings",
        ),
    };
    let rule = if construct == Construct::Edition { EDITION } else { UNSUPPORTED_SYNTAX };
    let (message, label, help) = if is_refused_by_protoc_too(construct) {
        (format!("protoc and the registry refuse {what}"), "here", help.to_owned())
    } else {
        let help = format!("{help}; with no registry, `profile = \"wire\"` loads it as it is");
        (format!("the registry refuses {what}"), "protoc accepts this", help)
    };
    Finding::new(rule, unit.source.path.file_name(), message)
        .detail(detail)
        .at(unit.at(span), label)
        .help(help)
}
