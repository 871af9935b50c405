//! Edits that mend a finding and keep the author's change. Only a reader can adapt, so a writer gets none.

mod editor;

use self::editor::Editor;
use crate::base::finding::{Edit, Fix, Side};
use crate::base::nearest;
use crate::formats::avro::hazards::lints::Misfit;
use crate::formats::avro::model::logical::{self, Logical};
use crate::formats::avro::model::resolution::{self, Fault};
use crate::formats::avro::model::trail::{Step, Trail};
use crate::formats::avro::model::{Field, Kind, Primitive, Slot, Type};
use crate::formats::avro::{Reason, Versions, model::name};
use crate::formats::document::quoted;

/// Symbols that say "none of the others", best first.
const CATCH_ALL_SYMBOLS: [&str; 5] = ["UNKNOWN", "UNSPECIFIED", "UNDEFINED", "OTHER", "UNRECOGNIZED"];
/// The longest fixed whose default is spelled out.
const LONGEST_FIXED: usize = 64;

struct Mender<'a> {
    pair: Versions<'a>,
    editor: Editor<'a>,
}

pub(super) fn fixes(pair: Versions<'_>, reason: &Reason) -> Vec<Fix> {
    if pair.candidate == Side::Writer {
        return Vec::new();
    }
    let (mender, types) = (Mender { pair, editor: Editor(pair.reader) }, &pair.reader.types);
    let fixes = match reason {
        Reason::Fault { trail, fault, was } => mender.of_fault(trail, fault, *was),
        Reason::Rename { record, field, alias } => vec![mender.field_alias(&types[*record].fields()[*field], alias)],
        Reason::Move { record, alias } => vec![mender.type_alias(&types[*record], alias)],
        Reason::Misfit(misfit) => vec![mender.fitting_default(misfit)],
        Reason::LaterBranch { union, branch } => {
            vec![fix(
                "put the default's branch first".to_owned(),
                mender.editor.move_branch_first(*union, *branch),
                None,
            )]
        }
        Reason::StrayLogicalType { record, field } => vec![mender.logical_type(&types[*record].fields()[*field])],
        Reason::Other => Vec::new(),
    };
    fixes.into_iter().flatten().collect()
}

fn fix(summary: String, edits: Option<impl IntoIterator<Item = Edit>>, cost: Option<String>) -> Option<Fix> {
    let edits = edits?.into_iter().collect();
    Some(match cost {
        Some(guess) => Fix::guessing(summary, edits, guess),
        None => Fix::safe(summary, edits),
    })
}

impl Mender<'_> {
    fn of_fault(&self, trail: &Trail, fault: &Fault, was: Option<usize>) -> Vec<Option<Fix>> {
        let Step { reader, writer, .. } = trail.step;
        let (ours, theirs) = (&self.pair.reader[reader], &self.pair.writer[writer]);
        match fault {
            Fault::Field(position) => {
                let field = &ours.fields()[*position];
                let alias = was.and_then(|old| self.field_alias(field, &theirs.fields()[old].name.text));
                vec![alias, self.default(field), self.nullable(field)]
            }
            Fault::Name => vec![self.type_alias(ours, theirs.key())],
            Fault::Symbols(_) => vec![self.enum_default(ours, theirs)],
            Fault::SeveralMatches(position) => vec![self.fewer_aliases(&ours.fields()[*position], theirs)],
            Fault::Type | Fault::NoBranch => self.reads_also(reader, writer, writer),
            Fault::Branches(strays) => match strays[..] {
                [only] => self.reads_also(reader, writer, theirs.branches()[only]),
                _ => Vec::new(),
            },
            Fault::Size => Vec::new(),
        }
    }

    fn field_alias(&self, field: &Field, alias: &str) -> Option<Fix> {
        let summary = format!("give `{}` the alias `{alias}`", field.name.text);
        let cost = format!("assumes that `{alias}` was renamed");
        fix(summary, self.editor.add_field_alias(field, alias).map(Some), Some(cost))
    }

    fn type_alias(&self, own: &Type, full: &str) -> Option<Fix> {
        let namespace = name::namespace(own.key());
        // An alias takes on its type's namespace, so it cannot name a type that has none.
        if name::namespace(full).is_empty() && !namespace.is_empty() {
            return None;
        }
        let alias = if name::namespace(full) == namespace { name::simple(full) } else { full };
        let summary = format!("give `{}` the alias `{alias}`", own.short_key());
        fix(summary, self.editor.add_type_alias(own, alias).map(Some), None)
    }

    fn default(&self, field: &Field) -> Option<Fix> {
        let schema = self.pair.reader;
        let own = &schema[field.slot];
        let has_null = own.branches().iter().any(|&branch| schema[branch].is(Primitive::Null));
        let first = own.branches().first().map_or(own, |&first| &schema[first]);
        let value = neutral_value(first).filter(|_| !has_null || first.is(Primitive::Null))?;
        let name = &field.name.text;
        let cost = (value != "null").then(|| format!("invents a value: old messages read `{name}` as {value}"));
        fix(format!("give `{name}` a default"), self.editor.set_default(field, &value).map(Some), cost)
    }

    fn nullable(&self, field: &Field) -> Option<Fix> {
        let (schema, name) = (self.pair.reader, &field.name.text);
        let null = schema[field.slot]
            .branches()
            .iter()
            .position(|&branch| schema[branch].is(Primitive::Null));
        let (mut edits, summary, cost) = match null {
            Some(position) => {
                let summary = format!("give `{name}` the default null, and put null first");
                (self.editor.move_branch_first(field.slot, position)?, summary, None)
            }
            None => (
                self.editor.add_branch(field.slot, "null", true)?,
                format!("make `{name}` nullable, with the default null"),
                Some(format!("consumers must handle a null `{name}`")),
            ),
        };
        let default = self.editor.set_default(field, "null")?;
        // Two insertions at one offset would have no certain order.
        match edits.last_mut().filter(|last| last.at.span == default.at.span) {
            Some(last) => last.text += &default.text,
            None => edits.push(default),
        }
        fix(summary, Some(edits), cost)
    }

    fn enum_default(&self, ours: &Type, theirs: &Type) -> Option<Fix> {
        let find = |own: &Type, wanted: &str| {
            own.symbols()
                .iter()
                .find(|symbol| symbol.text.eq_ignore_ascii_case(wanted))
                .map(|it| it.text.clone())
        };
        let existing = CATCH_ALL_SYMBOLS.iter().find_map(|symbol| find(ours, symbol));
        let mut edits = Vec::new();
        let (symbol, summary) = match existing {
            Some(symbol) => (symbol.clone(), format!("give `{}` the default `{symbol}`", ours.short_key())),
            None => {
                let symbol = CATCH_ALL_SYMBOLS.into_iter().find(|symbol| find(theirs, symbol).is_none())?;
                edits.push(self.editor.add_symbol(ours, symbol)?);
                (symbol.into(), format!("give `{}` a new symbol `{symbol}` as its default", ours.short_key()))
            }
        };
        edits.push(self.editor.set_enum_default(ours, &symbol)?);
        fix(
            summary,
            Some(edits),
            Some(format!("the removed symbols are read as `{symbol}`, and their meaning is lost")),
        )
    }

    /// Only an alias that repeats the field's name can go without a choice between two sources.
    fn fewer_aliases(&self, field: &Field, theirs: &Type) -> Option<Fix> {
        let position = field.aliases.iter().position(|alias| alias.text == field.name.text)?;
        let is_undoing = theirs
            .fields()
            .iter()
            .any(|old| old.name.text == field.name.text && old.aliases.is_empty());
        let edit = self
            .editor
            .remove_field_alias(field, position)
            .filter(|_| field.aliases.len() > 1 || !is_undoing);
        fix(format!("remove the alias `{}`, which repeats the name", field.name.text), edit.map(Some), None)
    }

    /// Lets `reader` take `stray`, which is `writer` or one of its branches, beside what the author gave it.
    fn reads_also(&self, reader: Slot, writer: Slot, stray: Slot) -> Vec<Option<Fix>> {
        let (pair, theirs) = (self.pair, &self.pair.writer[stray]);
        let ours = &pair.reader[reader];
        let branches = if ours.is_union() { ours.branches() } else { std::slice::from_ref(&reader) };
        let is_new = |own: &&Type| match &pair.writer[writer].kind {
            Kind::Union(union) => union.position_of(&pair.writer.types, own).is_none(),
            _ => !resolution::is_counterpart(own, theirs),
        };
        // With no new type in the reader, a branch was only taken away, and to put it back would undo that.
        let mut new = branches.iter().map(|&branch| &pair.reader[branch]).filter(is_new);
        match theirs.kind {
            Kind::Primitive(primitive) if theirs.properties.is_empty() && new.next().is_some() => {
                let (old, new) = (primitive.name(), pair.reader.describe(reader));
                let cost = format!("consumers must handle `{old}` as well as `{new}`");
                vec![fix(
                    format!("also read `{old}`, in a union"),
                    self.editor.add_branch(reader, old, false),
                    Some(cost),
                )]
            }
            _ if theirs.named.is_some() => {
                let successors = new.filter(|own| own.base() == theirs.base()).take(3);
                successors.map(|own| self.type_alias(own, theirs.key())).collect()
            }
            _ => Vec::new(),
        }
    }

    fn fitting_default(&self, misfit: &Misfit) -> Option<Fix> {
        let own = &self.pair.reader[misfit.slot];
        let size = if let Kind::Fixed(size) = own.kind { Some(size) } else { None };
        if size.is_some_and(|size| size > LONGEST_FIXED) {
            return None;
        }
        let (value, cost) = match (&own.kind, Logical::of(own)) {
            (Kind::Enum(_), _) => {
                let symbol = nearest(&misfit.text, own.symbols().iter().map(|symbol| &*symbol.text))?;
                (quoted(symbol), Some(format!("assumes that `{symbol}` was meant")))
            }
            (_, Some(Logical::Decimal { scale, .. })) => {
                let bytes = logical::unscaled_bytes(unscaled_number(&misfit.text, scale)?, size);
                (escaped(&bytes), misfit.text.is_empty().then(|| "invents a value: zero".to_owned()))
            }
            (Kind::Fixed(size), _) => (escaped(&vec![0; *size]), Some("invents a value: all bytes zero".to_owned())),
            _ => (quoted(&Logical::Uuid.show(0)?), Some("invents a value: the nil UUID".to_owned())),
        };
        fix(format!("write the default as {value}"), Some([self.editor.replace(misfit.place, value.clone())]), cost)
    }

    fn logical_type(&self, field: &Field) -> Option<Fix> {
        let schema = self.pair.reader;
        let target = match schema[field.slot].branches() {
            [] => field.slot,
            &[null, other] | &[other, null] if schema[null].is(Primitive::Null) => other,
            _ => return None,
        };
        let is_primitive = matches!(schema[target].kind, Kind::Primitive(_));
        let edits = self.editor.move_logical_type(field, target).filter(|_| is_primitive);
        let cost = "consumers that apply logical types will see another type than before".to_owned();
        fix(format!("move `logicalType` into the type of `{}`", field.name.text), edits, Some(cost))
    }
}

/// A default that says "nothing", as JSON. Dates, amounts and records have none.
fn neutral_value(own: &Type) -> Option<String> {
    let value = match &own.kind {
        _ if Logical::of(own).is_some() => return None,
        Kind::Primitive(Primitive::Null) => "null",
        Kind::Primitive(Primitive::Boolean) => "false",
        Kind::Primitive(Primitive::Int | Primitive::Long) => "0",
        Kind::Primitive(Primitive::Float | Primitive::Double) => "0.0",
        Kind::Primitive(Primitive::Bytes | Primitive::String) => "\"\"",
        Kind::Array(_) => "[]",
        Kind::Map(_) => "{}",
        Kind::Enum(enumeration) => return Some(quoted(&enumeration.symbols[enumeration.default?].text)),
        _ => return None,
    };
    Some(value.to_owned())
}

/// `text` times ten to the power of `scale`, if that is whole and small. Empty text is zero.
fn unscaled_number(text: &str, scale: usize) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits = format!("{whole}{fraction}");
    let number: i64 = if digits.is_empty() { 0 } else { digits.parse().ok()? };
    let shift = u32::try_from(scale.checked_sub(fraction.len())?).ok()?;
    if number == 0 {
        Some(0)
    } else {
        number.checked_mul(10i64.checked_pow(shift)?)
    }
}

fn escaped(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.iter().map(|byte| format!("\\u{byte:04x}")).collect::<Vec<_>>().concat())
}
