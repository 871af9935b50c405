//! Hazards in one pair of records: values that are dropped, and defaults that stand in for them.

use super::{Harm, Walk};
use crate::base::finding::{Finding, Side};
use crate::formats::avro::codec::resolve::java_sources;
use crate::formats::avro::compat::renames::Unmatched;
use crate::formats::avro::compat::wording::{brief, by_candidate};
use crate::formats::avro::model::defaults::Judge;
use crate::formats::avro::model::resolution;
use crate::formats::avro::model::trail::{Step, Trail};
use crate::formats::avro::model::{Field, Kind};
use crate::formats::avro::witness::sample::{NoValue, Style};
use crate::formats::avro::witness::search::Confirm;
use crate::formats::avro::{Reason, Versions, hazards::lints};
use crate::rules::avro as rules;

fn deletion(pair: Versions<'_>, trail: &Trail, field: &Field) -> Finding {
    let message = format!("reader missing writer field `{}`", field.name.text);
    Finding::new(rules::READER_MISSING_WRITER_FIELD, trail.field_path(pair, field), message)
}

impl Walk<'_> {
    pub(super) fn changed_fields(&mut self, trail: &Trail) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (ours, theirs) = (pair.reader[reader].fields(), pair.writer[writer].fields());
        if ours.iter().any(|field| !field.aliases.is_empty()) {
            self.misapplied_aliases(trail);
        }
        if ours
            .iter()
            .map(|field| &field.name.text)
            .eq(theirs.iter().map(|field| &field.name.text))
        {
            return;
        }
        let unmatched = Unmatched::between(pair, reader, writer);
        // One without a default is a rejection, whose finding covers the rename too.
        for &position in unmatched.unwritten.iter().filter(|&&position| ours[position].default.is_some()) {
            if let Some(&old) = unmatched.renamed.get(&position) {
                self.renamed(trail, position, old);
            }
            self.misfit_default(trail, position);
            self.later_branch_default(trail, position);
        }
        // A writer may add what it likes, and a field with a default may go at any time.
        for &old in unmatched.unread.iter().filter(|_| pair.candidate == Side::Reader) {
            if theirs[old].default.is_none() {
                self.dropped(trail, old);
            }
        }
    }

    fn dropped(&mut self, trail: &Trail, position: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let field = &pair.writer[writer].fields()[position];
        let name = &field.name.text;
        let finding = deletion(pair, trail, field)
            .reader(pair.reader.locate(pair.reader[reader].name_place()), format!("has no `{name}`"))
            .writer(pair.writer.locate(field.name_place()), "writes this field, which has no default")
            .help("the new reader drops the data, and old consumers break if producers upgrade first");
        self.report(trail, finding, Reason::Other, |walk| {
            let value = walk.prover.sampler.value(field.slot, Style::Telling)?;
            let outcome = format!("drops `{name}` {}", brief(&value.show(pair.writer, field.slot).unwrap_or_default()));
            Harm::misreading(walk.prover.sampler.record(writer, Some((position, value))), outcome, Confirm::Ask)
        });
    }

    fn renamed(&mut self, trail: &Trail, position: usize, source: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (field, old) = (&pair.reader[reader].fields()[position], &pair.writer[writer].fields()[source]);
        let (name, written) = (&field.name.text, &old.name.text);
        // A field without a default stays under the rule for deletions, which a team may have raised to an error.
        let finding = if pair.candidate == Side::Reader && old.default.is_none() {
            deletion(pair, trail, old)
        } else {
            let message = format!("reader field `{name}` takes its default in place of writer field `{written}`");
            let path = trail.field_path(pair, by_candidate(pair, field, old));
            Finding::new(rules::FIELD_RENAMED_WITHOUT_ALIAS, path, message).detail(format!("{written} -> {name}"))
        };
        let help = by_candidate(
            pair,
            format!("if `{written}` was renamed, give `{name}` that alias"),
            format!("if `{name}` was renamed, keep writing it too until every consumer has upgraded"),
        );
        let finding = finding
            .reader(pair.reader.locate(field.name_place()), format!("has no alias `{written}`"))
            .writer(pair.writer.locate(old.name_place()), "this value is dropped")
            .help(help);
        let reason = Reason::Rename { record: reader.id, field: position, alias: written.clone() };
        self.report(trail, finding, reason, |walk| walk.lost_value(trail, field, source, Confirm::Ask));
    }

    /// Fields that the registry matches and Java does not.
    fn misapplied_aliases(&mut self, trail: &Trail) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (ours, theirs) = (&pair.reader[reader], &pair.writer[writer]);
        let Kind::Record(record) = &theirs.kind else { return };
        let has_moved = ours.key() != theirs.key() && !resolution::has_alias_for(ours, theirs);
        for (field, _) in ours
            .fields()
            .iter()
            .zip(java_sources(ours, theirs))
            .filter(|(_, source)| source.is_none())
        {
            let Some(source) = resolution::matches(field, record).next() else { continue };
            let (name, old) = (&field.name.text, &record.fields[source]);
            let (why, help, reason) = if has_moved {
                let help = format!("give the record the alias `{}`, so that its field aliases apply", theirs.key());
                ("its record changed namespace", help, Reason::Move { record: reader.id, alias: theirs.key().into() })
            } else {
                let help = format!("let only one field have `{}` as its name or alias", old.name.text);
                ("another field's alias takes it", help, Reason::Other)
            };
            let message = format!("reader field `{name}` does not get writer field `{}`: {why}", old.name.text);
            let path = trail.field_path(pair, by_candidate(pair, field, old));
            let finding = Finding::new(rules::FIELD_ALIAS_MISAPPLIED, path, message)
                .reader(pair.reader.locate(field.name_place()), "is left without this value")
                .writer(pair.writer.locate(old.name_place()), "writes this field")
                .help(help);
            self.report(trail, finding, reason, |walk| walk.lost_value(trail, field, source, Confirm::Skip));
        }
    }

    /// The reader's `field` does not get the value of the writer's field at `source`.
    fn lost_value(&mut self, trail: &Trail, field: &Field, source: usize, confirm: Confirm) -> Result<Harm, NoValue> {
        let (pair, writer, name) = (self.pair, trail.step.writer, &field.name.text);
        let written = pair.writer[writer].fields()[source].slot;
        let Some(default) = self.default_as_read(field) else {
            let outcome = format!("fails in Java, having no value for `{name}`");
            return Harm::failure(self.prover.sampler.record(writer, None), outcome, confirm);
        };
        for style in [Style::Telling, Style::Least] {
            let value = self.prover.sampler.value(written, style)?;
            let sent = value.show(pair.writer, written).unwrap_or_default();
            if sent != default {
                let outcome = format!("reads `{name}` as {}, not {}", brief(&default), brief(&sent));
                return Harm::misreading(self.prover.sampler.record(writer, Some((source, value))), outcome, confirm);
            }
        }
        Err(NoValue::Impossible)
    }

    fn default_as_read(&mut self, field: &Field) -> Option<serde_json::Value> {
        self.prover
            .decoder
            .default(field.default.as_ref()?, field.slot)?
            .show(self.pair.reader, field.slot)
    }

    fn misfit_default(&mut self, trail: &Trail, position: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let field = &pair.reader[reader].fields()[position];
        let Some(misfit) = lints::Misfit::in_default(pair.reader, field) else { return };
        let name = &field.name.text;
        let finding = misfit
            .finding(pair.reader, trail.field_path(pair, field), field)
            .reader(pair.reader.locate(misfit.place), "this default is used")
            .writer(pair.writer.locate(pair.writer[writer].name_place()), format!("has no `{name}`"));
        self.report(trail, finding, Reason::Misfit(misfit), |walk| {
            let record = walk.prover.sampler.record(writer, None);
            match walk.default_as_read(field) {
                None => Harm::failure(record, format!("fails in Java on the default of `{name}`"), Confirm::Skip),
                Some(seen) => {
                    Harm::misreading(record, format!("reads `{name}` as {} in Java", brief(&seen)), Confirm::Skip)
                }
            }
        });
    }

    fn later_branch_default(&mut self, trail: &Trail, position: usize) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let field = &pair.reader[reader].fields()[position];
        let (union, name) = (&pair.reader[field.slot], &field.name.text);
        let fitting = field
            .default
            .as_ref()
            .and_then(|it| Judge::new(&pair.reader.types).branch_for(union, it));
        let Some(branch) = fitting.filter(|&branch| branch > 0) else { return };
        let first = pair.reader.describe(union.branches()[0]);
        let message = format!("the default of reader field `{name}` does not fit its first branch `{first}`");
        let finding = Finding::new(rules::DEFAULT_NOT_FIRST_BRANCH, trail.field_path(pair, field), message)
            .reader(pair.reader.locate_type(union.branches()[branch]), "the default belongs to this branch")
            .writer(pair.writer.locate(pair.writer[writer].name_place()), format!("has no `{name}`"))
            .help(by_candidate(pair, "put the default's branch first", "keep writing the field for such consumers"));
        self.report(trail, finding, Reason::LaterBranch { union: field.slot, branch }, |walk| {
            let outcome = format!("fails in Python's avro, which reads the default of `{name}` as `{first}`");
            Harm::failure(walk.prover.sampler.record(writer, None), outcome, Confirm::Skip)
        });
    }
}
