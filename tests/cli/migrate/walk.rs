//! Follows docs/migrations.md in a copy of the example, and holds the page to what is printed.

use super::*;
use crate::registry::fake::Fake;
use crate::snapshots::examples;

const PAGE: &str = include_str!("../../../docs/migrations.md");
const FOLDER: &str = "schemas-examples/shop";

#[test]
fn the_page_leads_from_the_red_check_to_the_shipped_break() {
    let (repo, fake) = (examples(), Fake::default());
    fake.add("sales-value", json!({"schema": repo.read(&format!("{FOLDER}/sales-value.avsc"))}));
    fake.configure("sales-value", json!({"compatibilityLevel": "BACKWARD", "compatibilityGroup": "major"}));
    let server = fake.serve();
    let mut codes = Vec::new();
    for block in PAGE.split("```").skip(1).step_by(2) {
        let (info, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) = info.split_once(" title=") {
            repo.write(&format!("{FOLDER}/{name}"), body);
        }
        for session in body.split("$ schemaward ").skip(1).filter(|_| info == "console") {
            let (command, shown) = session.split_once('\n').unwrap();
            let command = command.replace("$REGISTRY", &server.url);
            let (command, file) = command
                .split_once(" > ")
                .map_or((&*command, None), |(command, file)| (command, Some(file)));
            let run = Run::of(repo.command(&[]).args(command.split(' ')).current_dir(repo.path(FOLDER)));
            let printed = format!("{}{}", run.stdout, run.stderr);
            assert!(shown.lines().all(|line| printed.contains(line)), "{command} prints:\n{printed}");
            if let Some(file) = file {
                repo.write(&format!("{FOLDER}/{file}"), &run.stdout);
            }
            codes.push(run.code);
        }
    }
    assert_eq!(codes, [1, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
    let shipped = &fake.rows()[1];
    let rules: Value = serde_json::from_str(&repo.read(&format!("{FOLDER}/rules.json"))).unwrap();
    assert_eq!((&shipped["ruleSet"], &shipped["metadata"]["properties"]), (&rules, &json!({"major": "2"})));
}
