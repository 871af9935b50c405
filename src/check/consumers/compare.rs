//! Every way in which one writer fails one consumer.
//!
//! The formats compare the two schemas as they do under the `wire` profile. What they find counts where the consumer
//! depends on the place, and `fields` and `values` add what no comparison of schemas objects to.

use super::breaks::{Break, Harm};
use super::fields::{self, Followed};
use super::reader::Reader;
use super::values;
use super::witness::Writer;
use crate::base::error::{Error, Result};
use crate::base::finding::{Evidence, Found};
use crate::base::mode::JsonPolicy;
use crate::base::{Name, Profile, Side};
use crate::check::review::top_of;
use crate::formats::{Format, Pair, Schema};
use crate::rules::{Class, Level, Rule, avro, json, protobuf};

/// Following the consumer's fields tells whether these concern it.
const ABOUT_UNREAD_FIELDS: [Rule; 6] = [
    avro::READER_MISSING_WRITER_FIELD,
    avro::FIELD_RENAMED_WITHOUT_ALIAS,
    protobuf::READER_MISSING_WRITER_MESSAGE,
    protobuf::FIELD_RENUMBERED,
    json::READER_MISSING_WRITER_PROPERTY,
    json::PROPERTY_RENAMED,
];

/// Only a consumer that validates whole messages fails on these.
const ABOUT_UNDECLARED_PROPERTIES: [Rule; 2] =
    [json::ADDITIONAL_PROPERTIES_RESTRICTED, json::PROPERTY_REMOVED_FROM_CLOSED_OBJECT];

/// Under `reads`, the consumer's `values` take the place of the baseline's symbols.
const ABOUT_SYMBOLS: [Rule; 4] = [
    avro::READER_MISSING_ENUM_SYMBOL,
    avro::ENUM_SYMBOL_READ_AS_DEFAULT,
    protobuf::READER_MISSING_ENUM_VALUE,
    json::ENUM_VALUE_REMOVED,
];

/// A consumer's own copy of a schema often has another namespace, and works.
const ABOUT_NAMESPACES: [Rule; 2] = [avro::NAMESPACE_CHANGED, protobuf::PACKAGE_CHANGED];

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
    if let Some(schema) = &reader.schema {
        let (policy, profile) = (JsonPolicy::Lenient, Profile::Wire);
        let pair = Pair { reader: schema, writer: writer.schema, candidate: Side::Writer, policy, profile };
        breaks.extend(unreadable(pair, reader, &followed)?);
    }
    breaks.extend(followed.breaks);
    Ok(breaks)
}

fn unreadable(pair: Pair<'_, Schema>, reader: &Reader, followed: &Followed<'_>) -> Result<Vec<Break>> {
    let rejections = pair.rejections().unwrap_or(Ok(Vec::new())).map_err(|limit| {
        Error::new(format!("cannot compare a consumer with its subject: {}", limit.message)).at(top_of(pair.writer))
    })?;
    let validates = reader.fields.is_none() && pair.reader.format() == Format::Json;
    let mut breaks = Vec::new();
    for Found { finding, cause } in pair.with_hazards(rejections) {
        let rule = finding.rule;
        let is_about_others =
            ABOUT_UNREAD_FIELDS.contains(&rule) || (!validates && ABOUT_UNDECLARED_PROPERTIES.contains(&rule));
        if rule.level < Level::Warning || is_about_others {
            continue;
        }
        let sides = followed.places.as_ref().map(|places| places.dependants(&finding.schema_path));
        let is_unknown_place = sides.reader.is_none() && sides.writer.is_none();
        let mut fields: Vec<Vec<Name>> =
            [sides.reader, sides.writer].into_iter().flatten().flatten().cloned().collect();
        if fields.is_empty() && (validates || is_unknown_place) {
            fields.push(finding.schema_path.fields().into_iter().map(Name::from).collect());
        }
        if reader.fields.is_some() && ABOUT_SYMBOLS.contains(&rule) {
            fields.retain(|field| reader.values.iter().all(|(listed, _)| listed != field));
        }
        let Some(field) = fields.into_iter().min_by_key(Vec::len) else { continue };
        let witness = match pair.evidence(&cause).filter(|_| rule.class == Class::Rejection) {
            Some(Evidence::Strictness(_)) => continue,
            Some(Evidence::Witness(witness)) => Some(witness),
            Some(Evidence::NotFound) | None => finding.witness.clone(),
        };
        let is_own = !reader.files.is_empty();
        // Namespaces that differed before are no worse for differing in another way.
        let facts = if ABOUT_NAMESPACES.contains(&rule) {
            String::new()
        } else {
            format!("{} {}", finding.detail, finding.fingerprint().unwrap_or_default())
        };
        breaks.push(Break {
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
        });
    }
    Ok(breaks)
}
