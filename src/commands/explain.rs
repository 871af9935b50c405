//! `explain`: finds rules by their id or by a registry code.

use crate::base::error::{Error, Result};
use crate::base::nearest;
use crate::rules::Rule;

/// The rule with this id, or those that can carry this registry code.
pub(crate) fn rules_named(name: &str) -> Result<Vec<Rule>> {
    let names_of = |rule: Rule| std::iter::once(rule.id).chain(rule.registry_codes.iter().copied());
    let rules: Vec<Rule> = Rule::all()
        .filter(|&rule| names_of(rule).any(|known| known.eq_ignore_ascii_case(name)))
        .collect();
    if !rules.is_empty() {
        return Ok(rules);
    }
    let near = nearest(name, Rule::all().flat_map(names_of)).map(|near| format!("did you mean `{near}`? "));
    Err(Error::usage(format!("unknown rule `{name}`"))
        .help(near.unwrap_or_default() + "`schemaward explain` lists the rules"))
}

/// The rules that any of `names` stands for.
pub(super) fn all_rules_named(names: &[String]) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    for name in names {
        rules.extend(rules_named(name)?);
    }
    Ok(rules)
}
