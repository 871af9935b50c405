//! Message pacts that pact-python wrote, against a subject in each format.

use super::{AVRO, JSON, PROTO, breaks, check, consumer, edit, edited, error};
use crate::support::Scratch;

const V3: [&str; 2] = [include_str!("pacts/billing-v3.json"), include_str!("pacts/search-v3.json")];
const V4: [&str; 2] = [include_str!("pacts/billing-v4.json"), include_str!("pacts/search-v4.json")];

fn repo(file: &str, schema: &str, [billing, search]: [&str; 2]) -> Scratch {
    let config = consumer("billing", "pact = \"billing.json\"") + &consumer("search", "pact = \"search.json\"");
    let repo = Scratch::repo_with(&[(file, schema)]);
    repo.write_all(&[("schemaward.toml", &config), ("billing.json", billing), ("search.json", search)]);
    assert_eq!(check(&repo).findings(), [""; 0], "a new pact that fits is no break");
    repo.commit();
    repo
}

#[test]
fn a_pact_has_fields_types_and_values() {
    let cases = [
        ("avsc", AVRO, r#""amount", "type": "long""#, r#""total", "type": "long""#, &["billing amount"][..]),
        ("avsc", AVRO, r#""amount", "type": "long""#, r#""amount", "type": "double""#, &["billing amount"]),
        ("avsc", AVRO, r#""amount", "type": "long""#, r#""amount", "type": ["null", "long"]"#, &["billing amount"]),
        ("avsc", AVRO, r#""amount", "type": "long""#, r#""amount", "type": "int""#, &[]),
        ("avsc", AVRO, r#""items": "string""#, r#""items": "long""#, &["search tags"]),
        ("proto", PROTO, "REFUNDED = 1;", "REFUNDED = 1; LOST = 2;", &["billing status"]),
        ("proto", PROTO, "repeated string tags", "string tags", &["search tags"]),
        ("json", JSON, r#""amount", "#, "", &["billing amount"]),
        ("json", JSON, r#""REFUNDED""#, r#""REFUNDED", "PAID_LATE""#, &["billing status"]),
        ("json", JSON, r#""note""#, r#""remark""#, &[]),
    ];
    for (position, (extension, schema, from, to, expected)) in cases.into_iter().enumerate() {
        let file = format!("orders-value.{extension}");
        let repo = repo(&file, schema, [V3, V4][position % 2]);
        assert_eq!(breaks(&check(repo.write(&file, edited(schema, &[(from, to)])))), expected, "{to}");
    }
}

#[test]
fn a_changed_pact_is_judged_and_a_malformed_one_refused() {
    let repo = repo("orders-value.avsc", AVRO, V4);
    let run = check(edit(&repo, "billing.json", &[("\"amount\": 2599,", "\"amount\": 2599, \"tax\": 1,")]));
    assert_eq!(
        run.findings(),
        ["billing.json:9 error consumer/breaks: breaks `billing`, which reads `tax`: the writer has no such field"]
    );
    let run = check(repo.write("billing.json", edited(V4[0], &[("PAID|REFUNDED", "PAID|(")])));
    assert_eq!(error(&run), "billing.json:40: the pact billing.json cannot be used: the regex `PAID|(` cannot be run");
    let run = check(repo.write("billing.json", edited(V4[0], &[("\"encoded\": false", "\"encoded\": \"base64\"")])));
    assert_eq!(
        error(&run),
        "billing.json:14: the pact billing.json cannot be used: a message is encoded, so its fields cannot be seen"
    );
}

#[test]
fn wildcards_maps_and_the_configured_topic_are_read() {
    let schema = r#"{"type": "record", "name": "O", "fields": [{"name": "byShop", "type": {"type": "map", "values":
      {"type": "record", "name": "Sum", "fields": [{"name": "cents", "type": "int"}]}}}]}"#;
    let pact = r#"{"messages": [
      {"contents": {"byShop": {"a": {"cents": 1}}}, "metadata": {"topic": "orders"},
       "matchingRules": {"body": {"$.byShop.*.cents": {"matchers": [{"match": "integer"}]}}}},
      {"contents": {"user": "a"}, "metadata": {"topic": "users"}}]}"#;
    let config = "[[subjects]]\nfiles = \"o.avsc\"\ntopic = \"orders\"\n".to_owned()
        + &consumer("billing", "pact = \"p.json\"").replace("orders-value", "o.avsc");
    let repo = Scratch::repo_with(&[("o.avsc", schema)]);
    assert_eq!(breaks(&check(repo.write("p.json", pact).write("schemaward.toml", config))), [""; 0]);
    repo.commit();
    for change in [("\"int\"", "\"double\""), ("cents", "total")] {
        assert_eq!(breaks(&check(repo.write("o.avsc", edited(schema, &[change])))), ["billing byShop.a.cents"]);
    }
    assert_eq!(
        error(&check(repo.write("p.json", r#"{"messages": [{"contents": "CgFh"}]}"#))),
        "p.json:1: the pact of `billing` has a string for a message, so its fields cannot be seen"
    );
}
