//! The files that `accept` writes, as several people and branches share them.

use std::process::Stdio;

use super::*;

const FILE: &str = "schemaward-waivers.toml";
const FOLDER: &str = "schemaward-waivers.d";

/// A record in `<name>.avsc` for each name, whose `id` is a string.
fn repo_of(names: &[&str]) -> Scratch {
    let repo = Scratch::repo();
    for name in names {
        repo.write(&format!("{name}.avsc"), record(name, &["id:string"]));
    }
    repo.commit();
    repo
}

fn retype<'a>(repo: &'a Scratch, name: &str) -> &'a Scratch {
    repo.write(&format!("{name}.avsc"), record(name, &["id:long"]))
}

#[test]
fn parallel_runs_all_land() {
    let names = ["Aa", "Bb", "Cc", "Dd", "Ee", "Ff"];
    let repo = repo_of(&names);
    for name in names {
        retype(&repo, name);
    }
    let start = |name| {
        repo.command(&["accept", "--reason", "Intended", "--subject", name])
            .stdout(Stdio::null())
            .spawn()
    };
    for run in names.map(start) {
        assert!(run.unwrap().wait().unwrap().success());
    }
    assert_eq!(repo.report(&["check"]).rules(), ["note avro/type-mismatch"; 6]);
}

#[test]
fn with_the_folder_two_waived_branches_merge_and_are_pruned() {
    let repo = repo_of(&["Parcel", "Truck"]);
    let base = repo.write(&format!("{FOLDER}/.gitkeep"), "").commit();
    for name in ["Parcel", "Truck"] {
        repo.git(&["checkout", "--quiet", "-b", name, "main"]);
        retype(&repo, name).run(&["accept", "--reason", "Intended"]);
        repo.commit();
    }
    repo.git(&["merge", "--quiet", "--no-edit", "Parcel"]);
    assert_eq!(repo.report(&["check", "--against", &base]).rules(), ["note avro/type-mismatch"; 2]);

    let files = || std::fs::read_dir(repo.path(FOLDER)).unwrap().count();
    assert_eq!(files(), 3);
    repo.run(&["accept", "--prune", "--against", "HEAD"]);
    assert_eq!(files(), 1);
}

#[test]
fn pruning_keeps_the_waivers_in_use_and_the_comments_of_others() {
    let repo = repo_of(&["Parcel", "Truck"]);
    retype(retype(&repo, "Parcel"), "Truck").run(&["accept", "--reason", "Intended"]);
    let written = repo.read(FILE);
    let [head, parcel, truck] = written.split("[[waiver]]").collect::<Vec<_>>()[..] else { panic!("{written}") };
    let kept = format!("# The fleet\n\n# On trucks\n[[waiver]]{truck}");
    repo.write(FILE, format!("{head}# On parcels\n[[waiver]]{parcel}{kept}"));
    repo.git(&["checkout", "Parcel.avsc"]);

    let run = repo.run(&["accept", "--prune"]);
    assert_eq!((run.code, run.stdout), (0, format!("removed 1 stale waiver from {FILE}\n")));
    assert_eq!(repo.read(FILE), format!("{head}{kept}"));
    assert_eq!(repo.run(&["check"]).code, 0);
}

#[test]
fn a_file_of_format_1_gains_waivers_and_keeps_its_own() {
    let repo = Scratch::repo_with(&[("order.avsc", &order(&["id:string"]))]);
    repo.write(
        FILE,
        include_str!("../../fixtures/waivers-format-1.toml")
            .replace("\r\n", "\n")
            .replace('\n', "\r\n"),
    );
    repo.write("order.avsc", order(&["id:long", "total:long"]))
        .run(&["accept", "--reason", "Too"]);
    let written = repo.read(FILE);
    assert!(written.contains("\r\nversion = 2\r\n") && !written.replace("\r\n", "").contains('\n'), "{written:?}");
    assert_eq!(repo.report(&["check"]).rules(), ["note avro/type-mismatch", "note avro/writer-missing-reader-field"]);
}

#[test]
fn a_failure_says_how_to_ship_it_unless_no_waiver_can() {
    let repo = order_repo();
    let mentions_accept = |args: &[&str]| repo.run(args).stdout.contains("`schemaward accept --reason TEXT`");
    break_order(&repo).write("old/order.avsc", order(&["id:string"]));
    for format in ["human", "markdown", "github"] {
        assert!(mentions_accept(&["check", "--output", format]), "{format}");
    }
    assert!(!mentions_accept(&["compare", "old/order.avsc", "order.avsc"]));
    repo.write("order.avsc", "{");
    assert!(!mentions_accept(&["check"]));
}

#[cfg(unix)]
#[test]
fn links_are_written_through() {
    let repo = order_repo();
    repo.write("shared/waivers.toml", "version = 1\n");
    for (target, link) in [("shared/waivers.toml", FILE), ("shared/report.out", "report.out")] {
        std::os::unix::fs::symlink(target, repo.path(link)).unwrap();
    }
    break_order(&repo).run(&["check", "--output", "json=report.out"]);
    repo.run(&["accept", "--reason", "Intended"]);
    assert!(repo.path(FILE).is_symlink() && repo.path("report.out").is_symlink());
    assert!(repo.read("shared/waivers.toml").contains("reason = \"Intended\""));
    assert!(repo.read("shared/report.out").contains("\"passed\": false"));
}

#[test]
fn under_a_transitive_mode_a_shipped_waiver_is_pruned_only_once_history_is_cut() {
    let transitive = "mode = \"BACKWARD_TRANSITIVE\"\n";
    let repo = repo_of(&["Parcel"]);
    retype(repo.write("schemaward.toml", transitive), "Parcel").run(&["accept", "--reason", "Intended"]);
    let shipped = repo.commit();
    repo.git(&["mv", "Parcel.avsc", "Package.avsc"]);
    repo.commit();
    assert!(repo.run(&["accept", "--prune"]).stdout.starts_with("nothing to prune"));
    repo.write("schemaward.toml", format!("{transitive}since = \"{shipped}\"\n"))
        .commit();
    assert_eq!(repo.run(&["accept", "--prune"]).stdout, format!("removed 1 stale waiver from {FILE}\n"));
}

#[test]
fn a_shipped_waiver_is_listed_only_by_check_all() {
    let repo = repo_of(&["Parcel"]);
    retype(&repo, "Parcel").run(&["accept", "--reason", "Intended"]);
    repo.commit();
    assert_eq!(repo.report(&["check"]).rules(), NOTHING);
    assert_eq!(repo.report(&["check", "--all"]).rules(), ["note gate/stale-waiver"]);
}

#[test]
fn a_file_that_was_created_empty_takes_waivers() {
    let repo = repo_of(&["Parcel"]);
    assert_eq!(
        retype(repo.write(FILE, ""), "Parcel")
            .run(&["accept", "--reason", "Intended"])
            .code,
        0
    );
    assert_eq!(repo.report(&["check"]).rules(), ["note avro/type-mismatch"]);
}

#[cfg(unix)]
#[test]
fn a_waiver_that_is_found_through_a_link_too_is_not_stale() {
    let repo = repo_of(&["Parcel"]);
    repo.write(&format!("shared/{FILE}"), "version = 2\n");
    std::os::unix::fs::symlink(format!("shared/{FILE}"), repo.path(FILE)).unwrap();
    retype(&repo, "Parcel").run(&["accept", "--reason", "Intended"]);
    assert!(repo.run(&["accept", "--prune"]).stdout.starts_with("nothing to prune"));
    assert_eq!(repo.report(&["check"]).rules(), ["note avro/type-mismatch"]);
}
