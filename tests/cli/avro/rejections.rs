use serde_json::json;

use super::{holding, judge, order, said};

const ID: &str = r#"{"name": "id", "type": "string"}"#;

#[test]
fn a_new_field_needs_a_default() {
    let run = judge(&order(&[ID]), &order(&[ID, r#"{"name": "currency", "type": "string"}"#]), "BACKWARD");
    assert_eq!(
        run.findings(),
        [
            "v2/order.avsc:3 error avro/writer-missing-reader-field: writer missing reader field `currency`, which has no default"
        ]
    );
    let finding = &run.raw_findings()[0];
    assert_eq!(finding["registry_codes"], json!(["READER_FIELD_MISSING_DEFAULT_VALUE"]));
    let witness = &finding["witness"];
    assert_eq!(
        ["effect", "type", "value", "base64", "confirmed_by"].map(|key| witness[key].clone()),
        [json!("rejected"), json!("Order"), json!({"id": "a"}), json!("AmE="), json!("apache-avro")]
    );
    let with_default = order(&[ID, r#"{"name": "currency", "type": "string", "default": "EUR"}"#]);
    assert_eq!(said(&judge(&order(&[ID]), &with_default, "FULL")), [""; 0]);
}

#[test]
fn every_problem_is_reported() {
    let fields = |amount, symbols, size| {
        order(&[
            &format!(r#"{{"name": "amount", "type": {{"type": "array", "items": "{amount}"}}}}"#),
            &format!(r#"{{"name": "status", "type": {{"type": "enum", "name": "Status", "symbols": [{symbols}]}}}}"#),
            &format!(r#"{{"name": "hash", "type": {{"type": "fixed", "name": "Hash", "size": {size}}}}}"#),
        ])
    };
    assert_eq!(
        said(&judge(&fields("long", r#""OPEN", "REFUNDED""#, 2), &fields("int", r#""OPEN""#, 4), "BACKWARD")),
        [
            "type-mismatch: reader type `int` cannot read writer type `long` at `Order.amount[]`",
            "reader-missing-enum-symbol: reader missing writer enum symbol `REFUNDED`",
            "fixed-size-mismatch: reader fixed `Hash` of size 4 cannot read writer size 2",
        ]
    );
}

#[test]
fn a_type_used_in_many_places_is_reported_once_with_every_code() {
    let version = |units| {
        let money =
            format!(r#"{{"type": "record", "name": "Money", "fields": [{{"name": "units", "type": "{units}"}}]}}"#);
        order(&[&format!(r#"{{"name": "total", "type": {money}}}"#), r#"{"name": "tip", "type": ["null", "Money"]}"#])
    };
    let run = judge(&version("long"), &version("int"), "BACKWARD");
    assert_eq!(said(&run), ["type-mismatch: reader type `int` cannot read writer type `long` at `Money.units`"]);
    assert_eq!(run.raw_findings()[0]["registry_codes"], json!(["MISSING_UNION_BRANCH", "TYPE_MISMATCH"]));
}

#[test]
fn union_changes_name_the_branch() {
    let changed = |old, new| said(&judge(&holding(old), &holding(new), "BACKWARD"));
    assert_eq!(
        changed(r#"["null", "string", "long"]"#, r#"["null", "string"]"#),
        ["reader-missing-union-branch: reader missing writer union branch `long` at `Order.f`"]
    );
    assert_eq!(
        changed(r#"["null", "string"]"#, r#""string""#),
        ["type-mismatch: reader type `string` cannot read writer type `null` at `Order.f`"]
    );
    assert_eq!(changed(r#""int""#, r#"["null", "long"]"#), [""; 0]);
}

#[test]
fn a_record_replaced_by_another_is_one_finding() {
    let record = |name, field| {
        holding(&format!(r#"{{"type": "record", "name": "{name}", "fields": [{{"name": "{field}", "type": "int"}}]}}"#))
    };
    let run = judge(&record("Card", "number"), &record("Bank", "iban"), "BACKWARD");
    assert_eq!(
        said(&run),
        ["name-mismatch: reader record `Bank` cannot read writer record `Card`, whose name differs"]
    );
    assert_eq!(run.raw_findings()[0]["registry_codes"], json!(["NAME_MISMATCH", "READER_FIELD_MISSING_DEFAULT_VALUE"]));
}

#[test]
fn several_matches_fail_even_in_a_branch_that_is_only_tried() {
    let item = r#"{"type": "record", "name": "Item", "fields": [{"name": "a", "type": "int"}]}"#;
    let other = r#"{"type": "record", "name": "Other", "fields": [{"name": "a", "type": "int", "aliases": ["a"]}]}"#;
    assert_eq!(
        said(&judge(&holding(item), &holding(&format!("[{other}, {item}]")), "BACKWARD")),
        ["ambiguous-field-alias: reader field `a` matches writer field `a` twice, by its name and by an alias"]
    );
    assert_eq!(said(&judge(&holding(item), &holding(&format!("[{item}, {other}]")), "BACKWARD")), [""; 0]);
}

#[test]
fn a_break_that_no_message_reaches_has_no_witness() {
    let run = judge(&holding(r#"{"type": "enum", "name": "E", "symbols": []}"#), &holding(r#""int""#), "BACKWARD");
    assert_eq!(run.rules(), ["error avro/type-mismatch"]);
    assert!(run.raw_findings()[0]["witness"].is_null());
}

#[test]
fn an_alias_is_advised_only_for_a_branch_that_has_a_name() {
    let field = |branch: &str| order(&[&format!(r#"{{"name": "tag", "type": ["null", {branch}]}}"#)]);
    for (old, is_advised) in [(r#""string""#, false), (r#"{"type": "fixed", "name": "Tag", "size": 2}"#, true)] {
        let run = judge(&field(old), &field(r#""int""#), "BACKWARD");
        assert_eq!(run.raw_findings()[0]["help"].as_str().unwrap().contains("alias"), is_advised, "{old}");
    }
}
