//! The wording of each rejection, and the phrases that other findings share with them.

use super::{renames, resolution};
use crate::base::finding::Finding;
use crate::base::{Both, Location, SchemaPath, Side, Value, listed, shorten, width};
use crate::formats::avro::model::cause::Fault;
use crate::formats::avro::model::trail::Trail;
use crate::formats::avro::model::{Kind, Primitive, Slot, Type, Versions};
use crate::rules::{self as catalogue, avro as rules};

/// " at `Order.amount`", or nothing at the top of the schema.
pub(crate) fn at_path(path: &SchemaPath) -> String {
    if path.is_empty() {
        String::new()
    } else {
        format!(" at `{}`", shorten(path.as_str(), width::PATH))
    }
}

/// "symbol `A`", or "symbols `A` and `B`".
pub(crate) fn symbols_phrase(names: &[&str]) -> String {
    format!("{} {}", if names.len() == 1 { "symbol" } else { "symbols" }, listed(names))
}

pub(crate) fn limit_exceeded(message: String, at: Location) -> Finding {
    Finding::new(catalogue::schema::LIMIT_EXCEEDED, "", message)
        .at(at, "the limit is exceeded here")
        .help("flatten the schema, or split it into several subjects")
}

/// `renamed_from` is the writer's field that a missing reader field seems to be.
pub(crate) fn describe(pair: Versions<'_>, trail: &Trail, fault: &Fault, renamed_from: Option<usize>) -> Finding {
    let Both { reader, writer } = pair.types(trail.slots);
    let context = Context { pair, trail, reader, writer };
    match fault {
        Fault::Type | Fault::NoBranch => context.unreadable(&[trail.slots.writer]),
        Fault::Branches(positions) => {
            let branches: Vec<Slot> = positions.iter().map(|&position| writer.branches()[position]).collect();
            context.unreadable(&branches)
        }
        Fault::Name => context.other_name(),
        Fault::Size => context.other_size(),
        Fault::Symbols(missing) => context.missing_symbols(missing),
        Fault::Field(field) => context.missing_field(*field, renamed_from),
        Fault::SeveralMatches(field) => context.several_matches(*field),
    }
}

/// The two types that have a fault, and the way to them.
struct Context<'a> {
    pair: Versions<'a>,
    trail: &'a Trail,
    reader: &'a Type,
    writer: &'a Type,
}

impl Context<'_> {
    /// `unread` is the writer's type, or those of its branches that the reader has nothing for.
    fn unreadable(&self, unread: &[Slot]) -> Finding {
        let (Versions { reader, writer, .. }, slots) = (self.pair, self.trail.slots);
        let path = self.trail.path(self.pair).clone();
        let at = at_path(&path);
        let read = reader.describe(slots.reader);
        let written = listed(unread.iter().map(|&slot| writer.describe(slot)));
        let keys = unread.iter().map(|&slot| writer[slot].key()).collect::<Vec<_>>().join(", ");
        let finding = if self.reader.is_union() && self.writer.is_union() {
            let noun = if unread.len() == 1 { "branch" } else { "branches" };
            let message = format!("reader missing writer union {noun} {written}{at}");
            Finding::new(rules::READER_MISSING_UNION_BRANCH, path, message).detail(keys)
        } else {
            let noun = if unread.len() == 1 { "type" } else { "types" };
            let message = format!("reader type `{read}` cannot read writer {noun} {written}{at}");
            Finding::new(rules::TYPE_MISMATCH, path, message)
                .detail(format!("{keys} -> {read}"))
                .fact("reader", reader.signature(slots.reader))
        };
        let mut signatures: Vec<String> = unread.iter().map(|&slot| writer.signature(slot)).collect();
        signatures.sort_unstable();
        let only_null = self.writer.is_union() && matches!(unread, &[only] if writer[only].is(Primitive::Null));
        let may_be_renamed = unread.iter().any(|&slot| writer[slot].full_name().is_some());
        let help = match self.pair.candidate {
            Side::Reader if only_null => "keep it nullable: messages already written may hold null",
            Side::Reader if self.writer.is_union() && may_be_renamed => {
                "keep the branch, or give its successor an alias if it was renamed"
            }
            Side::Reader if self.writer.is_union() => {
                "keep every earlier branch in the union, or put the new type in a new field"
            }
            Side::Reader => "read both types with a union, or put the new type in a new field",
            Side::Writer if only_null => "old readers fail on null: add a new optional field instead",
            Side::Writer => "old readers fail on this type: put it in a new field with a default",
        };
        finding
            .fact("writer", Value::from_iter(signatures))
            .reader(reader.locate_type(slots.reader), format!("reads `{read}`"))
            .writer(writer.locate_type(unread.first().copied().unwrap_or(slots.writer)), format!("writes {written}"))
            .help(help)
    }

    fn other_name(&self) -> Finding {
        let (pair, slots) = (self.pair, self.trail.slots);
        let (read, written, base) = (self.reader.short_key(), self.writer.short_key(), self.reader.base());
        let message = format!("reader {base} `{read}` cannot read writer {base} `{written}`, whose name differs");
        let help = match pair.candidate {
            Side::Reader => {
                format!("if it is the same {base} under a new name, give it the alias `{}`", self.writer.key())
            }
            Side::Writer => {
                format!("keep the name `{read}`: only a reader's aliases count, and old readers have none for this")
            }
        };
        let finding = Finding::new(rules::NAME_MISMATCH, self.trail.type_path(pair), message)
            .detail(format!("{} -> {}", self.writer.key(), self.reader.key()))
            .reader(pair.reader.locate_type(slots.reader), format!("reads `{read}`"))
            .writer(pair.writer.locate_type(slots.writer), format!("writes `{written}`"))
            .help(help);
        if !renames::shares_no_field(pair.types(slots)) {
            return finding;
        }
        // Its fields get no findings of their own, so this one stands for them.
        let required = self.reader.fields().iter().filter(|field| field.default.is_none());
        let mut required: Vec<&str> = required.map(|field| &*field.name.text).collect();
        required.sort_unstable();
        finding.fact("required fields", Value::from_iter(required))
    }

    fn other_size(&self) -> Finding {
        let [read, written] = [self.reader, self.writer].map(|fixed| fixed.fixed_size().unwrap_or_default());
        let message =
            format!("reader fixed `{}` of size {read} cannot read writer size {written}", self.reader.short_key());
        Finding::new(rules::FIXED_SIZE_MISMATCH, self.trail.type_path(self.pair), message)
            .detail(format!("{written} -> {read}"))
            .reader(self.pair.reader.locate(self.reader.name_place()), format!("size {read}"))
            .writer(self.pair.writer.locate(self.writer.name_place()), format!("size {written}"))
            .help("keep the size, and put the new one in a new field under another type name")
    }

    fn missing_symbols(&self, missing: &[usize]) -> Finding {
        let symbols = self.writer.symbols();
        let names: Vec<&str> = missing.iter().map(|&position| &*symbols[position].text).collect();
        let first = match missing.first() {
            Some(&position) => self.writer.place.with(symbols[position].span),
            None => self.writer.name_place(),
        };
        let help = match self.pair.candidate {
            Side::Reader => "keep the symbol, or give the enum a `default` symbol to read in its place",
            Side::Writer => "first release a version that only gives the enum a `default` symbol, then add new symbols",
        };
        let message = format!("reader missing writer enum {}", symbols_phrase(&names));
        let lack = format!("lacks {}, and has no default", listed(&names));
        Finding::new(rules::READER_MISSING_ENUM_SYMBOL, self.trail.type_path(self.pair), message)
            .detail(names.join(", "))
            .reader(self.pair.reader.locate(self.reader.name_place()), lack)
            .writer(self.pair.writer.locate(first), "may write this symbol")
            .help(help)
    }

    fn missing_field(&self, position: usize, renamed_from: Option<usize>) -> Finding {
        let field = &self.reader.fields()[position];
        let name = &field.name.text;
        let source = renamed_from.map(|source| &self.writer.fields()[source]);
        let help = match (self.pair.candidate, source.map(|source| &source.name.text)) {
            (Side::Reader, Some(old)) => format!("if `{old}` was renamed, give `{name}` that alias; else a default"),
            (Side::Reader, None) => format!("give `{name}` a default, for messages that were written without it"),
            (Side::Writer, Some(_)) => format!("keep writing `{name}`: an alias does not help old readers"),
            (Side::Writer, None) => format!("first release a version that gives `{name}` a default, then remove it"),
        };
        let (written, label) = match source {
            Some(source) => (source.name_place(), format!("has `{}` in its place", source.name.text)),
            None => (self.writer.name_place(), format!("has no `{name}`")),
        };
        let message = format!("writer missing reader field `{name}`, which has no default");
        Finding::new(rules::WRITER_MISSING_READER_FIELD, self.trail.field_path(self.pair, field), message)
            .fact("type", self.pair.reader.signature(field.slot))
            .reader(self.pair.reader.locate(field.name_place()), "needs this field")
            .writer(self.pair.writer.locate(written), label)
            .help(help)
    }

    fn several_matches(&self, position: usize) -> Finding {
        let field = &self.reader.fields()[position];
        let mut sources = Vec::new();
        if let Kind::Record(record) = &self.writer.kind {
            sources.extend(resolution::matching_fields(field, record).map(|source| &record.fields[source]));
        }
        sources.dedup_by_key(|source| &source.name.text);
        let mut names: Vec<&str> = sources.iter().map(|source| &*source.name.text).collect();
        let (name, shown) = (&field.name.text, listed(&names));
        let message = if sources.len() == 1 {
            format!("reader field `{name}` matches writer field {shown} twice, by its name and by an alias")
        } else {
            format!("reader field `{name}` matches several writer fields: {shown}")
        };
        let help = match self.pair.candidate {
            Side::Reader => "remove aliases until only one name matches",
            Side::Writer => "the earlier version's aliases allow only one match: first release a version without them",
        };
        let written = sources.last().map_or(self.writer.name_place(), |source| source.name_place());
        names.sort_unstable();
        Finding::new(rules::AMBIGUOUS_FIELD_ALIAS, self.trail.field_path(self.pair, field), message)
            .fact("matches", Value::from_iter(names))
            .reader(self.pair.reader.locate(field.name_place()), "matches more than once")
            .writer(self.pair.writer.locate(written), "matched through an alias")
            .help(help)
    }
}
