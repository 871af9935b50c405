//! The texts that go to a registry, and what is read from a file's text: its outline and its changes.

use super::{RICH, load, load_one, proto3};
use crate::base::change::ChangeKind;
use crate::base::{RelPath, Source};
use crate::formats::protobuf::Schema;
use crate::formats::protobuf::resolve::builtin;
use crate::formats::traits::SchemaFormat;

#[test]
fn every_built_in_file_loads_and_would_compile() {
    let mut paths: Vec<_> = builtin::types().map(|(path, _)| path).collect();
    paths.dedup();
    assert_eq!(paths.len(), 30);
    for path in paths {
        let lints = load(&[("copy.proto", &builtin::source(path).unwrap().text)]).lints();
        assert!(lints.is_empty(), "{path}: {lints:?}");
    }
}

#[test]
fn the_canonical_form_ignores_layout_and_nothing_else() {
    let canonical = |text: &str| load(&[("order.proto", text)]).canonical();
    let respelt = RICH
        .replace("0x2", "2")
        .replace("\"com.\" 'shop'", "'com.shop'")
        .replace("/* unique */", "");
    assert_eq!(canonical(&respelt.replace("\n  ", "\r\n\t")), canonical(RICH));
    for (from, to) in [("amount", "total"), ("-3", "-4"), ("VOID", "NULL"), ("20 to", "21 to"), ("stream ", "")] {
        assert_ne!(canonical(&RICH.replace(from, to)), canonical(RICH), "{from}");
    }
}

const ORDER: &str =
    "syntax = \"proto3\";\npackage shop;\nimport \"shop/money.proto\";\nmessage Order { Money total = 1; }\n";
const MONEY: &str = "syntax = \"proto3\";\npackage shop;\nimport \"google/type/decimal.proto\";\n\
                     message Money { google.type.Decimal units = 1; }\n";

#[test]
fn imports_of_one_package_are_inlined_without_a_change_of_meaning() {
    let split = load(&[("proto/shop/order.proto", ORDER), ("proto/shop/money.proto", MONEY)]);
    let inlined = split.inlined().unwrap();
    assert_eq!(
        inlined,
        "syntax = \"proto3\";\npackage shop;\nimport \"google/type/decimal.proto\";\n\
         message Order { Money total = 1; }\n\nmessage Money { google.type.Decimal units = 1; }\n"
    );
    assert_eq!(load(&[("order.proto", &inlined)]).canonical(), split.canonical());
    assert_eq!(load(&[("money.proto", MONEY)]).inlined().unwrap(), MONEY);

    let (order, money) = (ORDER.replace("{ Money", "{ bank.Money"), MONEY.replace("shop", "bank"));
    let error = load(&[("order.proto", &order), ("shop/money.proto", &money)])
        .inlined()
        .unwrap_err();
    assert_eq!(error, "`money.proto` is in another package, and one file can have only one");
}

#[test]
fn references_leave_out_built_ins() {
    let schema = load(&[("proto/shop/order.proto", ORDER), ("proto/shop/money.proto", MONEY)]);
    assert_eq!(
        schema.registrable().references,
        [("shop/money.proto".to_owned(), RelPath::new("proto/shop/money.proto"))]
    );
}

#[test]
fn the_import_path_follows_the_imports_or_else_the_package() {
    let name = |files: &[(&str, &str)]| load(files).reference_name().unwrap();
    assert_eq!(name(&[("proto/events/order.proto", ORDER), ("proto/shop/money.proto", MONEY)]), "events/order.proto");
    assert_eq!(name(&[("proto/shop/money.proto", MONEY)]), "shop/money.proto");
    assert_eq!(name(&[("schemas/money.proto", MONEY)]), "money.proto");
}

#[test]
fn changes_name_every_edit() {
    let edits = [
        ("sint64 amount", "sint32 total"),
        ("VOID = -1;", ""),
        ("9, ", "9, 10, "),
        ("= PAID", "= OPEN"),
        ("weights = 3", "weights = 11"),
        ("/* unique */", "// Unique."),
        ("required bool", "optional bool"),
    ];
    let new = edits.iter().fold(RICH.to_owned(), |text, (from, to)| text.replace(from, to)) + "message Refund {}";
    let changes = load_one(&new).changes(&load_one(RICH));
    assert_eq!(
        changes.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "changed the doc of `Order.id`",
            "renamed field `amount` to `total`",
            "changed the type of `Order.total` from `optional sint64` to `optional sint32`",
            "changed `number` of `Order.weights` from 3 to 11",
            "changed `default` of `Order.status` from `PAID` to `OPEN`",
            "added reserved number `10` to `Order`",
            "made `Order.Line.gift` optional",
            "added message `Refund`",
            "removed enum value `Status.VOID` (number -1)",
        ]
    );
}

#[test]
fn a_fields_doc_is_the_comment_above_it_and_after_it() {
    let file = |comments: &str| load_one(&proto3(&format!("message M {{ bool a = 1; // Of a.\n{comments} }}")));
    let old = file("  int64 b = 2;");
    let new = file("  // Detached.\r\n\r\n  /** The price,\r\n   * in */\r\n  int64 b = 2; // cents.\n");
    let kinds: Vec<_> = new.changes(&old).into_iter().map(|change| change.kind).collect();
    assert_eq!(kinds, [ChangeKind::DocChanged { from: None, to: Some("The price, in cents.".to_owned()) }]);
}

#[test]
fn an_outline_has_every_import_however_it_is_spelt() {
    let text = "// c\rimport \"a/\" 'b\\x61sket.proto'; import /* why */ public \"c/../d.v1.proto\"; import weak \"e.proto\"; message {";
    let outline = Schema::outline(&Source::new(RelPath::new("broken.proto"), text.to_owned()));
    assert_eq!(
        outline.uses,
        ["basket.proto", "d.v1.proto", "e.proto"].map(|name| RelPath::new(name).file_prefix().to_owned())
    );
}
