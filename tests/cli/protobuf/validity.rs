use super::{assert_quiet, backward, m2, m3, messages, proto2, proto3};
use crate::support::Scratch;

#[test]
fn an_invalid_file_gets_its_line_and_cause() {
    for (new, line, expected) in [
        (proto3("message M {\n  bool a = 1\n\n}"), 3, "syntax-error: expected `;` after `1`"),
        (proto3("\nmessage M {\n  bool a = 1;"), 3, "syntax-error: the `{` is never closed"),
        (proto3("message M {\n<<<<<<< HEAD\n}"), 3, "syntax-error: the file holds a merge conflict marker"),
        (m3("required bool a = 1;"), 2, "syntax-error: a field cannot be `required` in proto3"),
        (m3("bool\u{a0}a = 1;"), 2, "syntax-error: the file holds the invisible character U+00A0"),
        (m2("bool a = 1;"), 2, "syntax-error: a proto2 field needs a label"),
        (m3("int a = 1; int b = 2;"), 2, "unknown-type: unknown type `int`"),
        (m3("") + "enum M { A = 0; }", 3, "duplicate-name: `M` is declared twice"),
    ] {
        let run = backward(&m3(""), &new);
        assert_eq!(run.findings(), [format!("v2/m.proto:{line} error protobuf/{expected}")]);
        assert_eq!((run.code, run.statuses()), (1, vec!["v2/m.proto: invalid".to_owned()]));
    }
}

#[test]
fn odd_but_valid_syntax_is_accepted() {
    let new = proto2(
        ";option java_package = 'a' \"b\";\nmessage M { ; optional .M message = 1; /* last */\n\
         optional double to = 0x2 [default = -1.5e-3]; optional bytes max = 3 [default = \"\\x41\"]; };",
    );
    assert_quiet(&backward(&m2(""), &new));
}

#[test]
fn syntax_that_only_the_registry_refuses_has_a_rule_of_its_own() {
    let run = backward(&m3(""), &m3("bool a = 1; /* x */ bool b = 2;"));
    assert_eq!(messages(&run), ["unsupported-syntax: the registry refuses code on the line of a trailing `/* */`"]);
    assert_eq!(run.statuses(), ["v2/m.proto: invalid"]);
}

#[test]
fn editions_are_compared_once_their_rule_is_lowered() {
    let file = |members: &str| format!("edition = \"2023\";\nmessage M {{ reserved gone; {members} }}\n");
    let repo = Scratch::repo_with(&[("m.proto", &file(""))]);
    repo.write("m.proto", file("int32 a = 1 [features.field_presence = LEGACY_REQUIRED];"));
    assert_eq!(repo.report(&["check"]).statuses(), ["m.proto: invalid"]);

    let repo =
        Scratch::repo_with(&[("m.proto", &file("")), ("schemaward.toml", "[rules]\n\"protobuf/edition\" = \"off\"\n")]);
    repo.write("m.proto", file("int32 a = 1 [features.field_presence = LEGACY_REQUIRED];"));
    assert_eq!(repo.report(&["check"]).rules(), ["error protobuf/writer-missing-required-field"]);
}

#[test]
fn a_lone_cr_ends_a_line_and_a_comment() {
    let file = |kind: &str| format!("syntax = \"proto3\";\r// An order.\rmessage M {{ {kind} a = 1; }}\r");
    let run = backward(&file("string"), &file("int64"));
    let [finding] = &run.findings()[..] else { panic!("{:?}", run.findings()) };
    assert!(finding.starts_with("v2/m.proto:3 error protobuf/field-type-changed"), "{finding}");
    // For protoc and the registry the comment runs on.
    assert_eq!(backward(&proto3(""), &file("string")).rules(), ["warning schema/encoding"]);
}
