//! What a reviewer reads: the summary, the rollout advice, and edits that repeat.

use super::*;

fn last_line(repo: &Scratch, args: &[&str]) -> String {
    repo.run(args).stdout.lines().last().unwrap().to_owned()
}

#[test]
fn the_summary_counts_what_became_of_each_schema() {
    let repo =
        Scratch::repo_with(&[("order.avsc", &order(&["id:int"])), ("user.avsc", &record("User", &["name:string"]))]);
    let base = repo.git(&["rev-parse", "--short=7", "HEAD"]);
    repo.write("order.avsc", order(&["id:long"]))
        .write("cart.avsc", record("Cart", &["items:long"]))
        .write("broken.avsc", "{")
        .remove("user.avsc");
    assert_eq!(
        last_line(&repo, &["check"]),
        format!("failed: 1 error, 1 warning; 1 subject compared against main ({base}), 1 invalid, 1 new, 1 retired")
    );
}

#[test]
fn the_summary_names_version_files_where_they_were_the_baseline() {
    let config = "[[subjects]]\nfiles = \"order/v{version}.avsc\"\n";
    let repo = Scratch::repo_with(&[("schemaward.toml", config), ("order/v1.avsc", &order(&["id:int"]))]);
    repo.write("order/v2.avsc", order(&["id:long"]));
    assert_eq!(last_line(&repo, &["check"]), "passed: 1 subject compared against its earlier version files");
}

#[test]
fn rollout_advice_agrees_with_the_verdict() {
    let advice = |repo: &Scratch, mode: &str| {
        let shown = repo.run(&["diff", "--mode", mode]).stdout;
        shown
            .lines()
            .find_map(|line| line.strip_prefix("  rollout: "))
            .unwrap()
            .to_owned()
    };
    let (repo, _) = order_history(&[&["id:int"], &["id:long"]]);
    repo.write("order.avsc", order(&["id:long", "a:long=0"]));
    assert_eq!(advice(&repo, "BACKWARD"), "upgrade in either order");
    assert_eq!(advice(&repo, "BACKWARD_TRANSITIVE"), "upgrade consumers first");
    assert_eq!(advice(&repo, "FULL_TRANSITIVE"), "it conflicts with older versions, which may still be in use");
    repo.write("order.avsc", order(&["id:int"]));
    assert_eq!(advice(&repo, "FORWARD"), "upgrade producers first");
    assert_eq!(advice(&repo, "BACKWARD"), "it would pass FORWARD, where producers upgrade first");
    repo.write("order.avsc", order(&["id:string"]));
    assert_eq!(advice(&repo, "FULL"), "no safe order; use a new subject");
    assert_eq!(advice(&repo, "NONE"), "this mode refuses nothing, and no upgrade order is safe");
}

#[test]
fn one_edit_in_many_files_is_drawn_once_and_annotated_in_each() {
    let repo = Scratch::repo();
    let write_all = |fields: &[&str]| {
        for number in 0..6 {
            repo.write(&format!("e{number}.avsc"), record(&format!("E{number}"), fields));
        }
    };
    write_all(&["id:string"]);
    repo.commit();
    write_all(&["id:string", "zone:string"]);
    let shown = repo.run(&["check"]).stdout;
    assert_eq!(shown.matches("error[").count(), 1);
    assert!(shown.contains("  also: likewise in 5 more places: e1.avsc:3, e2.avsc:3, e3.avsc:3, …\n"), "{shown}");
    assert!(shown.contains("\nfailed: 6 errors;"), "{shown}");
    assert_eq!(repo.run(&["check", "--output", "github"]).stdout.matches("::error ").count(), 6);
    assert_eq!(repo.run(&["check", "--fix"]).code, 0);
}

#[test]
fn dependants_are_named_by_path_and_not_called_edited() {
    let size = |fields: &str| format!("syntax = \"proto3\";\nmessage Size {{ {fields} }}\n");
    let event =
        |name: &str| format!("syntax = \"proto3\";\nimport \"size.proto\";\nmessage {name} {{ Size size = 1; }}\n");
    let repo = Scratch::repo_with(&[
        ("size.proto", &size("int32 cm = 1;")),
        ("parcel/events.proto", &event("Parcel")),
        ("truck/events.proto", &event("Truck")),
    ]);
    let shown = repo.write("size.proto", size("string cm = 1;")).run(&["check"]).stdout;
    assert!(shown.contains("this also affects parcel/events.proto, truck/events.proto\n"), "{shown}");
    let shown = repo
        .write("size.proto", size("int32 cm = 1;") + "message Weight {}\n")
        .run(&["diff"])
        .stdout;
    assert_eq!(shown.matches("  - not edited; it refers to changes in `size.proto`\n").count(), 2, "{shown}");
}

#[test]
fn markdown_lists_errors_then_waived_breaks_then_every_change() {
    let repo = order_repo();
    break_order(&repo).run(&["accept", "--reason", "Intended"]);
    repo.write("order.avsc", order(&["id:long", "total:long", "courier:string=\"\""]));
    for (command, title) in [("check", "## Schema check failed"), ("diff", "## Schema changes")] {
        let page = repo.run(&[command, "--output", "markdown"]).stdout;
        let headings: Vec<&str> = page.lines().filter(|line| line.starts_with('#')).collect();
        let error = "### error: writer missing reader field `total`, which has no default";
        assert_eq!(headings, [title, error, "### Waived breaks", "### What changed"]);
        let changes = page.split("### What changed").nth(1).unwrap();
        assert_eq!(changes.lines().filter(|line| line.starts_with("- ")).count(), 3, "{page}");
        assert!(changes.contains("courier"), "{page}");
    }
}

#[test]
fn any_new_version_of_a_key_schema_is_a_hazard() {
    let repo = Scratch::repo_with(&[("orders-key.avsc", &order(&["id:string"]))]);
    repo.write("orders-key.avsc", order(&["id:string"]).replace("\n  ", "\n    "));
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
    repo.write("orders-key.avsc", order(&["id:string", "zone:string=\"\""]));
    assert_eq!(repo.report(&["check"]).rules(), ["warning schema/key-changed"]);
    assert_eq!(repo.report(&["check", "--profile", "wire"]).rules(), NOTHING);
    assert_eq!(repo.write("schemaward.toml", "role = \"value\"\n").report(&["check"]).rules(), NOTHING);
}

#[test]
fn no_name_becomes_a_command_of_the_ci_runner() {
    let schema = |kind: &str| {
        format!(r###"{{"type": "object", "properties": {{"##vso[a] ##teamcity[b] ##[c]": {{"type": "{kind}"}}}}}}"###)
    };
    let repo = Scratch::repo_with(&[("order.schema.json", &schema("string"))]);
    repo.write("order.schema.json", schema("integer"));
    for format in ["human", "json", "github", "markdown"] {
        let run = repo.run(&["check", "--output", format]);
        let is_defused = ["##vso[", "##teamcity[", "##["]
            .iter()
            .all(|command| !run.stdout.contains(command));
        assert!(run.code == 1 && run.stdout.contains("##vso") && is_defused, "{}", run.stdout);
    }
}

#[test]
fn many_faults_of_one_file_with_one_cure_are_drawn_once() {
    let property = |name| format!(r#""{name}": {{"$ref": "file://order.schema.json#/definitions/{name}"}}"#);
    let names = ["a", "b", "c", "d", "e"];
    let definitions = names.map(|name| format!(r#""{name}": {{"type": "string"}}"#)).join(", ");
    let properties = names.map(property).join(",\n");
    let schema = format!(r#"{{"type": "object", "properties": {{{properties}}}, "definitions": {{{definitions}}}}}"#);
    let shown = order_repo().write("order.schema.json", schema).run(&["check"]).stdout;
    assert_eq!(shown.matches("error[").count(), 1, "{shown}");
    assert!(shown.contains("  also: likewise in 4 more places: ") && shown.contains("failed: 5 errors;"), "{shown}");
}

#[test]
fn a_fix_that_ends_several_findings_is_drawn_once() {
    let proto = |fields: &str| format!("syntax = \"proto3\";\nmessage M {{\n{fields}}}\n");
    let repo = Scratch::repo_with(&[("m.proto", &proto("bool gone = 1;\nstring a = 2;\ndouble b = 3;\n"))]);
    let shown = repo
        .write("m.proto", proto("string a = 1;\ndouble b = 2;\n"))
        .run(&["check"])
        .stdout;
    assert_eq!(
        (shown.matches("+ double b = 3;").count(), shown.matches("  fix: the same as above\n").count()),
        (1, 1),
        "{shown}"
    );
}

#[test]
fn the_removal_of_many_subjects_is_drawn_once() {
    let repo = Scratch::repo();
    for number in 0..11 {
        repo.write(&format!("e{number}.avsc"), record(&format!("E{number}"), &["id:string"]));
    }
    repo.commit();
    for number in 1..11 {
        repo.remove(&format!("e{number}.avsc"));
    }
    let shown = repo.run(&["check"]).stdout;
    assert_eq!(shown.matches("warning[").count(), 1, "{shown}");
    assert!(shown.contains("also: likewise in 9 more places") && shown.contains("passed: 10 warnings;"), "{shown}");
}
