use serde_json::{Value, json};

use super::{change, closed, modern, open};
use crate::support::compare;

const LIMIT: [&str; 1] = ["error schema/limit-exceeded"];
const MANY: usize = 50_000;

/// Definitions `d0` to `d<count>`, each made from a reference to the next.
fn chain(count: usize, link: impl Fn(Value) -> Value, end: &str) -> Value {
    let reference = |index: usize| json!({"$ref": format!("#/definitions/d{index}")});
    let links = (0..count).map(|index| (format!("d{index}"), link(reference(index + 1))));
    let definitions: Value = links.chain([(format!("d{count}"), json!({"type": end}))]).collect();
    json!({"properties": {"top": reference(0)}, "definitions": definitions})
}

#[test]
fn runaway_nesting_chains_and_aliases_are_refused() {
    let nested = format!("{}{{}}{}", r#"{"not":"#.repeat(MANY), "}".repeat(MANY));
    assert_eq!(compare("a.json", &["{}", &nested], &[]).rules(), LIMIT);
    assert_eq!(compare("a.yaml", &["{}", &format!("enum:\n{}a", "- ".repeat(MANY))], &[]).rules(), LIMIT);
    assert_eq!(change(&json!({}), &chain(5_000, |next| next, "string"), &[]).rules(), LIMIT);
    let doubling: String = (1..40)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1))
        .collect();
    assert_eq!(compare("a.yaml", &["{}", &format!("a0: &a0 x\n{doubling}")], &[]).rules(), LIMIT);
}

#[test]
fn references_that_double_the_work_give_one_finding() {
    let links: [fn(Value) -> Value; 3] = [
        |next| json!({"type": "object", "properties": {"a": next, "b": next}, "required": ["a", "b"]}),
        |next| json!({"allOf": [{"items": next}, {"additionalProperties": next}]}),
        |next| json!({"anyOf": [next, next]}),
    ];
    for link in links {
        let [wide, narrow] = ["number", "integer"].map(|end| chain(40, link, end));
        assert_eq!(change(&narrow, &wide, &[]).rules(), [""; 0]);
        assert_eq!(change(&modern(wide), &modern(narrow), &[]).rules(), ["error json/type-changed"]);
    }
}

#[test]
fn definitions_that_all_refer_to_each_other_are_compared() {
    let schema = |name: &str| {
        let references =
            || (0..20).map(|index| (format!("p{index}"), json!({"$ref": format!("#/definitions/d{index}")})));
        let definition = |index| {
            open(
                references()
                    .chain((index == 19).then(|| ("v".into(), json!({"type": name}))))
                    .collect(),
            )
        };
        json!({"$ref": "#/definitions/d0", "definitions": (0..20).map(|index| (format!("d{index}"), definition(index))).collect::<Value>()})
    };
    assert_eq!(change(&schema("integer"), &schema("number"), &[]).rules(), [""; 0]);
    assert_eq!(change(&schema("number"), &schema("integer"), &[]).rules(), ["error json/type-changed"]);
}

#[test]
fn very_many_properties_values_and_branches_are_routine() {
    let schema = |name: &str, first: usize| {
        let properties: Value = (0..MANY).map(|index| (format!("p{index}"), json!({"type": name}))).collect();
        let branches: Value = (first..MANY).map(|index| json!({"const": index})).collect();
        closed(
            json!({"a": closed(properties), "b": {"enum": (first..MANY).collect::<Vec<_>>()}, "c": {"anyOf": branches}}),
        )
    };
    assert_eq!(change(&schema("integer", 1), &schema("number", 0), &[]).rules(), [""; 0]);
    assert_eq!(
        change(&schema("integer", 0), &schema("number", 1), &[]).rules(),
        ["error json/enum-value-removed", "error json/alternative-removed"]
    );
}
