//! What discovery and pairing are told about a file.

use super::source;
use crate::formats::avro::Schema;
use crate::formats::in_memory::Files;
use crate::formats::traits::{Request, SchemaFormat};

const ORDER: &str = r#"{"type": "record", "name": "Order", "namespace": "shop", "aliases": ["Sale"], "fields": [
  {"name": "total", "type": {"type": "Mon\u0065y"}},
  {"name": "parts", "type": {"type": "map", "values": {"type": "array", "items": ["null", "geo.Place", "Order"]}}},
  {"name": "status", "type": {"type": "enum", "name": "Status", "symbols": ["NEW"]}}]}"#;

#[test]
fn a_file_is_recognised_or_resembles_avro_or_neither() {
    let cases = [
        ("a.json", ORDER, "recognised"),
        ("a", r#"["null", {"type": "fixed", "name": "F", "size": 1}]"#, "recognised"),
        ("a.avro", r#""string""#, "recognised"),
        ("a.avpr", r#"{"protocol": "P"}"#, "recognised"),
        ("a.json", &ORDER[..ORDER.len() - 1], "resembles"),
        ("a.json", r#"{"type": "record", "fields": []}"#, "resembles"),
        ("a.json", r#"{"protocol": "P", "types": [{"type": "enum", "name": "E", "symbols": []}]}"#, "resembles"),
        ("a.yaml", "type: record\rname: A\rfields:\r  - name: a\r", "resembles"),
        ("a", "protocol P { record A { int a; } }", "resembles"),
        ("a.avro", &format!("Obj\u{1}{ORDER}"), "neither"),
        ("a.json", r#"{"type": "record", "id": 7}"#, "neither"),
        ("a.py", &format!("SCHEMA = '''{ORDER}'''"), "neither"),
    ];
    for (path, text, expected) in cases {
        let file = source(path, text);
        let seen = if Schema::recognises(&file) {
            "recognised"
        } else if Schema::resembles(&file) {
            "resembles"
        } else {
            "neither"
        };
        assert_eq!(seen, expected, "{path}: {text}");
    }
}

#[test]
fn keys_are_full_names_with_every_spelling_of_a_use() {
    let outline = Schema::outline(&source("a.avsc", ORDER));
    assert_eq!(outline.defines, ["shop.Order", "shop.Status"]);
    assert_eq!(outline.uses, ["Money", "geo.Place", "shop.Money"]);
    let idl = r#"import idl "../a/types.v1.avdl"; record R { int a } import schema "late.avsc";"#;
    let uses = Schema::outline(&source("a.avdl", idl)).uses;
    assert!(uses.contains(&"types".to_owned()) && uses.contains(&"late".to_owned()), "{uses:?}");
    assert_eq!(Schema::link_keys("shop.Money")[0], "shop.Money");
}

#[test]
fn a_shape_is_the_same_in_idl_and_json() {
    let idl = r#"namespace shop; enum Status { NEW }
        @aliases(["Sale"]) record Order { Status status; Money total; map<array<union { null, geo.Place, Order }>> parts; }"#;
    for file in [source("a.avsc", ORDER), source("a.avdl", idl)] {
        let [shape] = &Schema::shapes(&file)[..] else { panic!("not one subject") };
        assert_eq!(
            (&shape.names[..], &shape.aliases[..]),
            (&["shop.Order".to_owned()][..], &["shop.Sale".to_owned()][..])
        );
        assert_eq!(shape.parts, ["Money", "NEW", "Order", "Place", "Status", "parts", "status", "total"]);
    }
}

#[test]
fn members_are_records_and_unused_types_and_any_named_type_loads() {
    let idl = "namespace n; schema array<R>; record R { Used a; } enum Used { A } fixed Spare(4);";
    let protocol = r#"{"protocol": "P", "namespace": "n", "types": [{"type": "enum", "name": "Used", "symbols": ["A"]},
        {"type": "record", "name": "R", "fields": [{"name": "a", "type": "Used"}]}, {"type": "fixed", "name": "Spare", "size": 4}]}"#;
    for (file, members) in [
        (source("a.avdl", idl), &["n.R", "n.Spare", "(schema)"][..]),
        (source("a.avpr", protocol), &["n.R", "n.Spare"]),
    ] {
        assert_eq!(Schema::outline(&file).members, members);
        for member in ["n.R", "n.Used", "n.Spare"] {
            let lookup = &Files(Vec::new());
            let request =
                Request { main: &file, member: Some(member), lookup, stored: false, profile: Default::default() };
            assert_eq!(Schema::load(&request).ok().and_then(|schema| schema.record_name()).as_deref(), Some(member));
        }
    }
}
