//! Every way in which one writer fails one consumer.
//!
//! The formats compare the two schemas as they do under the `wire` profile. What they find counts where the consumer
//! depends on the place, and `fields` and `values` add what no comparison of schemas objects to.

use super::breaks::{Break, Harm};
use super::expectations;
use super::fields::{self, Followed};
use super::reader::Reader;
use super::values::{self, Traced};
use super::witness::Writer;
use crate::base::error::{Error, Result};
use crate::base::finding::{Evidence, Finding, Found, Witness};
use crate::base::mode::JsonPolicy;
use crate::base::{Both, Name, Profile, Side};
use crate::check::review::top_of;
use crate::formats::structure::{Form, PartId};
use crate::formats::{Cause, Constraints, Format, Pair, Schema};
use crate::rules::{Class, Level, Rule, avro, json, protobuf};

/// Following the consumer's fields tells whether these concern it.
const ABOUT_UNREAD_FIELDS: [Rule; 7] = [
    avro::READER_MISSING_WRITER_FIELD,
    avro::FIELD_RENAMED_WITHOUT_ALIAS,
    protobuf::READER_MISSING_WRITER_MESSAGE,
    protobuf::MESSAGE_RENAMED,
    protobuf::FIELD_RENUMBERED,
    json::READER_MISSING_WRITER_PROPERTY,
    json::PROPERTY_RENAMED,
];

/// Only a consumer that validates whole messages fails on these.
const ABOUT_UNDECLARED_PROPERTIES: [Rule; 2] =
    [json::ADDITIONAL_PROPERTIES_RESTRICTED, json::PROPERTY_REMOVED_FROM_CLOSED_OBJECT];

/// Under `reads`, the consumer's `values` take the place of the baseline's symbols.
const ABOUT_SYMBOLS: [Rule; 3] =
    [avro::READER_MISSING_ENUM_SYMBOL, avro::ENUM_SYMBOL_READ_AS_DEFAULT, protobuf::READER_MISSING_ENUM_VALUE];

/// A consumer's own copy of a schema often has another namespace, and works.
const ABOUT_NAMESPACES: [Rule; 2] = [avro::NAMESPACE_CHANGED, protobuf::PACKAGE_CHANGED];

/// These concern only those who read a member of the oneof.
const ABOUT_ONEOFS: [Rule; 2] = [protobuf::FIELDS_MOVED_INTO_ONEOF, protobuf::ONEOFS_MERGED];

const ABOUT_PRESENCE: [Rule; 3] =
    [json::PROPERTY_MADE_REQUIRED, json::REQUIRED_UNCHECKED, json::PROPERTY_ADDED_TO_OPEN_OBJECT];

/// Said of two objects, these mean only that they are put together differently.
const ABOUT_COMPOSITION: [Rule; 2] = [json::TYPE_CHANGED, json::COMBINATOR_CHANGED];

struct Comparison<'a> {
    pair: Pair<'a, Schema>,
    reader: &'a Reader,
    writer: &'a Writer<'a>,
    followed: &'a Followed<'a>,
    /// What [`expectations`] finds.
    unmet: &'a [Break],
}

pub(super) fn breaks(reader: &Reader, writer: &Writer<'_>) -> Result<Vec<Break>> {
    if let Some(schema) = reader
        .schema
        .as_ref()
        .filter(|schema| schema.format() != writer.schema.format())
    {
        let problem = format!("it reads {}, and the writer sends {}", schema.format(), writer.schema.format());
        return Ok(vec![
            Break::new(Harm::Unreadable, &[], problem).in_writer(&top_of(writer.schema), "another format"),
        ]);
    }
    let followed = fields::follow(reader, &writer.structure);
    let mut breaks = values::unhandled(reader, &writer.structure);
    let reads_json = reader.schema.as_ref().is_none_or(|schema| schema.format() == Format::Json);
    let unmet = if reads_json {
        expectations::unmet(reader, &writer.structure)
    } else {
        Vec::new()
    };
    if let Some(schema) = &reader.schema {
        let (policy, profile) = (JsonPolicy::Lenient, Profile::Wire);
        let pair = Pair { reader: schema, writer: writer.schema, candidate: Side::Writer, policy, profile };
        breaks.extend(Comparison { pair, reader, writer, followed: &followed, unmet: &unmet }.breaks()?);
    }
    breaks.extend(followed.breaks);
    breaks.extend(unmet);
    Ok(breaks)
}

/// Whether `now` certainly sends nothing in the consumer's `field` that `before` could not.
pub(super) fn sends_no_more(reader: &Reader, field: &[Name], now: &Writer<'_>, before: &Writer<'_>) -> bool {
    let [sent, earlier] = [now, before].map(|writer| Traced::of(field, reader, &writer.structure).parts.writer);
    let is_within = |id: PartId, wider: PartId| match (now.structure.part(id), before.structure.part(wider)) {
        (part, wider) if let (Schema::Json(now), Schema::Json(before)) = (now.schema, before.schema) => {
            Constraints::of(now, part).implies(&Constraints::of(before, wider))
        }
        (part, wider) => match (&part.form, &wider.form) {
            (Form::Symbols(symbols), Form::Symbols(more)) => {
                part.domain.full_name == wider.domain.full_name
                    && symbols.iter().all(|symbol| {
                        more.iter()
                            .any(|known| (&known.value, known.number) == (&symbol.value, symbol.number))
                    })
            }
            (Form::Record(_), _) => false,
            _ => part.domain.label == wider.domain.label,
        },
    };
    !sent.is_empty() && sent.iter().all(|&id| earlier.iter().any(|&wider| is_within(id, wider)))
}

impl Comparison<'_> {
    fn breaks(&self) -> Result<Vec<Break>> {
        let rejections = self.pair.rejections().unwrap_or(Ok(Vec::new())).map_err(|limit| {
            let message = format!("cannot compare a consumer with its subject: {}", limit.message);
            Error::new(message).at(top_of(self.pair.writer))
        })?;
        // The search for hazards leaves out what lies beneath a rejection, and it tells such a place more exactly.
        let (vague, exact): (Vec<_>, Vec<_>) = rejections.into_iter().partition(|found| self.is_vague(&found.finding));
        let found = self.pair.with_hazards(exact).into_iter();
        let mut breaks: Vec<Break> = found.filter_map(|found| self.broken(found, false)).collect();
        for found in vague {
            let way = way_of(&found.finding);
            if !breaks.iter().chain(self.unmet).any(|broken| broken.field.starts_with(&way)) {
                breaks.extend(self.broken(found, true));
            }
        }
        Ok(breaks)
    }

    fn is_json(&self) -> bool {
        self.pair.reader.format() == Format::Json
    }

    fn is_unmet(&self, field: &[Name]) -> bool {
        self.unmet.iter().any(|broken| broken.field == field)
    }

    fn traced(&self, field: &[Name]) -> Both<Vec<PartId>> {
        Traced::of(field, self.reader, &self.writer.structure).parts
    }

    fn is_vague(&self, finding: &Finding) -> bool {
        let way = way_of(finding);
        // The writer declares it, in a member of `allOf` or a branch that the registry did not try.
        if finding.rule == json::PROPERTY_ADDED_TO_OPEN_OBJECT {
            return !self.writer.structure.fields_at(&way).is_empty();
        }
        let is_object = || {
            self.traced(&way)
                .reader
                .iter()
                .any(|&id| self.reader.structure.part(id).is_record())
        };
        let is_on_the_way = !self.reader.selects_all_of(&way) && !ABOUT_PRESENCE.contains(&finding.rule);
        self.is_json()
            && (is_on_the_way || ABOUT_COMPOSITION.contains(&finding.rule))
            && !self.is_unmet(&way)
            && is_object()
    }

    /// The consumer's fields that depend on the finding's place.
    fn fields(&self, finding: &Finding) -> Vec<Vec<Name>> {
        let (reader, rule, way) = (self.reader, finding.rule, way_of(finding));
        let validates = reader.validates();
        if ABOUT_UNREAD_FIELDS.contains(&rule) || (!validates && ABOUT_UNDECLARED_PROPERTIES.contains(&rule)) {
            return Vec::new();
        }
        let sides = self.followed.places.as_ref().map(|places| places.dependants(finding));
        let is_unknown_place = sides.reader.is_none() && sides.writer.is_none();
        let mut fields: Vec<Vec<Name>> =
            [sides.reader, sides.writer].into_iter().flatten().flatten().cloned().collect();
        fields.sort_by(|left, right| (left.len(), left).cmp(&(right.len(), right)));
        fields.dedup();
        // Protobuf's paths start at the message, and tell no way to it.
        if self.pair.reader.format() != Format::Protobuf {
            fields.retain(|field| *field == way || self.hold_same_types(field, &way));
        }
        if fields.is_empty() && (validates || is_unknown_place) {
            fields.push(way);
        }
        if reader.fields.is_some() {
            fields.retain(|field| self.counts_under_reads(rule, field));
        }
        fields
    }

    /// A comparison tells of a pair of types once, by the first way to it. Another field shares the finding only if it
    /// has both types too.
    fn hold_same_types(&self, field: &[Name], way: &[Name]) -> bool {
        let structures = Both { reader: &self.reader.structure, writer: &self.writer.structure };
        let sides = structures.zip(self.traced(field).zip(self.traced(way)));
        sides.as_ref().all(|(structure, (these, those))| {
            let is_same =
                |id: PartId, other| id == other || structure.part(id).shares_definition(structure.part(other));
            these.is_empty()
                || those.is_empty()
                || these.iter().any(|&id| those.iter().any(|&other| is_same(id, other)))
        })
    }

    fn counts_under_reads(&self, rule: Rule, field: &[Name]) -> bool {
        let reader = self.reader;
        let has_values = reader.values.iter().any(|(listed, _)| listed == field);
        if ABOUT_ONEOFS.contains(&rule) {
            let mut read = self.followed.read.iter().filter(|way| way.starts_with(field));
            return read.any(|way| reader.structure.fields_at(way).iter().any(|read| read.oneof.is_some()));
        }
        // Of an object that it only passes through, and of a field whose values it lists, it needs just the type.
        if self.is_json() && (has_values || !reader.selects_all_of(field)) {
            return ABOUT_PRESENCE.contains(&rule) || self.is_unmet(field);
        }
        !(has_values && ABOUT_SYMBOLS.contains(&rule))
    }

    /// Whether a JSON reader certainly takes all that the writer sends in `field`.
    fn is_satisfied(&self, field: &[Name]) -> bool {
        let (Schema::Json(reader), Schema::Json(writer)) = (self.pair.reader, self.pair.writer) else { return false };
        let parts = self.traced(field);
        let is_taken = |&sent: &PartId| {
            let sent = Constraints::of(writer, self.writer.structure.part(sent));
            parts
                .reader
                .iter()
                .any(|&id| sent.implies(&Constraints::of(reader, self.reader.structure.part(id))))
        };
        !self.is_unmet(field) && !parts.writer.is_empty() && parts.writer.iter().all(is_taken)
    }

    fn broken(&self, Found { finding, cause }: Found<Cause>, is_vague: bool) -> Option<Break> {
        let rule = finding.rule;
        if rule.level < Level::Warning {
            return None;
        }
        let field = self.fields(&finding).into_iter().next()?;
        let evidence = if rule.class == Class::Rejection { self.pair.evidence(&cause) } else { None };
        let is_of_other_field = |witness: &Witness| {
            ABOUT_PRESENCE.contains(&rule) && witness.path.fields().last() != finding.schema_path.fields().last()
        };
        let witness = match evidence {
            Some(Evidence::Strictness(_)) => return None,
            Some(Evidence::Witness(witness)) if !is_of_other_field(&witness) => Some(witness),
            Some(_) if self.is_unproved_alarm(rule, &field) => return None,
            _ => finding.witness.clone(),
        };
        let is_own = !self.reader.files.is_empty();
        // Namespaces that differed before are no worse for differing in another way, and nor are compositions.
        let facts = if is_vague || ABOUT_NAMESPACES.contains(&rule) {
            String::new()
        } else {
            format!("{} {}", finding.detail, finding.fingerprint().unwrap_or_default())
        };
        Some(Break {
            detail: format!("{} {facts}", rule.id),
            is_tolerable: ABOUT_NAMESPACES.contains(&rule),
            // The consumer's own file is no earlier version of the subject, and its declaration is marked anyway.
            marks: finding
                .marks
                .into_iter()
                .filter(|mark| !is_own || mark.side != Some(Side::Reader))
                .collect(),
            witness,
            ..Break::new(Harm::Unreadable, &field, finding.message)
        })
    }

    /// The registry tries a reader against one member of an `allOf`, and then misses what the others declare.
    fn is_unproved_alarm(&self, rule: Rule, field: &[Name]) -> bool {
        let is_sent = || self.writer.structure.fields_at(field).iter().all(|sent| sent.is_always_sent);
        if ABOUT_PRESENCE.contains(&rule) {
            !self.is_unmet(field) && is_sent()
        } else {
            self.is_satisfied(field)
        }
    }
}

fn way_of(finding: &Finding) -> Vec<Name> {
    finding.schema_path.fields().into_iter().map(Name::from).collect()
}
