//! AWS Glue, always at a loopback endpoint and with dummy keys.

use super::server::{Answer, Request, Server};
use super::*;

fn run(scratch: &Scratch, server: &Server, args: &[&str]) -> Run {
    run_at("glue://us-east-1/shop", scratch, server, args)
}

fn run_at(address: &str, scratch: &Scratch, server: &Server, args: &[&str]) -> Run {
    let mut command = scratch.command(args);
    command.args(["--registry", address]).env("AWS_ENDPOINT_URL_GLUE", &server.url);
    Run::of(
        command
            .env("AWS_ACCESS_KEY_ID", "dummy-id")
            .env("AWS_SECRET_ACCESS_KEY", "dummy-secret"),
    )
}

pub(super) fn operation(request: &Request) -> &str {
    request.header("x-amz-target").trim_start_matches("AWSGlue.")
}

fn failure(kind: &str) -> Answer {
    Answer::new(400, json!({"__type": format!("com.amazonaws.glue#{kind}"), "Message": "No"}))
}

/// A registry with the one schema `orders`; a version with no status is deleted.
fn holding(mode: &'static str, versions: Vec<(&'static str, String)>) -> impl Fn(&Request) -> Answer {
    move |request| {
        let body = request.json();
        let number = body["SchemaVersionNumber"]["VersionNumber"].as_u64().unwrap_or(1);
        let (status, text) = &versions[number as usize - 1];
        match operation(request) {
            "GetRegistry" => Answer::ok(json!({})),
            "GetSchema" if body["SchemaId"]["SchemaName"] == "orders" => {
                Answer::ok(json!({"DataFormat": "AVRO", "Compatibility": mode, "LatestSchemaVersion": versions.len()}))
            }
            "GetSchemaVersion" if !status.is_empty() => Answer::ok(
                json!({"SchemaVersionId": "uuid", "VersionNumber": number, "Status": status, "SchemaDefinition": text}),
            ),
            _ => failure("EntityNotFoundException"),
        }
    }
}

pub(super) fn first_version(mode: &'static str) -> impl Fn(&Request) -> Answer {
    holding(mode, vec![("AVAILABLE", order(&[ID]))])
}

fn candidate(fields: &[&str]) -> Scratch {
    folder(&[("orders.avsc", &order(fields))])
}

const CHECK: [&str; 3] = ["check", "--output", "json"];

#[test]
fn the_recorded_answers_of_moto_are_understood() {
    let exchanges = recording(include_str!("../../fixtures/glue-moto.jsonl"));
    let server = Server::start(move |request| {
        let mut same = exchanges
            .iter()
            .filter(|each| each["request_headers"]["X-Amz-Target"] == request.header("x-amz-target"));
        let exact = same.clone().find(|each| each["request_body"] == request.json());
        let exchange = exact
            .or_else(|| same.find(|each| each["body"]["__type"] == "EntityNotFoundException"))
            .unwrap();
        Answer::new(exchange["status"].as_u64().unwrap(), &exchange["body"])
    });
    let report = run(&candidate(&[ID, REGION]), &server, &CHECK);
    assert_eq!(report.rules(), [MISSING_FIELD]);
    assert!(report.stdout.contains("Confluent's rules stand in"), "{}", report.stdout);
}

#[test]
fn only_available_versions_are_history() {
    let other = || order(&[REGION]);
    let versions = vec![("", other()), ("AVAILABLE", order(&[ID])), ("FAILURE", other()), ("DELETING", other())];
    let subject = run(&candidate(&[ID, NOTE]), &Server::start(holding("FULL_ALL", versions)), &CHECK).subject();
    assert_eq!([&subject["mode"], &subject["status"]], ["FULL_TRANSITIVE", "compatible"]);
}

#[test]
fn disabled_refuses_every_new_version() {
    let server = Server::start(first_version("DISABLED"));
    assert_eq!(run(&candidate(&[ID, NOTE]), &server, &CHECK).rules(), ["error registry/versions-disabled"]);
    assert_passed(&run(&candidate(&[ID]), &server, &CHECK));
}

#[test]
fn a_missing_registry_does_not_make_every_subject_new() {
    let server = Server::start(|_| failure("EntityNotFoundException"));
    assert_could_not_check(&run(&candidate(&[ID]), &server, &CHECK), &["Glue has no registry `shop` in us-east-1"]);
}

#[test]
fn a_missing_default_registry_is_no_clean_pass() {
    let server = Server::start(|_| failure("EntityNotFoundException"));
    let run = run_at("glue://eu-west-1/default-registry", &orders(&[ID]), &server, &CHECK);
    assert_eq!(run.rules(), [NOTHING_FOUND]);
    assert!(run.stdout.contains("no registry `default-registry` in eu-west-1"), "{}", run.stdout);
}

#[test]
fn the_account_in_an_arn_must_be_that_of_the_keys() {
    let arn = |account: &str| format!("arn:aws:glue:eu-west-1:{account}:registry/shop");
    let answer = first_version("BACKWARD");
    let server = Server::start(move |request| match operation(request) {
        "GetRegistry" => Answer::ok(json!({"RegistryArn": arn("222222222222")})),
        _ => answer(request),
    });
    assert_eq!(run_at(&arn("222222222222"), &candidate(&[ID, REGION]), &server, &CHECK).rules(), [MISSING_FIELD]);
    for (scratch, command) in [(candidate(&[ID]), "check"), (orders(&[ID]), "publish")] {
        let run = run_at(&arn("111111111111"), &scratch, &server, &[command]);
        assert_could_not_check(&run, &["names the AWS account 111111111111, and the keys are of account 222222222222"]);
    }
}

#[test]
fn rights_to_the_repositorys_own_schema_are_enough() {
    let answer = first_version("BACKWARD");
    let server = Server::start(move |request| match request.json()["SchemaId"]["SchemaName"].as_str() {
        Some("orders") => answer(request),
        _ => failure("AccessDeniedException"),
    });
    assert_eq!(run(&candidate(&[ID, REGION]), &server, &CHECK).rules(), [MISSING_FIELD]);
}

#[test]
fn what_glue_does_not_support_gets_a_warning() {
    let scratch = candidate(&[ID]);
    scratch.write_all(&[
        ("a-value.json", r#"{"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"}"#),
        ("b-value.json", r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object"}"#),
        (
            "c-value.proto",
            "syntax = \"proto2\";\nmessage C {\n  optional group G = 1 {}\n}\nmessage D { extensions 5; }\n",
        ),
    ]);
    assert_eq!(
        run(&scratch, &Server::start(first_version("BACKWARD")), &CHECK).findings(),
        [
            "a-value.json:1 warning registry/unsupported: AWS Glue does not support JSON Schema drafts after 7",
            "c-value.proto:3 warning registry/unsupported: AWS Glue does not support Protobuf groups",
            "c-value.proto:5 warning registry/unsupported: AWS Glue does not support Protobuf extensions",
        ]
    );
}

#[test]
fn throttling_is_retried_and_a_denial_is_not() {
    let (mut throttled, answer) = (Some(failure("ThrottlingException")), first_version("BACKWARD"));
    let server = Server::start(move |request| throttled.take().unwrap_or_else(|| answer(request)));
    assert_passed(&run(&candidate(&[ID]), &server, &CHECK));

    let server = Server::start(|_| failure("AccessDeniedException"));
    assert_could_not_check(&run(&candidate(&[ID]), &server, &CHECK), &["AccessDeniedException", "AWS_ACCESS_KEY_ID"]);
}

#[test]
fn all_subjects_are_listed_page_by_page() {
    let answer = first_version("BACKWARD");
    let server = Server::start(move |request| match (operation(request), request.json()["NextToken"].as_str()) {
        ("ListSchemas", None) => Answer::ok(json!({"Schemas": [{"SchemaName": "gone"}], "NextToken": "more"})),
        ("ListSchemas", Some("more")) => Answer::ok(json!({"Schemas": [{"SchemaName": "orders"}]})),
        _ => answer(request),
    });
    let scratch = Scratch::folder();
    assert_passed(&run(&scratch, &server, &["pull", "--all-subjects", "--snapshot", "registry.json"]));
    assert_eq!(keys(&pulled(&scratch)["subjects"]), ["orders"]);
}

#[test]
fn publish_waits_for_glues_own_check() {
    let publish_ending_in = |outcome: &'static str| {
        let answer = first_version("BACKWARD");
        let version = |status| Answer::ok(json!({"SchemaVersionId": "new-uuid", "VersionNumber": 2, "Status": status}));
        let server = Server::start(move |request| match operation(request) {
            "RegisterSchemaVersion" => version("PENDING"),
            _ if request.json()["SchemaVersionId"] == "new-uuid" => version(outcome),
            _ => answer(request),
        });
        run(&candidate(&[ID, NOTE]), &server, &["publish"])
    };
    assert!(
        publish_ending_in("AVAILABLE")
            .stdout
            .contains("registered orders version 2, id new-uuid")
    );
    let refused = publish_ending_in("FAILURE");
    assert_eq!(refused.code, 2);
    assert!(refused.stderr.contains("Glue refused version 2"), "{}", refused.stderr);
}

#[test]
fn keys_and_region_come_from_the_profile() {
    let (server, scratch) = (Server::start(first_version("BACKWARD")), candidate(&[ID]));
    let variables = [
        ("AWS_ENDPOINT_URL", server.url.as_str()),
        ("AWS_PROFILE", "ci"),
        ("AWS_SHARED_CREDENTIALS_FILE", "keys.ini"),
        ("AWS_CONFIG_FILE", "config.ini"),
    ];
    let run = || check_with(&scratch, "glue://shop", &[], &variables);
    assert_could_not_check(&run(), &["no valid AWS region"]);
    scratch.write("config.ini", "[default]\nregion = us-east-1\n[profile ci]\nregion = eu-west-1\n");
    assert_could_not_check(&run(), &["no AWS keys were found"]);
    assert_eq!(server.connections(), 0);

    scratch.write(
        "keys.ini",
        "[ci]\naws_access_key_id = dummy-id\naws_secret_access_key=dummy\naws_session_token = dummy-t\n",
    );
    assert_passed(&run());
    let first = &server.requests()[0];
    let signed =
        "/eu-west-1/glue/aws4_request, SignedHeaders=content-type;host;x-amz-date;x-amz-security-token;x-amz-target,";
    assert!(first.header("authorization").contains(signed), "{first:?}");
    assert_eq!(first.header("x-amz-security-token"), "dummy-t");
}

#[test]
fn a_moved_checkpoint_gets_a_warning() {
    let answer = holding("", vec![("AVAILABLE", order(&[ID])), ("AVAILABLE", order(&[ID, NOTE]))]);
    let schema =
        json!({"DataFormat": "AVRO", "Compatibility": "BACKWARD_ALL", "LatestSchemaVersion": 2, "SchemaCheckpoint": 2});
    let server = Server::start(move |request| match operation(request) {
        "GetSchema" => Answer::ok(schema.clone()),
        _ => answer(request),
    });
    assert_eq!(run(&orders(&[NOTE, ID]), &server, &CHECK).rules(), ["warning registry/unmodelled-setting"]);
}

#[test]
fn protobuf_with_imports_is_judged_as_the_one_text_that_glue_holds() {
    let stored = proto("message Order { Money total = 1; } message Money { int64 cents = 1; }");
    let registry = holding("BACKWARD", vec![("AVAILABLE", stored)]);
    let server = Server::start(move |request| match operation(request) {
        "GetSchema" if request.json()["SchemaId"]["SchemaName"] == "orders" => {
            Answer::ok(json!({"DataFormat": "PROTOBUF", "Compatibility": "BACKWARD", "LatestSchemaVersion": 1}))
        }
        _ => registry(request),
    });
    let main = proto("import \"money.proto\"; message Order { Money total = 1; string note = 2; }");
    let scratch = folder(&[("orders.proto", &main), ("schemaward.toml", "exclude = [\"money.proto\"]")]);
    for (kind, status) in [("int64", "compatible"), ("string", "incompatible")] {
        scratch.write("money.proto", proto(&format!("message Money {{ {kind} cents = 1; }}")));
        let run = run(&scratch, &server, &CHECK);
        assert_eq!(run.statuses(), [format!("orders.proto: {status}")]);
        assert!(run.raw_findings().iter().all(|finding| finding["fix"].is_null()));
    }
}
