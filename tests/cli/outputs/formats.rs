use serde_json::{Value, json};

use super::{CURRENCY, ID, ORDER, USER, changed_repo, check, items, record};
use crate::support::{Run, Scratch, text};

const FORMATS: [&str; 7] = ["human", "json", "github", "sarif", "junit", "gitlab", "markdown"];

fn lines_with<'a>(run: &'a Run, start: &str) -> Vec<&'a str> {
    run.stdout
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with(start))
        .collect()
}

fn sarif_results(repo: &Scratch) -> Vec<Value> {
    items(&check(repo, "sarif").json()["runs"][0]["results"]).to_vec()
}

#[test]
fn one_run_writes_every_format() {
    let (repo, folder) = (changed_repo(), Scratch::folder());
    let outputs = FORMATS.map(|format| format!("--output={format}={}", folder.path(format).display()));
    assert_eq!(Run::of(repo.command(&["check"]).args(outputs)).code, 1);
    for format in FORMATS {
        let alone = check(&repo, format);
        assert_eq!((alone.code, alone.stdout), (1, folder.read(format)), "{format}");
    }
}

#[test]
fn a_closed_pipe_never_passes_a_failure() {
    let repo = changed_repo();
    for format in FORMATS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(repo.command(&["check", "--output", format]).stdout(writer));
        assert_eq!((run.code, run.stderr.as_str()), (1, ""), "{format}");
    }
}

#[test]
fn a_clean_run_gives_empty_reports() {
    let repo = Scratch::repo_with(&[(ORDER, &record("Order", &[ID]))]);
    assert_eq!(FORMATS.map(|format| check(&repo, format).code), [0; 7]);
    assert_eq!(check(&repo, "gitlab").json(), json!([]));
    assert_eq!(sarif_results(&repo), [Value::Null; 0]);
    assert_eq!(lines_with(&check(&repo, "github"), "::"), [""; 0]);
    assert!(
        check(&repo, "junit")
            .stdout
            .contains(r#"<testsuites name="schemaward" tests="1" failures="0""#)
    );
    assert_eq!(lines_with(&check(&repo, "markdown"), "#"), ["## Schema check passed"]);
}

#[test]
fn github_annotates_paths_from_the_root_of_the_repository() {
    let repo = changed_repo();
    let run = Run::of(repo.command(&["check", "--output", "github"]).current_dir(repo.path("events")));
    let expected = repo.report(&["check"]).raw_findings().into_iter().map(|found| {
        let [level, file, rule, message] = ["severity", "file", "rule", "message"].map(|key| text(&found[key]));
        format!("::{level} file={file},line={},col={},title={rule}::{message}", found["line"], found["column"])
    });
    let annotations = lines_with(&run, "::").into_iter().map(|line| line.split("%0A").next().unwrap());
    assert_eq!(annotations.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
    assert_eq!(lines_with(&run, "failed: 1 error, 1 warning;").len(), 1);
}

#[test]
fn gitlab_has_an_issue_for_each_finding() {
    let issues = check(&changed_repo(), "gitlab").json();
    let brief = |issue: &Value| json!([issue["check_name"], issue["severity"], issue["location"]]);
    assert_eq!(
        items(&issues).iter().map(brief).collect::<Value>(),
        json!([
            ["avro/writer-missing-reader-field", "major", {"path": ORDER, "lines": {"begin": 3}}],
            ["avro/reader-missing-writer-field", "minor", {"path": USER, "lines": {"begin": 1}}],
        ])
    );
    assert_eq!(issues[0]["description"], "writer missing reader field `currency`, which has no default");
}

#[test]
fn junit_fails_a_warning_only_when_warnings_are_denied() {
    let repo = changed_repo();
    let failed_rules = |run: Run| -> Vec<String> {
        lines_with(&run, "<failure")
            .iter()
            .map(|line| line.split('"').nth(1).unwrap().to_owned())
            .collect()
    };
    assert_eq!(failed_rules(check(&repo, "junit")), ["avro/writer-missing-reader-field"]);
    assert_eq!(
        failed_rules(repo.run(&["check", "--deny-warnings", "--output", "junit"])),
        ["avro/writer-missing-reader-field", "avro/reader-missing-writer-field"]
    );
}

#[test]
fn sarif_describes_the_rule_of_each_result() {
    let log = check(&changed_repo(), "sarif").json();
    let rules = items(&log["runs"][0]["tool"]["driver"]["rules"]);
    let ids: Vec<&str> = rules.iter().map(|rule| text(&rule["id"])).collect();
    assert_eq!(ids, ["avro/reader-missing-writer-field", "avro/writer-missing-reader-field"]);
    for rule in rules {
        assert_eq!(text(&rule["help"]["markdown"]).lines().next(), rule["shortDescription"]["text"].as_str());
    }
}

#[test]
fn a_sarif_fix_applies_by_line_and_character() {
    let repo = changed_repo();
    let schema = record("Order", &[ID, r#"{"doc": "€ 💶", "name": "currency", "type": "string"}"#]);
    repo.write(ORDER, &schema);
    let change = &sarif_results(&repo)[0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], ORDER);
    let mut fixed = schema.clone();
    for replacement in items(&change["replacements"]).iter().rev() {
        let offset = |keys: [&str; 2]| {
            let [line, column] = keys.map(|key| replacement["deletedRegion"][key].as_u64().unwrap() as usize - 1);
            let start: usize = schema.split_inclusive('\n').take(line).map(str::len).sum();
            start + schema[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
        };
        let range = offset(["startLine", "startColumn"])..offset(["endLine", "endColumn"]);
        fixed.replace_range(range, text(&replacement["insertedContent"]["text"]));
    }
    assert_eq!(repo.write(ORDER, fixed).run(&["check"]).code, 0);
}

#[test]
fn fingerprints_outlive_moved_lines_and_new_commits() {
    let repo = changed_repo();
    let fingerprints = || -> Vec<Value> {
        sarif_results(&repo)
            .iter()
            .map(|result| result["partialFingerprints"]["schemaward/v1"].clone())
            .collect()
    };
    let before = fingerprints();
    repo.git(&["commit", "--quiet", "--allow-empty", "--message=later"]);
    repo.write(ORDER, format!("\n\n{}", record("Order", &[r#"{"name": "tax", "type": "int"}"#, CURRENCY, ID])));
    let after = fingerprints();
    assert_eq!(after[1..], before);
    assert!(!before.contains(&after[0]));
    let issues = check(&repo, "gitlab").json();
    assert_eq!(
        items(&issues)
            .iter()
            .map(|issue| issue["fingerprint"].clone())
            .collect::<Vec<_>>(),
        after
    );
}

#[test]
fn a_waived_finding_is_a_suppressed_note() {
    let repo = changed_repo();
    assert_eq!(repo.run(&["accept", "--reason", "no old data"]).code, 0);
    let result = &sarif_results(&repo)[0];
    assert_eq!(result["level"], "note");
    assert_eq!(result["suppressions"], json!([{"kind": "external", "justification": "no old data"}]));
    assert_eq!(lines_with(&check(&repo, "markdown"), "- waived"), ["- waived: no old data"]);
    assert_eq!(lines_with(&check(&repo, "junit"), "<failure"), [""; 0]);
}

#[test]
fn markdown_lists_subjects_then_findings() {
    let run = check(&changed_repo(), "markdown");
    assert_eq!(
        lines_with(&run, "| `"),
        [
            "| `order` | `events/order.avsc` | BACKWARD | **incompatible** | it would pass FORWARD, where producers upgrade first |",
            "| `user` | `events/user.avsc` | BACKWARD | compatible | upgrade consumers first |",
        ]
    );
    assert_eq!(
        lines_with(&run, "#"),
        [
            "## Schema check failed",
            "### error: writer missing reader field `currency`, which has no default",
            "### warning: reader missing writer field `currency`",
            "### What changed",
        ]
    );
    assert_eq!(lines_with(&run, "+ "), [r#"+ {"name": "currency", "type": "string", "default": ""}"#]);
}

#[test]
fn markdown_fits_a_comment_and_counts_the_rest() {
    let repo = Scratch::repo();
    let name = |number: usize| (format!("order{number}.avsc"), format!("Order{number}"));
    for (file, name) in (0..300).map(name) {
        repo.write(&file, record(&name, &[ID]));
    }
    repo.commit();
    for (file, name) in (0..300).map(name) {
        repo.write(&file, record(&name, &[ID, &CURRENCY.replace("currency", &format!("currency_of_{name}"))]));
    }
    let run = check(&repo, "markdown");
    assert!(run.stdout.len() <= 65_536);
    let left_out = |start: &str, noun: &str| {
        format!("And {} more {noun}; `--output json` lists them all.", 300 - lines_with(&run, start).len())
    };
    assert_eq!(
        lines_with(&run, "And "),
        [left_out("| `", "subjects"), left_out("### error", "findings"), left_out("In ", "lists")]
    );
}
