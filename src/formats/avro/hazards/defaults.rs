//! Hazards in a default that the reader uses, because the writer lacks its field.

use super::lints;
use super::reporter::{Reporter, brief};
use crate::base::finding::{Effect, Finding};
use crate::base::{Budget, Side, Value};
use crate::formats::avro::codec::defaults::default_of;
use crate::formats::avro::codec::show;
use crate::formats::avro::model::cause::Reason;
use crate::formats::avro::model::defaults::DefaultCheck;
use crate::formats::avro::model::misfit::has_quoted_null;
use crate::formats::avro::model::trail::Trail;
use crate::formats::avro::model::{Field, Schema};
use crate::formats::avro::witness::search::{Claim, ShownBy};
use crate::rules::avro as rules;

/// The default as a consumer sees it, or `None` if the reader has none that it can use.
pub(super) fn shown_default(reader: &Schema, field: &Field) -> Option<Value> {
    let default = default_of(reader, field, &mut Budget::for_message(0))?;
    Some(show(reader, field.slot, &default))
}

/// `position` is that of the reader's field.
pub(super) fn misfit_default(reporter: &mut Reporter<'_>, trail: &Trail, position: usize) {
    let pair = reporter.pair;
    let records = pair.types(trail.slots);
    let field = &records.reader.fields()[position];
    let Some(misfit) = reporter.misfits.in_default(field) else { return };
    let name = &field.name.text;
    let finding = lints::describe_misfit(pair.reader, trail.field_path(pair, field), field, &misfit)
        .reader(pair.reader.locate(misfit.place), "this default is used")
        .writer(pair.writer.locate(records.writer.name_place()), format!("has no `{name}`"));
    reporter.report(trail, finding, Reason::Misfit(misfit), |prover| {
        let (effect, outcome) = match shown_default(pair.reader, field) {
            Some(seen) => (Effect::Misread, format!("reads `{name}` as {} in Java", brief(&seen))),
            None => (Effect::Rejected, format!("fails in Java on the default of `{name}`")),
        };
        let value = prover.sampler.record(trail.slots.writer)?;
        let path = trail.path_in_message(pair).field(name.clone());
        Ok(Claim { value, effect, path, outcome, shown_by: ShownBy::Java })
    });
}

pub(super) fn later_branch_default(reporter: &mut Reporter<'_>, trail: &Trail, position: usize) {
    let pair = reporter.pair;
    let records = pair.types(trail.slots);
    let field = &records.reader.fields()[position];
    let (union, name) = (&pair.reader[field.slot], &field.name.text);
    let Some(default) = &field.default else { return };
    let Some(branch @ 1..) = DefaultCheck::new(&pair.reader.types).branch_for(union, default) else { return };
    let first = pair.reader.describe(union.branches()[0]);
    let message = format!("the default of reader field `{name}` does not fit its first branch `{first}`");
    let help = match pair.candidate {
        Side::Reader if has_quoted_null(pair.reader, field) => {
            "write null without quotes: \"null\" is a text of four letters"
        }
        Side::Reader => "put the default's branch first",
        Side::Writer => "keep writing the field for such consumers",
    };
    let finding = Finding::new(rules::DEFAULT_NOT_FIRST_BRANCH, trail.field_path(pair, field), message)
        .fact("default", default.to_value())
        .reader(pair.reader.locate_type(union.branches()[branch]), "the default belongs to this branch")
        .writer(pair.writer.locate(records.writer.name_place()), format!("has no `{name}`"))
        .help(help);
    let reason = Reason::LaterBranch { record: trail.slots.reader.id, field: position, branch };
    reporter.report(trail, finding, reason, |prover| {
        Ok(Claim {
            value: prover.sampler.record(trail.slots.writer)?,
            effect: Effect::Rejected,
            path: trail.path_in_message(pair).field(name.clone()),
            outcome: format!("fails in Python's avro, which reads the default of `{name}` as `{first}`"),
            shown_by: ShownBy::Python,
        })
    });
}
