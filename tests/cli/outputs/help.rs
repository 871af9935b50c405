//! `--help`, whose list of commands is written by us and not by clap.

use crate::support::Scratch;

#[test]
fn every_command_is_listed_and_its_own_help_opens_with_the_same_words() {
    let scratch = Scratch::repo_with(&[("notes.txt", "")]);
    let overview = scratch.run(&["--help"]).stdout;
    let (groups, _) = overview.split_once("Options:").unwrap();
    let lines = groups.lines().filter_map(|line| line.strip_prefix("  ")?.split_once(' '));
    let mut listed = Vec::new();
    for (command, description) in lines {
        let help = scratch.run(&[command, "--help"]).stdout;
        assert_eq!(help.lines().next(), Some(description.trim()), "{command}");
        listed.push(command);
    }

    let completions = scratch.run(&["completions", "fish"]).stdout;
    let offered = completions.lines().filter_map(|line| {
        let (_, rest) = line.split_once("needs_command\" -f -a \"")?;
        rest.split('"').next().filter(|command| *command != "help")
    });
    let mut offered: Vec<&str> = offered.collect();
    listed.sort_unstable();
    offered.sort_unstable();
    assert_eq!((listed.len(), &listed), (16, &offered));
}
