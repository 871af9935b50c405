//! A waiver covers one edit, also where two edits get the same words.

use serde_json::{Value, json};

use super::open;
use crate::support::Scratch;

#[test]
fn a_waiver_covers_no_other_edit_of_the_same_place_and_survives_a_description() {
    let union =
        |last: &str| json!({"anyOf": [{"const": 1}, {"const": 2}, {"const": 3}, {"const": 4}, {"const": last}]});
    let cases = [
        (json!({"not": {"enum": ["a"]}}), json!({"not": {"enum": ["a", "b"]}}), json!({"not": {"enum": ["a", "c"]}})),
        (
            json!({"type": "array"}),
            json!({"type": "array", "items": {"maxLength": 9}}),
            json!({"type": "array", "items": false}),
        ),
        (json!({"type": "string"}), union("a"), union("b")),
    ];
    let schema = |field: &Value, title: &str| open(json!({"id": {"description": title}, "field": field})).to_string();
    for (old, accepted, other) in cases {
        let repo = Scratch::repo_with(&[("order.json", &schema(&old, "Id"))]);
        let check = |field, title| repo.write("order.json", schema(field, title)).run(&["check"]).code;
        assert_eq!(check(&accepted, "Id"), 1);
        assert_eq!(repo.run(&["accept", "--reason", "agreed"]).code, 0);
        assert_eq!((check(&accepted, "The order's id"), check(&other, "Id")), (0, 1), "{accepted}");
    }
}
