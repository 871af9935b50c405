//! The top-level `--help`, with the commands grouped by job. clap can only list them in one run.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Check a change", &["check", "compare", "diff"]),
    ("Ship a break", &["accept", "migrate"]),
    ("Look around", &["list", "show", "log", "map"]),
    ("Read real messages", &["decode", "infer"]),
    ("Work with a registry", &["pull", "publish"]),
    ("Set up and learn", &["init", "explain", "completions"]),
];

pub(super) fn grouped(program: Command) -> Command {
    let (heading, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (job, names) in GROUPS {
        let _ = writeln!(template, "\n{heading}{job}:{heading:#}");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{:<12}{literal:#} {about}", command.get_name());
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    program.help_template(template)
}
