//! Hazards in one pair of records: values that are dropped, and defaults that stand in for them.

use super::defaults::{self, shown_default};
use super::reporter::{Reporter, brief};
use crate::base::finding::{Effect, Finding};
use crate::base::{Both, Side};
use crate::formats::avro::codec::show;
use crate::formats::avro::compat::renames::Unmatched;
use crate::formats::avro::compat::resolution;
use crate::formats::avro::model::cause::Reason;
use crate::formats::avro::model::trail::Trail;
use crate::formats::avro::model::{Field, Kind, Type, Versions};
use crate::formats::avro::witness::sample::{NoValue, Sampler, Style};
use crate::formats::avro::witness::search::{Claim, ShownBy};
use crate::rules::avro as rules;

pub(super) fn changed_fields(reporter: &mut Reporter<'_>, trail: &Trail) {
    let pair = reporter.pair;
    let fields = pair.types(trail.slots).map(Type::fields);
    if fields.reader.iter().any(|field| !field.aliases.is_empty()) {
        misapplied_aliases(reporter, trail);
    }
    let names = fields.map(|fields| fields.iter().map(|field| &field.name.text));
    if names.reader.eq(names.writer) {
        return;
    }
    let unmatched = Unmatched::between(pair, trail.slots);
    // One without a default is a rejection, whose finding covers the rename too.
    for &position in unmatched
        .unwritten
        .iter()
        .filter(|&&position| fields.reader[position].default.is_some())
    {
        if let Some(&source) = unmatched.renamed_from.get(&position) {
            renamed(reporter, trail, Both { reader: position, writer: source });
        }
        defaults::misfit_default(reporter, trail, position);
        defaults::later_branch_default(reporter, trail, position);
    }
    // A writer may add what it likes, and a field with a default may go at any time.
    if pair.candidate == Side::Reader {
        for &position in unmatched
            .unread
            .iter()
            .filter(|&&position| fields.writer[position].default.is_none())
        {
            dropped(reporter, trail, position);
        }
    }
}

/// `field` is the writer's.
fn deletion(pair: Versions<'_>, trail: &Trail, field: &Field) -> Finding {
    let message = format!("reader missing writer field `{}`", field.name.text);
    Finding::new(rules::READER_MISSING_WRITER_FIELD, trail.field_path(pair, field), message)
        .fact("type", pair.writer.signature(field.slot))
}

fn dropped(reporter: &mut Reporter<'_>, trail: &Trail, position: usize) {
    let pair = reporter.pair;
    let records = pair.types(trail.slots);
    let field = &records.writer.fields()[position];
    let name = &field.name.text;
    let finding = deletion(pair, trail, field)
        .reader(pair.reader.locate(records.reader.name_place()), format!("has no `{name}`"))
        .writer(pair.writer.locate(field.name_place()), "writes this field, which has no default")
        .help("the new reader drops the data, and old consumers break if producers upgrade first");
    reporter.report(trail, finding, Reason::Other, |prover| {
        let value = prover.sampler.value(field.slot, Style::Noticeable)?;
        Ok(Claim {
            outcome: format!("drops `{name}` {}", brief(&show(pair.writer, field.slot, &value))),
            value: prover.sampler.record_holding(trail.slots.writer, position, value)?,
            effect: Effect::Misread,
            path: trail.path_in_message(pair).field(name.clone()),
            shown_by: ShownBy::AnyReader,
        })
    });
}

fn renamed(reporter: &mut Reporter<'_>, trail: &Trail, positions: Both<usize>) {
    let pair = reporter.pair;
    let fields = fields_at(pair, trail, positions);
    let Both { reader: read, writer: written } = fields.map(|field| &field.name.text);
    // A field without a default stays under the rule for deletions, which a team may have raised to an error.
    let finding = if pair.candidate == Side::Reader && fields.writer.default.is_none() {
        deletion(pair, trail, fields.writer)
    } else {
        let message = format!("reader field `{read}` takes its default in place of writer field `{written}`");
        Finding::new(rules::FIELD_RENAMED_WITHOUT_ALIAS, trail.field_path(pair, fields.side(pair.candidate)), message)
            .detail(format!("{written} -> {read}"))
    };
    let help = match pair.candidate {
        Side::Reader => format!("if `{written}` was renamed, give `{read}` that alias"),
        Side::Writer => format!("if `{read}` was renamed, keep writing it too until every consumer has upgraded"),
    };
    let finding = finding
        .reader(pair.reader.locate(fields.reader.name_place()), format!("has no alias `{written}`"))
        .writer(pair.writer.locate(fields.writer.name_place()), "this value is dropped")
        .help(help);
    let reason = Reason::Rename { record: trail.slots.reader.id, field: positions.reader, alias: written.clone() };
    reporter.report(trail, finding, reason, |prover| {
        lost_value(&mut prover.sampler, pair, trail, positions, ShownBy::AnyReader)
    });
}

/// Fields that the registry matches and Java does not.
fn misapplied_aliases(reporter: &mut Reporter<'_>, trail: &Trail) {
    let records = reporter.pair.types(trail.slots);
    let Kind::Record(writer) = &records.writer.kind else { return };
    let mut gets_value = vec![false; records.reader.fields().len()];
    for target in resolution::java_targets(records).into_iter().flatten() {
        gets_value[target] = true;
    }
    for (position, field) in records.reader.fields().iter().enumerate() {
        if !gets_value[position]
            && let Some(source) = resolution::matching_fields(field, writer).next()
        {
            misapplied_alias(reporter, trail, Both { reader: position, writer: source });
        }
    }
}

fn misapplied_alias(reporter: &mut Reporter<'_>, trail: &Trail, positions: Both<usize>) {
    let pair = reporter.pair;
    let records = pair.types(trail.slots);
    let fields = fields_at(pair, trail, positions);
    let Both { reader: read, writer: written } = fields.map(|field| &field.name.text);
    let (why, help, reason) = if resolution::full_names_match(records) {
        let help = format!("let only one field have `{written}` as its name or alias");
        ("another field's alias takes it", help, Reason::Other)
    } else {
        let alias = records.writer.key();
        let help = format!("give the record the alias `{alias}`, so that its field aliases apply");
        ("its record changed namespace", help, Reason::Move { record: trail.slots.reader.id, alias: alias.into() })
    };
    let message = format!("reader field `{read}` does not get writer field `{written}`: {why}");
    let finding =
        Finding::new(rules::FIELD_ALIAS_MISAPPLIED, trail.field_path(pair, fields.side(pair.candidate)), message)
            .fact("reader field", &**read)
            .fact("writer field", &**written)
            .reader(pair.reader.locate(fields.reader.name_place()), "is left without this value")
            .writer(pair.writer.locate(fields.writer.name_place()), "writes this field")
            .help(help);
    reporter.report(trail, finding, reason, |prover| {
        lost_value(&mut prover.sampler, pair, trail, positions, ShownBy::Java)
    });
}

/// That the reader's field does not get the value of the writer's.
fn lost_value(
    sampler: &mut Sampler<'_>,
    pair: Versions<'_>,
    trail: &Trail,
    positions: Both<usize>,
    shown_by: ShownBy,
) -> Result<Claim, NoValue> {
    let fields = fields_at(pair, trail, positions);
    let name = &fields.reader.name.text;
    let path = trail.path_in_message(pair).field(fields.writer.name.text.clone());
    let Some(default) = shown_default(pair.reader, fields.reader) else {
        let outcome = format!("fails in Java, having no value for `{name}`");
        let value = sampler.record(trail.slots.writer)?;
        return Ok(Claim { value, effect: Effect::Rejected, path, outcome, shown_by });
    };
    for style in [Style::Noticeable, Style::Minimal] {
        let value = sampler.value(fields.writer.slot, style)?;
        let sent = show(pair.writer, fields.writer.slot, &value);
        if sent != default {
            let outcome = format!("reads `{name}` as {}, not {}", brief(&default), brief(&sent));
            let value = sampler.record_holding(trail.slots.writer, positions.writer, value)?;
            return Ok(Claim { value, effect: Effect::Misread, path, outcome, shown_by });
        }
    }
    Err(NoValue::Impossible)
}

fn fields_at<'a>(pair: Versions<'a>, trail: &Trail, positions: Both<usize>) -> Both<&'a Field> {
    pair.types(trail.slots)
        .zip(positions)
        .map(|(record, position)| &record.fields()[position])
}
