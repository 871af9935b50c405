use super::{assert_quiet, backward, m2, m3, messages, proto3, witnesses};
use crate::support::compare;

#[test]
fn a_deleted_field_should_reserve_its_number() {
    let old = m3("string a = 1; string b = 2;");
    assert_eq!(
        messages(&backward(&old, &m3("string a = 1;"))),
        ["number-not-reserved: `M.b` is deleted, and its number 2 is not reserved"]
    );
    assert_quiet(&backward(&old, &m3("string a = 1; reserved 2 to 5;")));
}

#[test]
fn a_number_may_come_back_only_with_its_old_meaning() {
    let history = |last: &str| compare("m.proto", &[&m3("int32 a = 1;"), &m3(""), &m3(last)], &[]);
    assert_eq!(witnesses(&history("sint32 b = 1;")), [r#"number-reused: {"a":3} -> {"b":-2}"#]);
    assert_eq!(witnesses(&history("int32 b = 1;")), [r#"number-reused: {"a":3} -> {"b":3}"#]);
    assert_quiet(&history("int32 a = 1;"));
    let run = backward(&m3("reserved 1;"), &m3("int32 b = 1;"));
    assert_eq!(messages(&run), ["number-reused: `M.b` takes number 1, which was reserved"]);
}

#[test]
fn what_only_protoc_refuses_is_a_warning() {
    for (members, what) in [
        ("bool a = 1; bool b = 1;", "the number 1 of `M.a`: `b` has it too"),
        ("bool a = 1; bool a = 2;", "a second `M.a`"),
        ("bool a = 19000;", "the number 19000 of `M.a`: no field can have it"),
        ("bool a = 1; reserved 1;", "the number 1 of `M.a`: it is reserved"),
        ("bool a = 1; reserved \"a\";", "the reserved name `a`"),
        ("enum E {}", "the empty enum `M.E`"),
        ("oneof o {}", "the empty oneof `M.o`"),
        ("enum E { A = 1; }", "the enum `M.E`, which does not start at 0"),
        ("enum E { A = 0; B = 0; }", "the number 0 of `B`: `A` has it too"),
        ("enum E { A = 0; } enum F { A = 0; }", "a second `M.A`"),
        ("google.protobuf.Any a = 1;", "`google.protobuf.Any` without an import of `any.proto`"),
        ("bool a = 1 [(nope) = 1];", "the unknown option `(nope)`"),
        ("bool a = 1 [depracated = true];", "the unknown option `depracated`"),
        ("bool a = 1 [default = true];", "the default of `M.a` in proto3"),
        ("bool a_b = 1; bool aB = 2;", "`a_b` and `aB`, which have the same JSON name"),
        ("oneof o { map<bool, bool> a = 1; }", "a map inside a oneof"),
        ("map<bool, Missing> a = 1;", "the unknown type `Missing`"),
        ("message E { option map_entry = true; }", "`map_entry` set by hand"),
    ] {
        let run = backward(&m3(""), &m3(members));
        assert_eq!((run.code, messages(&run)), (0, vec![format!("refused-by-protoc: protoc refuses {what}")]));
    }
}

#[test]
fn what_protoc_accepts_is_left_alone() {
    let members = "bool a = 1 [deprecated = true, (confluent.field_meta).doc = \"d\"]; \
                   enum E { option allow_alias = true; A = 0; B = 0; }";
    assert_quiet(&backward(&m3(""), &(m3(members) + "import \"confluent/meta.proto\";")));
    assert_quiet(&backward(&m2(""), &(m2("extensions 5 to max;") + "extend M { optional bool x = 9; }")));
}

#[test]
fn an_old_mistake_is_not_reported_again() {
    assert_quiet(&backward(&m3("bool a = 19000;"), &m3("bool a = 19000; bool b = 2;")));
}

#[test]
fn the_registry_reads_an_octal_number_as_decimal() {
    let run = backward(&m3("bool a = 8;"), &m3("bool a = 010;"));
    assert_eq!(messages(&run), ["leading-zero: protoc reads the number of `M.a` as 8, the registry as 10"]);
}

#[test]
fn a_missing_import_that_no_type_needs_is_a_warning() {
    let run = backward(&m3(""), &proto3("import \"gone.proto\";\nmessage M { option (gone.flag) = true; }"));
    assert_eq!(
        run.findings(),
        ["v2/m.proto:2 warning protobuf/import-not-found: the import `gone.proto` was not found"]
    );
}
