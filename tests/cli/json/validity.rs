use serde_json::{Value, json};

use super::{change, messages, modern, open};
use crate::support::compare;

fn refusals(schema: &Value) -> Vec<String> {
    messages(&change(&json!({}), schema, &["--mode", "NONE"]))
}

#[test]
fn each_loader_refuses_its_own_mistakes() {
    let tuple = json!({"items": [{}]});
    assert_eq!(refusals(&tuple), [""; 0]);
    assert_eq!(
        refusals(&modern(tuple)),
        ["json/invalid-keyword: `items` must be one schema in draft 2020-12, not an array"]
    );
    let fraction = json!({"maxLength": 10.5});
    assert_eq!(refusals(&fraction), ["json/invalid-keyword: `maxLength` must be a whole number, not 10.5"]);
    assert_eq!(refusals(&modern(fraction)), [""; 0]);
    let unused = json!({"definitions": {"a": {"type": "text"}}});
    assert_eq!(refusals(&unused), [""; 0]);
    assert_eq!(refusals(&modern(unused)), ["json/invalid-keyword: unknown type `text`"]);
    assert_eq!(refusals(&json!({"$id": "my order"})), ["json/invalid-keyword: `$id` is not a URI"]);
    assert_eq!(
        refusals(&modern(json!({"$dynamicAnchor": "t", "items": {"$dynamicRef": "#t"}}))),
        ["json/invalid-keyword: the registry cannot load a recursive `$dynamicRef`"]
    );
}

#[test]
fn patterns_are_held_to_javas_syntax() {
    let valid = r"^[a-z]+$ a{2,} a*+ (?<n>a)\k<n> (?i)a (?<!a)b []a] [\w-.] [a-] [a-z&&[^b]] \p{L} \Q(\E } \x{1F600}";
    let invalid = r"( ) [a a{2,1} {name} a{,3} *a a** (?P<n>a) (?<a_b>a) [z-a] [a-\d] [[] [^] \y \p{Letter} \u{61} \";
    let properties = valid
        .split(' ')
        .chain(invalid.split(' '))
        .map(|pattern| (pattern, json!({"pattern": pattern})));
    let refused = |pattern| format!("json/invalid-pattern: the registry cannot compile the pattern `{pattern}`");
    assert_eq!(refusals(&open(properties.collect())), invalid.split(' ').map(refused).collect::<Vec<_>>());
}

#[test]
fn yaml_errors_point_into_the_yaml_file() {
    let findings = |text| compare("a.YAML", &["{}", text], &[]).findings();
    assert_eq!(
        findings("# ünïcödé €\ntitle: \"größe\"\ndescription: |\n  日本語\nproperties:\n  a:\n    type: strng\n"),
        ["v2/a.YAML:7 error json/invalid-keyword: unknown type `strng`"]
    );
    assert_eq!(
        findings("type: object\n---\ntype: string\n"),
        ["v2/a.YAML:3 error json/invalid-syntax: a schema file holds one YAML document only"]
    );
}

#[test]
fn yaml_aliases_and_merges_are_expanded() {
    let spelt = "properties:\n  a: {type: string, maxLength: 16}\n  b: {type: string, maxLength: 8}\n";
    let merged = "properties:\n  a: &text {type: string, maxLength: 0x10}\n  b:\n    maxLength: 8\n    <<: *text\n";
    assert_eq!(messages(&compare("a.yml", &[spelt, merged], &["--mode", "FULL"])), [""; 0]);
}
