//! What `check --fix` writes, and what it leaves alone.

use super::*;

fn needing_defaults() -> Scratch {
    let repo = order_repo();
    repo.write("order.avsc", order(&["id:string", "a:string", "b:long"]));
    repo
}

#[test]
fn a_dry_run_prints_the_patch_that_a_real_run_applies() {
    let repo = needing_defaults();
    let before = repo.read("order.avsc");
    let dry = repo.run(&["check", "--fix", "--dry-run"]);
    assert_eq!((dry.code, repo.read("order.avsc")), (1, before));
    assert!(dry.stderr.contains("note: would fix order.avsc: give `a` a default"), "{}", dry.stderr);
    repo.write(".git/fix.patch", dry.stdout).git(&["apply", ".git/fix.patch"]);

    let real = needing_defaults();
    assert_eq!(real.run(&["check", "--fix"]).code, 0);
    assert_eq!(repo.read("order.avsc"), real.read("order.avsc"));
}

#[test]
fn wrong_flags_stop_the_run_before_it_writes() {
    let repo = needing_defaults();
    let before = repo.read("order.avsc");
    let wrong: [&[&str]; 5] = [
        &["--rule", "avro/no-such-rule"],
        &["--output", "json", "--output", "sarif"],
        &["--output", "json=out", "--output", "sarif=out"],
        &["--output", "json=order.avsc/report.json"],
        &["--output", "json=.git"],
    ];
    for flags in wrong {
        let run = repo.run(&[&["check", "--fix"], flags].concat());
        assert_eq!((run.code, repo.read("order.avsc")), (2, before.clone()), "{flags:?}");
    }
    assert_eq!(repo.run(&["check", "--dry-run"]).code, 2);
}

#[test]
fn only_the_chosen_rule_is_fixed() {
    let repo = needing_defaults();
    assert_eq!(repo.report(&["check", "--fix", "--rule", "avro/type-mismatch"]).rules(), [NO_DEFAULT; 2]);
    assert_eq!(
        repo.report(&["check", "--fix", "--rule", "avro/writer-missing-reader-field"])
            .rules(),
        NOTHING
    );
}

#[test]
fn a_guess_that_ends_only_a_warning_must_be_asked_for() {
    let (repo, _) = order_history(&[&["id:string", "phone:string=\"\""]]);
    let renamed = order(&["id:string", "gift_note:string=\"\""]);
    let run = repo.write("order.avsc", &renamed).run(&["check", "--fix"]);
    assert_eq!((run.code, repo.read("order.avsc")), (0, renamed));
    assert!(run.stdout.contains("(re-checked; needs `--unsafe-fixes`)\n"), "{}", run.stdout);
    repo.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(repo.read("order.avsc").contains(r#""aliases": ["phone"]"#));
}

#[test]
fn a_fix_that_loses_data_must_be_asked_for_even_for_an_error() {
    let status = |symbols: &str| format!(r#"{{"type": "enum", "name": "Status", "symbols": [{symbols}]}}"#);
    let repo = Scratch::repo_with(&[("status.avsc", &status(r#""UNKNOWN", "PAID", "VOID""#))]);
    repo.write("status.avsc", status(r#""UNKNOWN", "PAID""#));
    let run = repo.report(&["check", "--fix"]);
    assert_eq!((run.code, run.raw_findings()[0]["fix"]["safety"].as_str()), (1, Some("loses-data")));
    assert_eq!(repo.run(&["check", "--fix", "--unsafe-fixes"]).code, 0);
}

#[cfg(unix)]
#[test]
fn a_fixed_file_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let repo = needing_defaults();
    std::fs::set_permissions(repo.path("order.avsc"), PermissionsExt::from_mode(0o640)).unwrap();
    assert_eq!(repo.run(&["check", "--fix"]).code, 0);
    assert_eq!(repo.path("order.avsc").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_is_excluded_or_outside_the_named_paths_is_never_edited() {
    let money = |fields: &[&str]| record("Money", fields);
    for (config, path) in [("exclude = [\"vendor/**\"]\n", "."), ("", "events")] {
        let repo = Scratch::repo_with(&[
            ("schemaward.toml", config),
            ("vendor/money.avsc", &money(&["cents:long"])),
            ("events/order.avsc", &order(&["total:Money"])),
        ]);
        let broken = money(&["cents:long", "unit:string"]);
        let run = repo
            .write("vendor/money.avsc", &broken)
            .report(&["check", "--fix", "--unsafe-fixes", path]);
        assert_eq!((run.rules(), repo.read("vendor/money.avsc")), (vec![NO_DEFAULT.to_owned()], broken));
        assert!(run.raw_findings()[0]["fix"].is_null());
    }
}

#[test]
fn a_mistyped_sample_file_stops_the_run_before_a_fix_is_written() {
    let repo = order_repo();
    let broken = break_order(&repo).read("order.avsc");
    assert_eq!(repo.run(&["check", "--fix", "--samples", "nothing.jsonl"]).code, 2);
    assert_eq!(repo.read("order.avsc"), broken);
}
