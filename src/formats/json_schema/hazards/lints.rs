//! Mistakes in one schema that the registry takes without a word.

use crate::base::finding::Finding;
use crate::formats::json_schema::model::graph::{Graph, SubschemaRef};
use crate::formats::json_schema::model::naming::{at_place, shown};
use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::rules::json as rules;

pub(crate) fn lints(graph: &Graph) -> Vec<Finding> {
    graph
        .subs()
        .flat_map(|sub| keyword_beside_ref(sub).into_iter().chain(required_but_forbidden(sub)))
        .collect()
}

fn keyword_beside_ref(sub: SubschemaRef<'_>) -> Option<Finding> {
    let (keyword, span) = sub.notes.ignored?;
    let message = format!("`{}` has no effect beside `$ref` {}", keyword.name(), at_place(&sub.name()));
    let finding = Finding::new(rules::KEYWORD_BESIDE_REF, sub.path(), message)
        .detail(keyword.name())
        .at(sub.at(span), "ignored up to draft 7")
        .help("put the `$ref` and the constraint into two branches of an `allOf`");
    Some(finding)
}

fn required_but_forbidden(sub: SubschemaRef<'_>) -> impl Iterator<Item = Finding> {
    let closed = sub
        .child(Keyword::AdditionalProperties)
        .is_some_and(|rest| rest.truth == Some(false));
    let is_forbidden = move |name: &str| {
        sub.property(name).is_none() && sub.patterns().all(|(pattern, _)| pattern.matches(name) == Some(false))
    };
    sub.required()
        .iter()
        .filter(move |row| closed && is_forbidden(&row.name))
        .map(move |row| {
            let name = shown(&sub.name().field(&*row.name));
            let message = format!("property {name} is required, but its closed object does not allow it");
            Finding::new(rules::REQUIRED_PROPERTY_FORBIDDEN, sub.path().field(&*row.name), message)
                .at(sub.at(row.span), "no object can pass")
                .help("declare it under `properties`, or drop it from `required`")
        })
}
