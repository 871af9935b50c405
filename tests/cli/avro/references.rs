//! Finding schemas and the names that they use, in a repository with no configuration.

use super::{checked, holding, said};
use crate::support::Scratch;

fn money(units: &str) -> String {
    format!(r#"{{"type": "record", "name": "Money", "fields": [{{"name": "units", "type": "{units}"}}]}}"#)
}

fn user(name: &str, schema: &str) -> String {
    holding(schema).replacen("Order", name, 1)
}

#[test]
fn avro_is_found_in_json_and_without_an_extension() {
    let files = |units| [("a.json", money(units)), ("b", money(units)), ("c.AVSC", money(units))];
    let scratch = Scratch::repo();
    scratch.write("package.json", r#"{"name": "shop", "type": "module", "fields": []}"#);
    for (path, text) in files("long") {
        scratch.write(path, text);
    }
    scratch.commit();
    for (path, text) in files("int") {
        scratch.write(path, text);
    }
    assert_eq!(
        scratch.report(&["check"]).statuses(),
        ["a.json: incompatible", "b: incompatible", "c.AVSC: incompatible"]
    );
}

#[test]
fn the_same_file_wins_then_the_nearest_folder() {
    let (long, int) = (money("long"), money("int"));
    let (near, far) = (user("Near", r#""Money""#), user("Far", r#""Money""#));
    let files = [
        ("shop/types/money.avsc", &*long),
        ("shop/near.avsc", &near),
        ("shop/own.avsc", &user("Own", &long).replace("Money", "own.Money")),
        ("bank/money.avsc", &long),
        ("bank/far.avsc", &far),
    ];
    let mut statuses = checked(&files, &[("shop/types/money.avsc", &int)]).statuses();
    statuses.retain(|status| !status.ends_with("unchanged"));
    assert_eq!(statuses, ["shop/near.avsc: incompatible", "shop/types/money.avsc: incompatible"]);
}

#[test]
fn only_different_definitions_are_ambiguous() {
    let order = holding(r#""Money""#);
    let with =
        |other: &str| said(&checked(&[("a.avsc", &money("long")), ("b.avsc", other)], &[("order.avsc", &order)]));
    assert_eq!(with(&money("long").replace("\"fields\"", "\"doc\": \"Cents.\", \"fields\"")), [""; 0]);
    assert_eq!(
        with(&money("int")),
        ["ambiguous-type: type `Money` is defined differently in `a.avsc` and `b.avsc`, which are equally near"]
    );
}

#[test]
fn the_config_settles_an_ambiguous_name() {
    let config = "[references]\n\"Money\" = \"b.avsc\"\n";
    let files = [("a.avsc", &*money("long")), ("b.avsc", &money("int")), ("schemaward.toml", config)];
    let scratch = Scratch::repo_with(&files);
    let shown = scratch
        .write("order.avsc", holding(r#""Money""#))
        .run(&["show", "order.avsc"])
        .json();
    assert_eq!(shown["fields"][0]["type"]["fields"][0]["type"], "int");
}

#[test]
fn a_sibling_version_lends_no_types() {
    let scratch = Scratch::folder();
    scratch
        .write("v1.avsc", holding(&money("long")))
        .write("v2.avsc", holding(r#""Money""#));
    let compare = || said(&scratch.report(&["compare", "v1.avsc", "v2.avsc"]));
    assert_eq!(compare(), ["unknown-type: unknown type `Money`"]);
    scratch.write("types/money.avsc", money("int"));
    assert_eq!(compare(), ["type-mismatch: reader type `int` cannot read writer type `long` at `Money.units`"]);
}

#[test]
fn a_dependant_is_not_taken_for_a_dependency() {
    let invoice = format!(r#"[{}, {}]"#, money("int"), user("Invoice", r#""Order""#));
    let scratch = Scratch::repo_with(&[("invoice.avsc", &invoice), ("types/money.avsc", &money("long"))]);
    let shown = scratch
        .write("order.avsc", holding(r#""Money""#))
        .run(&["show", "order.avsc"])
        .json();
    assert_eq!(shown["fields"][0]["type"]["fields"][0]["type"], "long");
}

#[test]
fn files_may_not_form_a_cycle() {
    let scratch = Scratch::folder();
    scratch.write("old/a.avsc", user("A", r#""int""#));
    scratch
        .write("new/a.avsc", user("A", r#""B""#))
        .write("new/b.avsc", user("B", r#"["null", "A"]"#));
    assert_eq!(
        said(&scratch.report(&["compare", "old/a.avsc", "new/a.avsc"])),
        ["reference-cycle: `b.avsc` uses `A` from `a.avsc`, which itself needs `b.avsc`"]
    );
}

#[test]
fn a_namesake_in_another_namespace_is_not_a_dependency() {
    let in_namespace =
        |namespace: &str, text: &str| text.replacen('{', &format!(r#"{{"namespace": "{namespace}", "#), 1);
    let order = holding(r#""Money""#);
    let files = [
        ("shop/money.avsc", &*in_namespace("shop", &money("long"))),
        ("bank/money.avsc", &in_namespace("bank", &money("long"))),
        ("bank/shop-order.avsc", &in_namespace("shop", &order)),
        ("shop/bank-order.avsc", &in_namespace("bank", &order)),
    ];
    let mut statuses = checked(&files, &[("shop/money.avsc", &in_namespace("shop", &money("int")))]).statuses();
    statuses.retain(|status| !status.ends_with("unchanged"));
    assert_eq!(statuses, ["bank/shop-order.avsc: incompatible", "shop/money.avsc: incompatible"]);
}

#[test]
fn a_broken_dependency_is_named_in_place_of_an_unknown_type() {
    let scratch = Scratch::folder();
    let broken = money("long").replace("Money", "shop.Money").replace("]}", "]");
    scratch
        .write("old/a.avsc", r#""int""#)
        .write("new/a.avsc", holding(r#""shop.Money""#))
        .write("new/money.avsc", broken);
    assert_eq!(
        scratch.report(&["compare", "old/a.avsc", "new/a.avsc"]).findings(),
        ["new/money.avsc:1 error avro/syntax-error: expected `,` or `}`, found the end of the file"]
    );
}

#[test]
fn a_shared_file_means_what_each_subjects_files_make_of_it() {
    // `Price` is one file, and its `Money` is whichever definition the subject has read first.
    let both = |name: &str, wallet: &str| {
        let fields = format!(r#"{{"name": "a", "type": "{wallet}"}}, {{"name": "b", "type": "Price"}}"#);
        format!(r#"{{"type": "record", "name": "{name}", "fields": [{fields}]}}"#)
    };
    let files = [
        ("types/price.avsc", &*user("Price", r#""Money""#)),
        ("types/money.avsc", &money("long")),
        ("bank/wallet.avsc", &user("Wallet", &money("long"))),
        ("bank/account.avsc", &both("Account", "Wallet")),
        ("shop/order.avsc", &both("Order", "int")),
    ];
    let mut statuses = checked(&files, &[("types/money.avsc", &money("int"))]).statuses();
    statuses.retain(|status| !status.ends_with("unchanged"));
    assert_eq!(
        statuses,
        ["shop/order.avsc: incompatible", "types/money.avsc: incompatible", "types/price.avsc: incompatible"]
    );
}
