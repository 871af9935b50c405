//! A JSON Schema as a [`Structure`]. What applies to one value is merged, and each choice becomes a union.

use foldhash::{HashMap, HashSet};

use super::model::graph::{Graph, Id, Position, SubschemaRef};
use super::model::meaning::{Types, flattened};
use super::syntax::file::Index;
use super::syntax::keyword::{Keyword, Type};
use crate::base::{Location, Value};
use crate::formats::domain::{Domain, Numbers};
use crate::formats::structure::{Field, Form, Numbering, Part, Scalar, Structure, Symbol};

/// The subschemas that all apply to a value, and its type once that is chosen.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    schemas: Vec<Id>,
    only: Option<Types>,
}

impl Key {
    fn of(subs: &[SubschemaRef<'_>]) -> Self {
        let mut schemas: Vec<Id> = flattened(subs).iter().map(|sub| sub.id).collect();
        schemas.sort_unstable();
        schemas.dedup();
        Self { schemas, only: None }
    }
}

pub(super) fn structure(graph: &Graph) -> Option<Structure> {
    let mut index = Index::default();
    Structure::build(Key::of(&[graph.root()]), |key, numbering| {
        let subs: Vec<SubschemaRef<'_>> = key.schemas.iter().map(|&id| graph.sub(id)).collect();
        let telling = subs.iter().find(|sub| sub.has(Keyword::Properties)).or(subs.first());
        let at = telling.copied().unwrap_or(graph.root()).head();
        let definitions = subs.iter().filter(|sub| matches!(sub.position, Position::Top(_)));
        let form = form(key, &subs, numbering);
        let example = match form {
            Form::Scalar(scalar) if scalar != Scalar::Null => subs.iter().find_map(|&sub| example(sub, &mut index)),
            _ => None,
        };
        Part {
            names: definitions
                .map(|sub| sub.path().to_string())
                .filter(|name| !name.is_empty())
                .collect(),
            example,
            domain: domain(key, &subs, &form),
            ..Part::new(form, at)
        }
    })
}

fn form(key: &Key, subs: &[SubschemaRef<'_>], numbering: &mut Numbering<Key>) -> Form {
    if let Some(branches) = open_choice(key, subs) {
        let with_branch = |&branch: &SubschemaRef<'_>| numbering.id(Key::of(&[subs, &[branch]].concat()));
        return Form::Union(branches.iter().map(with_branch).collect());
    }
    if let Some(symbols) = symbols(subs) {
        return Form::Symbols(symbols);
    }
    let types = key.only.unwrap_or_else(|| Types::common(subs));
    let has = |keyword| subs.iter().any(|sub| sub.has(keyword));
    let mut names: Vec<Type> = types.each().collect();
    if names.contains(&Type::Number) {
        names.retain(|&name| name != Type::Integer);
    }
    match names[..] {
        _ if types == Types::ALL && (has(Keyword::Properties) || has(Keyword::Required)) => object(subs, numbering),
        _ if types == Types::ALL && (has(Keyword::Items) || has(Keyword::PrefixItems)) => array(subs, numbering),
        _ if types == Types::ALL => Form::Any,
        [Type::Object] => object(subs, numbering),
        [Type::Array] => array(subs, numbering),
        [Type::Null] => Form::Scalar(Scalar::Null),
        [Type::Boolean] => Form::Scalar(Scalar::Boolean),
        [Type::Integer] => Form::Scalar(Scalar::Integer),
        [Type::Number] => Form::Scalar(Scalar::Number),
        [Type::String] => Form::Scalar(Scalar::Text),
        _ => {
            let of_type = |&name: &Type| numbering.id(Key { only: Some(Types::named(name)), ..key.clone() });
            Form::Union(names.iter().map(of_type).collect())
        }
    }
}

/// The branches of the first `oneOf` or `anyOf` of which none has been taken yet.
fn open_choice<'a>(key: &Key, subs: &[SubschemaRef<'a>]) -> Option<Vec<SubschemaRef<'a>>> {
    for &sub in subs {
        for keyword in [Keyword::OneOf, Keyword::AnyOf] {
            let ids = sub.list(keyword);
            if !ids.is_empty() && !ids.iter().any(|id| key.schemas.binary_search(id).is_ok()) {
                return Some(sub.branches(keyword).collect());
            }
        }
    }
    None
}

/// The shortest list of values, since each list bounds them.
fn symbols(subs: &[SubschemaRef<'_>]) -> Option<Vec<Symbol>> {
    let lists = subs
        .iter()
        .filter_map(|&sub| Some((sub, sub.values(Keyword::Const).or(sub.values(Keyword::Enum))?)));
    let (sub, nodes) = lists.min_by_key(|(_, nodes)| nodes.len())?;
    Some(
        nodes
            .iter()
            .map(|node| Symbol { value: node.to_value(), number: None, at: sub.at(node.span) })
            .collect(),
    )
}

fn array(subs: &[SubschemaRef<'_>], numbering: &mut Numbering<Key>) -> Form {
    let items: Vec<_> = subs.iter().filter_map(|sub| sub.child(Keyword::Items)).collect();
    // Authors often write a tuple of one for a list.
    let first = subs.iter().find_map(|sub| sub.branches(Keyword::PrefixItems).next());
    Form::List(numbering.id(Key::of(if items.is_empty() { first.as_slice() } else { &items })))
}

fn object(subs: &[SubschemaRef<'_>], numbering: &mut Numbering<Key>) -> Form {
    let rows = subs
        .iter()
        .flat_map(|&sub| sub.required().iter().map(move |row| (&*row.name, sub.at(row.span))));
    let required: Vec<(&str, Location)> = rows.collect();
    let conditional = subs.iter().flat_map(|sub| [sub.child(Keyword::Then), sub.child(Keyword::Else)]);
    let conditional = flattened(&conditional.flatten().collect::<Vec<_>>());

    let mut properties: Vec<(&str, Location, Vec<SubschemaRef<'_>>)> = Vec::new();
    let mut positions = HashMap::default();
    for (owners, always_applies) in [(subs, true), (&conditional[..], false)] {
        for (name, schema) in owners.iter().flat_map(|owner| owner.named(Keyword::Properties)) {
            let position = *positions.entry(name).or_insert(properties.len());
            if position == properties.len() {
                properties.push((name, schema.head(), vec![schema]));
            } else if always_applies {
                properties[position].2.push(schema);
            }
        }
    }
    for (name, at) in &required {
        if positions.insert(*name, properties.len()).is_none() {
            properties.push((name, at.clone(), Vec::new()));
        }
    }
    properties.retain(|(.., schemas)| schemas.iter().all(|schema| schema.truth != Some(false)));

    let rest = subs.iter().find_map(|sub| {
        let by_pattern = || sub.patterns().map(|(_, schema)| schema).next();
        sub.child(Keyword::AdditionalProperties)
            .filter(|rest| rest.truth.is_none())
            .or_else(by_pattern)
    });
    if let (Some(values), true) = (rest, properties.is_empty()) {
        return Form::Map(numbering.id(Key::of(&[values])));
    }
    let required: HashSet<&str> = required.iter().map(|(name, _)| *name).collect();
    let fields = properties.into_iter().map(|(name, at, schemas)| Field {
        name: name.into(),
        aliases: Vec::new(),
        number: None,
        part: numbering.id(Key::of(&schemas)),
        at,
        is_always_sent: required.contains(name),
        is_needed: required.contains(name),
        default: None,
        oneof: None,
    });
    Form::Record(fields.collect())
}

/// The author's own example, or a value that meets a format or a lower bound.
fn example<'a>(sub: SubschemaRef<'a>, index: &mut Index<'a>) -> Option<Value> {
    let node = sub.node_in(index)?;
    if let Some(format) = sub.checked_format() {
        return Some(format.example.into());
    }
    let listed = node.get("examples").and_then(|examples| examples.as_array()?.first());
    let written = listed.or_else(|| ["example", "default", "minimum"].iter().find_map(|key| node.get(key)));
    written
        .map(|value| value.to_value())
        .filter(|value| sub.allowed_types().meets(Types::of_value(value)))
}

fn domain(key: &Key, subs: &[SubschemaRef<'_>], form: &Form) -> Domain {
    let label = match form {
        Form::Any => "any value".to_owned(),
        Form::Symbols(_) => "enum".to_owned(),
        Form::Scalar(Scalar::Null) => "null".to_owned(),
        Form::Scalar(Scalar::Boolean) => "boolean".to_owned(),
        Form::Scalar(Scalar::Integer) => "integer".to_owned(),
        Form::Scalar(Scalar::Number) => "number".to_owned(),
        Form::Scalar(Scalar::Text | Scalar::Bytes) => "string".to_owned(),
        Form::List(_) => "array".to_owned(),
        Form::Map(_) | Form::Record(_) => "object".to_owned(),
        Form::Union(_) if Types::common(subs) == Types::ALL => "a union".to_owned(),
        Form::Union(_) => Types::common(subs).each().map(Type::name).collect::<Vec<_>>().join(" | "),
    };
    let bounds = |keywords: [Keyword; 2]| {
        let texts = subs
            .iter()
            .flat_map(|sub| keywords.map(|keyword| sub.number(keyword).and(sub.text(keyword))));
        texts.flatten().map(Value::number).collect()
    };
    let numbers = matches!(form, Form::Scalar(Scalar::Integer | Scalar::Number)).then(|| Numbers::Json {
        is_integer: matches!(form, Form::Scalar(Scalar::Integer)),
        lower: bounds([Keyword::Minimum, Keyword::ExclusiveMinimum]),
        upper: bounds([Keyword::Maximum, Keyword::ExclusiveMaximum]),
    });
    let is_closed = |sub: &SubschemaRef<'_>| {
        let mut rests = [Keyword::AdditionalProperties, Keyword::UnevaluatedProperties].into_iter();
        !sub.has(Keyword::PatternProperties)
            && rests.any(|rest| sub.child(rest).is_some_and(|rest| rest.truth == Some(false)))
    };
    let is_open = matches!(form, Form::Record(_)) && !subs.iter().any(is_closed);
    Domain { label, numbers, is_open, subschemas: key.schemas.clone(), ..Domain::default() }
}
