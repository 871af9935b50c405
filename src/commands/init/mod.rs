//! `init`: writes a config that fits the repository, and says what is already wrong in it.

mod draft;

use self::draft::Draft;
use super::progress::Progress;
use crate::base::error::{Error, Result};
use crate::base::{RelPath, Root, save};
use crate::baseline::{self, Overrides, Plan};
use crate::check::survey::{self, Survey};
use crate::project::{Project, config};
use crate::vfs::git::HistoryKind;

pub(crate) struct Initialised {
    pub(crate) root: Root,
    pub(crate) file: RelPath,
    pub(crate) schemas: usize,
    pub(crate) survey: Survey,
    /// The commit that the config starts history at, if it does.
    pub(crate) since: Option<String>,
}

/// `force` replaces a config that exists.
pub(crate) fn run(force: bool, progress: &dyn Progress) -> Result<Initialised> {
    let project = Project::open(&[])?;
    let (root, file) = (project.root().clone(), RelPath::new(config::FILE_NAME));
    let on_disk = root.on_disk(&file);
    if on_disk.exists() && !force {
        return Err(
            Error::usage(format!("{} exists already", root.show(&file))).help("edit it, or replace it with `--force`")
        );
    }
    let mut draft = Draft::new(project.world_without_settings()?.subjects(|_| true));
    // The survey must see the repository under the new config, so that is written first.
    save::replace(&on_disk, draft.text().as_bytes())?;

    let (mut survey, mut base_commit) = (Survey::default(), None);
    if !draft.subjects.is_empty() {
        match histories() {
            Ok(plan) => {
                base_commit = plan.waivers.base_commit;
                let advance = progress.start("reading history", plan.cases.len());
                survey = survey::survey(plan.cases, advance);
            }
            Err(error) => survey.failure = Some(error),
        }
    }
    let mut needs_since = survey.failure.is_some();
    for conflict in &survey.conflicts {
        let settings = &conflict.subject.settings;
        if settings.series.is_some() {
            draft.cut_series(conflict);
        } else {
            needs_since |= settings.config.as_ref().is_some_and(|config| config.folder.is_root());
        }
    }
    if needs_since {
        draft.since = base_commit;
    }
    save::replace(&on_disk, draft.text().as_bytes())?;
    Ok(Initialised { root, file, schemas: draft.subjects.len(), survey, since: draft.since })
}

/// History ends at the default branch, whose commits outlive a squash merge, or else at `HEAD`.
fn histories() -> Result<Plan> {
    let project = Project::open(&[])?;
    let flags = Overrides::default();
    let Some(git) = project.git() else { return baseline::without_git(&project, flags) };
    let ending_at = |against| {
        let options = baseline::git::Options { against, staged: false, history: HistoryKind::default(), flags };
        baseline::git::histories(&project, git, &options)
    };
    ending_at(None).or_else(|_| ending_at(Some("HEAD")))
}
