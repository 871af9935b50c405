//! The repository or folder that a command works in, and the subjects that it holds.

mod applications;
pub(crate) mod config;
mod configs;
mod directory;
pub(crate) mod naming;
mod resolver;
mod sniff;
mod subject;
mod version;
mod world;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::applications::{Application, Receiver, receivers};
pub(crate) use self::configs::is_settings_file;
pub(crate) use self::directory::Directory;
pub(crate) use self::sniff::{Skip, recognise};
pub(crate) use self::subject::{Subject, SubjectKey};
pub(crate) use self::version::{Loaded, Version, same_texts};
pub(crate) use self::world::World;
use crate::base::error::{Error, Fetch, Result};
use crate::base::{RelPath, Root};
use crate::vfs::git::Git;
use crate::vfs::{Storage, Tree, has_schema_extension};

pub(crate) struct Project {
    pub(crate) storage: Arc<Storage>,
    /// The files and folders that the user named, sorted; all of the project if none.
    scope: Arc<[RelPath]>,
}

impl Project {
    pub(crate) fn open(paths: &[PathBuf]) -> Result<Self> {
        let working_folder = working_folder()?;
        let given: Vec<PathBuf> = paths.iter().map(|path| working_folder.join(path)).collect();
        let absolute: Vec<PathBuf> = given.iter().map(|path| canonical(path)).collect();
        let folders: Vec<&Path> = absolute
            .iter()
            .filter_map(|path| path.ancestors().find(|above| above.is_dir()))
            .collect();
        let start = common_folder(&folders).unwrap_or(&working_folder);
        let git = Git::discover(start, config::FILE_NAME)?;
        let root = git.as_ref().map_or_else(|| root_without_git(start, &working_folder), Git::root);
        let root = Root::new(root.to_owned(), &working_folder);
        let outside = |path: &Path| Error::usage(format!("{} lies outside the repository", path.display()));
        let mut scope: Vec<RelPath> = absolute
            .iter()
            .map(|path| root.inside(path).ok_or_else(|| outside(path)))
            .collect::<Result<_>>()?;
        // A link that is named stands for itself as well as for its target.
        let link = |path: &PathBuf| root.inside(&canonical(path.parent()?).join(path.file_name()?));
        scope.extend(given.iter().filter(|path| path.is_symlink()).filter_map(link));
        scope.sort();
        Ok(Self { storage: Storage::new(root, git), scope: scope.into() })
    }

    pub(crate) fn root(&self) -> &Root {
        &self.storage.root
    }

    pub(crate) fn git(&self) -> Option<&Git> {
        self.storage.git.as_ref()
    }

    pub(crate) fn covers(&self, path: &RelPath) -> bool {
        self.scope.is_empty() || {
            let is_named = |path: &str| self.scope.binary_search_by(|named| named.as_str().cmp(path)).is_ok();
            is_named(path.as_str()) || path.folders().any(is_named)
        }
    }

    /// Whether anything in scope lies in `folder`.
    pub(crate) fn reaches_into(&self, folder: &RelPath) -> bool {
        self.covers(folder) || self.scope.iter().any(|named| named.below(folder).is_some())
    }

    /// The work tree or, if `staged`, the index, with no baseline.
    pub(crate) fn world(&self, staged: bool) -> Result<World> {
        self.world_of(self.tree(staged)?)
    }

    /// The work tree as if it had no config, which may be broken.
    pub(crate) fn world_without_settings(&self) -> Result<World> {
        Ok(World::without_settings(self.tree(false)?))
    }

    /// The commit that `revision` names, and its files under its own settings.
    pub(crate) fn world_at(&self, revision: &str) -> Result<(String, World)> {
        let git = self.git().ok_or_else(|| not_a_repository(&format!("@{revision}")))?;
        let Some(commit) = git.commit_named(revision) else {
            let message = format!("`{revision}` is no commit, branch or tag here");
            return Err(if git.is_shallow() {
                Error::missing_history(message, Fetch::new(["--unshallow", "--tags"]))
            } else {
                Error::usage(message).help("check the name, or fetch it")
            });
        };
        let checkout = git.checkout(Some(&commit), false)?;
        let (earlier, current) = Tree::of_checkout(&self.storage, checkout);
        Ok((commit, self.world_of(current)?.earlier(earlier)))
    }

    pub(crate) fn world_of(&self, tree: Tree) -> Result<World> {
        World::new(tree, Arc::clone(&self.scope))
    }

    fn tree(&self, staged: bool) -> Result<Tree> {
        match self.git() {
            Some(git) => {
                let checkout = git.checkout(None, staged)?;
                Ok(Tree::of_checkout(&self.storage, checkout).1)
            }
            None if staged => Err(not_a_repository("--staged")),
            None => match Tree::walk(&self.storage, &RelPath::default()) {
                (_, Some(failure)) => Err(failure),
                (tree, None) => Ok(tree),
            },
        }
    }

    /// Every subject in scope, sorted by path. Finding none is an error.
    pub(crate) fn subjects(&self, world: &World) -> Result<Vec<Subject>> {
        self.require_schemas(&[world])?;
        Ok(world.subjects(|path| self.covers(path)))
    }

    /// Fails on a named path that does not exist, and where no world has a schema in scope: a mistyped path
    /// must not pass.
    pub(crate) fn require_schemas(&self, worlds: &[&World]) -> Result<()> {
        let known = |named: &RelPath| {
            worlds
                .iter()
                .any(|world| world.tree.any_path(|path| path.below(named).is_some()))
        };
        if let Some(named) = self
            .scope
            .iter()
            .find(|named| !self.root().on_disk(named).exists() && !known(named))
        {
            return Err(Error::usage(format!("{} does not exist", self.root().show(named))).help("check the path"));
        }
        if worlds.iter().any(|world| world.has_subject(|path| self.covers(path))) {
            return Ok(());
        }
        self.storage.require_contents()?;
        const LISTED: usize = 20;
        let skipped = self.skipped(worlds[0])?;
        let mut help = vec![
            "schemaward reads .avsc, .avdl, .avpr and .proto files, and JSON or YAML that holds a schema or AsyncAPI;"
                .to_owned(),
        ];
        help.push(format!("name others under [[subjects]] in {}", config::FILE_NAME));
        let describe = |(path, why): &(RelPath, Skip)| {
            format!("skipped {}: {}", self.root().show(path), why.describe(self.root()))
        };
        help.extend(skipped.iter().take(LISTED).map(describe));
        help.extend((skipped.len() > LISTED).then(|| format!("and {} more", skipped.len() - LISTED)));
        Err(Error::new("no schema found").help(help.join("\n")))
    }

    /// The files in scope that could have been schemas and are not checked.
    pub(crate) fn skipped(&self, world: &World) -> Result<Vec<(RelPath, Skip)>> {
        let mut skipped = world.skipped(|path| self.covers(path));
        let ignored = self.git().map(Git::ignored).transpose()?.unwrap_or_default();
        let notable = |path: &RelPath| has_schema_extension(path) || self.root().on_disk(path).is_dir();
        skipped.extend(
            ignored
                .into_iter()
                .filter(|path| self.reaches_into(path) && notable(path))
                .map(|path| (path, Skip::Ignored)),
        );
        skipped.sort_by(|left, right| left.0.cmp(&right.0));
        Ok(skipped)
    }
}

pub(crate) fn not_a_repository(flag: &str) -> Error {
    Error::usage(format!("`{flag}` needs a git repository, and this folder is in none")).help("run it inside one")
}

pub(crate) fn working_folder() -> Result<PathBuf> {
    std::env::current_dir()
        .and_then(|folder| folder.canonicalize())
        .map_err(|error| Error::io(format!("cannot open the working folder: {error}")))
}

/// The deepest folder that holds all of `folders`.
pub(crate) fn common_folder<'a>(folders: &[&'a Path]) -> Option<&'a Path> {
    folders
        .first()?
        .ancestors()
        .find(|above| folders.iter().all(|folder| folder.starts_with(above)))
}

/// Canonical as far as the path exists: a deleted file can be named too.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => canonical(folder).join(name),
        _ => path.to_owned(),
    })
}

/// With no repository to bound it: the nearest config's folder, else the working folder if that holds `start`.
fn root_without_git<'a>(start: &'a Path, working_folder: &'a Path) -> &'a Path {
    let configured = start.ancestors().find(|folder| folder.join(config::FILE_NAME).is_file());
    let holds_start = start.starts_with(working_folder) && working_folder.parent().is_some();
    configured.unwrap_or(if holds_start { working_folder } else { start })
}
