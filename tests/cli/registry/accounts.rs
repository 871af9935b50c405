//! Accounts with few rights, and runs that look in the wrong place.

use super::fake::Fake;
use super::server::{Answer, Server};
use super::*;

/// Denies every request whose path does not name one of `subjects`.
fn only(fake: &Fake, subjects: &'static [&'static str]) -> Server {
    fake.serve_unless(|request| {
        let is_allowed = request.path().split('/').any(|part| subjects.contains(&part));
        (!is_allowed).then(forbidden)
    })
}

fn registry() -> Fake {
    Fake::with(&[("orders-value", &order(&[ID]))])
}

#[test]
fn finding_nothing_is_no_clean_pass() {
    let scratch = orders(&[ID, REGION]);
    scratch.write("refunds-value.avsc", record("Refund", &[ID]));
    for fake in [Fake::default(), Fake::with(&[("another-teams-value", &order(&[ID]))])] {
        let run = check_with(&scratch, &fake.serve().url, &["--deny-warnings"], &[]);
        assert_eq!((run.code, run.rules()), (1, vec![NOTHING_FOUND.to_owned()]));
    }
}

#[test]
fn finding_nothing_can_fail_a_run_whatever_the_files_are_called() {
    let fake = Fake::with(&[(":.prod:orders-value", &order(&[ID]))]);
    for file in ["orders.avsc", "orders-value.avsc"] {
        let config = "[rules]\n\"registry/nothing-found\" = \"error\"\n";
        let run = check(&folder(&[(file, &order(&[ID, REGION])), ("schemaward.toml", config)]), &fake.serve().url);
        assert_eq!(run.rules(), ["error registry/nothing-found", "warning registry/unmatched-subject"]);
    }
}

#[test]
fn a_new_file_alone_is_quiet_where_the_repositorys_other_subjects_are_found() {
    let scratch = orders(&[ID]);
    scratch.write("refunds-value.avsc", record("Refund", &[ID]));
    let run = check_with(&scratch, &registry().serve().url, &["refunds-value.avsc"], &[]);
    assert_eq!((run.statuses(), run.rules()), (vec!["refunds-value.avsc: new".to_owned()], vec![]));
    assert!(
        run.stdout
            .contains("new, as far as the registry shows this account: `refunds-value`"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_forgotten_or_mistyped_context_is_named() {
    let fake = Fake::with(&[(":.prod:orders-value", &order(&[ID]))]);
    assert_eq!(
        check(&orders(&[ID, REGION]), &fake.serve().url).findings()[0],
        "orders-value.avsc:1 warning registry/unmatched-subject: \
         `orders-value` is not registered and counts as new, although `:.prod:orders-value` is"
    );
    let server = Server::start(|request| match request.path().rsplit('/').next().unwrap() {
        "contexts" => Answer::ok(json!([".", ".prod"])),
        "subjects" => Answer::ok(json!([])),
        _ => Answer::new(404, json!({"error_code": 40401})),
    });
    let run = check(&orders(&[ID, REGION]), &format!("{}/contexts/.prdo", server.url));
    assert_eq!(run.rules(), [NOTHING_FOUND]);
    assert!(run.stdout.contains("the registry's contexts are `.` and `.prod`"), "{}", run.stdout);
}

#[test]
fn rights_to_the_repositorys_own_subjects_are_enough() {
    let fake = registry();
    let server = only(&fake, &["orders-value", "refunds-value"]);
    assert_eq!(check(&orders(&[ID, REGION]), &server.url).rules(), [MISSING_FIELD]);
    assert_eq!(check(&folder(&[("orders.avsc", &order(&[ID, REGION]))]), &server.url).rules(), [MISSING_FIELD]);

    let scratch = orders(&[ID, NOTE]);
    scratch.write("refunds-value.avsc", record("Refund", &[ID]));
    assert_passed(&pull(&scratch, &server.url, &[]));
    assert_passed(&publish(&scratch, &server.url, &["--deny-warnings"]));
    assert_eq!(registered(&fake), ["orders-value", "orders-value", "refunds-value"]);
    assert_could_not_check(&pull(&scratch, &server.url, &["--all-subjects"]), &["/subjects failed with status 403"]);
}

#[test]
fn a_denied_subject_is_never_taken_for_a_free_name() {
    let server = only(&registry(), &["refunds-value"]);
    assert_could_not_check(&check(&orders(&[ID, REGION]), &server.url), &["status 403"]);

    let guessed = folder(&[("orders.avsc", &order(&[ID, REGION]))]);
    assert_could_not_check(&check(&guessed, &server.url), &["status 403"]);
    let run = check(guessed.write("refunds-value.avsc", record("Refund", &[ID])), &server.url);
    assert_eq!(
        run.findings()[0],
        "orders.avsc:1 warning registry/unmatched-subject: \
         the account may not read `orders`, `orders-value` and `shop.Order`, so this counts as new"
    );

    let listing = registry().serve_unless(|request| request.path().contains("/orders-value").then(forbidden));
    assert_could_not_check(&check(&guessed, &listing.url), &["status 403"]);
}

#[test]
fn a_new_subject_needs_no_right_to_the_global_settings() {
    let fake = registry();
    let known = fake.clone();
    let karapace = fake.serve_unless(move |request| match request.path().strip_prefix("/config") {
        Some("") => Some(forbidden()),
        Some(name) if known.rows().iter().all(|row| row["subject"] != name[1..]) => Some(Answer::new(404, "{}")),
        _ => None,
    });
    let scratch = orders(&[ID]);
    scratch.write_all(&[("refunds-value.avsc", &record("Refund", &[ID])), ("schemaward.toml", "mode = \"FULL\"\n")]);
    assert_eq!(
        outcome(&publish(&scratch, &karapace.url, &[]))[0],
        "registered refunds-value version 1, id 2 (refunds-value.avsc; a new subject with mode FULL)"
    );
    assert_eq!(fake.config("refunds-value"), Some(level("FULL")));
}

#[test]
fn a_mode_that_may_not_be_read_is_taken_to_be_the_strictest() {
    let fake = Fake::with(&[("orders-value", &order(&[ID, REGION]))]);
    let server = fake.serve_unless(|request| request.path().starts_with("/config").then(forbidden));
    let verdict = |scratch: &Scratch| {
        let run = check(scratch, &server.url);
        assert!(run.rules().contains(&"warning registry/unknown-mode".to_owned()), "{run:#?}");
        format!("{} {}", run.subject()["mode"], run.code)
    };
    assert_eq!(verdict(&orders(&[ID, REGION, NOTE])), "\"FULL_TRANSITIVE\" 0");
    assert_eq!(verdict(&orders(&[ID])), "\"FULL_TRANSITIVE\" 1");
    assert_eq!(verdict(orders(&[ID]).write("schemaward.toml", "mode = \"BACKWARD\"\n")), "\"BACKWARD\" 0");
}
