//! Changes that the registry accepts although the reader refuses some message of the writer's.

pub(super) mod lints;

use super::witness::implies::Implication;
use super::witness::outside;
use super::witness::search::{Focus, Lead, Search};
use crate::base::finding::{Finding, Side};
use crate::base::mode::JsonPolicy;
use crate::base::shorten;
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::codec::exemptions::Exemptions;
use crate::formats::json_schema::codec::validate::Reason;
use crate::formats::json_schema::compat::Rejection;
use crate::formats::json_schema::model::graph::Step;
use crate::formats::json_schema::model::naming::{at_place, joined};
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::formats::traits::Pair;
use crate::rules::json as rules;

pub(crate) fn hazards(pair: Pair<'_, Schema>, rejected: impl Iterator<Item = Rejection>) -> Vec<Finding> {
    let (writer, reader) = (pair.writer.graph.root(), pair.reader.graph.root());
    // Nearly every change ends here, after one walk over the two schemas.
    if Implication::new(writer, reader, Some(&Exemptions::default())).implies(&[writer], reader) {
        return Vec::new();
    }
    let exemptions = Exemptions::new(&pair.reader.graph, rejected);
    let mut search = Search::new(Implication::new(writer, reader, Some(&exemptions)), Some(&exemptions));
    let leads = search.explore(&[writer], &[reader], Focus::Anything);
    leads
        .iter()
        .filter_map(|lead| Some(finding(pair, lead).witness(outside::witness(pair, lead)?)))
        .collect()
}

fn finding(pair: Pair<'_, Schema>, lead: &Lead<'_>) -> Finding {
    let sub = lead.fault.sub;
    let (place, by_reader) = (at_place(&sub.name()), pair.candidate == Side::Reader);
    let advice = |as_reader: &str| {
        if by_reader {
            as_reader.to_owned()
        } else {
            "keep the earlier restriction until every consumer has dropped it".to_owned()
        }
    };
    let finding = match &lead.fault.reason {
        Reason::Missing(Keyword::Required, name) => {
            let property = shorten(&joined(sub.name(), name), 120);
            let message = format!("reader requires property `{property}`, which the writer may omit");
            let help = advice("leave it out of `required`");
            Finding::new(rules::REQUIRED_UNCHECKED, joined(sub.path(), name), message)
                .reader(sub.requirement(name).map_or_else(|| sub.head(), |span| sub.at(span)), "required")
                .help(format!("{help}: the registry lets this pass, but validators fill in no missing property"))
        }
        Reason::Keyword(Keyword::Format) => {
            let format = sub.text(Keyword::Format).unwrap_or_default();
            let help = advice("make sure that every stored message has this format");
            Finding::new(
                rules::FORMAT_ADDED,
                sub.path(),
                format!("reader demands format `{format}` {place}, and the writer does not"),
            )
            .detail(format)
            .reader(sub.keyword_at(Keyword::Format), "enforced by some consumers")
            .help(format!("{help}: the registry never compares formats"))
        }
        Reason::Overlap => Finding::new(
            rules::ONE_OF_OVERLAPS,
            sub.path(),
            format!("reader `oneOf` has several branches for one writer value {place}"),
        )
        .reader(sub.keyword_at(Keyword::OneOf), "exactly one branch must match")
        .help(advice("use `anyOf`, or make the branches exclude each other")),
        Reason::Forbidden => {
            let member = match lead.fault.steps.first() {
                Some(Step::Property(name)) => format!("property `{}`", shorten(name, 60)),
                _ => "a value".to_owned(),
            };
            let (owner, at) = sub
                .parent()
                .map_or((sub, sub.head()), |(parent, entry, _)| (parent, parent.keyword_at(entry.keyword)));
            let message = format!("reader forbids {member} that the writer allows {}", at_place(&owner.name()));
            Finding::new(rules::CONSTRAINT_UNCHECKED, sub.path(), message)
                .detail("false")
                .reader(at, "forbidden")
                .help(format!("{}: {}", advice("keep allowing it"), blind_spot(pair, lead)))
        }
        Reason::Keyword(keyword) | Reason::Missing(keyword, _) => {
            let name = keyword.spelling(sub.draft);
            Finding::new(
                rules::CONSTRAINT_UNCHECKED,
                sub.path(),
                format!("reader `{name}` refuses a value that the writer allows {place}"),
            )
            .detail(name)
            .reader(sub.keyword_at(*keyword), "stricter")
            .help(format!(
                "{}: {}",
                advice("make sure that no such message exists"),
                blind_spot(pair, lead)
            ))
        }
    };
    let writer = lead.writer.unwrap_or(pair.writer.graph.root());
    let at = match lead.fault.reason {
        Reason::Keyword(keyword) | Reason::Missing(keyword, _) => writer.keyword_at(keyword),
        Reason::Forbidden | Reason::Overlap => writer.head(),
    };
    finding.writer(at, "allows it")
}

/// Why the registry lets it pass.
fn blind_spot(pair: Pair<'_, Schema>, lead: &Lead<'_>) -> String {
    use Keyword::*;
    let untyped = lead.writer.is_none_or(|writer| !writer.has(Type));
    match (lead.fault.unseen, &lead.fault.reason) {
        (Some(keyword), _) | (_, &Reason::Keyword(keyword @ (PropertyNames | Contains))) => {
            format!("the registry does not compare `{}`", keyword.name())
        }
        (_, Reason::Keyword(Type)) if untyped => "the registry does not notice that `type` was missing".to_owned(),
        (_, Reason::Forbidden) if pair.policy == JsonPolicy::Lenient => "the lenient policy lets this pass".to_owned(),
        _ => "the registry overlooks this change".to_owned(),
    }
}
