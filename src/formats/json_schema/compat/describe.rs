//! A node in a few words, and the places that findings point at. Waivers store these words as a finding's detail.

use super::tree::{Criterion, Kind, NodeRef};
use crate::base::Location;
use crate::formats::document::literal;
use crate::formats::json_schema::model::graph::SubschemaRef;
use crate::formats::json_schema::model::step::Step;
use crate::formats::json_schema::syntax::keyword::{Keyword, Type};

/// How many values or alternatives a message lists.
const LISTED: usize = 4;

/// Where the node is given its kind.
pub(super) fn kind_at(node: NodeRef<'_>) -> Location {
    node.defining_keyword()
        .map_or_else(|| node.sub().head(), |keyword| node.sub().keyword_at(keyword))
}

/// Where `sub` declares a property or tuple item.
pub(super) fn member_at(sub: SubschemaRef<'_>, step: &Step) -> Location {
    let member = match step {
        Step::Property(name) => sub.property(name),
        Step::Item(index) => sub.list(Keyword::PrefixItems).get(*index).map(|&id| sub.graph.sub(id)),
        Step::OtherProperty | Step::OtherItem => None,
    };
    member.unwrap_or(sub).head()
}

/// What `sub` says of a member that it does not declare.
pub(super) fn rest_at(sub: SubschemaRef<'_>, step: &Step) -> Location {
    use Keyword::*;
    let keywords = match step {
        Step::Property(name) => match sub.patterns().find(|(pattern, _)| pattern.matches(name) == Some(true)) {
            Some((_, schema)) => return schema.head(),
            None => [AdditionalProperties, UnevaluatedProperties, PatternProperties],
        },
        _ => [AdditionalItems, Items, UnevaluatedItems],
    };
    keywords
        .into_iter()
        .find(|&keyword| sub.has(keyword))
        .map_or_else(|| sub.head(), |keyword| sub.keyword_at(keyword))
}

/// A node's type in a few words, `depth` levels of members deep.
pub(super) fn describe(node: NodeRef<'_>, depth: usize) -> String {
    let sub = node.sub();
    let word = match node.kind() {
        Kind::Typed(Type::Number) if node.node().integer => "integer",
        Kind::Typed(name) => name.name(),
        Kind::Const => {
            let value: String = sub.values(Keyword::Const).into_iter().flatten().map(literal::brief).collect();
            return format!("const {value}");
        }
        Kind::Ref => {
            return match node.target().map(SubschemaRef::name) {
                Some(name) if name.is_empty() => "$ref #".to_owned(),
                Some(name) => format!("$ref {name}"),
                None => format!("$ref {}", sub.text(Keyword::Ref).unwrap_or_default()),
            };
        }
        Kind::Combined(criterion) if depth == 0 || node.node().members.is_empty() => criterion.keyword().name(),
        Kind::Combined(criterion) => {
            let joint = if criterion == Criterion::All { " and " } else { " or " };
            let mut words: Vec<String> = node.members().map(|member| describe(member, depth - 1)).collect();
            words.dedup();
            let text = list(&words, String::clone, joint);
            return if depth == 1 && words.len() > 1 { format!("({text})") } else { text };
        }
        Kind::Enum => "enum",
        Kind::Not => "not",
        Kind::Conditional => "if",
        Kind::Empty | Kind::True => "any",
        Kind::False => "false",
    };
    word.to_owned()
}

pub(super) fn list<T>(items: &[T], shown: impl Fn(&T) -> String, joint: &str) -> String {
    let mut words: Vec<String> = items.iter().take(LISTED).map(shown).collect();
    if items.len() > LISTED {
        words.push(format!("{} more", items.len() - LISTED));
    }
    words.join(joint)
}
