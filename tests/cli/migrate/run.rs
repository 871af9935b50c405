//! What `migrate run` writes, and samples in `migrate check`.

use super::*;
use crate::registry::fake::Fake;

/// Text becomes a number, which fails on the message `x`.
fn case() -> Case {
    let case = Case::avro(&[("id", json!("string"))], &[("id", json!("long"))]);
    case.steps(r#"{ convert = "id" }"#);
    case
}

/// As `kcat -J` prints them, with the schema id 1.
fn capture(case: &Case, records: &[(Option<&str>, Option<&str>)]) {
    let line = |(offset, (key, id)): (usize, &(Option<&str>, Option<&str>))| {
        let payload = id.map(|id| String::from_utf8([vec![0, 0, 0, 0, 1], string(id)].concat()).unwrap());
        format!("{}\n", json!({"topic": "t", "partition": 0, "offset": offset + 10, "key": key, "payload": payload}))
    };
    case.scratch
        .write("old.jsonl", records.iter().enumerate().map(line).collect::<String>());
}

fn run(case: &Case, flags: &[&str]) -> Run {
    case.scratch.run(&[&["migrate", "run", "m.toml", "old.jsonl"], flags].concat())
}

const PLACES: &str = "note: partitions, offsets and timestamps are not carried over\n";
const SOUND: [(Option<&str>, Option<&str>); 3] = [(Some("a"), Some("1")), (Some("a"), None), (None, Some("2"))];
const FAULTY: [(Option<&str>, Option<&str>); 3] = [(None, Some("1")), (None, Some("x")), (None, Some("3"))];

#[test]
fn keys_order_and_tombstones_are_kept() {
    let case = case();
    capture(&case, &SOUND);
    let lines =
        "{\"key\":\"a\",\"value\":{\"id\":1}}\n{\"key\":\"a\",\"value\":null}\n{\"key\":null,\"value\":{\"id\":2}}\n";
    assert_eq!(run(&case, &["--output", "json"]).stdout, lines);

    let bytes = "a<schemaward:key>\0\0\0\0\x07\x02<schemaward:end>a<schemaward:key><schemaward:end><schemaward:key>\0\0\0\0\x07\x04<schemaward:end>";
    let printed = run(&case, &["--id", "7"]);
    assert_eq!(
        (&*printed.stdout, printed.stderr),
        (bytes, format!("{PLACES}done: 2 messages transformed, 1 tombstone\n"))
    );
    assert!(run(&case, &[]).stderr.starts_with("warning: 2 messages lost the schema id"));
}

#[test]
fn a_container_is_read_by_the_apache_library() {
    let case = case();
    capture(&case, &SOUND);
    let run = run(&case, &["--output", "avro=new.avro"]);
    assert!(run.code == 0 && run.stderr.contains("1 tombstone left out"), "{run:#?}");
    let reader = apache_avro::Reader::new(std::fs::File::open(case.scratch.path("new.avro")).unwrap()).unwrap();
    let values: Vec<Value> = reader.map(|value| value.unwrap().try_into().unwrap()).collect();
    assert_eq!(values, [json!({"id": 1}), json!({"id": 2})]);
}

#[test]
fn a_message_that_fails_is_named_and_leaves_the_file_as_it_was() {
    let case = case();
    capture(&case, &FAULTY);
    case.scratch.write("new.jsonl", "earlier");
    let stopped = run(&case, &["--output", "json=new.jsonl"]);
    let named = "error: cannot transform message 1 (partition 0, offset 11) of old.jsonl: `id` is not a number\n";
    assert!(stopped.code == 1 && stopped.stderr.starts_with(named), "{stopped:#?}");
    assert_eq!(case.scratch.read("new.jsonl"), "earlier");

    let finished = run(&case, &["--output", "json=new.jsonl", "--keep-going"]);
    assert_eq!(
        (finished.code, finished.stderr),
        (1, format!("{named}{PLACES}failed: 2 messages transformed, 1 failed\n"))
    );
    assert_eq!(case.scratch.read("new.jsonl").lines().count(), 2);
}

#[test]
fn what_kcat_would_garble_is_refused() {
    let case = case();
    for key in ["a<schemaward:end>", ""] {
        capture(&case, &[(Some(key), Some("1"))]);
        let run = run(&case, &["--id", "7"]);
        assert!(run.code == 1 && run.stdout.is_empty() && run.stderr.contains("its key"), "{run:#?}");
    }
}

#[test]
fn a_field_without_a_drop_is_not_lost_by_a_run_either() {
    let run = Case::avro(&[("a", json!("int")), ("b", json!("int"))], &[("a", json!("int"))])
        .run(&[vec![2, 4]], &["--output", "json"]);
    assert!(run.code == 1 && run.stderr.contains("`b` is lost"), "{run:#?}");
}

#[test]
fn samples_turn_a_warning_into_a_failure() {
    let case = case();
    let check = || case.scratch.report(&["migrate", "check", "m.toml", "--samples", "old.jsonl"]);
    capture(&case, &SOUND);
    assert_eq!(check().code, 0);
    capture(&case, &FAULTY);
    let first = json!({"file": "old.jsonl", "index": 1, "line": 2, "partition": 0, "offset": 11});
    let samples = json!({"total": 3, "fine": 2, "fail": 1, "tombstones": 0, "unreadable": 0, "first": first});
    assert_eq!((check().code, &check().json()["samples"]), (1, &samples));
}

#[test]
fn a_registry_gives_the_new_id_and_tells_the_versions_apart() {
    let case = Case::avro(&[("id", json!("long"))], &[("id", json!("string"))]);
    case.steps(r#"{ convert = "id" }"#);
    let older = order(&[("id", json!("int"))]);
    let wider = order(&[("id", json!("long")), ("note", json!("string"))]);
    let schemas = [&older, &case.scratch.read(&case.old), &case.scratch.read(&case.new), &wider];
    let server = Fake::with(&schemas.map(|schema| ("orders-value", schema.as_str()))).serve();
    let bodies = [long(1), long(2), string("3"), [long(4), string("n")].concat()];
    let messages: Vec<_> = bodies
        .iter()
        .zip(1..)
        .map(|(body, id)| [&[0, 0, 0, 0, id], &body[..]].concat())
        .collect();
    let run = case.run(&messages, &["--registry", &server.url]);
    let expected = ["1", "2", "3"].map(|id| format!("<schemaward:key>\0\0\0\0\x03\x02{id}<schemaward:end>"));
    assert_eq!((run.code, &run.stdout), (1, &expected.concat()), "{run:#?}");
    assert!(
        run.stderr
            .contains("message 3 of capture.bin: another version wrote it, and v1/order.avsc does not keep `note`")
    );
}

#[test]
fn an_id_that_the_registry_lacks_is_not_guessed_in_silence() {
    let case = case();
    let server = Fake::with(&[("orders-value", &case.scratch.read(&case.new))]).serve();
    let run = case.run(&[[vec![0, 0, 0, 0, 99], string("1")].concat()], &["--registry", &server.url]);
    assert!(run.stderr.starts_with("warning: the registry lacks the id 99"), "{run:#?}");
}

#[test]
fn a_key_whose_id_was_in_a_header_is_warned_of() {
    let case = case();
    let headers = ["__key_schema_id", "\u{1}0123456789abcdef", "__value_schema_id", "\u{1}fedcba9876543210"];
    let line = json!({"topic": "t", "partition": 0, "offset": 0, "headers": headers, "key": "k", "payload": "\u{2}1"});
    case.scratch.write("old.jsonl", line.to_string());
    let run = run(&case, &["--id", "7"]);
    assert_eq!(run.stdout, "k<schemaward:key>\0\0\0\0\x07\x02<schemaward:end>");
    assert!(
        run.stderr
            .starts_with("warning: 1 key lost the schema id, which was in a header"),
        "{run:#?}"
    );
}

#[test]
fn a_schema_that_is_bytes_has_no_length_after_confluents_prefix() {
    let case = Case::new("avsc", r#""string""#, r#""bytes""#);
    let text = "a".repeat(100);
    assert_eq!(
        case.run(&[string(&text)], &["--id", "7"]).stdout,
        format!("<schemaward:key>\0\0\0\0\x07{text}<schemaward:end>")
    );
    assert_eq!(case.run(&[string("a")], &[]).stdout, "<schemaward:key>\x02a<schemaward:end>");
}

#[test]
fn names_and_values_cannot_steer_a_terminal_or_a_log() {
    let (name, escaped) = ("##[error]\u{9b}\u{202e}", r"##\u005berror]\u009b\u202e");
    let schema = |kind: &str| json!({"type": "object", "properties": {name: {"type": kind}}}).to_string();
    let case = Case::new("json", &schema("integer"), &schema("string"));
    assert_eq!(case.init(), [format!(r#"{{ convert = "{escaped}" }},"#)]);
    assert_eq!(case.values(&[json!({name: 1}).to_string().into()]), [format!(r#"{{"{escaped}":"1"}}"#)]);
}

#[test]
fn the_output_never_replaces_what_the_run_reads() {
    let case = case();
    capture(&case, &SOUND);
    for file in ["./old.jsonl", "m.toml"] {
        let before = case.scratch.read(file);
        let refused = run(&case, &["--output", &format!("json={file}")]);
        assert!(refused.code == 2 && refused.stderr.contains("would overwrite"), "{refused:#?}");
        assert_eq!(case.scratch.read(file), before);
    }
}

#[test]
fn an_error_is_never_written_among_the_messages() {
    let case = case();
    case.scratch.write("new.jsonl", "earlier");
    for output in ["json", "json=new.jsonl"] {
        let failed = run(&case, &["--output", output]);
        assert_eq!((failed.code, &*failed.stdout, &*case.scratch.read("new.jsonl")), (2, "", "earlier"));
    }
}
