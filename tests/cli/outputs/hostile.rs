//! Text from a schema stays text.

use serde_json::json;

use super::check;
use crate::support::{Scratch, text};

const NAME: &str = "##[error]\n::error::%0A\r\u{1b}[2J\u{9b}\u{202e}</failure>[a](b){0}";

/// A break whose message, witness, source line and fix all quote `NAME`.
fn repo(file: &str) -> Scratch {
    let mut schema = json!({"type": "object", "properties": {NAME: {"type": "string"}}});
    let repo = Scratch::repo_with(&[(file, &schema.to_string())]);
    schema["required"] = json!([NAME]);
    repo.write(file, schema.to_string());
    repo
}

#[test]
fn no_format_lets_a_name_steer_a_terminal_or_a_log() {
    let repo = repo("order.schema.json");
    for format in ["human", "json", "github", "sarif", "junit", "gitlab", "markdown"] {
        let run = check(&repo, format);
        let commands = run
            .stdout
            .lines()
            .filter(|line| line.trim_start().starts_with("::") || line.contains("##["));
        assert_eq!((run.code, commands.count()), (1, usize::from(format == "github")), "{format}: {}", run.stdout);
        assert!(!run.stdout.contains(['\r', '\u{1b}', '\u{9b}', '\u{202e}']), "{format}: {:?}", run.stdout);
    }
}

#[test]
fn json_keeps_the_name_as_it_is() {
    let findings = repo("order.schema.json").report(&["check"]).raw_findings();
    assert!(text(&findings[0]["message"]).contains(NAME));
}

#[test]
fn a_name_is_no_markup_in_sarif_or_junit() {
    let repo = repo("order.schema.json");
    let log = check(&repo, "sarif").json();
    assert!(text(&log["runs"][0]["results"][0]["message"]["text"]).contains("</failure>[a] (b){{0}}"));
    assert_eq!(check(&repo, "junit").stdout.matches("</failure>").count(), 1);
}

#[test]
#[cfg(unix)]
fn file_names_are_encoded() {
    let repo = repo("a,line=9::b%\n#é.schema.json");
    assert!(
        check(&repo, "github")
            .stdout
            .starts_with("::error file=a%2Cline=9%3A%3Ab%25%0A#é.schema.json,line=1,")
    );
    let location = &check(&repo, "sarif").json()["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "a%2Cline%3D9%3A%3Ab%25%0A%23%C3%A9.schema.json");
}
