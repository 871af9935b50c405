//! A table of rule levels, whose keys are rule ids or globs of them.

use std::collections::BTreeMap;
use std::sync::Arc;

use globset::Glob;

use super::located::Located;
use super::toml_file::unknown;
use crate::base::error::{Error, Result};
use crate::rules::{Level, Rule};

/// Many files share one table, so a copy is cheap.
#[derive(Clone, Default)]
pub(crate) struct Levels(Arc<BTreeMap<Rule, RuleSetting>>);

#[derive(Clone)]
pub(crate) struct RuleSetting {
    /// The id or glob, as it is written.
    pub(crate) key: Arc<str>,
    pub(crate) level: Located<Level>,
}

impl Levels {
    /// An id beats a glob, and a glob beats one that matches more rules, whatever their order in the file.
    pub(super) fn new(table: Vec<(Located<String>, Located<Level>)>) -> Result<Self> {
        let mut keys = Vec::new();
        for (key, level) in table {
            keys.push((matching(&key)?, RuleSetting { key: key.value.into(), level }));
        }
        keys.sort_by_key(|(rules, setting)| (std::cmp::Reverse(rules.len()), !is_glob(&setting.key)));
        let mut levels = BTreeMap::new();
        for (rules, setting) in keys {
            levels.extend(rules.into_iter().map(|rule| (rule, setting.clone())));
        }
        Ok(Self(Arc::new(levels)))
    }

    pub(crate) fn get(&self, rule: Rule) -> Option<&RuleSetting> {
        self.0.get(&rule)
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = Rule> {
        self.0.keys().copied()
    }

    /// These levels, and those of `under` for the other rules.
    pub(super) fn over(self, under: Self) -> Self {
        if self.0.is_empty() {
            return under;
        }
        let mut levels = Arc::unwrap_or_clone(under.0);
        levels.extend(self.0.iter().map(|(&rule, setting)| (rule, setting.clone())));
        Self(Arc::new(levels))
    }
}

fn is_glob(key: &str) -> bool {
    key.contains(['*', '?', '[', '{'])
}

fn matching(Located { value: key, at }: &Located<String>) -> Result<Vec<Rule>> {
    let help = "`schemaward explain` lists the rules";
    if !is_glob(key) {
        let known: Vec<&str> = Rule::all().map(|rule| rule.id).collect();
        let rule = Rule::with_id(key).ok_or_else(|| unknown("rule", key, &known, help).at(at.clone()))?;
        return Ok(vec![rule]);
    }
    let wrong = |problem: String| Error::config(format!("`{key}` {problem}")).at(at.clone()).help(help);
    let glob = Glob::new(key).map_err(|error| wrong(format!("is not a usable glob: {}", error.kind())))?;
    let glob = glob.compile_matcher();
    let rules: Vec<Rule> = Rule::all().filter(|rule| glob.is_match(rule.id)).collect();
    if rules.is_empty() {
        Err(wrong("matches no rule".to_owned()))
    } else {
        Ok(rules)
    }
}
