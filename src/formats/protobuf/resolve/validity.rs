//! Mistakes that neither protoc nor the registry gets past, and that leave nothing to compare.

use std::sync::Arc;

use foldhash::HashSet;

use crate::base::finding::Finding;
use crate::base::{Source, limits, nearest};
use crate::formats::protobuf::model::Unit;
use crate::formats::protobuf::syntax::{Form, Scalar, SyntaxError, TypeName};
use crate::rules::protobuf::{DUPLICATE_NAME, SYNTAX_ERROR, UNKNOWN_TYPE};
use crate::rules::schema::LIMIT_EXCEEDED;

/// Guessing a misspelt name compares it with every type, so only a file's first unknown types get a guess.
const GUESSED_NAMES: usize = 10;
const LONGEST_GUESSED_NAME: usize = 100;

pub(super) fn syntax_error(source: &Arc<Source>, error: &SyntaxError) -> Finding {
    match error {
        SyntaxError::Malformed { span, message, help } => {
            let finding = Finding::new(SYNTAX_ERROR, "", message).at(source.at(*span), "here");
            Finding { help: help.map(str::to_owned), ..finding }
        }
        SyntaxError::TooDeep(span) => {
            Finding::new(LIMIT_EXCEEDED, "", format!("the file is nested more than {} levels deep", limits::NESTING))
                .at(source.at(*span), "the limit is exceeded here")
                .help("declare the inner messages at the top level")
        }
    }
}

/// What stands in the way of comparing a file that parses.
pub(super) fn problems(unit: &Unit) -> Vec<Finding> {
    // The findings hold their file, so only whether there are any is kept with it.
    struct HasDuplicates(bool);
    let has_duplicates = unit.source.memo(|| HasDuplicates(!duplicate_names(unit).is_empty())).0;
    let mut findings = if has_duplicates { duplicate_names(unit) } else { Vec::new() };
    // Where an import is missing, an unknown type may well be right: it is compared by its name.
    if !unit.lacks_import {
        let mut seen = HashSet::default();
        for used in unit.unknown_types() {
            if seen.insert(used.name.text(unit.text())) {
                findings.push(unknown_type(unit, used, seen.len() <= GUESSED_NAMES));
            }
        }
    }
    findings
}

fn duplicate_names(unit: &Unit) -> Vec<Finding> {
    let mut names: Vec<_> = unit.top_level_names().collect();
    names.sort_unstable_by_key(|&span| (unit.slice(span), span));
    let mut findings = Vec::new();
    for spans in names.chunk_by(|&left, &right| unit.slice(left) == unit.slice(right)) {
        let [first, second, ..] = *spans else { continue };
        let name = unit.slice(first);
        findings.push(
            Finding::new(DUPLICATE_NAME, name, format!("`{name}` is declared twice"))
                .at(unit.at(second), "again here")
                .at(unit.at(first), "first here")
                .help("rename or remove one"),
        );
    }
    findings
}

fn unknown_type(unit: &Unit, used: &TypeName, guess: bool) -> Finding {
    let name = used.name.text(unit.text());
    let finding = Finding::new(UNKNOWN_TYPE, name, format!("unknown type `{name}`"))
        .detail(name)
        .at(unit.at(used.name.span), "defined neither here nor in an import");
    if guess && let Some(meant) = nearest_type(unit, name) {
        return finding.help(format!("did you mean `{meant}`?"));
    }
    finding.help("define it, or import the file that does")
}

/// The scalar, or the type of this file, that `name` is most likely a misspelling of.
fn nearest_type<'a>(unit: &'a Unit, name: &str) -> Option<&'a str> {
    if name.len() > LONGEST_GUESSED_NAME {
        return None;
    }
    let messages = unit.file.messages.iter().filter(|message| message.form == Form::Message);
    let enums = unit.file.enums.iter().map(|declared| declared.name);
    let declared = messages.map(|message| message.name).chain(enums).map(|span| unit.slice(span));
    let known = declared.chain(Scalar::NAMES.iter().copied());
    nearest(name, known.filter(|known| known.len() <= LONGEST_GUESSED_NAME)).filter(|&meant| meant != name)
}
