//! Edits that fix a finding and keep the author's change. Only a reader can adapt, so a writer gets none.

mod defaults;
mod editor;
mod names;
mod proof;
mod types;

pub(super) use self::proof::safety;
use super::model::Versions;
use super::model::cause::{Fault, Reason};
use super::model::trail::Trail;
use crate::base::finding::Fix;
use crate::base::{Both, Side};

pub(super) fn fixes(pair: Versions<'_>, reason: &Reason) -> Vec<Fix> {
    if pair.candidate == Side::Writer {
        return Vec::new();
    }
    let schema = pair.reader;
    let field_of = |record, position: usize| &schema.types[record].fields()[position];
    let fix = match reason {
        Reason::Fault { trail, fault, renamed_from } => return for_fault(pair, trail, fault, *renamed_from),
        Reason::Rename { record, field, alias } => names::field_alias(schema, field_of(*record, *field), alias),
        Reason::Move { record, alias } => names::type_alias(pair, &schema.types[*record], alias),
        Reason::Misfit(misfit) => defaults::fitting_default(schema, misfit),
        Reason::LaterBranch { record, field, branch } => {
            defaults::match_first_branch(schema, field_of(*record, *field), *branch)
        }
        Reason::MisplacedLogicalType { record, field } => types::move_logical_type(schema, field_of(*record, *field)),
        Reason::Other => None,
    };
    Vec::from_iter(fix)
}

fn for_fault(pair: Versions<'_>, trail: &Trail, fault: &Fault, renamed_from: Option<usize>) -> Vec<Fix> {
    let schema = pair.reader;
    let Both { reader, writer } = pair.types(trail.slots);
    match fault {
        Fault::Field(position) => {
            let field = &reader.fields()[*position];
            let fills = defaults::neutral_default(schema, field)
                .into_iter()
                .chain(defaults::null_default(schema, field));
            let Some(old_name) = renamed_from.map(|source| &writer.fields()[source].name.text) else {
                return fills.collect();
            };
            let loss = format!("if `{old_name}` was renamed, its values in old messages are lost");
            let fills = fills.map(|fill| Fix::losing_data(fill.summary, fill.edits, &loss));
            names::field_alias(schema, field, old_name).into_iter().chain(fills).collect()
        }
        Fault::Name => Vec::from_iter(names::rename_alias(pair, Both { reader, writer })),
        Fault::Symbols(_) => Vec::from_iter(defaults::enum_default(schema, Both { reader, writer })),
        Fault::SeveralMatches(position) => {
            Vec::from_iter(names::remove_repeated_name(schema, &reader.fields()[*position], writer))
        }
        Fault::Type | Fault::NoBranch => types::read_also(pair, trail.slots, trail.slots.writer),
        Fault::Branches(unread) => match unread[..] {
            [only] => types::read_also(pair, trail.slots, writer.branches()[only]),
            _ => Vec::new(),
        },
        Fault::Size => Vec::new(),
    }
}
