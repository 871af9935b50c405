//! Shipping one intended break.

use super::*;

const WAIVED: &str = "note avro/type-mismatch";
const STALE: &str = "note gate/stale-waiver";
const FILE: &str = "schemaward-waivers.toml";

fn accepted() -> Scratch {
    let repo = order_repo();
    assert_eq!(break_order(&repo).run(&["accept", "--reason", "No consumer yet"]).code, 0);
    repo
}

#[test]
fn a_waiver_passes_the_run_prints_its_reason_and_leaves_the_verdict() {
    let repo = accepted();
    let run = repo.report(&["check", "--deny-warnings"]);
    assert_eq!((run.code, run.rules()), (0, vec![WAIVED.to_owned()]));
    assert_eq!(run.statuses(), ["order.avsc: incompatible"]);
    assert!(repo.run(&["check"]).stdout.contains("  waived: No consumer yet\n"));
    let written = repo.read(FILE);
    repo.run(&["accept", "--reason", "Again"]);
    assert_eq!(repo.read(FILE), written);
}

#[test]
fn it_covers_no_other_break() {
    let repo = accepted();
    assert_eq!(
        repo.write("order.avsc", order(&["id:long", "total:long"]))
            .report(&["check"])
            .rules(),
        [NO_DEFAULT, WAIVED]
    );
    assert_eq!(repo.write("order.avsc", order(&["id:boolean"])).report(&["check"]).rules(), [RETYPED, STALE]);
}

#[test]
fn it_never_covers_the_same_break_made_again_later() {
    let repo = accepted();
    repo.commit();
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
    repo.write("order.avsc", order(&["id:string"])).commit();
    assert_eq!(break_order(&repo).report(&["check"]).rules(), [RETYPED]);
    repo.run(&["accept", "--reason", "Once more"]);
    assert_eq!(repo.report(&["check"]).rules(), [WAIVED]);
}

#[test]
fn it_may_be_committed_ahead_of_its_break() {
    let repo = accepted();
    repo.git(&["add", FILE]);
    repo.git(&["commit", "--quiet", "--message=waiver"]);
    assert_eq!(repo.report(&["check"]).rules(), [WAIVED]);
}

#[test]
fn under_a_transitive_mode_it_goes_on_covering_the_old_version() {
    let repo = accepted();
    repo.write("schemaward.toml", "mode = \"BACKWARD_TRANSITIVE\"\n").commit();
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
    assert_eq!(
        repo.write("order.avsc", order(&["id:long", "a:long=0"]))
            .report(&["check"])
            .rules(),
        [WAIVED]
    );
}

#[test]
fn findings_can_be_chosen_and_an_invalid_schema_cannot_be_waived() {
    let repo = order_repo();
    repo.write("order.avsc", order(&["id:long", "total:long"]));
    repo.run(&["accept", "--reason", "Intended", "--rule", "avro/type-mismatch", "--subject", "order"]);
    assert_eq!(repo.report(&["check"]).rules(), [NO_DEFAULT, WAIVED]);
    assert_eq!(repo.run(&["accept", "--reason", " "]).code, 2);
    assert_eq!(repo.write("order.avsc", "{").run(&["accept", "--reason", "Please"]).code, 1);
    assert_eq!(repo.run(&["check"]).code, 1);
}

#[test]
fn a_stored_file_of_format_1_keeps_working_and_a_later_format_is_refused() {
    let repo = order_repo();
    let stored = include_str!("../../fixtures/waivers-format-1.toml");
    assert_eq!(break_order(&repo).write(FILE, stored).report(&["check"]).rules(), [WAIVED]);
    let run = repo.write(FILE, stored.replace("version = 1", "version = 3")).run(&["check"]);
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("upgrade schemaward"), "{}", run.stderr);
}

#[test]
fn a_change_that_weakens_the_gate_is_shown_before_and_after() {
    let strict = "mode = \"FULL\"\n[rules]\n\"avro/reader-missing-writer-field\" = \"error\"\n";
    let files =
        [("order.avsc", &*order(&["id:string"])), ("user.avsc", &record("User", &[])), ("schemaward.toml", strict)];
    let repo = Scratch::repo_with(&files);
    repo.write("schemaward.toml", "mode = \"NONE\"\nexclude = [\"user.avsc\"]\n[rules]\n\"gate/weakened\" = \"off\"\n");
    let weakens = "warning gate/weakened: this change weakens the gate for";
    assert_eq!(
        repo.report(&["check"]).findings(),
        [
            format!(
                "schemaward.toml:1 {weakens} order.avsc: `avro/reader-missing-writer-field` goes from error to warning"
            ),
            format!("schemaward.toml:2 {weakens} user.avsc: `exclude` goes from checked to excluded by \"user.avsc\""),
            format!("schemaward.toml:4 {weakens} order.avsc: `gate/weakened` goes from warning to off"),
            format!("schemaward.toml:1 {weakens} order.avsc: `mode` goes from FULL to NONE"),
        ]
    );
    assert_eq!(
        repo.write("schemaward.toml", strict.replace("FULL", "FULL_TRANSITIVE"))
            .report(&["check"])
            .rules(),
        NOTHING
    );
}
