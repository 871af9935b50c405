//! Runs against the server that `SCHEMAWARD_LIVE_REGISTRY` names, and leaves subjects there: use one to throw away.
//! `.ci/live-registries` starts two and runs these tests on them.

use super::*;

fn command(scratch: &Scratch, args: &[&str]) -> std::process::Command {
    let address = std::env::var("SCHEMAWARD_LIVE_REGISTRY").expect("SCHEMAWARD_LIVE_REGISTRY names the server");
    let is_setting = |name: &str| name.starts_with("AWS_") || name.starts_with("SCHEMAWARD_REGISTRY_");
    let mut command = scratch.command(args);
    command
        .args(["--registry", &address])
        .envs(std::env::vars().filter(|(name, _)| is_setting(name)));
    command
}

fn live(scratch: &Scratch, args: &[&str]) -> Run {
    Run::of(&mut command(scratch, args))
}

/// How many versions a `publish` that must pass has registered.
fn published(scratch: &Scratch) -> usize {
    let run = live(scratch, &["publish"]);
    assert_passed(&run);
    run.stdout.lines().filter(|line| line.starts_with("registered ")).count()
}

fn pull_subject(scratch: &Scratch, name: &str) -> Value {
    assert_passed(&live(scratch, &["pull", "--snapshot", "registry.json"]));
    pulled(scratch)["subjects"][name].clone()
}

fn fresh_subject() -> String {
    format!("live{}-value", fastrand::u64(..))
}

/// Publishes two versions, and sees a third refused, live and from a snapshot.
fn life_of_a_subject(extension: &str, [first, second, broken]: [&str; 3]) {
    let name = fresh_subject();
    let file = format!("{name}.{extension}");
    let scratch = folder(&[(&file, first), ("schemaward.toml", "mode = \"BACKWARD_TRANSITIVE\"\n")]);
    assert_eq!([published(&scratch), published(&scratch)], [1, 0]);

    scratch.remove("schemaward.toml").write(&file, second);
    assert_eq!(live(&scratch, &["check", "--output", "json"]).subject()["status"], "compatible");
    assert_eq!([published(&scratch), published(&scratch)], [1, 0]);

    scratch.write(&file, broken);
    assert_eq!(live(&scratch, &["publish"]).code, 1);
    let subject = pull_subject(&scratch, &name);
    assert_eq!((version_numbers(&subject), subject["mode"].as_str()), (json!([1, 2]), Some("BACKWARD_TRANSITIVE")));
    assert_eq!(scratch.report(&["check", "--snapshot", "registry.json"]).subject()["status"], "incompatible");
}

#[test]
#[ignore = "needs a server"]
fn avro() {
    life_of_a_subject("avsc", [&order(&[ID]), &order(&[ID, NOTE]), &order(&[ID, NOTE, REGION])]);
}

#[test]
#[ignore = "needs a server"]
fn protobuf() {
    let file = |fields| format!("syntax = \"proto3\";\npackage shop;\n\nmessage Order {{\n  {fields}\n}}\n");
    let versions =
        ["string id = 1;", "string id = 1;\n  string note = 2;", "int64 id = 1;\n  string note = 2;"].map(file);
    life_of_a_subject("proto", versions.each_ref().map(String::as_str));
}

#[test]
#[ignore = "needs a server"]
fn json_schema() {
    let file = |properties| {
        let draft = "http://json-schema.org/draft-07/schema#";
        json!({"$schema": draft, "type": "object", "properties": properties, "additionalProperties": false}).to_string()
    };
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let versions =
        [json!({"id": text}), json!({"id": text, "n": number}), json!({"id": number, "n": number})].map(file);
    life_of_a_subject("json", versions.each_ref().map(String::as_str));
}

#[test]
#[ignore = "needs a server"]
fn a_shared_type_is_published_with_its_user() {
    let name = fresh_subject();
    let money = format!("Money{}", fastrand::u64(..));
    let scratch = folder(&[(&format!("{name}.avsc"), &order(&[&TOTAL.replace("Money", &money)]))]);
    for fields in [&[CENTS][..], &[CENTS, NOTE]] {
        scratch.write("shared.avsc", record(&money, fields));
        assert_ne!(published(&scratch), 0);
        assert_eq!(published(&scratch), 0);
    }
    scratch.write("shared.avsc", record(&money, &[CENTS, NOTE, REGION]));
    assert_eq!(live(&scratch, &["publish"]).code, 1);
    assert_eq!(version_numbers(&pull_subject(&scratch, &name)), json!([1, 2]));
}

/// Shows that the Glue server checks signatures, so that the other tests prove ours right.
#[test]
#[ignore = "needs a Glue server"]
fn a_signature_from_another_key_is_refused() {
    let run = Run::of(command(&orders(&[ID]), &["check"]).env("AWS_SECRET_ACCESS_KEY", "dummy-other"));
    assert_could_not_check(&run, &["Signature"]);
}
