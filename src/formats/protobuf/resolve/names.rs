//! Resolves type names as the registry does, which is simpler and laxer than protoc: a name is tried whole in each
//! scope around it, and a file sees every direct and indirect import and every built-in.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::builtin;
use super::declarations::{Declarations, Scope};
use crate::base::{Profile, Source};
use crate::formats::protobuf::model::{FileKey, Links, Target, Unit};
use crate::formats::protobuf::syntax::{File, Form, TypeName};

/// The packages of the loaded files and of the built-ins, as a tree. Package 0 is the root.
pub(super) struct Packages<'a> {
    units: &'a [Unit],
    profile: Profile,
    children: HashMap<(usize, &'a str), usize>,
    nodes: Vec<Package>,
    /// The package of each unit.
    of_units: Vec<usize>,
    declarations: Vec<OnceCell<Arc<Declarations>>>,
}

#[derive(Default)]
struct Package {
    parent: Option<usize>,
    /// Without the built-ins, which count whether or not they are loaded.
    units: Vec<usize>,
    builtin: Option<&'static str>,
}

/// A type, with its file.
struct Hit {
    source: Arc<Source>,
    file: Arc<File>,
    is_builtin: bool,
    /// Its unit is not yet set.
    target: Target,
}

/// Which of several files that define one name is taken: the first of these.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Import,
    BuiltIn,
    /// An import that does not take a built-in's place. Where no built-in has the name, this is as good as any.
    Copy,
}

impl<'a> Packages<'a> {
    pub(super) fn of(units: &'a [Unit], profile: Profile) -> Self {
        let declarations = units.iter().map(|_| OnceCell::new()).collect();
        let (children, nodes) = (HashMap::default(), vec![Package::default()]);
        let mut packages = Self { units, profile, children, nodes, of_units: Vec::new(), declarations };
        for name in builtin::PACKAGES {
            let package = packages.add(name);
            packages.nodes[package].builtin = Some(name);
        }
        for (index, unit) in units.iter().enumerate() {
            let package = packages.add(unit.package());
            packages.of_units.push(package);
            if !unit.builtin {
                packages.nodes[package].units.push(index);
            }
        }
        packages
    }

    fn add(&mut self, name: &'a str) -> usize {
        let mut package = 0;
        for part in name.split_terminator('.') {
            package = *self.children.entry((package, part)).or_insert_with(|| {
                self.nodes.push(Package { parent: Some(package), ..Package::default() });
                self.nodes.len() - 1
            });
        }
        package
    }

    /// What the type names of one unit mean.
    pub(super) fn link(&self, index: usize) -> Links {
        let unit = &self.units[index];
        let linker = Linker { packages: self, index, unit, reach: OnceCell::new() };
        let mut links = Links::new(&unit.file);
        let (mut known, mut positions) = (HashMap::default(), HashMap::default());
        for (position, used) in unit.file.type_names.iter().enumerate() {
            let target = *known.entry((used.scope, used.name.text(unit.text()))).or_insert_with(|| {
                let Hit { source, file, is_builtin, target } = linker.find(used)?;
                if let Target::Message(id) = target
                    && file.messages[id.index].form == Form::Group
                {
                    links.group_as_type.get_or_insert(used.name.span);
                }
                let file_position = *positions.entry((Arc::as_ptr(&source), is_builtin)).or_insert_with(|| {
                    links.files.push(FileKey { path: source.path.clone(), is_builtin });
                    links.files.len() - 1
                });
                Some(target.in_unit(file_position))
            });
            links.targets.push(target);
            let is_map_value = used.scope.is_some_and(|block| unit.file.messages[block].form == Form::Map);
            if target.is_none() && !is_map_value {
                links.unknown.push(position);
            }
        }
        links
    }

    fn declarations(&self, index: usize) -> &Declarations {
        let unit = &self.units[index];
        self.declarations[index].get_or_init(|| unit.source.memo(|| Declarations::of(&unit.file, unit.text())))
    }

    fn find_in(&self, index: usize, scope: Scope, name: &str) -> Option<Hit> {
        let unit = &self.units[index];
        let target = self.declarations(index).find(unit.text(), scope, name)?;
        Some(Hit { source: Arc::clone(&unit.source), file: Arc::clone(&unit.file), is_builtin: unit.builtin, target })
    }

    fn find_builtin(&self, package: usize, name: &str) -> Option<Hit> {
        let top_level_name = name.split('.').next()?;
        let (source, file) = builtin::declaring(self.nodes[package].builtin?, top_level_name, self.profile)?;
        let declarations = source.memo(|| Declarations::of(&file, &source.text));
        let target = declarations.find(&source.text, Scope::Package, name)?;
        Some(Hit { source, file, is_builtin: true, target })
    }
}

/// Resolves the names of one unit.
struct Linker<'a, 'p> {
    packages: &'p Packages<'a>,
    index: usize,
    unit: &'a Unit,
    /// The units that it imports, however indirectly.
    reach: OnceCell<HashSet<usize>>,
}

impl Linker<'_, '_> {
    fn find(&self, used: &TypeName) -> Option<Hit> {
        let (packages, name) = (self.packages, used.name.text(self.unit.text()));
        let may_be_stream = used.opens_method_type && !packages.profile.has(builtin::STREAM_JOINS_NAME);
        if let Some(absolute) = name
            .strip_prefix('.')
            .or(name.strip_prefix("stream.").filter(|_| may_be_stream))
        {
            return self.find_below(0, absolute);
        }
        let mut blocks = std::iter::successors(used.scope, |&block| self.unit.file.messages[block].parent);
        let declarations = packages.declarations(self.index);
        if let Some(hit) = blocks.find_map(|block| packages.find_in(self.index, declarations.scope_inside(block), name))
        {
            return Some(hit);
        }
        let mut around =
            std::iter::successors(Some(packages.of_units[self.index]), |&package| packages.nodes[package].parent);
        around.find_map(|package| self.find_below(package, name))
    }

    /// Any number of the first parts of `name` may be packages.
    fn find_below(&self, mut package: usize, mut name: &str) -> Option<Hit> {
        let packages = self.packages;
        let mut hits = Vec::new();
        loop {
            if package == packages.of_units[self.index]
                && let Some(hit) = packages.find_in(self.index, Scope::Package, name)
            {
                return Some(hit);
            }
            for &index in packages.nodes[package].units.iter().rev() {
                if let Some(hit) = packages.find_in(index, Scope::Package, name)
                    && self.imports(index)
                {
                    let is_copy =
                        packages.profile.has(builtin::BEATS_COPIES) && !packages.units[index].has_builtin_path;
                    hits.push((if is_copy { Precedence::Copy } else { Precedence::Import }, hit));
                }
            }
            hits.extend(packages.find_builtin(package, name).map(|hit| (Precedence::BuiltIn, hit)));
            let Some((part, rest)) = name.split_once('.') else { break };
            let Some(&child) = packages.children.get(&(package, part)) else { break };
            (package, name) = (child, rest);
        }
        hits.into_iter().min_by_key(|(precedence, _)| *precedence).map(|(_, hit)| hit)
    }

    fn imports(&self, other: usize) -> bool {
        // Most types come from one of a few direct imports.
        const FEW: usize = 32;
        if self.unit.imports.iter().take(FEW).any(|&import| import == Some(other)) {
            return true;
        }
        let reach = self.reach.get_or_init(|| {
            let (mut reach, mut pending) = (HashSet::default(), vec![self.index]);
            while let Some(unit) = pending.pop() {
                let imports = self.packages.units[unit].imports.iter().flatten();
                pending.extend(imports.filter(|&&imported| reach.insert(imported)));
            }
            reach
        });
        reach.contains(&other)
    }
}
