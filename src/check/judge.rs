//! One subject: which versions it is compared with, and the status that results.

use super::judged::{Judged, Raised};
use super::options::Options;
use super::parsed::Parsed;
use super::review::top_of;
use super::validity::{Validity, has_error};
use super::wire;
use crate::base::error::{Error, Result};
use crate::base::finding::Finding;
use crate::base::mode::Mode;
use crate::base::verdict::{PairResult, Verdicts};
use crate::base::{Encoding, RelPath, Root, listed};
use crate::baseline::{Basis, Case, Earlier};
use crate::check::report::Status;
use crate::formats::{Format, Schema};
use crate::project::{Loaded, Version};
use crate::rules;

pub(super) fn judge(case: Case, options: Options) -> Result<Judged> {
    let Case { subject, candidate, earlier, basis, is_restored, requirements, findings } = case;
    let (profile, _) = wire::format_settings(requirements);
    let candidate = candidate.under(profile);
    let mut earlier: Earlier = Box::new(earlier.map(move |loaded| Ok(loaded?.under(profile))));
    let raised = findings.into_iter().map(Raised::from).collect();
    let mut judged = Judged { raised, ..Judged::new(subject, basis, requirements, Status::New) };
    let candidate = candidate.load_as_candidate();
    let previous = earlier.next().transpose()?;
    judged
        .raised
        .extend(encoding_warnings(&candidate, previous.as_ref()).map(Raised::from));
    let may_be_unchanged = basis == Basis::Git && !is_restored && !options.compare_unchanged;
    let in_baseline = if may_be_unchanged { previous.as_ref() } else { None };
    let (version, validity) =
        (candidate.version.clone(), Validity::of(candidate, previous.as_ref(), in_baseline, &judged.subject, basis));
    let schema = match validity {
        Validity::Unchanged => return Ok(Judged { status: Status::Unchanged, ..judged }),
        Validity::AlreadyInvalid => return Ok(Judged { status: Status::Unchanged, was_invalid: true, ..judged }),
        Validity::Invalid(problems) => return Ok(judged.invalid(problems, &version)),
        Validity::Comparable { schema, tolerated } => {
            judged.raised.extend(tolerated.into_iter().map(Raised::from));
            *schema
        }
    };
    let whole_history = options.all_modes || basis != Basis::Git || requirements.modes().any(Mode::is_transitive);
    judged.load_earlier(previous, earlier, whole_history, &schema)?;
    let (raised, results) = match judged.review(&schema, judged.earlier.len()) {
        Ok(review) => review,
        Err(limit) => return Ok(judged.invalid(vec![*limit], &version)),
    };
    let changed_units = judged.changed_units(&schema, &raised);
    judged.raised.extend(changed_units);
    if let Some(previous) = judged.earlier.first() {
        // The registry takes a schema that means the same for the version that it has, unchecked.
        // Asked only where it matters: beside findings, and for a record whose file holds others.
        let in_doubt = judged.raised.is_empty() && (!raised.is_empty() || judged.subject.member.is_some());
        if may_be_unchanged && in_doubt && is_same_version(&schema, previous.schema(), results[0]) {
            return Ok(Judged { status: Status::Unchanged, ..judged });
        }
        if basis != Basis::Sibling {
            let verdicts = Verdicts::fold(&results, whole_history);
            let passes = requirements.modes().all(|mode| verdicts.passes(mode) == Some(true));
            judged.status = if passes { Status::Compatible } else { Status::Incompatible };
            judged.verdicts = Some(verdicts);
        }
    }
    judged.raised.extend(raised);
    judged.mark_inherited();
    judged.drop_hazards_covered_by_rejections();
    Ok(Judged { candidate: Some(Parsed::candidate(version, schema)), ..judged })
}

/// One line for all the untouched schemas that may use what changed, and that did not load before either.
pub(super) fn already_invalid_note(judged: &[Judged], root: &Root) -> Option<String> {
    let mut paths: Vec<&RelPath> = judged
        .iter()
        .filter(|judged| judged.was_invalid)
        .map(|judged| &judged.subject.path)
        .collect();
    paths.sort();
    paths.dedup();
    let files = listed(paths.iter().map(|path| root.show(path)));
    (!paths.is_empty()).then(|| format!("not compared, since they were invalid before this change too: {files}"))
}

impl Judged {
    /// Lowering the rules of all the `problems` lets the run pass, so it has to say that nothing was compared.
    fn invalid(mut self, mut problems: Vec<Finding>, candidate: &Version) -> Self {
        if problems.iter().all(|problem| problem.rule == rules::workflow::NOT_CHECKED) {
            self.raised.extend(problems.into_iter().map(Raised::from));
            return Self { status: Status::NotChecked, ..self };
        }
        if let Some(first) = problems.first().filter(|_| !has_error(&problems, &self.subject)) {
            let message = format!("`{}` was not compared: {}", self.subject.name, first.message);
            let help = format!("lowering `{}` does not make the schema load; correct it", first.rule.id);
            problems.push(
                Finding::new(rules::workflow::NOT_CHECKED, "", message)
                    .at(candidate.top(), "")
                    .help(help),
            );
        }
        self.raised.extend(problems.into_iter().map(Raised::from));
        Self { status: Status::Invalid, ..self }
    }

    /// Loads the previous version, or all of them. One that does not load is skipped, with a note.
    fn load_earlier(&mut self, previous: Option<Loaded>, rest: Earlier, whole: bool, candidate: &Schema) -> Result<()> {
        let mut skipped: Vec<(Version, Finding)> = Vec::new();
        for loaded in previous.map(Ok).into_iter().chain(rest) {
            let Loaded { version, schema } = loaded?;
            match schema {
                Ok(schema) => self.earlier.push(Parsed::earlier(version, schema)),
                Err(problems) => skipped.extend(problems.into_iter().next().map(|problem| (version, problem))),
            }
            if !whole && !self.earlier.is_empty() {
                break;
            }
        }
        let Some((version, problem)) = skipped.first() else { return Ok(()) };
        if self.earlier.is_empty() && matches!(self.basis, Basis::Files | Basis::Registry) {
            let error =
                Error::new(format!("cannot compare with {}, which is invalid: {}", version.label, problem.message));
            return Err(Error {
                at: problem.marks.first().map(|mark| mark.at.clone()),
                help: problem.help.clone(),
                ..error
            });
        }
        if self.earlier.is_empty() && self.basis != Basis::Sibling {
            let message = format!(
                "`{}` was not compared: its version {} is invalid: {}",
                self.subject.name, version.label, problem.message
            );
            let finding = Finding::new(rules::workflow::NOT_CHECKED, "", message)
                .at(top_of(candidate), "")
                .help("it loads now, so later changes are judged; review this one, or compare it with the registry: `--registry URL`");
            self.raised.push(finding.into());
            self.status = Status::NotChecked;
            return Ok(());
        }
        let more = if skipped.len() > 1 {
            format!(" (and {} more)", skipped.len() - 1)
        } else {
            String::new()
        };
        let message =
            format!("skipped the earlier version {}{more}, which is invalid: {}", version.label, problem.message);
        self.raised.push(
            Finding::new(rules::workflow::VERSION_SKIPPED, "", message)
                .at(top_of(candidate), "")
                .into(),
        );
        Ok(())
    }
}

/// The registry inlines Avro's references before it looks a schema up. In the other formats, moving a type to
/// another file makes a new version, and can be a break.
fn is_same_version(candidate: &Schema, previous: &Schema, result: PairResult) -> bool {
    let files = [candidate, previous].map(|schema| schema.sources().len());
    let same_split = files == [1, 1] || (files[0] == files[1] && result.backward && result.forward);
    (candidate.format() == Format::Avro || same_split) && candidate.canonical() == previous.canonical()
}

/// IDL and YAML are left out: the registry never sees their bytes.
fn encoding_warnings(candidate: &Loaded, previous: Option<&Loaded>) -> impl Iterator<Item = Finding> {
    let old = previous
        .and_then(|previous| previous.schema.as_ref().ok())
        .map_or(&[][..], Schema::sources);
    candidate.schema.iter().flat_map(Schema::sources).filter_map(move |source| {
        let what = match source.encoding {
            Encoding::PLAIN => return None,
            Encoding::Utf8 { .. } => "starts with a byte order mark",
            Encoding::Utf16 { .. } => "is saved as UTF-16",
        };
        let converted = ["avdl", "yaml", "yml"]
            .iter()
            .any(|extension| source.path.has_extension(extension));
        let untouched = old
            .iter()
            .any(|old| old.path == source.path && old.encoding == source.encoding && old.same_text(source));
        let message = format!("{} {what}, and the registry refuses those bytes as they are", source.path.file_name());
        let finding = Finding::new(rules::schema::ENCODING, source.path.file_name(), message)
            .at(source.at(source.line(1)), "")
            .help("save the file as UTF-8 without a byte order mark");
        (!converted && !untouched).then_some(finding)
    })
}
