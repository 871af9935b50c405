//! `map`, and the picture in the Markdown report.

use super::{consumer, edit, error};
use crate::support::Scratch;

const ORDER: &str = r#"{"type": "record", "name": "Order", "fields": [
  {"name": "id", "type": "string"}, {"name": "total", "type": "Money"}, {"name": "tags", "type": {"type": "array", "items": "string"}}]}"#;
const MONEY: &str = r#"{"type": "record", "name": "Money", "fields": [{"name": "cents", "type": "long"}]}"#;
const REFUND: &str = r#"{"type": "record", "name": "Refund", "fields": [{"name": "paid", "type": "Money"}]}"#;

fn shop(billing: &str) -> Scratch {
    let config = consumer(billing, "reads = [\"id\", \"total.cents\"]") + &consumer("search", "pact = \"search.json\"");
    Scratch::repo_with(&[
        ("orders-value.avsc", ORDER),
        ("money.avsc", MONEY),
        ("refund.avsc", REFUND),
        ("search.json", include_str!("pacts/search-v4.json")),
        ("schemaward.toml", &config),
    ])
}

#[test]
fn it_draws_producers_topics_subjects_shared_types_and_consumers() {
    let expected = r#"flowchart LR
  n0["orders-value"]
  n1[("orders")]
  n2["refund"]
  n3{{"money.avsc"}}
  n4(["billing"])
  n5(["orders"])
  n6(["search"])
  n1 -->|"carries"| n0
  n3 -.->|"used by"| n0
  n3 -.->|"used by"| n2
  n0 -->|"reads id, total.cents"| n4
  n5 -->|"sends"| n1
  n0 -->|"reads id, tags"| n6
"#;
    assert_eq!(shop("billing").run(&["map"]).stdout, expected);
}

#[test]
fn it_can_be_cut_down_to_a_subject_or_a_field() {
    let repo = shop("billing");
    let names = |args: &[&str]| {
        let nodes = repo.report(args).json()["nodes"].as_array().unwrap().clone();
        nodes
            .iter()
            .map(|node| node["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(names(&["map", "refund"]), ["refund", "money.avsc"]);
    assert_eq!(
        names(&["map", "--field", "total.cents"]),
        ["orders-value", "orders", "money.avsc", "billing", "orders"]
    );
    assert_eq!(names(&["map", "money.avsc"]), names(&["map"]));
    assert_eq!(repo.run(&["map", "refund", "--field", "id"]).code, 2);
    assert!(
        error(&edit(&repo, "schemaward.toml", &[("search.json", "gone.json")]).report(&["map"]))
            .starts_with("schemaward.toml:8: ")
    );
}

#[test]
fn names_stay_text() {
    let repo = shop(r#"a\"]; <b>`x` %%{init}\\N &amp;\n"#);
    let line = |format| {
        repo.run(&["map", "--output", format])
            .stdout
            .lines()
            .find(|line| line.starts_with("  n4"))
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        line("mermaid"),
        "  n4([\"a#34;#93;#59; #60;b#62;#96;x#96; #37;#37;#123;init#125;#92;N #38;amp#59;\u{FFFD}\"])"
    );
    assert_eq!(line("dot"), "  n4 [label=\"a\\\"]; <b>`x` %%{init}\\\\N &#38;amp;\u{FFFD}\", shape=ellipse];");
}

#[test]
fn the_markdown_report_of_a_break_shows_who_is_hit() {
    let repo = shop("billing");
    let markdown = |repo: &Scratch| repo.run(&["check", "--output", "markdown"]).stdout;
    let picture = r#"```mermaid
flowchart LR
  n0["orders-value"]
  n1(["billing"])
  n2(["search"])
  n0 ==>|"breaks total.cents"| n1
  n0 -.->|"not affected"| n2
  style n1 stroke:#cf222e,stroke-width:3px
```
"#;
    assert!(!markdown(edit(&repo, "money.avsc", &[("\"long\"", "\"long\", \"default\": 0")])).contains("mermaid"));
    let report = markdown(edit(&repo, "money.avsc", &[("\"long\"", "\"double\"")]));
    assert!(report.contains(picture), "{report}");
}
