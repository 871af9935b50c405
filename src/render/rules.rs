//! The rule catalogue as text. `docs/rules.md` is the [`manual`].

use crate::rules::{Class, Rule};

/// One line for each rule.
pub(crate) fn index() -> String {
    let width = Rule::all().map(|rule| rule.id.len()).max().unwrap_or(0);
    Rule::all()
        .map(|rule| format!("{:width$}  {:7}  {}\n", rule.id, rule.level.name(), rule.summary()))
        .collect()
}

pub(crate) fn pages(rules: impl IntoIterator<Item = Rule>) -> String {
    rules.into_iter().map(page).collect::<Vec<_>>().join("\n")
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

pub(crate) fn manual() -> String {
    let row = |rule: Rule| {
        let summary = rule.summary().replace('|', "\\|");
        format!("| [{}](#{}) | {} | {summary} |\n", rule.id, rule.id.replace('/', ""), rule.level.name())
    };
    format!(
        "# Rules\n\nThis page is the output of `schemaward explain --all`. Change a level under `[rules]` in the \
         [configuration](configuration.md).\n\n| Rule | Default | Meaning |\n|---|---|---|\n{}\n{}",
        Rule::all().map(row).collect::<String>(),
        pages(Rule::all())
    )
}
