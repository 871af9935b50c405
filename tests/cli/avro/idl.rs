use serde_json::{Value, json};

use super::{checked, said};
use crate::support::{Scratch, compare};

fn shown(files: &[(&str, &str)]) -> Value {
    Scratch::repo_with(files).run(&["show", files[0].0]).json()
}

#[test]
fn idl_is_shown_as_one_avsc() {
    let text = r#"
        namespace shop;
        schema Order;
        /**
         * An order.
         * Or two.
         */
        @owner({"team": ["pay"]})
        record Order {
          /** Shared. */ string? `record`, /** Own. */ @order("ignore") note = "\101\n";
          Status status = "OPEN"; // defined further down
          decimal(9, 2) total;
          @logicalType("timestamp-micros") long at = 0x10;
          map<array<union { null, other.Hash }>> hashes = {};
          double ratio = -Infinity;
        }
        enum Status { OPEN, PAID } = OPEN;
        @namespace("other") fixed Hash(4);
    "#;
    let hash = json!({"type": "fixed", "name": "Hash", "namespace": "other", "size": 4});
    assert_eq!(
        shown(&[("order.AVDL", text)]),
        json!({"type": "record", "name": "Order", "namespace": "shop", "doc": "An order.\nOr two.",
            "owner": {"team": ["pay"]}, "fields": [
            {"name": "record", "type": ["null", "string"], "doc": "Shared."},
            {"name": "note", "type": ["string", "null"], "doc": "Own.", "order": "ignore", "default": "A\n"},
            {"name": "status", "default": "OPEN",
                "type": {"type": "enum", "name": "Status", "symbols": ["OPEN", "PAID"], "default": "OPEN"}},
            {"name": "total", "type": {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}},
            {"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}, "default": 16},
            {"name": "hashes", "type": {"type": "map", "values": {"type": "array", "items": ["null", hash]}}, "default": {}},
            {"name": "ratio", "type": "double", "default": "-Infinity"},
        ]})
    );
}

#[test]
fn imports_of_each_kind_resolve_beside_the_file_and_under_roots() {
    let main = r#"protocol Shop {
        import idl "a.avdl"; import protocol "lib/b.avpr"; import schema "c.avsc";
        void ping(A a, int times = 1) oneway;
        C get() throws A, p.B;
    }"#;
    let files = [
        ("idl/shop.avdl", main),
        ("idl/a.avdl", r#"import idl "shop.avdl"; fixed A(1);"#),
        ("idl/lib/b.avpr", r#"{"protocol": "p.P", "types": [{"type": "fixed", "name": "B", "size": 2}]}"#),
        ("vendor/c.avsc", r#"{"type": "fixed", "name": "C", "size": 3}"#),
        ("schemaward.toml", r#"import-roots = ["vendor"]"#),
    ];
    assert_eq!(
        shown(&files),
        json!([
            {"type": "fixed", "name": "A", "size": 1},
            {"type": "fixed", "name": "B", "namespace": "p", "size": 2},
            {"type": "fixed", "name": "C", "size": 3},
        ])
    );
}

#[test]
fn each_record_is_a_subject_and_findings_point_into_the_idl() {
    let shop = |units: &str| {
        format!(
            "@namespace(\"shop\") protocol Shop {{\n  record Order {{ Money total; }}\n  \
             record Money {{ {units} units; }}\n  record Note {{ string text; }}\n}}\n"
        )
    };
    let run = checked(&[("shop.avdl", &shop("long"))], &[("shop.avdl", &shop("int"))]);
    let mut broken: Vec<Value> = run
        .subjects()
        .into_iter()
        .filter(|subject| subject["status"] == "incompatible")
        .collect();
    broken.sort_by_key(|subject| subject["subject"].to_string());
    assert_eq!(broken.iter().map(|subject| &subject["subject"]).collect::<Vec<_>>(), ["shop.Money", "shop.Order"]);
    let mut findings = run.findings();
    findings.dedup();
    assert_eq!(
        findings,
        ["shop.avdl:3 error avro/type-mismatch: reader type `int` cannot read writer type `long` at `Money.units`"]
    );
}

#[test]
fn a_changed_import_rechecks_its_importer() {
    let order = "import idl \"types/money.avdl\";\nrecord Order { Money total; }";
    let files = [("order.avdl", order), ("types/money.avdl", "fixed Money(8);")];
    let run = checked(&files, &[("types/money.avdl", "fixed Money(4);")]);
    assert!(run.statuses().contains(&"order.avdl: incompatible".to_owned()), "{}", run.stdout);
}

#[test]
fn a_changed_protocol_rechecks_its_importer() {
    let order = "import protocol \"types.avpr\";\nrecord Order { Money total; }";
    let types = r#"{"protocol": "Types", "types": [{"type": "fixed", "name": "Money", "size": 8}]}"#;
    let run = checked(&[("order.avdl", order), ("types.avpr", types)], &[("types.avpr", &types.replace('8', "4"))]);
    assert_eq!(run.statuses(), ["order.avdl: incompatible", "types.avpr: incompatible"]);
}

#[test]
fn mistakes_are_named() {
    let faults = |text| said(&compare("a.avdl", &["record R {}", text], &[]));
    assert_eq!(faults("record R { int a }"), ["syntax-error: expected `;`, found `}`"]);
    assert_eq!(faults("protocol P { record R {}"), ["syntax-error: expected a type, found the end of the file"]);
    assert_eq!(faults("record R { Money a; }"), ["unknown-type: unknown type `Money`"]);
    assert_eq!(faults("import idl \"b.avdl\";"), ["unresolved-import: cannot find the imported file `b.avdl`"]);
}

#[test]
fn the_subjects_are_records_unused_types_and_the_schema_declaration() {
    let idl = "schema array<R>; record R { Used a; } enum Used { A } enum Spare { A } fixed Hash(4);";
    let changed = idl.replace("{ A }", "{ B }").replace('4', "8");
    let run = checked(&[("a.avdl", idl)], &[("a.avdl", &changed)]);
    assert_eq!(
        run.subjects()
            .iter()
            .filter(|subject| subject["status"] == "incompatible")
            .count(),
        4
    );
    let retargeted = checked(&[("a.avdl", idl)], &[("a.avdl", &idl.replace("array<R>", "R"))]);
    assert_eq!(retargeted.rules(), ["error avro/type-mismatch"]);
}

#[test]
fn any_line_ending_ends_a_comment_and_gives_the_same_doc() {
    let idl = "schema R;\n// Note.\n/** One.\n  * Two. */\nrecord R { int a; }\n";
    let json = "// Note.\n{\"type\": \"fixed\", // Note.\n\"name\": \"F\", \"size\": 1}\n";
    for (name, text) in [("a.avdl", idl), ("a.avsc", json)] {
        for ending in ["\r", "\r\n"] {
            assert_eq!(shown(&[(name, &text.replace('\n', ending))]), shown(&[(name, text)]));
        }
    }
}

#[test]
fn what_the_idl_compiler_refuses_is_a_warning() {
    let cases = [
        (r#"record R { @note("x") E e = "A"; } enum E { A }"#, "an annotation on a use of the type `E`"),
        (r#"record R { @aliases(["b"]) string a = ""; }"#, "`@aliases` in this place"),
        (r#"record R { string @doc("x") a = ""; }"#, "`@doc` in this place"),
        (r#"@doc("x") record R {}"#, "`@doc` in this place"),
        ("record R { decimal(2, 5)? a = null; }", "this decimal"),
        ("record R { map<int>? a = null; }", "`?` after an array or map"),
    ];
    for (text, what) in cases {
        let expected = format!("refused-by-idl-compiler: Avro's IDL compiler refuses {what}");
        assert_eq!(said(&compare("a.avdl", &["record R {}", text], &[])), [expected]);
    }
    let accepted = r#"@aliases(["Q"]) record R { @note("x") string @aliases(["b"]) a = ""; array<int?> c = []; }"#;
    assert_eq!(said(&compare("a.avdl", &["record R {}", accepted], &[])), [""; 0]);
}
