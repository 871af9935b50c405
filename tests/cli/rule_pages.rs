//! The example on each rule's page triggers that rule, and the rules page in the docs is current.

use std::collections::BTreeMap;

use crate::support::{Run, Scratch};

fn manual() -> String {
    Scratch::folder().run(&["explain", "--all"]).stdout
}

#[test]
fn the_rules_page_is_current() {
    let committed = include_str!("../../docs/rules.md").replace("\r\n", "\n");
    assert!(committed == manual(), "run `cargo run -- explain --all > docs/rules.md`");
}

#[test]
fn each_example_triggers_its_rule() {
    let manual = manual();
    let pages = manual.split("\n## ").skip(1).map(|page| page.split_once('\n').unwrap());
    let of_a_format = |id: &str| ["avro/", "protobuf/", "json/"].iter().any(|group| id.starts_with(group));
    let with_examples: Vec<_> = pages
        .filter(|(id, page)| of_a_format(id) || page.contains("\nBefore:"))
        .collect();
    let silent: Vec<&str> = with_examples
        .iter()
        .filter(|(id, page)| !triggers(id, page))
        .map(|(id, _)| *id)
        .collect();
    assert!(!with_examples.is_empty());
    assert_eq!(silent, [""; 0]);
}

/// A block's info string is `language version file`, and the first file of a version is its main one.
fn triggers(id: &str, page: &str) -> bool {
    let scratch = Scratch::folder();
    let mut mains = BTreeMap::new();
    for (info, content) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let [_, version, file] = info.split(' ').collect::<Vec<_>>()[..] {
            let path = format!("{version}/{file}");
            scratch.write(&path, content);
            mains
                .entry(
                    ["earlier", "before", "after"]
                        .iter()
                        .position(|known| *known == version)
                        .unwrap(),
                )
                .or_insert(path);
        }
    }
    mains.len() > 1
        && ["FULL", "BACKWARD"].iter().any(|mode| {
            let run = Run::of(
                scratch
                    .command(&["compare", "--output", "json", "--mode", mode])
                    .args(mains.values()),
            );
            run.raw_findings().iter().any(|found| found["rule"] == id)
        })
}
