//! Hazards in one pair of types: a value that changes its meaning, or a name that some readers refuse.

use super::{Harm, Walk};
use crate::base::finding::{Finding, Side};
use crate::base::listed;
use crate::formats::avro::codec::encode::Datum;
use crate::formats::avro::compat::wording::{at_path, brief, by_candidate};
use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::resolution;
use crate::formats::avro::model::trail::{Step, Trail};
use crate::formats::avro::model::{Kind, Primitive, Type};
use crate::formats::avro::witness::sample::Style;
use crate::formats::avro::witness::search::Confirm;
use crate::formats::avro::{Reason, model::name};
use crate::rules::avro as rules;

impl Walk<'_> {
    pub(super) fn changed_value(&mut self, trail: &Trail) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (ours, theirs) = (&pair.reader[reader], &pair.writer[writer]);
        let (rule, verb, example, confirm) = if changes_meaning(ours, theirs) {
            let number_as_text = theirs.named.is_none() && Logical::of(theirs).is_none();
            let is_decimal = matches!(Logical::of(ours), Some(Logical::Decimal { .. }));
            let example = (number_as_text && is_decimal).then(|| Datum::text("12.50"));
            (rules::LOGICAL_TYPE_CHANGED, "misreads", example, Confirm::Skip)
        } else if let Some(example) = lost_value(ours, theirs) {
            (rules::LOSSY_PROMOTION, "cannot hold every value of", Some(example), Confirm::Ask)
        } else {
            return;
        };
        let place = trail.path(pair);
        let at = at_path(&place);
        let path = if theirs.named.is_some() { trail.type_path(pair) } else { place };
        let [read, written] = [ours, theirs].map(logical::label);
        let finding = Finding::new(rule, path, format!("reader type `{read}` {verb} writer type `{written}`{at}"))
            .detail(format!("{written} -> {read}"))
            .reader(pair.reader.locate_type(reader), format!("reads `{read}`"))
            .writer(pair.writer.locate_type(writer), format!("writes `{written}`"))
            .help("the registry accepts this; keep the type, and put the new one in a new field with a default");
        self.report(trail, finding, Reason::Other, |walk| {
            let value = example.map_or_else(|| walk.prover.sampler.value(writer, Style::Telling), Ok)?;
            let sent = brief(&value.show(pair.writer, writer).unwrap_or_default());
            match walk
                .prover
                .decoder
                .read(&value, reader, writer)
                .and_then(|read| read.show(pair.reader, reader))
            {
                None => Harm::failure(Ok(value), format!("fails in Java on {sent}{at}"), confirm),
                Some(seen) => {
                    Harm::misreading(Ok(value), format!("reads {sent} as {}{at} in Java", brief(&seen)), confirm)
                }
            }
        });
    }

    /// Adding a symbol is what an enum's default is for, so only a removal is reported.
    pub(super) fn fallback_symbols(&mut self, trail: &Trail) {
        let pair = self.pair;
        let (ours, theirs) = (&pair.reader[trail.step.reader], &pair.writer[trail.step.writer]);
        let Kind::Enum(enumeration) = &ours.kind else { return };
        let Some(default) = enumeration.default.filter(|_| pair.candidate == Side::Reader) else { return };
        let Some(missing) = resolution::missing_symbols(ours, theirs) else { return };
        let names: Vec<&str> = missing.iter().map(|&position| &*theirs.symbols()[position].text).collect();
        let (default, first) = (&enumeration.symbols[default], &theirs.symbols()[missing[0]]);
        let (noun, shown) = (if names.len() == 1 { "symbol" } else { "symbols" }, listed(&names));
        let message = format!("reader reads writer enum {noun} {shown} as its default `{}`", default.text);
        let finding = Finding::new(rules::ENUM_SYMBOL_READ_AS_DEFAULT, trail.type_path(pair), message)
            .detail(names.join(", "))
            .reader(pair.reader.locate(ours.name_place()), format!("lacks {shown}"))
            .writer(pair.writer.locate(theirs.place.with(first.span)), "may write this symbol")
            .help("keep the symbol for as long as messages that hold it may be read");
        self.report(trail, finding, Reason::Other, |_| {
            let outcome = format!("reads `{}` as `{}`", first.text, default.text);
            Harm::misreading(Ok(Datum::Symbol(missing[0])), outcome, Confirm::Ask)
        });
    }

    /// Nested types move with the namespace that they inherit, so each move is reported at its first type only.
    pub(super) fn moved_namespace(&mut self, trail: &Trail) {
        let (pair, Step { reader, writer, .. }) = (self.pair, trail.step);
        let (ours, theirs) = (&pair.reader[reader], &pair.writer[writer]);
        let (new, old) = (ours.key(), theirs.key());
        // An alias in the candidate says that the move is meant.
        let is_declared = resolution::has_alias_for(ours, theirs)
            || pair.candidate == Side::Writer && resolution::has_alias_for(theirs, ours);
        let has_moved = ours.named.is_some() && new != old;
        if !has_moved || !self.moves.insert((name::namespace(old), name::namespace(new))) || is_declared {
            return;
        }
        let message = format!("reader {} `{new}` is in another namespace than writer `{old}`", ours.base());
        let help = by_candidate(
            pair,
            format!("keep the namespace, or add the alias `{old}` and check consumers that are not Java"),
            "keep the namespace, unless every consumer uses Java's generic reader".to_owned(),
        );
        let finding = Finding::new(rules::NAMESPACE_CHANGED, trail.type_path(pair), message)
            .detail(format!("{old} -> {new}"))
            .reader(pair.reader.locate(ours.name_place()), format!("is `{new}`"))
            .writer(pair.writer.locate(theirs.name_place()), format!("is `{old}`"))
            .help(help);
        self.report(trail, finding, Reason::Other, |walk| {
            let outcome = "fails in Python's avro, which compares full names".to_owned();
            Harm::failure(walk.prover.sampler.value(writer, Style::Least), outcome, Confirm::Skip)
        });
    }
}

/// Giving a plain number a unit or taking it away keeps the number, and a UUID is still text, so those are quiet.
fn changes_meaning(reader: &Type, writer: &Type) -> bool {
    match (Logical::of(reader), Logical::of(writer)) {
        (Some(Logical::Decimal { scale: ours, .. }), Some(Logical::Decimal { scale: theirs, .. })) => ours != theirs,
        (Some(Logical::Decimal { .. }), _) | (_, Some(Logical::Decimal { .. })) => true,
        (Some(Logical::Uuid), None) => reader.is(Primitive::String),
        (Some(ours), Some(theirs)) => ours.is_temporal() && ours != theirs,
        _ => false,
    }
}

/// A value that the promotion from `writer` to `reader` does not keep.
fn lost_value(reader: &Type, writer: &Type) -> Option<Datum> {
    let (Kind::Primitive(ours), Kind::Primitive(theirs)) = (&reader.kind, &writer.kind) else { return None };
    let is_time_of_day = matches!(Logical::of(writer), Some(Logical::Time { .. }));
    match (theirs, ours) {
        (Primitive::Int, Primitive::Float) if Logical::of(writer) == Some(Logical::Date) => None,
        (Primitive::Int | Primitive::Long, Primitive::Float) => Some(Datum::Integer((1 << 24) + 1)),
        (Primitive::Long, Primitive::Double) if !is_time_of_day => Some(Datum::Integer((1 << 53) + 1)),
        (Primitive::Bytes, Primitive::String) => Some(Datum::Bytes(vec![0xFF, 0xFE])),
        _ => None,
    }
}
