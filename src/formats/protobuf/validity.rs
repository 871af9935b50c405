//! Why the registry would refuse a file as a whole, in every mode.

use std::sync::Arc;

use foldhash::HashSet;

use super::model::{Schema, Target, Unit};
use super::syntax::{Construct, Form, Scalar, SyntaxError, TypeName, Unsupported};
use crate::base::finding::Finding;
use crate::base::limits;
use crate::base::{Source, nearest};
use crate::rules::protobuf::{DUPLICATE_NAME, EDITION, SYNTAX_ERROR, UNKNOWN_TYPE, UNSUPPORTED_SYNTAX};
use crate::rules::schema::LIMIT_EXCEEDED;

/// Guessing a misspelt name compares it with every type, so only a file's first unknown types get a guess.
const GUESSED_NAMES: usize = 10;

pub(super) fn syntax_error(source: &Arc<Source>, error: &SyntaxError) -> Finding {
    match error {
        SyntaxError::Malformed { span, message, help } => {
            let finding = Finding::new(SYNTAX_ERROR, "", message).at(source.at(*span), "here");
            Finding { help: help.map(str::to_owned), ..finding }
        }
        SyntaxError::TooDeep(span) => {
            Finding::new(LIMIT_EXCEEDED, "", format!("the file is nested more than {} levels deep", limits::NESTING))
                .at(source.at(*span), "the limit is passed here")
                .help("declare the inner messages at the top level")
        }
    }
}

/// What stands in the way of comparing files that parse.
pub(super) fn problems(units: &[Unit]) -> Vec<Finding> {
    let own = units.iter().filter(|unit| !unit.builtin);
    own.flat_map(|unit| duplicate_names(unit).chain(unknown_types(unit))).collect()
}

fn duplicate_names(unit: &Unit) -> impl Iterator<Item = Finding> {
    let mut names: Vec<_> = unit.top_level_names().collect();
    names.sort_unstable_by_key(|&span| (unit.slice(span), span));
    let repeats = names.chunk_by(|&left, &right| unit.slice(left) == unit.slice(right));
    let findings = repeats.filter_map(|spans| {
        let [first, second, ..] = *spans else { return None };
        let name = unit.slice(first);
        let finding = Finding::new(DUPLICATE_NAME, name, format!("`{name}` is declared twice"));
        Some(
            finding
                .at(unit.at(second), "again here")
                .at(unit.at(first), "first here")
                .help("rename or remove one"),
        )
    });
    findings.collect::<Vec<_>>().into_iter()
}

fn unknown_types(unit: &Unit) -> impl Iterator<Item = Finding> {
    // The registry does not resolve a map's value type.
    let in_map = |used: &TypeName| used.scope.is_some_and(|block| unit.file.messages[block].form == Form::Map);
    let mut seen = HashSet::default();
    let uses = unit.file.type_names.iter().zip(&unit.targets);
    uses.filter(move |(used, target)| target.is_none() && !in_map(used) && seen.insert(used.name.text(unit.text())))
        .enumerate()
        .map(|(rank, (used, _))| unknown_type(unit, used, rank < GUESSED_NAMES))
}

fn unknown_type(unit: &Unit, used: &TypeName, guess: bool) -> Finding {
    let name = used.name.text(unit.text());
    let finding = Finding::new(UNKNOWN_TYPE, name, format!("unknown type `{name}`"))
        .at(unit.at(used.name.span), "defined neither here nor in an import");
    if let Some(import) = unit.missing_imports().next() {
        let path = &import.path;
        return finding.at(unit.at(import.span), "this file was not found").help(format!(
            "if `{path}` defines it, add that file, or say where it is in schemaward.toml: \
             `import-roots = [\"folder\"]`, or `\"{path}\" = \"file\"` under `[references]`"
        ));
    }
    let messages = unit.file.messages.iter().filter(|message| message.form == Form::Message);
    let declared = messages
        .map(|message| message.name)
        .chain(unit.file.enums.iter().map(|declared| declared.name));
    let known = declared.map(|span| unit.slice(span)).chain(Scalar::NAMES.iter().copied());
    let is_short = |name: &&str| name.len() <= 100;
    match (guess && is_short(&name))
        .then(|| nearest(name, known.filter(is_short)))
        .flatten()
    {
        Some(meant) if meant != name => finding.help(format!("did you mean `{meant}`?")),
        _ => finding.help("define it, or import the file that does"),
    }
}

/// What protoc compiles and the registry refuses: one finding for each kind in each file.
pub(super) fn refusals(schema: &Schema) -> Vec<Finding> {
    let mut findings = Vec::new();
    for unit in schema.units.iter().filter(|unit| !unit.builtin) {
        let groups_as_types = unit.file.type_names.iter().zip(&unit.targets).filter_map(|(used, target)| {
            let is_group = matches!(target, Some(Target::Message(id)) if schema.message(*id).def.form == Form::Group);
            is_group.then_some(Unsupported { construct: Construct::GroupAsType, span: used.name.span })
        });
        let mut seen = HashSet::default();
        let all = unit.file.unsupported.iter().copied().chain(groups_as_types);
        findings.extend(
            all.filter(|found| seen.insert(found.construct))
                .map(|found| refusal(unit, found)),
        );
    }
    findings
}

fn refusal(unit: &Unit, Unsupported { construct, span }: Unsupported) -> Finding {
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
        Construct::BytesDefault => {
            ("bytes-default", "a bytes default that is empty or holds a space", "remove the default")
        }
        Construct::AngleBrackets => ("angle-brackets", "`< >` in an option's value", "write `{ }` instead"),
        Construct::CodeAfterComment => {
            ("code-after-comment", "code on the line of a trailing `/* */`", "start a new line after the comment")
        }
        Construct::SpacedName => ("spaced-name", "blanks around the dots of a name", "write the name in one piece"),
        Construct::NegativeHex => ("negative-hex", "a negative hexadecimal enum number", "write it in decimal"),
    };
    let rule = if construct == Construct::Edition { EDITION } else { UNSUPPORTED_SYNTAX };
    Finding::new(rule, unit.source.path.file_name(), format!("the registry refuses {what}"))
        .detail(detail)
        .at(unit.at(span), "protoc accepts this")
        .help(help)
}
