//! The text of exported rules, and what is refused. `tests/gate/test_migrations.py` runs them on real engines.

use super::*;

fn export(case: &Case, client: &str) -> Run {
    case.scratch.run(&["migrate", "export", "m.toml", "--for", client])
}

#[test]
fn java_gets_wrapped_unions_and_python_bare_ones() {
    let nullable = json!(["null", "string"]);
    let case = Case::avro(
        &[("id", json!("string")), ("coupon", nullable.clone())],
        &[("id", nullable), ("coupon", json!("string"))],
    );
    case.steps(r#"{ fill = "coupon", value = "" }"#);
    let rule = |client: &str| export(&case, client).json()["migrationRules"][0].clone();
    assert_eq!(
        rule("java")["expr"],
        "{'id': {'string': $.'id'}, 'coupon': ($.'coupon' = null ? '' : $.'coupon'.'string')}"
    );
    assert_eq!(rule("python")["expr"], "{'id': $.'id', 'coupon': ($.'coupon' = null ? '' : $.'coupon')}");
    assert_eq!(["kind", "mode", "type"].map(|key| rule("java")[key].clone()), ["TRANSFORM", "UPGRADE", "JSONATA"]);
}

#[test]
fn what_a_client_would_get_wrong_is_refused() {
    let list = |items: Value| json!({"type": "array", "items": items});
    let date = json!({"type": "int", "logicalType": "date"});
    let cases = [
        (json!("long"), json!("string"), r#"{ convert = "a" }"#, [0, 2]),
        (date.clone(), date, "", [0, 2]),
        (json!("int"), json!("long"), r#"{ scale = "a", by = 1000 }"#, [0, 0]),
        (json!("long"), json!("long"), r#"{ scale = "a", by = 1000 }"#, [2, 2]),
        (json!("string"), json!("int"), r#"{ convert = "a" }"#, [2, 2]),
        (list(json!(["null", "int"])), list(json!(["null", "string"])), r#"{ convert = "a" }"#, [2, 2]),
        (json!("long"), json!("int"), "", [1, 1]),
    ];
    for (old, new, steps, codes) in cases {
        let case = Case::avro(&[("a", old)], &[("a", new)]);
        let runs = ["java", "python"].map(|client| export(case.steps(steps), client));
        assert_eq!(runs.each_ref().map(|run| run.code), codes, "{steps}: {runs:#?}");
        assert!(runs.iter().all(|run| run.stdout.is_empty() == (run.code != 0)));
    }
}
