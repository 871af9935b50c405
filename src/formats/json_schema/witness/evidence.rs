//! For one rejection: a message that shows it, or the proof that there is none.

use super::implies::Implication;
use super::search::{Lead, Search};
use crate::base::finding::{Effect, Evidence, Witness};
use crate::base::{Both, shorten, width};
use crate::formats::json_schema::Schema;
use crate::formats::json_schema::compat::{Aspect, Conflict, Rejection, quirks};
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::layout::Layout;
use crate::formats::traits::Pair;

pub(crate) fn evidence(pair: Pair<'_, Schema>, rejection: &Rejection) -> Evidence {
    let (roots, subs) = (pair.schemas().map(|schema| schema.graph.root()), subschemas(pair, rejection));
    let declared = declared_only(pair);
    let verb = if declared.is_some() { "declares" } else { "allows" };
    let implies =
        |subs: Both<SubschemaRef<'_>>| Implication::new(subs, None, declared).implies(&[subs.writer], subs.reader);
    if is_only_strictness(pair, rejection) {
        return Evidence::Strictness(format!("this refuses no value that the writer {verb}"));
    }
    if implies(roots) {
        return Evidence::Strictness(format!("the reader accepts every value that the writer {verb}"));
    }
    let aspect = match rejection.conflict {
        // The registry only counts the parts, so any of them may be the one that refuses a value.
        Conflict::PartAdded(_) => Aspect::Whole,
        _ => rejection.conflict.aspect(),
    };
    let mut search = Search::new(Implication::new(subs, None, declared), None);
    let leads = search.follow(&[roots.writer], &rejection.steps, subs, &aspect);
    match leads.iter().find_map(|lead| witness(pair, lead)) {
        Some(witness) => Evidence::Witness(Box::new(witness)),
        None => Evidence::NotFound,
    }
}

/// Whether the keywords at the rejection's own place show that it refuses no message.
pub(crate) fn is_only_strictness(pair: Pair<'_, Schema>, rejection: &Rejection) -> bool {
    let subs = subschemas(pair, rejection);
    let mut implication = Implication::new(subs, None, declared_only(pair));
    let is_about_one_aspect = !matches!(rejection.conflict, Conflict::PartAdded(_));
    is_about_one_aspect && implication.implies_aspect(subs, &rejection.conflict.aspect())
        || implication.implies(&[subs.writer], subs.reader)
}

/// The lead as a witness, if the outside validator agrees that the writer accepts it and the reader does not.
pub(crate) fn witness(pair: Pair<'_, Schema>, lead: &Lead<'_>) -> Option<Witness> {
    if declared_only(pair).is_some_and(|layout| !layout.declares_all_of(&lead.value)) {
        return None;
    }
    let value = lead.value.to_json();
    let accepts = |schema: &Schema| schema.outside.accepts(&schema.graph, &value);
    if !accepts(pair.writer)? || accepts(pair.reader)? {
        return None;
    }
    let path = lead.fault.message_path();
    let subject = if path.is_empty() {
        "the message".to_owned()
    } else {
        format!("`{}`", shorten(path.as_str(), width::NAME))
    };
    Some(Witness {
        effect: Effect::Rejected,
        type_name: None,
        value,
        path,
        read_as: None,
        bytes: None,
        outcome: format!("rejects it: {subject} {}", lead.fault.complaint()),
        confirmed_by: Some("jsonschema"),
    })
}

/// What the writer declares, where it is taken to send nothing else.
pub(crate) fn declared_only(pair: Pair<'_, Schema>) -> Option<&Layout> {
    if pair.profile.has(quirks::WRITERS_SEND_DECLARED_ONLY) {
        pair.writer.layout()
    } else {
        None
    }
}

/// Whether `wide` certainly accepts every value that `narrow` does.
pub(crate) fn admits_all(wide: SubschemaRef<'_>, narrow: SubschemaRef<'_>) -> bool {
    Implication::new(Both { reader: wide, writer: narrow }, None, None).implies(&[narrow], wide)
}

fn subschemas<'a>(pair: Pair<'a, Schema>, rejection: &Rejection) -> Both<SubschemaRef<'a>> {
    pair.schemas()
        .zip(rejection.subschemas)
        .map(|(schema, id)| schema.graph.sub(id))
}
