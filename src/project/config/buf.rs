//! The import roots, includes and excludes of `buf.yaml` and `buf.work.yaml`.

use std::sync::Arc;

use super::located::Located;
use crate::base::error::{Error, Result};
use crate::base::{Location, RelPath, Source};
use crate::formats::document::{Node, SyntaxError, yaml};

pub(crate) const FILE_NAMES: [&str; 2] = ["buf.yaml", "buf.work.yaml"];

pub(crate) struct Buf {
    pub(crate) roots: Vec<RelPath>,
    modules: Vec<Module>,
}

struct Module {
    folder: RelPath,
    /// If there are any, only these folders belong to the module.
    includes: Vec<Located<RelPath>>,
    excludes: Vec<Located<RelPath>>,
}

impl Buf {
    pub(crate) fn parse(source: &Arc<Source>, folder: &RelPath) -> Result<Self> {
        let says_something = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
        let text = if source.text.lines().any(says_something) { &source.text } else { "{}" };
        let top = yaml::parse(text).map_err(|error| {
            let (span, message) = match error {
                SyntaxError::Malformed { span, message } | SyntaxError::Exceeds { span, message } => (span, message),
                SyntaxError::TooDeep(span) => (span, "it is nested too deeply".to_owned()),
            };
            Error::config(format!("{}: {message}", source.path.file_name()))
                .at(source.at(span))
                .help("correct this line")
        })?;
        let paths = |owner: Option<&Node>, key: &str| -> Vec<Located<RelPath>> {
            let Some(node) = owner.and_then(|owner| owner.get(key)) else { return Vec::new() };
            let path = |item: &Node| {
                let value = folder.join(item.as_str().or(item.as_number())?)?;
                Some(Located { value, at: source.at(source.line(source.line_of(item.span.start()))) })
            };
            node.as_array()
                .unwrap_or(std::slice::from_ref(node))
                .iter()
                .filter_map(path)
                .collect()
        };
        let build = top.get("build");
        let mut roots = paths(Some(&top), "directories");
        roots.extend(paths(build, "roots"));
        let mut roots: Vec<RelPath> = roots.into_iter().map(|root| root.value).collect();
        let mut modules = Vec::new();
        for module in top.get("modules").and_then(Node::as_array).unwrap_or_default() {
            let root = paths(Some(module), "path")
                .pop()
                .map_or_else(|| folder.clone(), |root| root.value);
            roots.push(root.clone());
            let (includes, excludes) = (paths(Some(module), "includes"), paths(Some(module), "excludes"));
            modules.push(Module { folder: root, includes, excludes });
        }
        if modules.is_empty() {
            modules.push(Module { folder: folder.clone(), includes: Vec::new(), excludes: paths(build, "excludes") });
        }
        if roots.is_empty() {
            roots.push(folder.clone());
        }
        Ok(Self { roots, modules })
    }

    /// Several modules can share a folder, so a file is left out only if each one above it leaves it out.
    pub(crate) fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        let mut first = None;
        for module in self.modules.iter().filter(|module| path.below(&module.folder).is_some()) {
            first = first.or(Some(module.exclusion(path)?));
        }
        first
    }
}

impl Module {
    fn exclusion(&self, path: &RelPath) -> Option<&Location> {
        let holds = |folder: &&Located<RelPath>| path.below(&folder.value).is_some();
        match self.excludes.iter().find(holds) {
            Some(excluded) => Some(&excluded.at),
            None if self.includes.iter().any(|folder| holds(&folder)) => None,
            None => self.includes.first().map(|included| &included.at),
        }
    }
}
