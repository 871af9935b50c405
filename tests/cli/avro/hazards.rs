use serde_json::{Value, json};

use super::{holding, judge, order, said};

const ID: &str = r#"{"name": "id", "type": "int"}"#;
const AMOUNT: &str = r#"{"name": "amount", "type": "long"}"#;

fn logical(base: &str, name: &str) -> String {
    format!(r#"{{"type": "{base}", "logicalType": "{name}"}}"#)
}

fn decimal(precision: u32, scale: u32) -> String {
    format!(r#"{{"type": "bytes", "logicalType": "decimal", "precision": {precision}, "scale": {scale}}}"#)
}

/// The only finding's rule, what is written, and what is read, which is null where the read fails.
fn harm(old: &str, new: &str) -> Value {
    let run = judge(old, new, "BACKWARD");
    let findings = run.raw_findings();
    assert_eq!((run.code, findings.len()), (0, 1), "{}", run.stdout);
    json!([findings[0]["rule"], findings[0]["witness"]["value"], findings[0]["witness"]["read_as"]])
}

#[test]
fn a_changed_meaning_is_shown_as_java_reads_it() {
    let (millis, micros) = (logical("long", "timestamp-millis"), logical("long", "timestamp-micros"));
    let cases = [
        (decimal(10, 2), decimal(10, 4), "123.45", "1.2345"),
        (r#""string""#.to_owned(), decimal(20, 2), "12.50", "2112952865.76"),
        (decimal(10, 2), r#""string""#.to_owned(), "123.45", "09"),
        (millis.clone(), micros, "2025-01-01T00:00:00Z", "1970-01-21T02:08:09.600000Z"),
        (logical("int", "date"), millis.clone(), "2025-01-01", "1970-01-01T00:00:20.089Z"),
        (logical("int", "time-millis"), logical("long", "time-micros"), "12:00:00", "00:00:43.200000"),
        (millis, logical("long", "local-timestamp-millis"), "2025-01-01T00:00:00Z", "2025-01-01T00:00:00"),
    ];
    for (old, new, written, read) in cases {
        let expected = json!(["avro/logical-type-changed", {"f": written}, {"f": read}]);
        assert_eq!(harm(&holding(&old), &holding(&new)), expected);
    }
    assert_eq!(
        harm(&holding(r#""string""#), &holding(&logical("string", "uuid"))),
        json!(["avro/logical-type-changed", {"f": "A1001"}, null])
    );
}

#[test]
fn hazards_are_found_at_any_depth() {
    let nested =
        |leaf| holding(&format!(r#"["null", {{"type": "map", "values": {{"type": "array", "items": {leaf}}}}}]"#));
    assert_eq!(
        harm(&nested(r#""int""#), &nested(r#"["float", "long"]"#)),
        json!(["avro/lossy-promotion", {"f": {"key": [16_777_217]}}, {"f": {"key": [16_777_216.0]}}])
    );
}

#[test]
fn harmless_changes_stay_quiet() {
    let cases = [
        (decimal(10, 2), decimal(3, 2)),
        (r#""long""#.to_owned(), r#"["float", "long"]"#.to_owned()),
        (r#""int""#.to_owned(), r#""double""#.to_owned()),
        (r#""long""#.to_owned(), logical("long", "timestamp-millis")),
        (logical("string", "uuid"), r#""string""#.to_owned()),
    ];
    for (old, new) in cases {
        assert_eq!(said(&judge(&holding(&old), &holding(&new), "BACKWARD")), [""; 0], "{old} to {new}");
    }
}

#[test]
fn a_deleted_field_warns_backward_and_fails_forward() {
    let (old, new) = (order(&[ID, AMOUNT]), order(&[ID]));
    assert_eq!(
        said(&judge(&old, &new, "BACKWARD")),
        ["reader-missing-writer-field: reader missing writer field `amount`"]
    );
    assert_eq!(harm(&old, &new), json!(["avro/reader-missing-writer-field", {"id": 1, "amount": 2599}, {"id": 1}]));
    assert_eq!(judge(&old, &new, "FORWARD").rules(), ["error avro/writer-missing-reader-field"]);
    assert_eq!(said(&judge(&new, &old, "FORWARD")), [""; 0]);
    let optional = order(&[ID, r#"{"name": "amount", "type": "long", "default": 0}"#]);
    assert_eq!(said(&judge(&optional, &new, "FULL")), [""; 0]);
}

#[test]
fn a_rename_needs_its_alias() {
    let renamed = |more| order(&[&format!(r#"{{"name": "total", "type": "long", "default": 0{more}}}"#)]);
    assert_eq!(
        harm(&order(&[AMOUNT]), &renamed("")),
        json!(["avro/reader-missing-writer-field", {"amount": 2599}, {"total": 0}])
    );
    assert_eq!(
        harm(&renamed("").replace("total", "amount"), &renamed("")),
        json!(["avro/field-renamed-without-alias", {"amount": 2599}, {"total": 0}])
    );
    assert_eq!(said(&judge(&order(&[AMOUNT]), &renamed(r#", "aliases": ["amount"]"#), "BACKWARD")), [""; 0]);
    let claimed = order(&[AMOUNT, r#"{"name": "total", "type": "long", "aliases": ["amount"]}"#]);
    assert_eq!(harm(&order(&[AMOUNT]), &claimed), json!(["avro/field-alias-misapplied", {"amount": 1}, null]));
}

#[test]
fn where_many_fields_come_and_go_a_rename_needs_a_like_name_or_doc() {
    let version = |fields: [(&str, &str); 5]| {
        let fields =
            fields.map(|(name, doc)| format!(r#"{{"name": "{name}", "type": "int", "default": 0, "doc": "{doc}"}}"#));
        order(&fields.each_ref().map(String::as_str))
    };
    let old = version([("q", ""), ("weight", ""), ("arc", "Days seen."), ("epoch", ""), ("orderId", "")]);
    let new = version([("submitted", ""), ("weight_kg", ""), ("span", "Days seen."), ("order_id", ""), ("flags", "")]);
    let renames = [("weight_kg", "weight"), ("span", "arc"), ("order_id", "orderId")].map(|(new, old)| {
        format!("field-renamed-without-alias: reader field `{new}` takes its default in place of writer field `{old}`")
    });
    assert_eq!(said(&judge(&old, &new, "BACKWARD")), renames);
}

#[test]
fn only_a_removed_symbol_warns_of_the_enum_default() {
    let status =
        |symbols| holding(&format!(r#"{{"type": "enum", "name": "E", "symbols": [{symbols}], "default": "A"}}"#));
    let (short, long) = (status(r#""A""#), status(r#""A", "C""#));
    assert_eq!(harm(&long, &short), json!(["avro/enum-symbol-read-as-default", {"f": "C"}, {"f": "A"}]));
    assert_eq!(said(&judge(&short, &long, "FULL")), [""; 0]);
}

#[test]
fn a_moved_namespace_is_one_finding() {
    let inner = holding(r#"{"type": "enum", "name": "E", "symbols": ["A"]}"#);
    let [old, new] = ["shop.Order", "sales.Order"].map(|name| inner.replace("Order", name));
    assert_eq!(harm(&old, &new), json!(["avro/namespace-changed", {"f": "A"}, null]));
}

#[test]
fn a_new_default_that_does_not_fit_is_one_finding_and_an_old_one_none() {
    let discount = format!(r#"{{"name": "discount", "type": {}, "default": "0.00"}}"#, decimal(9, 2));
    assert_eq!(
        harm(&order(&[ID]), &order(&[ID, &discount])),
        json!(["avro/default-does-not-fit", {"id": 1}, {"id": 1, "discount": "8083333.60"}])
    );
    assert_eq!(said(&judge(&order(&[ID, &discount]), &order(&[&discount, ID]), "FULL")), [""; 0]);
}

#[test]
fn a_renamed_record_does_not_bring_back_the_lints_of_its_untouched_fields() {
    let misplaced =
        |name| format!(r#"{{"name": "{name}", "type": "long", "logicalType": "timestamp-millis", "default": 0}}"#);
    let renamed =
        order(&[&misplaced("at"), &misplaced("until")]).replace(r#""Order""#, r#""Sale", "aliases": ["Order"]"#);
    assert_eq!(
        said(&judge(&order(&[&misplaced("at")]), &renamed, "BACKWARD")),
        [
            "misplaced-logical-type: `logicalType` beside the name of `until` is ignored, so the field stays a plain `long`"
        ]
    );
}
