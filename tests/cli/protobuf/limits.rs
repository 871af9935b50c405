use super::{assert_quiet, backward, m3, messages, proto3};
use crate::support::{Run, Scratch};

/// Compares two folders of files `0.proto`, `1.proto` and so on, whose last differ in a field's type.
fn compare_chain(length: usize, link: impl Fn(usize) -> String) -> Run {
    let folder = Scratch::folder();
    for (version, kind) in [("old", "int32"), ("new", "string")] {
        for index in 0..length {
            let text = format!("import \"{}.proto\"; message M{index} {{ {} }}", index + 1, link(index + 1));
            folder.write(&format!("{version}/{index}.proto"), proto3(&text));
        }
        folder.write(&format!("{version}/{length}.proto"), proto3(&format!("message M{length} {{ {kind} a = 1; }}")));
    }
    folder.report(&["compare", "old/0.proto", "new/0.proto"])
}

#[test]
fn deep_nesting_of_any_kind_is_refused() {
    for opening in ["message N { ", "map<bool, "] {
        assert_eq!(backward(&m3(""), &m3(&opening.repeat(50_000))).rules(), ["error schema/limit-exceeded"]);
    }
    let option = format!("option (o) = {}", "{ a ".repeat(50_000));
    assert_eq!(backward(&m3(""), &m3(&option)).rules(), ["error schema/limit-exceeded"]);
}

#[test]
fn references_that_double_the_work_give_one_finding() {
    let run = compare_chain(40, |next| format!("M{next} a = 1; M{next} b = 2;"));
    assert_eq!(messages(&run), ["field-type-changed: reader type `string` cannot read writer type `int32` at `M40.a`"]);
}

#[test]
fn an_endless_chain_of_imports_is_refused() {
    let rules = compare_chain(1_100, |_| String::new()).rules();
    assert!(rules.contains(&"error schema/limit-exceeded".to_owned()), "{rules:?}");
}

#[test]
fn an_import_cycle_is_refused() {
    let folder = Scratch::folder();
    folder.write_all(&[
        ("old.proto", &m3("")),
        ("a.proto", &proto3("import \"b.proto\";")),
        ("b.proto", &proto3("import \"a.proto\";")),
    ]);
    assert_eq!(
        folder.report(&["compare", "old.proto", "a.proto"]).findings(),
        ["b.proto:2 error protobuf/import-cycle: `b.proto` and `a.proto` import each other"]
    );
}

#[test]
fn a_message_that_requires_itself_has_no_witness() {
    let file = |kind: &str| super::m2(&format!("required M next = 1; optional {kind} a = 2;"));
    assert_eq!(super::witnesses(&backward(&file("bool"), &file("float"))), ["field-type-changed: none"]);
}

#[test]
fn fifty_thousand_fields_are_routine() {
    let file = |first: usize| {
        m3(&(0..50_000)
            .map(|n| format!("int32 f{n} = {};\n", first + n))
            .collect::<String>())
    };
    assert_quiet(&backward(&file(20_000), &file(20_000).replace("int32", "int64")));
    assert_eq!(backward(&file(20_000), &file(20_001)).rules(), ["warning protobuf/field-renumbered"]);
}
