//! Writes a [`Shape`] as a draft-07 schema, which every registry takes.

use serde_json::{Map, Value, json};

use super::shape::{Members, Shape, Tally};
use super::strings::is_data;

pub(super) fn document(root: Shape, title: Option<&str>, closed: bool) -> Value {
    let mut schema = Map::new();
    schema.insert("$schema".to_owned(), json!("http://json-schema.org/draft-07/schema#"));
    if let Some(title) = title {
        schema.insert("title".to_owned(), json!(title));
    }
    schema.extend(keywords(root, closed));
    schema.into()
}

fn keywords(mut shape: Shape, closed: bool) -> Map<String, Value> {
    let mut schema = Map::new();
    let mut set = |keyword: &str, value: Value| schema.insert(keyword.to_owned(), value);
    match types(&shape)[..] {
        // `"type": "null"` would refuse the first real value.
        ["null"] => set("description", json!("Null in every sample, so its type is not known")),
        [only] => set("type", json!(only)),
        ref several => set("type", json!(several)),
    };
    if let Some(format) = shape.strings.format {
        set("format", json!(format));
    }
    if let Some(items) = shape.items.take() {
        set("items", keywords(*items, closed).into());
    }
    if is_map(&shape) {
        shape.members.make_map(&mut Tally::default());
    }
    match shape.members {
        Members::Map(values) => {
            set("additionalProperties", keywords(*values, closed).into());
        }
        Members::Named { properties, .. } if !properties.is_empty() => {
            let is_required = |(_, property): &&(Box<str>, Shape)| property.values() == shape.objects;
            let required: Vec<Value> = properties.iter().filter(is_required).map(|(name, _)| json!(name)).collect();
            let described =
                |(name, property): (Box<str>, Shape)| (name.into_string(), Value::from(keywords(property, closed)));
            set("properties", properties.into_iter().map(described).collect());
            if !required.is_empty() {
                set("required", required.into());
            }
            if closed {
                set("additionalProperties", json!(false));
            }
        }
        Members::Named { .. } => {}
    }
    schema
}

fn types(shape: &Shape) -> Vec<&'static str> {
    let counts = [
        ("object", shape.objects),
        ("array", shape.arrays),
        ("string", shape.strings.count),
        ("number", shape.fractions),
        ("integer", if shape.fractions == 0 { shape.integers } else { 0 }),
        ("boolean", shape.booleans),
        ("null", shape.nulls),
    ];
    counts
        .into_iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, _)| name)
        .collect()
}

/// Names are data where they look like it and come and go, or where there are many, each rare, of one type.
fn is_map(shape: &Shape) -> bool {
    const MANY: usize = 20;
    const RARE: usize = 4;
    let Members::Named { properties, .. } = &shape.members else { return false };
    let Some((_, first)) = properties.first() else { return false };
    let without_null = |shape: &Shape| types(shape).into_iter().find(|name| *name != "null");
    let vary = shape.objects == 1 || properties.iter().any(|(_, property)| property.values() < shape.objects);
    let look_like_data = properties.len() > 1 && vary && properties.iter().all(|(name, _)| is_data(name));
    let is_rare_and_alike = |(_, property): &(Box<str>, Shape)| {
        RARE * property.values() <= shape.objects && without_null(property) == without_null(first)
    };
    look_like_data || (properties.len() >= MANY && properties.iter().all(is_rare_and_alike))
}
