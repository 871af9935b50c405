//! The mode that `publish` gives a new subject, and what it says of it.

use super::fake::Fake;
use super::server::{Answer, Server};
use super::*;

/// What a dry run and then a real one say of the new subject, whose config asks for `mode`.
fn created(server: &Server, subject: &str, mode: &str) -> String {
    let scratch = orders(&[ID]);
    scratch.write(
        "schemaward.toml",
        format!("[[subjects]]\nfiles = \"*.avsc\"\nsubject = \"{subject}\"\nmode = \"{mode}\"\n"),
    );
    let said = |flags: &[&str]| {
        let run = publish(&scratch, &server.url, flags);
        assert_passed(&run);
        outcome(&run)[0].split_once("; ").unwrap().1.trim_end_matches(')').to_owned()
    };
    let planned = said(&["--dry-run"]);
    assert_eq!(server.writes(), [""; 0]);
    assert_eq!(said(&[]), planned);
    planned
}

#[test]
fn an_operators_mode_is_never_lowered() {
    // The global mode, the subject's, the config's, and what is left in force.
    let cases = [
        ("FULL_TRANSITIVE", Some("FULL_TRANSITIVE"), "NONE", "FULL_TRANSITIVE"),
        ("BACKWARD", Some("FORWARD"), "FULL", "FORWARD"),
        ("FULL", None, "BACKWARD", "FULL"),
        ("BACKWARD", None, "NONE", "BACKWARD"),
    ];
    for (global, preset, asked, kept) in cases {
        let fake = Fake::default();
        fake.configure("", level(global));
        if let Some(preset) = preset {
            fake.configure("orders", level(preset));
        }
        let server = fake.serve();
        assert_eq!(created(&server, "orders", asked), format!("a new subject, which keeps the registry's mode {kept}"));
        assert_eq!(server.writes(), ["POST /subjects/orders/versions"]);
    }
}

#[test]
fn a_preset_mode_is_seen_without_the_right_to_read_the_global_one() {
    let fake = Fake::default();
    fake.configure("orders", level("FULL_TRANSITIVE"));
    let server = fake.serve_unless(|request| (request.path() == "/config").then(forbidden));
    assert_eq!(
        created(&server, "orders", "BACKWARD"),
        "a new subject, which keeps the registry's mode FULL_TRANSITIVE"
    );
}

#[test]
fn a_mode_that_is_claimed_is_set() {
    for (subject, asked) in [(":.dev:orders", "FULL_TRANSITIVE"), (":.dev:orders", "BACKWARD"), ("orders", "FORWARD")] {
        let fake = Fake::default();
        fake.configure(":.dev:", level("NONE"));
        assert_eq!(created(&fake.serve(), subject, asked), format!("a new subject with mode {asked}"));
        assert_eq!(fake.config(subject), Some(level(asked)));
    }
}

#[test]
fn a_default_that_a_server_gives_for_any_name_is_no_preset_mode() {
    let fake = Fake::default();
    let server =
        fake.serve_unless(|request| request.line().starts_with("GET /config").then(|| Answer::ok(level("NONE"))));
    assert_eq!(created(&server, "orders", "FULL"), "a new subject with mode FULL");
    assert_eq!(fake.config("orders"), Some(level("FULL")));
}

#[test]
fn the_mode_in_force_needs_no_right_to_set_it() {
    let server = Fake::default().serve_unless(|request| (request.method == "PUT").then(forbidden));
    let refused = publish(orders(&[ID]).write("schemaward.toml", "mode = \"FULL\"\n"), &server.url, &[]);
    assert!(refused.code == 2 && refused.stderr.contains("may not set the subject's mode"), "{refused:#?}");
    assert_eq!(server.writes(), ["PUT /config/orders-value"]);

    let server = Fake::default().serve_unless(|request| (request.method == "PUT").then(forbidden));
    assert_eq!(created(&server, "orders", "BACKWARD"), "a new subject with mode BACKWARD");
}

#[test]
fn a_mode_that_cannot_be_read_is_left_alone() {
    let server = Fake::default().serve_unless(|request| request.path().starts_with("/config").then(forbidden));
    assert_eq!(created(&server, "orders", "FULL"), "a new subject, whose mode the account cannot read");
    assert_eq!(server.writes(), ["POST /subjects/orders/versions"]);
}

#[test]
fn only_a_new_subject_gets_the_configured_mode() {
    let fake = Fake::with(&[("orders-value", &order(&[ID]))]);
    fake.configure("", json!({"compatibilityLevel": "BACKWARD", "compatibilityPolicy": "LENIENT"}));
    fake.configure("preset-value", level("FULL_TRANSITIVE"));
    let scratch = orders(&[ID, NOTE]);
    scratch
        .write("fresh-value.avsc", record("Fresh", &[ID]))
        .write("preset-value.avsc", record("Preset", &[ID]));
    let server = fake.serve();
    assert_passed(&publish(scratch.write("schemaward.toml", "mode = \"FULL\"\n"), &server.url, &[]));
    let posts = ["fresh", "orders", "preset"].map(|topic| format!("POST /subjects/{topic}-value/versions"));
    assert_eq!(server.writes(), ["PUT /config/fresh-value", &posts[0], &posts[1], &posts[2]]);
    assert_eq!(
        fake.config("fresh-value"),
        Some(json!({"compatibilityLevel": "FULL", "compatibilityPolicy": "LENIENT"}))
    );
}

#[test]
fn a_flag_that_asks_for_less_does_not_become_a_new_subjects_mode() {
    for (flag, expected) in [("NONE", None), ("FULL", Some(level("FULL")))] {
        let fake = Fake::default();
        assert_passed(&publish(&orders(&[ID]), &fake.serve().url, &["--mode", flag]));
        assert_eq!(fake.config("orders-value"), expected);
    }
}

#[test]
fn the_mode_follows_where_a_server_takes_none_for_an_unknown_subject() {
    let fake = Fake::default();
    let held = fake.clone();
    let server = fake.serve_unless(move |request| {
        (request.path() == "/config/orders-value" && held.rows().is_empty()).then(|| Answer::new(404, "{}"))
    });
    assert_passed(&publish(orders(&[ID]).write("schemaward.toml", "mode = \"FULL\"\n"), &server.url, &[]));
    assert_eq!(fake.config("orders-value"), Some(level("FULL")));
}
