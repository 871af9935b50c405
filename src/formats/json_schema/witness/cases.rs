//! What can be read straight from a flat list of schemas, which all apply to one value.

use foldhash::HashSet;

use crate::formats::document::Node;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::meaning::{Types, flattened, value_key};
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// Each list of values that a `const` or an `enum` allows.
pub(super) fn listed<'a>(flat: &[SubschemaRef<'a>]) -> impl Iterator<Item = &'a [Node]> {
    flat.iter()
        .flat_map(|sub| [Keyword::Const, Keyword::Enum].map(|keyword| sub.values(keyword)))
        .flatten()
}

/// Whether the value decides which schemas apply beside `sub`.
pub(super) fn chooses(sub: SubschemaRef<'_>) -> bool {
    [Keyword::AnyOf, Keyword::OneOf, Keyword::If, Keyword::DependentSchemas]
        .into_iter()
        .any(|keyword| sub.has(keyword))
}

/// `flat` with each branch in turn of its first union that has none chosen yet.
pub(super) fn cases<'a>(flat: &[SubschemaRef<'a>]) -> Option<impl Iterator<Item = Vec<SubschemaRef<'a>>>> {
    let mut unions = flat.iter().flat_map(|&sub| [(sub, Keyword::AnyOf), (sub, Keyword::OneOf)]);
    let (union, keyword) = unions.find(|&(sub, keyword)| sub.has(keyword) && !has_chosen(flat, sub, keyword))?;
    Some(
        union
            .branches(keyword)
            .map(move |branch| flattened(&[flat, &[branch]].concat())),
    )
}

pub(super) fn within_bound(
    flat: &[SubschemaRef<'_>],
    reader: SubschemaRef<'_>,
    keyword: Keyword,
    integers: bool,
) -> bool {
    use Keyword::*;
    let Some(read) = reader.limit(keyword) else { return true };
    let (related, is_count) = match keyword {
        Minimum | ExclusiveMinimum => ([Minimum, ExclusiveMinimum], false),
        Maximum | ExclusiveMaximum => ([Maximum, ExclusiveMaximum], false),
        _ => ([keyword; 2], true),
    };
    let mut written = flat
        .iter()
        .flat_map(|writer| related.map(|keyword| writer.limit(keyword)))
        .flatten();
    is_count && !keyword.is_upper_bound() && read.allows(0.0, keyword)
        || written.any(|written| written >= read || integers && written.on_integers() >= read.on_integers())
}

/// By their types, by their listed values, or by those of a property that one of them requires.
pub(super) fn exclude_each_other(one: &[SubschemaRef<'_>], other: &[SubschemaRef<'_>]) -> bool {
    let differ = |one: &[SubschemaRef<'_>], other: &[SubschemaRef<'_>]| {
        let keys = |flat| {
            Some(
                listed(flat)
                    .next()?
                    .iter()
                    .map(|node| value_key(&node.to_value()))
                    .collect::<HashSet<_>>(),
            )
        };
        keys(one).zip(keys(other)).is_some_and(|(one, other)| one.is_disjoint(&other))
    };
    let shared = Types::common(one).and(Types::common(other));
    let is_tag = |name: &str| {
        let [one, other] =
            [one, other].map(|flat| flattened(&flat.iter().filter_map(|sub| sub.property(name)).collect::<Vec<_>>()));
        differ(&one, &other)
    };
    !shared.meets(Types::ALL)
        || differ(one, other)
        || shared == Types::only(Type::Object)
            && one
                .iter()
                .chain(other)
                .flat_map(|sub| sub.required())
                .any(|row| is_tag(&row.name))
}

/// The names, patterns and slots that `sub` and the schemas beside it declare.
pub(super) fn declarations(sub: SubschemaRef<'_>) -> HashSet<(Keyword, Option<&str>, usize)> {
    use Keyword::*;
    let (mut declared, mut seen, mut pending) = (HashSet::default(), HashSet::default(), vec![sub]);
    while let Some(sub) = pending.pop() {
        for entry in &sub.get().entries {
            let inner = entry.schemas().map(|id| sub.graph.sub(id));
            match entry.keyword {
                keyword if keyword.applies_in_place() => {
                    pending.extend(inner.filter(|&inner| seen.insert(inner)));
                }
                Defs => {}
                keyword => declared.extend(inner.enumerate().map(|(index, _)| match entry.key(index) {
                    Some((key, _)) => (keyword, Some(key), 0),
                    None => (keyword, None, index),
                })),
            }
        }
    }
    declared
}

/// Whether `flat` holds one of the branches that `union` has under `keyword`.
pub(super) fn has_chosen(flat: &[SubschemaRef<'_>], union: SubschemaRef<'_>, keyword: Keyword) -> bool {
    flat.iter()
        .filter_map(|sub| sub.parent())
        .any(|(parent, entry, _)| parent == union && entry.keyword == keyword)
}
