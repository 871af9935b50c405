//! Changes that the registry accepts although the reader refuses some message of the writer's.

use crate::base::finding::Finding;
use crate::base::mode::JsonPolicy;
use crate::base::{Side, Value, limits, shorten, width};
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::codec::fault::Reason;
use crate::formats::json_schema::codec::rejected::AlreadyRejected;
use crate::formats::json_schema::compat::{Aspect, Rejection, quirks};
use crate::formats::json_schema::model::fingerprint::Fingerprints;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::naming::{at_place, shown, without_branches};
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::formats::json_schema::witness::implies::Implication;
use crate::formats::json_schema::witness::search::{Lead, Search};
use crate::formats::json_schema::witness::{declared_only, is_only_strictness, witness};
use crate::formats::traits::Pair;
use crate::rules::json as rules;

/// Each finding has a message that shows it. What `rejections` speak of is left out.
pub(crate) fn refused_values(pair: Pair<'_, Schema>, rejections: &[&Rejection]) -> Vec<Finding> {
    let (roots, declared) = (pair.schemas().map(|schema| schema.graph.root()), declared_only(pair));
    // Nearly every change ends here, after one walk over the two schemas.
    if Implication::new(roots, Some(&AlreadyRejected::default()), declared).implies(&[roots.writer], roots.reader) {
        return Vec::new();
    }
    let mut failing = Vec::new();
    for &rejection in rejections {
        // After so many the pair has failed, and further proofs would only cost time.
        let may_pass = pair.profile.has(quirks::STRICTNESS_PASSES) && failing.len() < limits::PROVEN_FINDINGS;
        if !(may_pass && is_only_strictness(pair, rejection)) {
            failing.push(rejection);
        }
    }
    let rejected = AlreadyRejected::new(&pair.reader.graph, failing);
    let mut search = Search::new(Implication::new(roots, Some(&rejected), declared), Some(&rejected));
    let mut fingerprints = Fingerprints::default();
    let mut findings = Vec::new();
    for lead in search.explore(roots.as_ref().map(std::slice::from_ref), &Aspect::Whole) {
        if let Some(witness) = witness(pair, &lead) {
            findings.push(finding(pair, &lead, &mut fingerprints).witness(witness));
        }
    }
    findings
}

fn finding<'a>(pair: Pair<'a, Schema>, lead: &Lead<'a>, fingerprints: &mut Fingerprints<'a>) -> Finding {
    let (sub, path) = (lead.fault.sub, lead.fault.schema_path(&[]));
    let name = without_branches(&path);
    let place = at_place(&name);
    let advice = |as_reader| match pair.candidate {
        Side::Reader => as_reader,
        Side::Writer => "keep the earlier restriction until every consumer has dropped it",
    };
    let finding = match &lead.fault.reason {
        Reason::Missing(Keyword::Required, property) => {
            let message = format!("reader requires property {}, which the writer may omit", shown(&name));
            let help = advice("leave it out of `required`");
            Finding::new(rules::REQUIRED_UNCHECKED, path, message)
                .reader(sub.requirement(property).map_or_else(|| sub.head(), |span| sub.at(span)), "required")
                .help(format!("{help}: the registry lets this pass, but validators fill in no missing property"))
        }
        Reason::Keyword(Keyword::Format) => {
            let format = sub.text(Keyword::Format).unwrap_or_default();
            let message = format!("reader demands format `{format}` {place}, and the writer does not");
            let help = advice("make sure that every stored message has this format");
            Finding::new(rules::FORMAT_ADDED, path, message)
                .detail(format)
                .reader(sub.keyword_at(Keyword::Format), "enforced by some consumers")
                .help(format!("{help}: the registry never compares formats"))
        }
        Reason::Overlap => {
            let message = format!("reader `oneOf` has several branches for one writer value {place}");
            Finding::new(rules::ONE_OF_OVERLAPS, path, message)
                .fact("reader", fingerprints.of_keyword(sub, Keyword::OneOf))
                .reader(sub.keyword_at(Keyword::OneOf), "exactly one branch must match")
                .help(advice("use `anyOf`, or make the branches exclude each other"))
        }
        Reason::Forbidden => {
            let member = match lead.fault.steps_outwards.first() {
                Some(Step::Property(name)) => format!("property `{}`", shorten(name, width::NAME)),
                _ => "a value".to_owned(),
            };
            let (owner, at) = match sub.parent() {
                Some((parent, entry, _)) => (parent, parent.keyword_at(entry.keyword)),
                None => (sub, sub.head()),
            };
            let message = format!("reader forbids {member} that the writer allows {}", at_place(&owner.name()));
            Finding::new(rules::CONSTRAINT_UNCHECKED, path, message)
                .detail("false")
                .fact("declared", declared_names(owner))
                .reader(at, "forbidden")
                .help(format!("{}: {}", advice("keep allowing it"), blind_spot(pair, lead)))
        }
        Reason::Keyword(keyword) | Reason::Missing(keyword, _) => {
            let spelling = sub.spelling(*keyword);
            let message = format!("reader `{spelling}` refuses a value that the writer allows {place}");
            Finding::new(rules::CONSTRAINT_UNCHECKED, path, message)
                .detail(spelling)
                .fact("reader", fingerprints.of_keyword(sub, *keyword))
                .reader(sub.keyword_at(*keyword), "stricter")
                .help(format!("{}: {}", advice("make sure that no such message exists"), blind_spot(pair, lead)))
        }
    };
    let writer = lead.writer.unwrap_or(pair.writer.graph.root());
    let at = match lead.fault.reason {
        Reason::Keyword(keyword) | Reason::Missing(keyword, _) => writer.keyword_at(keyword),
        Reason::Forbidden | Reason::Overlap => writer.head(),
    };
    finding.writer(at, "allows it")
}

/// One finding stands for every name that a closed object forbids, so its facts are the names that it allows.
fn declared_names(object: SubschemaRef<'_>) -> Value {
    let mut names: Vec<&str> = object.named(Keyword::Properties).map(|(name, _)| name).collect();
    names.sort_unstable();
    names.into_iter().collect()
}

/// Why the registry lets it pass.
fn blind_spot(pair: Pair<'_, Schema>, lead: &Lead<'_>) -> String {
    use Keyword::*;
    let is_untyped = lead.writer.is_none_or(|writer| !writer.has(Type));
    let is_lenient = pair.policy == JsonPolicy::Lenient && pair.profile.has(quirks::LENIENT_POLICY);
    match (lead.fault.uncompared, &lead.fault.reason) {
        (Some(keyword), _) | (_, &Reason::Keyword(keyword @ (PropertyNames | Contains))) => {
            format!("the registry does not compare `{}`", keyword.name())
        }
        (_, Reason::Keyword(Type)) if is_untyped => "the registry does not notice that `type` was missing".to_owned(),
        (_, Reason::Forbidden) if is_lenient => "the lenient policy lets this pass".to_owned(),
        _ => "the registry overlooks this change".to_owned(),
    }
}
