//! Hazards in one pair of types: a value that changes its meaning, or a name that some readers refuse.

use super::reporter::{Reporter, brief};
use crate::base::finding::{Effect, Finding};
use crate::base::{Both, Side, Value, listed};
use crate::formats::avro::codec::convert::Conversion;
use crate::formats::avro::codec::show;
use crate::formats::avro::compat::messages::{at_path, symbols_phrase};
use crate::formats::avro::compat::resolution;
use crate::formats::avro::model::Kind;
use crate::formats::avro::model::cause::Reason;
use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::trail::Trail;
use crate::formats::avro::witness::sample::{self, Style};
use crate::formats::avro::witness::search::{Claim, ShownBy};
use crate::formats::codec::LossKind;
use crate::rules::avro as rules;

pub(super) fn changed_value(reporter: &mut Reporter<'_>, trail: &Trail) {
    let (pair, slots) = (reporter.pair, trail.slots);
    let types = pair.types(slots);
    let Some(conversion) = Conversion::between(types) else { return };
    let Some(rule) = conversion.rule() else { return };
    let (verb, example, shown_by) = if conversion.changes_meaning() {
        let was_plain_text = types.writer.named.is_none() && Logical::of(types.writer).is_none();
        let is_decimal = matches!(Logical::of(types.reader), Some(Logical::Decimal { .. }));
        let number_as_text = (was_plain_text && is_decimal).then(|| sample::text_value(types.writer, "12.50"));
        ("misreads", number_as_text, ShownBy::Java)
    } else {
        ("cannot hold every value of", conversion.lost_value(), ShownBy::AnyReader)
    };
    let at = at_path(trail.path(pair));
    let Both { reader: read, writer: written } = types.map(logical::label);
    let finding =
        Finding::new(rule, trail.type_path(pair), format!("reader type `{read}` {verb} writer type `{written}`{at}"))
            .detail(format!("{written} -> {read}"))
            .reader(pair.reader.locate_type(slots.reader), format!("reads `{read}`"))
            .writer(pair.writer.locate_type(slots.writer), format!("writes `{written}`"))
            .help("the registry accepts this; keep the type, and put the new one in a new field with a default");
    reporter.report(trail, finding, Reason::Other, |prover| {
        let value = match example {
            Some(example) => example,
            None => prover.sampler.value(slots.writer, Style::Noticeable)?,
        };
        let sent = brief(&show(pair.writer, slots.writer, &value));
        let (effect, outcome) = match conversion.apply(value.clone()) {
            (_, Some(LossKind::Fails)) => (Effect::Rejected, format!("fails in Java on {sent}{at}")),
            (read, _) => {
                let seen = brief(&show(pair.reader, slots.reader, &read));
                (Effect::Misread, format!("reads {sent} as {seen}{at} in Java"))
            }
        };
        Ok(Claim { value, effect, path: trail.path_in_message(pair), outcome, shown_by })
    });
}

/// Adding a symbol is what an enum's default is for, so only a removal is reported.
pub(super) fn removed_symbols(reporter: &mut Reporter<'_>, trail: &Trail) {
    let pair = reporter.pair;
    let enums = pair.types(trail.slots);
    let (Kind::Enum(reader), Side::Reader) = (&enums.reader.kind, pair.candidate) else { return };
    let Some(default) = reader.default_symbol() else { return };
    let missing = resolution::missing_symbols(enums);
    let Some(first) = missing.first().map(|&position| &enums.writer.symbols()[position]) else { return };
    let names: Vec<&str> = missing
        .iter()
        .map(|&position| &*enums.writer.symbols()[position].text)
        .collect();
    let message = format!("reader reads writer enum {} as its default `{default}`", symbols_phrase(&names));
    let finding = Finding::new(rules::ENUM_SYMBOL_READ_AS_DEFAULT, trail.type_path(pair), message)
        .detail(names.join(", "))
        .fact("default", &**default)
        .reader(pair.reader.locate(enums.reader.name_place()), format!("lacks {}", listed(&names)))
        .writer(pair.writer.locate(enums.writer.place.with(first.span)), "may write this symbol")
        .help("keep the symbol for as long as messages that hold it may be read");
    reporter.report(trail, finding, Reason::Other, |_| {
        Ok(Claim {
            value: Value::Symbol(first.text.clone()),
            effect: Effect::Misread,
            path: trail.path_in_message(pair),
            outcome: format!("reads `{}` as `{default}`", first.text),
            shown_by: ShownBy::AnyReader,
        })
    });
}

/// The two types are in different namespaces.
pub(super) fn moved_namespace(reporter: &mut Reporter<'_>, trail: &Trail) {
    let pair = reporter.pair;
    let Both { reader, writer } = pair.types(trail.slots);
    let (read, written) = (reader.key(), writer.key());
    // An alias in the candidate says that the move is meant.
    let candidate_has_alias = pair.candidate == Side::Writer && resolution::has_alias(writer, read);
    if resolution::has_alias(reader, written) || candidate_has_alias {
        return;
    }
    let message = format!("reader {} `{read}` is in another namespace than writer `{written}`", reader.base());
    let help = match pair.candidate {
        Side::Reader => {
            format!("keep the namespace, or add the alias `{written}` and check consumers that are not Java")
        }
        Side::Writer => "keep the namespace, unless every consumer uses Java's generic reader".to_owned(),
    };
    let finding = Finding::new(rules::NAMESPACE_CHANGED, trail.type_path(pair), message)
        .detail(format!("{written} -> {read}"))
        .reader(pair.reader.locate(reader.name_place()), format!("is `{read}`"))
        .writer(pair.writer.locate(writer.name_place()), format!("is `{written}`"))
        .help(help);
    reporter.report(trail, finding, Reason::Other, |prover| {
        Ok(Claim {
            value: prover.sampler.value(trail.slots.writer, Style::Minimal)?,
            effect: Effect::Rejected,
            path: trail.path_in_message(pair),
            outcome: "fails in Python's avro, which compares full names".to_owned(),
            shown_by: ShownBy::Python,
        })
    });
}
