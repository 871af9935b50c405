//! What loads, and what fails, under each profile.

use super::{m2, m3, proto2, proto3};
use crate::support::{Run, Scratch, compare};

fn under(profile: &str, old: &str, new: &str) -> Run {
    compare("m.proto", &[old, new], &["--profile", profile])
}

#[test]
fn each_profile_loads_what_its_parser_takes() {
    for (new, expected) in [
        ("edition = \"2023\"; message M {}".to_owned(), [1, 1, 0]),
        (m2("optional double a = 1 [default = 1e+3];"), [1, 1, 0]),
        (m3("oneof o { bool a = 1;; }"), [1, 1, 1]),
        (proto3("message M {} service S { rpc A(stream.M) returns (stream.M); }"), [1, 1, 0]),
        (proto3("message M {} service S { rpc A(stream stream.M) returns (M); }"), [1, 1, 1]),
        (proto3("import weak \"google/protobuf/any.proto\"; message M {}"), [0, 1, 0]),
        (proto3("import \"confluent/type/variant.proto\"; message M { confluent.type.Variant v = 1; }"), [0, 1, 0]),
    ] {
        let codes = ["confluent-8.3", "confluent-7.9", "wire"]
            .map(|profile| under(profile, &proto2("message M {}"), &new).code);
        assert_eq!(codes, expected, "{new}");
    }
}

#[test]
fn wire_fails_what_is_misread_and_passes_what_is_only_dropped() {
    let in_oneof = |members: &str| m3(&format!("oneof o {{ bool a = 1; {members} }}"));
    for (old, new, expected) in [
        (
            m3("string a = 1; string b = 2;"),
            m3("string a = 2; string b = 1;"),
            &["error protobuf/field-renumbered"][..],
        ),
        (m2("required bool a = 1;"), m2("optional bool a = 2;"), &["error protobuf/reader-missing-required-field"]),
        (m2("required int32 a = 1;"), m2("optional int64 a = 1;"), &["note protobuf/field-label-changed"]),
        (
            in_oneof("bool b = 2;"),
            in_oneof(""),
            &["note protobuf/reader-missing-oneof-field", "warning protobuf/number-not-reserved"],
        ),
    ] {
        let mut rules = under("wire", &old, &new).rules();
        rules.sort_unstable();
        assert_eq!(rules, expected, "{old}{new}");
    }
}

#[test]
fn wire_compares_a_message_that_moved_to_an_import() {
    for (kind, code) in [("int64", 0), ("string", 1)] {
        let folder = Scratch::folder();
        folder.write_all(&[
            ("old/m.proto", &m3("int32 a = 1;")),
            ("new/m.proto", &proto3("import public \"moved.proto\";")),
            ("new/moved.proto", &m3(&format!("{kind} a = 1;"))),
        ]);
        assert_eq!(folder.run(&["compare", "old/m.proto", "new/m.proto", "--profile", "wire"]).code, code, "{kind}");
    }
}
