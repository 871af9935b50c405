//! `explain`: the rule catalogue as text. `docs/rules.md` is the output of `explain --all`.

use super::{Outcome, terminal};
use crate::base::error::{Error, Result};
use crate::base::nearest;
use crate::rules::{Class, Rule};

pub(super) fn run(name: Option<&str>, all: bool) -> Result<Outcome> {
    let text = match name {
        Some(name) => rules_named(name)?.into_iter().map(page).collect::<Vec<_>>().join("\n"),
        None if all => manual(),
        None => {
            let width = Rule::all().map(|rule| rule.id.len()).max().unwrap_or(0);
            Rule::all()
                .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.level.name(), rule.summary()))
                .collect()
        }
    };
    terminal::print(&text).map(|()| Outcome::Passed)
}

/// The rule with this id, or those that can carry this registry code.
pub(super) fn rules_named(name: &str) -> Result<Vec<Rule>> {
    let names_of = |rule: Rule| std::iter::once(rule.id).chain(rule.registry_codes.iter().copied());
    let found: Vec<Rule> = Rule::all()
        .filter(|&rule| names_of(rule).any(|own| own.eq_ignore_ascii_case(name)))
        .collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let near = nearest(name, Rule::all().flat_map(names_of)).map(|near| format!("did you mean `{near}`? "));
    Err(Error::new(format!("unknown rule `{name}`"))
        .help(near.unwrap_or_default() + "`schemaward explain` lists the rules"))
}

fn page(rule: Rule) -> String {
    let kind = match rule.class {
        Class::Invalid => "the registry refuses the schema",
        Class::Rejection => "the registry refuses the change",
        Class::Hazard => "the registry accepts the change",
        Class::Lint => "a lint",
        Class::Workflow => "about the workflow",
    };
    let codes: Vec<String> = rule.registry_codes.iter().map(|code| format!("`{code}`")).collect();
    let codes = if codes.is_empty() {
        String::new()
    } else {
        format!(" Registry codes: {}.", codes.join(", "))
    };
    format!("## {}\n\nDefault level: {}; {kind}.{codes}\n\n{}\n", rule.id, rule.level.name(), rule.page.trim_end())
}

fn manual() -> String {
    let row = |rule: Rule| {
        let summary = rule.summary().replace('|', "\\|");
        format!("| [{}](#{}) | {} | {summary} |\n", rule.id, rule.id.replace('/', ""), rule.level.name())
    };
    format!(
        "# Rules\n\nThis page is the output of `schemaward explain --all`. Change a level under `[rules]` in the \
         [configuration](configuration.md).\n\n| Rule | Default | Meaning |\n|---|---|---|\n{}\n{}",
        Rule::all().map(row).collect::<String>(),
        Rule::all().map(page).collect::<Vec<_>>().join("\n")
    )
}
