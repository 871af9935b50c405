use crate::support::{compare, text};

/// The candidate after the fix for its only finding.
fn fixed(name: &str, old: &str, new: &str) -> String {
    let findings = compare(name, &[old, new], &[]).raw_findings();
    assert_eq!(findings.len(), 1, "{findings:#?}");
    let mut edits = findings[0]["fix"]["edits"].as_array().cloned().unwrap_or_default();
    edits.sort_by_key(|edit| edit["start"].as_u64());
    edits.iter().rev().fold(new.to_owned(), |mut fixed, edit| {
        let [start, end] = ["start", "end"].map(|key| edit[key].as_u64().unwrap() as usize);
        fixed.replace_range(start..end, text(&edit["text"]));
        fixed
    })
}

#[test]
fn a_new_property_is_made_optional() {
    let schema = |properties: &str, required: &str| {
        format!(
            r#"{{"properties": {{"id": {{}}{properties}}}, "required": [{required}], "additionalProperties": false}}"#
        )
    };
    let added = r#", "n": {"type": "integer"}"#;
    assert_eq!(fixed("a.json", &schema("", r#""id""#), &schema(added, r#""id", "n""#)), schema(added, r#""id""#));
}

#[test]
fn a_removed_property_comes_back_deprecated_in_the_files_own_layout() {
    let schema = |more: &str| {
        format!(
            "{{\r\n\t\"additionalProperties\": false,\r\n\t\"properties\": {{\r\n\t\t\"id\": {{}}{more}\r\n\t}}\r\n}}"
        )
    };
    assert_eq!(
        fixed("a.json", &schema(",\r\n\t\t\"n\": {\"type\": \"integer\"}"), &schema("")),
        schema(",\r\n\t\t\"n\": {\"type\": \"integer\", \"deprecated\": true}")
    );
}

#[test]
fn a_changed_type_is_listed_beside_the_earlier_one() {
    assert_eq!(
        fixed("a.json", r#"{"type": "integer"}"#, r#"{"type": "string"}"#),
        r#"{"type": ["string", "integer"]}"#
    );
}

#[test]
fn undoing_the_change_is_not_offered() {
    let narrowed = r#"{"enum": ["A"]}"#;
    assert_eq!(fixed("a.json", r#"{"enum": ["A", "B"]}"#, narrowed), narrowed);
    let required = r#"{"properties": {"id": {}}, "required": ["id"]}"#;
    assert_eq!(fixed("a.json", r#"{"properties": {"id": {}}}"#, required), required);
}

#[test]
fn yaml_is_edited_as_yaml() {
    let schema = |more: &str| {
        format!("# Größe\nadditionalProperties: false\nproperties:\n  id:\n    type: 'string' # é\n{more}")
    };
    assert_eq!(
        fixed("a.yaml", &schema("  count:\n    type: integer\n"), &schema("")),
        schema("  count:\n    type: integer\n    deprecated: true\n")
    );
    let values = |rest: &str| format!("enum:\n  - OPEN\n{rest}title: State\n");
    assert_eq!(fixed("a.yml", &values("  - PAID\n"), &values("  - DONE\n")), values("  - DONE\n  - PAID\n"));
    let required = |names: &str, more: &str| format!("required:\n- id\n{names}{}", schema(more));
    let count = "  count: {type: integer}\n";
    assert_eq!(fixed("a.yaml", &required("", ""), &required("- count\n", count)), required("", count));
}

#[test]
fn a_fix_that_passes_and_still_refuses_old_messages_is_not_safe() {
    let safety = |union: &str| {
        let old = format!(r#"{{"{union}": [{{"type": "integer"}}, {{"enum": ["a", null]}}]}}"#);
        let new = format!(r#"{{"{union}": [{{"type": "integer"}}, {{"type": ["object", "null"]}}]}}"#);
        compare("a.json", &[&old, &new], &[]).raw_findings()[0]["fix"]["safety"].clone()
    };
    assert_eq!(safety("anyOf"), "safe");
    // With the old branch back, null matches two branches.
    assert_eq!(safety("oneOf"), "loses-data");
}
