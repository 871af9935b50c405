//! AsyncAPI payloads as subjects, and receivers as consumers.

use super::{AVRO, PROTO, breaks, edit, edited};
use crate::support::{Scratch, compare, text};

const V2: &str = "\
asyncapi: 2.6.0
info: {title: Billing, version: '1'}
channels:
  orders:
    publish:
      message: {$ref: '#/components/messages/Placed'}
components:
  messages:
    Placed:
      payload: {$ref: '#/components/schemas/Order'}
  schemas:
    Order:
      type: object
      required: [amount]
      properties:
        amount: {type: integer}
";

const V3: &str = "\
asyncapi: 3.0.0
info: {title: Shop, version: '1'}
channels:
  placed:
    address: orders
    messages:
      Placed:
        payload:
          type: object
          required: [id, amount]
          properties:
            id: {type: string}
            amount: {type: integer}
operations:
  announce:
    action: send
    channel: {$ref: '#/channels/placed'}
";

const MESSAGE: &str = "name: placed\npayload:\n  type: object\n  properties:\n    amount: {type: integer}\n";
const RETYPED: (&str, &str) = ("amount: {type: integer}", "amount: {type: string}");

/// A document whose one message is `message`.
fn document(message: &str) -> String {
    format!("asyncapi: 3.0.0\nchannels:\n  orders:\n    messages:\n      Placed: {message}\n")
}

/// `file:line severity rule` for each finding that is no repeat.
fn places(repo: &Scratch) -> Vec<String> {
    let run = repo.report(&["check"]);
    let findings = run.raw_findings().into_iter().filter(|finding| finding["repeat"].is_null());
    findings
        .map(|found| {
            format!("{}:{} {} {}", text(&found["file"]), found["line"], text(&found["severity"]), text(&found["rule"]))
        })
        .collect()
}

#[test]
fn payloads_are_subjects_and_findings_point_into_the_yaml() {
    let repo = Scratch::repo_with(&[
        ("v2.yaml", V2),
        ("v3.yml", &V3.replace("orders", "sales")),
        ("events/placed.yaml", MESSAGE),
    ]);
    for file in ["v2.yaml", "v3.yml", "events/placed.yaml"] {
        edit(&repo, file, &[RETYPED]);
    }
    let error = "error json/type-changed";
    assert_eq!(
        places(&repo),
        [format!("events/placed.yaml:5 {error}"), format!("v2.yaml:16 {error}"), format!("v3.yml:13 {error}")]
    );
    let names: Vec<_> = repo
        .report(&["check"])
        .subjects()
        .iter()
        .map(|subject| subject["subject"].clone())
        .collect();
    assert_eq!(names, ["placed", "orders/Placed", "sales/Placed"]);
    assert_eq!(compare("api.yaml", &[V3, &edited(V3, &[RETYPED])], &[]).rules(), [error]);
}

#[test]
fn they_are_lenient_unless_the_config_says_otherwise() {
    let repo = Scratch::repo_with(&[("api.yaml", V3)]);
    edit(&repo, "api.yaml", &[("id: {type: string}", "id: {type: string}\n            note: {type: string}")]);
    assert_eq!((places(&repo), repo.report(&["check"]).statuses()), (vec![], vec!["api.yaml: compatible".to_owned()]));
    assert_eq!(
        repo.report(&["check", "--json-policy", "strict"]).rules(),
        ["error json/property-added-to-open-object"]
    );
    assert_eq!((repo.run(&["init"]).code, places(&repo)), (0, vec![]));
}

#[test]
fn a_payload_keeps_its_past_across_versions_and_a_swapped_message() {
    let repo = Scratch::repo_with(&[("api.yaml", V2)]);
    repo.write("api.yaml", edited(V3, &[RETYPED, ("[id, amount]", "[amount]")]));
    assert_eq!(places(&repo), ["api.yaml:13 error json/type-changed"]);
    let other = "messages:\n    Other:\n      payload: {type: string}\n";
    repo.write("api.yaml", edited(V2, &[("messages/Placed", "messages/Other"), ("messages:\n", other)]));
    assert_eq!(places(&repo), ["api.yaml:10 error json/type-changed"]);
}

#[test]
fn a_change_of_a_file_that_a_payload_reaches_is_the_payloads() {
    let avro = "{schemaFormat: 'application/vnd.apache.avro;version=1.9.0', schema: {$ref: 'types/order.avsc'}}";
    let proto = "schemaFormat: application/vnd.google.protobuf;version=3\npayload: {$ref: '../types/order.proto'}\n";
    let repo = Scratch::repo_with(&[
        ("avro.yaml", &document(&format!("{{payload: {avro}}}"))),
        ("proto.yaml", &document("{$ref: 'messages/placed.yaml'}")),
        ("messages/placed.yaml", proto),
        ("types/order.avsc", AVRO),
        ("types/order.proto", PROTO),
        ("schemaward.toml", "exclude = [\"types\"]\n"),
    ]);
    edit(&repo, "types/order.avsc", &[("\"long\"", "\"int\"")]);
    edit(&repo, "types/order.proto", &[("int64", "string")]);
    assert_eq!(
        repo.report(&["check"]).statuses(),
        ["avro.yaml: incompatible", "messages/placed.yaml: incompatible", "proto.yaml: incompatible"]
    );
    assert_eq!(
        places(&repo),
        ["types/order.avsc:3 error avro/type-mismatch", "types/order.proto:8 error protobuf/field-type-changed"]
    );
}

#[test]
fn inline_avro_and_protobuf_are_judged_in_place_and_never_rewritten() {
    let avro = "\n        payload:\n          schemaFormat: application/vnd.apache.avro+yaml\n          schema:\n            \
                type: record\n            name: Order\n            fields:\n              - {name: amount, type: long}";
    let proto = "\n        payload:\n          schemaFormat: application/vnd.google.protobuf\n          schema: |\n            \
                 syntax = \"proto3\";\n            message Order {\n              int64 amount = 1;\n            }";
    let repo = Scratch::repo_with(&[("avro.yaml", &document(avro)), ("proto.yaml", &document(proto))]);
    edit(&repo, "avro.yaml", &[("type: long}", "type: long}\n              - {name: tax, type: long}")]);
    edit(&repo, "proto.yaml", &[("int64", "string")]);
    assert_eq!(
        places(&repo),
        ["avro.yaml:13 error avro/writer-missing-reader-field", "proto.yaml:11 error protobuf/field-type-changed"]
    );
    let before = [repo.read("avro.yaml"), repo.read("proto.yaml")];
    assert_eq!(repo.run(&["check", "--fix", "--unsafe-fixes"]).code, 1);
    assert_eq!([repo.read("avro.yaml"), repo.read("proto.yaml")], before);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_reason() {
    let cases = [
        ("{$ref: 'gone.yaml'}", "api.yaml:5 error asyncapi/invalid"),
        ("{$ref: '#/channels/orders/messages/Placed'}", "api.yaml:5 error asyncapi/invalid"),
        ("{payload: [}", "api.yaml:5 error asyncapi/invalid"),
        ("{payload: {type: date}}", "api.yaml:5 error json/invalid-keyword"),
        ("{payload: {schemaFormat: 'application/raml+yaml', schema: {}}}", "api.yaml:5 warning gate/not-checked"),
        (
            "{payload: {schemaFormat: avro, schema: {$ref: 'https://example.com/a.avsc'}}}",
            "api.yaml:5 warning gate/not-checked",
        ),
    ];
    let repo = Scratch::repo_with(&[("api.yaml", &document("{payload: {type: object}}"))]);
    for (message, expected) in cases {
        assert_eq!(places(repo.write("api.yaml", document(message))), [expected], "{message}");
    }
    // A payload that was invalid before does not fail an edit of its neighbour.
    repo.write("api.yaml", document("{payload: {type: date}}")).commit();
    repo.write("api.yaml", document("{payload: {type: date}}\n      Paid: {payload: {type: object}}"));
    assert_eq!(places(&repo), ["api.yaml:5 warning gate/not-checked"]);
}

#[test]
fn a_document_that_loses_its_version_is_not_checked() {
    let repo = Scratch::repo_with(&[("api.yaml", V3)]);
    let run = edit(&repo, "api.yaml", &[("asyncapi:", "async:")]).report(&["check"]);
    assert_eq!(run.rules(), ["warning gate/weakened", "warning gate/not-checked"]);
}

#[test]
fn data_that_has_a_payload_is_no_message() {
    let data = r#"{"name": "click", "payload": {"type": "button", "properties": {"x": 1}}}"#;
    let repo = Scratch::repo_with(&[("api.yaml", V3), ("event.json", data)]);
    assert_eq!(repo.report(&["list"]).subjects().len(), 1);
}

#[test]
fn a_receiver_on_a_shared_topic_is_a_consumer() {
    let repo = Scratch::repo_with(&[("billing/asyncapi.yaml", V2), ("shop/asyncapi.yaml", V3)]);
    let check = |repo: &Scratch| breaks(&super::check(repo));
    assert_eq!(check(edit(&repo, "shop/asyncapi.yaml", &[("[id, amount]", "[amount]")])), [""; 0]);
    assert_eq!(check(edit(&repo, "shop/asyncapi.yaml", &[("[amount]", "[id]")])), ["Billing amount"]);
    repo.write("shop/asyncapi.yaml", V3);
    assert_eq!(check(edit(&repo, "billing/asyncapi.yaml", &[RETYPED])), ["Billing amount"]);
    repo.write("billing/asyncapi.yaml", edited(V2, &[("publish", "subscribe")]));
    assert_eq!(repo.report(&["check"]).rules(), ["warning gate/weakened"]);
}

#[test]
fn a_sender_that_stops_breaks_its_receiver_and_documents_that_arrive_together_only_warn() {
    let repo = Scratch::repo_with(&[("billing.yaml", V2), ("shop.yaml", V3)]);
    assert_eq!(breaks(&super::check(repo.remove("shop.yaml"))), ["Billing ?"]);
    let repo = Scratch::repo_with(&[("README.md", "")]);
    repo.write("billing.yaml", V2).write("shop.yaml", edited(V3, &[RETYPED]));
    assert_eq!(repo.report(&["check"]).rules(), ["warning consumer/breaks"]);
}

#[test]
fn the_inferred_direction_is_shown_and_can_be_flipped() {
    let backwards = edited(V2, &[("publish", "subscribe")]);
    let repo = Scratch::repo_with(&[("billing.yaml", &backwards), ("shop.yaml", V3)]);
    let operations = || {
        repo.run(&["list"])
            .stdout
            .lines()
            .filter(|line| line.contains(" orders ("))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(
        operations(),
        "Billing sends orders (`subscribe` at billing.yaml:4)\nShop sends orders (`send` at shop.yaml:15)"
    );
    assert_eq!(breaks(&super::check(edit(&repo, "shop.yaml", &[RETYPED]))), [""; 0]);
    repo.write("schemaward.toml", "[[subjects]]\nfiles = \"billing.yaml\"\nflip-direction = true\n");
    assert!(operations().starts_with("Billing receives orders (`subscribe` at billing.yaml:4, flipped by the config)"));
    assert_eq!(breaks(&super::check(&repo)), ["Billing amount"]);
}

#[test]
fn references_inside_inline_avro_are_followed() {
    let fields = "[{name: net, type: {$ref: '#/components/schemas/Money'}}, \
                  {name: gross, type: ['null', {$ref: '#/components/schemas/Money'}]}, {name: order, type: {$ref: 'types/o.avsc'}}]";
    let payload =
        format!("{{payload: {{schemaFormat: avro, schema: {{type: record, name: Bill, fields: {fields}}}}}}}");
    let api = document(&payload)
        + "components:\n  schemas:\n    Money: {type: record, name: Money, fields: [{name: cents, type: long}]}\n";
    let repo =
        Scratch::repo_with(&[("api.yaml", &api), ("types/o.avsc", AVRO), ("schemaward.toml", "exclude = [\"types\"]")]);
    assert_eq!(
        places(edit(&repo, "types/o.avsc", &[("\"long\"", "\"int\"")])),
        ["types/o.avsc:3 error avro/type-mismatch"]
    );
    repo.commit();
    assert_eq!(places(edit(&repo, "api.yaml", &[("long", "int")])), ["api.yaml:8 error avro/type-mismatch"]);
    let circle = edited(
        &api,
        &[("{type: record, name: Money, fields: [{name: cents, type: long}]}", "{$ref: '#/components/schemas/Money'}")],
    );
    assert_eq!(places(repo.write("api.yaml", circle)), ["api.yaml:8 error avro/syntax-error"]);
}

#[test]
fn inline_protobuf_needs_no_syntax_line() {
    let message =
        "{payload: {schemaFormat: 'application/vnd.google.protobuf;version=3', schema: 'message O { int64 a = 1; }'}}";
    let repo = Scratch::repo_with(&[("api.yaml", &document(message))]);
    assert_eq!(
        places(edit(&repo, "api.yaml", &[("int64", "string")])),
        ["api.yaml:5 error protobuf/field-type-changed"]
    );
}

#[test]
fn a_new_message_may_come_first_in_a_choice() {
    let api = "asyncapi: 2.6.0\nchannels:\n  orders:\n    subscribe:\n      message:\n        oneOf:\n        \
               - payload: {$ref: '#/components/schemas/Placed'}\n\
               components:\n  schemas:\n    Placed: {type: object}\n    Seen: {type: string}\n";
    let repo = Scratch::repo_with(&[("api.yaml", api)]);
    edit(&repo, "api.yaml", &[("- payload", "- payload: {$ref: '#/components/schemas/Seen'}\n        - payload")]);
    let run = repo.report(&["check"]);
    assert_eq!((run.code, text(&run.subject()["subject"])), (0, "orders/Seen"));
}
