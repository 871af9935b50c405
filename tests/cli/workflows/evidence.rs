//! Fixes across findings and files, the limit on proof, and `diff`.

use super::*;

#[test]
fn fix_mends_every_finding_and_says_what_it_invented() {
    let repo = order_repo();
    let run = repo
        .write("order.avsc", order(&["id:string", "a:string", "b:long"]))
        .report(&["check", "--fix"]);
    assert_eq!((run.code, run.rules()), (0, vec![]));
    assert_eq!(repo.read("order.avsc"), order(&["id:string", "a:string=\"\"", "b:long=0"]));
    let notes = run.json()["notes"].as_array().unwrap().clone();
    assert_eq!(notes.len(), 2);
    assert!(notes[0].as_str().unwrap().starts_with("fixed order.avsc: give `a` a default ("), "{notes:?}");
}

#[test]
fn two_fixes_do_not_take_the_same_field_number() {
    let proto = |kind: &str| format!("syntax = \"proto3\";\nmessage M {{\n  {kind} a = 1;\n  {kind} b = 2;\n}}\n");
    let repo = Scratch::repo_with(&[("m.proto", &proto("string"))]);
    assert_eq!(
        repo.write("m.proto", proto("double"))
            .run(&["check", "--fix", "--unsafe-fixes"])
            .code,
        0
    );
    let fixed = repo.read("m.proto");
    let numbers: Vec<&str> = fixed
        .lines()
        .filter_map(|line| line.trim().strip_prefix("double ")?.split(' ').nth(2))
        .collect();
    assert!(matches!(numbers[..], ["3;", second] if second > "3;"), "{fixed}");
}

#[test]
fn one_fix_of_a_shared_type_mends_its_dependants() {
    let money = |fields: &[&str]| record("Money", fields);
    let holder = |default: &str| order(&[&format!("total:Money={default}")]);
    let repo =
        Scratch::repo_with(&[("money.avsc", &money(&["cents:long"])), ("order.avsc", &holder(r#"{"cents": 0}"#))]);
    repo.write("money.avsc", money(&["cents:long", "unit:string"]))
        .write("order.avsc", holder(r#"{"cents": 0, "unit": "EUR"}"#));
    assert_eq!(repo.run(&["check", "--fix"]).code, 0);
    assert_eq!(repo.report(&["check"]).statuses(), ["money.avsc: compatible", "order.avsc: compatible"]);
}

#[test]
fn many_findings_are_complete_in_json_and_summed_up_for_people() {
    let fields: Vec<String> = (0..300).map(|number| format!("f{number}:long")).collect();
    let repo = order_repo();
    repo.write(
        "order.avsc",
        order(
            &["id:string"]
                .into_iter()
                .chain(fields.iter().map(String::as_str))
                .collect::<Vec<_>>(),
        ),
    );
    let run = repo.report(&["check"]);
    let findings = run.raw_findings();
    assert_eq!((findings.len(), findings.iter().filter(|found| found["witness"].is_object()).count()), (300, 50));
    assert_eq!(run.json()["notes"][0], "witnesses and fixes were sought for the first 50 findings only");
    let shown = repo.run(&["check"]).stdout;
    assert!(shown.contains("     200 error[avro/writer-missing-reader-field]\n"), "{shown}");
}

#[test]
fn diff_gives_each_change_its_modes_and_the_rollout_order() {
    let (repo, commits) = order_history(&[&["id:int"]]);
    let run = repo.write("order.avsc", order(&["id:long"])).run(&["diff", "--mode", "FULL"]);
    let lines: Vec<&str> = run.stdout.lines().collect();
    assert_eq!((run.code, lines[0]), (0, "subject order (order.avsc): incompatible under FULL"));
    assert!(lines[1].starts_with("  - ") && lines[1].contains("long"), "{lines:?}");
    let rest = [
        "  passes: BACKWARD, BACKWARD_TRANSITIVE, NONE",
        "  fails: FORWARD, FORWARD_TRANSITIVE, FULL, FULL_TRANSITIVE",
        "  rollout: it would pass BACKWARD, where consumers upgrade first",
        "",
        &format!("1 subject changed against main ({})", commits[0]),
    ];
    assert_eq!(lines[2..], rest);
    let checked = format!(
        "rollout: upgrade consumers first (order.avsc)\npassed: 1 subject compared against main ({})\n",
        commits[0]
    );
    assert_eq!(repo.run(&["check"]).stdout, checked);
}

#[test]
fn a_long_witness_is_cut_down_to_the_value_that_breaks() {
    let schema = |last: &str| {
        let mut fields: Vec<String> = (0..30).map(|number| format!("field_{number}:long")).collect();
        fields.insert(20, format!("total:{last}"));
        order(&fields.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let repo = Scratch::repo_with(&[("order.avsc", &schema("string"))]);
    let shown = repo.write("order.avsc", schema("long")).run(&["check"]).stdout;
    assert!(shown.contains("  witness: the writer sends {…,\"total\":\"A1001\",…}\n"), "{shown}");
    let whole = &repo.report(&["check"]).raw_findings()[0]["witness"]["value"];
    assert_eq!(whole.as_object().unwrap().len(), 31);
}

#[test]
fn no_rollout_order_is_called_safe_beside_a_hazard() {
    let proto = |kind: &str| format!("syntax = \"proto3\";\nmessage M {{\n  {kind} a = 1;\n}}\n");
    let repo = Scratch::repo_with(&[("m.proto", &proto("int32"))]);
    repo.write("m.proto", proto("uint32"));
    for command in ["check", "diff"] {
        let shown = repo.run(&[command]).stdout;
        assert!(shown.contains(": either order, but settle the hazard first\n"), "{shown}");
    }
    let repo = Scratch::repo_with(&[("order.avsc", &record("a.Order", &["id:int"]))]);
    let shown = repo.write("order.avsc", record("b.Order", &["id:long"])).run(&["check"]).stdout;
    assert!(shown.contains(": upgrade consumers first, once the hazard is settled\n"), "{shown}");
}
