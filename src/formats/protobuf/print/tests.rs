//! What is quicker to test without the binary: damaged input in bulk, and the texts that go to a registry.

use std::sync::Arc;

use crate::base::finding::{Finding, Side};
use crate::base::mode::JsonPolicy;
use crate::base::{RelPath, Source};
use crate::formats::in_memory::Files;
use crate::formats::protobuf::Schema;
use crate::formats::protobuf::resolve::builtin;
use crate::formats::traits::{Pair, Request, SchemaFormat};

/// The first file is the main one.
fn try_load(files: &[(&str, &str)]) -> Result<Schema, Vec<Finding>> {
    let files = Files(
        files
            .iter()
            .map(|(path, text)| Source::new(RelPath::new(path), (*text).to_owned()))
            .collect(),
    );
    Schema::load(&Request {
        main: &files.0[0],
        member: None,
        lookup: &files,
        stored: false,
        profile: Default::default(),
    })
}

fn load(files: &[(&str, &str)]) -> Schema {
    try_load(files).unwrap_or_else(|problems| panic!("{problems:#?}"))
}

const RICH: &str = r#"syntax = "proto2";
package shop.v1; // é
import "google/protobuf/timestamp.proto";
import "confluent/meta.proto";
option java_package = "com." 'shop';
message Order {
  option (confluent.message_meta) = { doc: "an \x6frder" tags: [ "a", "b" ] params { key: "k" value: "v" } };
  required string id = 1 [default = "é\n", json_name = "ID"]; /* unique */
  optional sint64 amount = 0x2 [default = -3];
  repeated float weights = 3 [packed = true];
  map<int32, Line> lines = 4;
  oneof payment { bytes card = 5; .shop.v1.Order parent = 6; }
  optional group Audit = 7 { optional google.protobuf.Timestamp at = 1; }
  optional Status status = 8 [default = PAID];
  message Line { required bool gift = 1; optional double price = 2 [default = 1e-3]; }
  reserved 9, 20 to 30;
  reserved "note";
  extensions 100 to max;
}
enum Status { OPEN = 0; PAID = 1; VOID = -1; reserved 5 to 7; }
extend Order { optional fixed32 trace = 100; }
service Orders { rpc Place (stream Order) returns (Order) { option deprecated = true; } }
"#;

const PIECES: &[&str] = &[
    "{",
    "}",
    "<",
    ">",
    "[",
    "]",
    "(",
    ")",
    ";",
    ",",
    "=",
    "-",
    ".",
    "\"",
    "\\",
    "/*",
    "//",
    "\r\n",
    "é",
    "0",
    "010",
    "99999999999",
    "map<string, Order>",
    "group",
    "oneof",
    "message",
    "enum",
    "extend",
    "required",
    "repeated",
    "optional",
    "Order",
    "Line",
    "Status",
    "string",
    "bytes",
    "int32",
    "bool",
    "option map_entry = true;",
    "",
];

/// Replaces a few words with other words, or cuts the text anywhere.
fn damage(random: &mut fastrand::Rng) -> String {
    let mut words: Vec<&str> = RICH.split(' ').collect();
    for _ in 0..random.usize(1..3) {
        let (at, from) = (random.usize(..words.len()), random.usize(..words.len()));
        words[at] = if random.bool() { PIECES[from % PIECES.len()] } else { words[from] };
    }
    let mut text = words.join(" ");
    if random.u8(..8) == 0 {
        text.truncate(text.floor_char_boundary(random.usize(..text.len())));
    }
    text
}

#[test]
fn damaged_files_are_refused_at_a_place_or_survive_every_step() {
    let original = load(&[("order.proto", RICH)]);
    let mut random = fastrand::Rng::with_seed(7);
    let mut loaded = 0;
    for _ in 0..4_000 {
        let text = damage(&mut random);
        let source = Source::new(RelPath::new("order"), text.clone());
        let _ = (Schema::recognises(&source), Schema::outline(&source));
        match try_load(&[("order.proto", &text)]) {
            Err(problems) => assert!(text.get(problems[0].marks[0].at.span.range()).is_some(), "{text}"),
            Ok(damaged) => {
                loaded += 1;
                exercise(&damaged, &original);
            }
        }
    }
    assert!(loaded > 100, "only {loaded} damaged files got past the parser");
}

fn exercise(new: &Schema, old: &Schema) {
    let _ = (new.canonical(), new.refusals(), new.differences(old));
    let backward = Pair {
        reader: new,
        writer: old,
        candidate: Side::Reader,
        policy: JsonPolicy::Strict,
        profile: Default::default(),
    };
    let forward = Pair { reader: old, writer: new, candidate: Side::Writer, ..backward };
    let lints = new
        .lints()
        .into_iter()
        .chain(new.lints_since(&[old]))
        .map(|found| (backward, found));
    let compared = [backward, forward].into_iter().flat_map(|pair| {
        let found = Schema::rejections(pair).unwrap().into_iter().chain(Schema::hazards(pair, &[]));
        found.map(move |found| (pair, found))
    });
    for (pair, found) in lints.chain(compared) {
        Schema::evidence(pair, &found.cause);
        for edit in Schema::fixes(pair, &found.cause).iter().flat_map(|fix| &fix.edits) {
            assert!(Arc::ptr_eq(&edit.at.source, &new.sources()[0]), "{:?} edits the baseline", found.finding);
        }
    }
}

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
fn differences_name_every_change() {
    let edits = [("sint64 amount", "sint32 total"), ("VOID = -1;", ""), ("9, ", "9, 10, "), ("= PAID", "= OPEN")];
    let new = edits.iter().fold(RICH.to_owned(), |text, (from, to)| text.replace(from, to)) + "message Refund {}";
    let differences = load(&[("order.proto", &new)]).differences(&load(&[("order.proto", RICH)]));
    assert_eq!(
        differences.iter().map(|difference| &difference.description).collect::<Vec<_>>(),
        [
            "renamed field `Order.amount` to `total`",
            "changed the type of `Order.total` from `optional sint64` to `optional sint32`",
            "set `default` of `Order.status` to `OPEN`",
            "added reserved number 10 in `Order`",
            "added message `Refund`",
            "removed enum value `Status.VOID` (number -1)",
        ]
    );
}
