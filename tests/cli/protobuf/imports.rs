//! How imports are found in a repository, with `check`.

use super::{messages, proto3};
use crate::support::Scratch;

fn order(imports: &[&str]) -> String {
    let imports: String = imports.iter().map(|path| format!("import \"{path}\";\n")).collect();
    proto3(&format!("{imports}message Order {{ Money total = 1; Money tax = 2; }}"))
}

fn money(units: &str) -> String {
    proto3(&format!("message Money {{ {units} units = 1; }}"))
}

/// The subjects that break when `edited`, a copy of [`money`], changes its field's type.
fn broken_by(files: &[(&str, &str)], edited: &str) -> Vec<String> {
    let repo = Scratch::repo_with(files);
    repo.write(edited, money("double"));
    let statuses = repo.report(&["check"]).statuses();
    let mut broken: Vec<_> = statuses
        .iter()
        .filter_map(|status| status.strip_suffix(": incompatible"))
        .collect();
    broken.sort_unstable();
    broken.into_iter().filter(|path| *path != edited).map(str::to_owned).collect()
}

#[test]
fn the_root_is_inferred_and_a_break_points_into_the_imported_file() {
    let repo = Scratch::repo_with(&[
        ("api/proto/shop/order.proto", &order(&["common/money.proto"])),
        ("api/proto/common/money.proto", &money("int64")),
    ]);
    repo.write("api/proto/common/money.proto", money("double"));
    let subjects = repo.report(&["check"]).subjects();
    let order = subjects
        .iter()
        .find(|subject| subject["path"] == "api/proto/shop/order.proto")
        .unwrap();
    let [finding] = &order["findings"].as_array().unwrap()[..] else { panic!("{order:#}") };
    assert_eq!(finding["file"], "api/proto/common/money.proto");
    assert_eq!(finding["registry_codes"], serde_json::json!(["FIELD_NAMED_TYPE_CHANGED", "FIELD_SCALAR_KIND_CHANGED"]));
}

#[test]
fn an_import_follows_the_root_of_the_files_other_imports() {
    let (order, money, other) =
        (order(&["money.proto", "shop/other.proto"]), money("int64"), proto3("message Other {}"));
    let files = [
        ("proto/shop/order.proto", &*order),
        ("proto/shop/other.proto", &other),
        ("proto/shop/money.proto", &money),
        ("proto/money.proto", &money),
    ];
    assert_eq!(broken_by(&files, "proto/money.proto"), ["proto/shop/order.proto"]);
    assert_eq!(broken_by(&files, "proto/shop/money.proto"), [""; 0]);
}

#[test]
fn a_file_in_another_module_is_found_by_the_end_of_its_path() {
    let (order, money) = (order(&["common/money.proto"]), money("int64"));
    let files = [
        ("apps/shop/order.proto", &*order),
        ("apps/lib/common/money.proto", &money),
        ("far/lib/common/money.proto", &money),
    ];
    assert_eq!(broken_by(&files, "apps/lib/common/money.proto"), ["apps/shop/order.proto"]);
    assert_eq!(broken_by(&files, "far/lib/common/money.proto"), [""; 0]);
}

#[test]
fn roots_from_the_config_or_buf_beat_a_nearer_file() {
    let (order, money) = (order(&["money.proto"]), money("int64"));
    for settings in [
        ("schemaward.toml", "import-roots = [\"lib\"]\n"),
        ("schemaward.toml", "[references]\n\"money.proto\" = \"lib/money.proto\"\n"),
        ("buf.work.yaml", "version: v1\ndirectories:\n  - lib\n  - shop\n"),
        ("buf.yaml", "version: v2\nmodules:\n  - path: lib\n  - path: shop\n"),
    ] {
        let files =
            [settings, ("shop/v1/order.proto", &order), ("shop/v1/money.proto", &money), ("lib/money.proto", &money)];
        assert_eq!(broken_by(&files, "lib/money.proto"), ["shop/v1/order.proto"], "{settings:?}");
    }
}

#[test]
fn a_vendored_copy_beats_the_built_in() {
    let vendored = "third_party/google/type/money.proto";
    let files = [("order.proto", &*order(&["google/type/money.proto"])), (vendored, &money("int64"))];
    assert_eq!(broken_by(&files, vendored), ["order.proto"]);
}

#[test]
fn a_type_from_a_missing_import_says_how_to_map_the_file() {
    let repo = Scratch::repo();
    repo.write("order.proto", order(&["common/money.proto"]));
    assert_eq!(repo.report(&["check"]).findings(), ["order.proto:3 error protobuf/unknown-type: unknown type `Money`"]);
    let output = repo.run(&["check"]).stdout;
    assert!(output.contains("import-roots") && output.contains("[references]"), "{output}");
}

#[test]
fn an_imported_file_cannot_use_what_only_its_importer_imports() {
    let folder = Scratch::folder();
    folder.write_all(&[
        ("old.proto", &proto3("")),
        ("new.proto", &proto3("import \"money.proto\"; import \"order.proto\";")),
        ("order.proto", &order(&[])),
        ("money.proto", &money("int64")),
    ]);
    assert_eq!(
        messages(&folder.report(&["compare", "old.proto", "new.proto"])),
        ["unknown-type: unknown type `Money`"]
    );
}

#[test]
fn a_file_without_an_extension_counts_if_it_is_plainly_protobuf() {
    let repo = Scratch::repo_with(&[("money", &money("int64")), ("NOTES", "message me {later}\n")]);
    repo.write("money", money("double")).write("NOTES", "message me {soon}\n");
    assert_eq!(repo.report(&["check"]).statuses(), ["money: incompatible"]);
}

#[test]
fn an_edit_of_a_shared_type_is_printed_once() {
    let in_shop = |text: String| text + "package shop;\n";
    let repo = Scratch::repo_with(&[
        ("order.proto", &in_shop(order(&["money.proto"]))),
        ("money.proto", &in_shop(money("int64"))),
    ]);
    repo.write("money.proto", in_shop(money("double")));
    let output = repo.run(&["check"]).stdout;
    assert_eq!(output.matches("error[protobuf/field-type-changed]").count(), 1, "{output}");
}

#[test]
fn a_type_from_outside_the_repository_is_compared_by_its_name() {
    let file = |members: &str| proto3(&format!("import \"google/rpc/status.proto\"; message Reply {{ {members} }}"));
    let rules_after = |members: &str| {
        let settings = ("schemaward.toml", "[rules]\n\"protobuf/unknown-type\" = \"off\"\n");
        let repo = Scratch::repo_with(&[settings, ("reply.proto", &file("google.rpc.Status status = 1;"))]);
        repo.write("reply.proto", file(members));
        repo.report(&["check"]).rules()
    };
    assert_eq!(rules_after(".google.rpc.Status status = 1; bool ok = 2;"), [""; 0]);
    assert_eq!(rules_after("google.rpc.Code status = 1;"), ["error protobuf/field-type-changed"]);
}

#[test]
fn a_name_that_an_import_defines_too_is_a_warning() {
    let repo = Scratch::repo_with(&[("order.proto", &order(&["money.proto"])), ("money.proto", &money("int64"))]);
    repo.write("order.proto", order(&["money.proto"]) + "message Money { int64 units = 1; }");
    assert_eq!(
        messages(&repo.report(&["check"])),
        ["refused-by-protoc: protoc refuses `Money`, which the imported `money.proto` defines too"]
    );
}

/// The unchanged file in the middle is resolved once for each version of what it imports.
#[test]
fn a_shared_file_follows_its_imports_on_each_side() {
    let event = |name: &str| proto3(&format!("import \"order.proto\"; message {name} {{ Order order = 1; }}"));
    let repo = Scratch::repo_with(&[
        ("placed.proto", &event("Placed")),
        ("paid.proto", &event("Paid")),
        ("order.proto", &order(&["money.proto"])),
        ("money.proto", &money("int64")),
    ]);
    repo.write("money.proto", proto3("message Rate { string name = 1; } message Money { int64 units = 1; }"));
    assert_eq!(repo.report(&["check"]).findings(), [""; 0]);
}

#[test]
fn an_extension_of_an_unchanged_import_is_compared() {
    let event = |kind: &str| {
        super::proto2(&format!(
            "import \"base.proto\"; message E {{ optional Base b = 1; }} extend Base {{ optional {kind} x = 9; }}"
        ))
    };
    let base = super::proto2("message Base { extensions 9; }");
    let repo = Scratch::repo_with(&[("event.proto", &event("int32")), ("base.proto", &base)]);
    repo.write("event.proto", event("sint32"));
    assert_eq!(repo.report(&["check"]).rules(), ["warning protobuf/unchecked-type-change"]);
}

#[test]
fn a_go_module_imports_its_own_files_by_its_address() {
    let in_module = |units| format!("{}option go_package = \"example.com/shop/types;money\";\n", money(units));
    let repo = Scratch::repo_with(&[("types/money.proto", &in_module("int64"))]);
    repo.write("orders/order.proto", order(&["example.com/other/types/money.proto"]));
    assert_eq!(repo.report(&["check"]).statuses(), ["orders/order.proto: invalid"]);
    repo.write("orders/order.proto", order(&["example.com/shop/types/money.proto"]));
    assert_eq!(repo.report(&["check"]).statuses(), ["orders/order.proto: new"]);
    repo.commit();
    let statuses = repo
        .write("types/money.proto", in_module("double"))
        .report(&["check"])
        .statuses();
    assert_eq!(statuses, ["orders/order.proto: incompatible", "types/money.proto: incompatible"]);
}
