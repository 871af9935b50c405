//! Whether a candidate can be compared, and which of its faults are the change's.

use foldhash::HashSet;

use crate::base::finding::Finding;
use crate::baseline::Basis;
use crate::formats::Schema;
use crate::project::{Loaded, Subject, same_texts};
use crate::rules::{self, Level};

pub(super) enum Validity {
    /// It is made of the same texts as in the baseline.
    Unchanged,
    /// Only files that it reaches have changed, and it does not load for the same reasons as in the baseline.
    AlreadyInvalid,
    Invalid(Vec<Finding>),
    /// `tolerated` are faults whose rules the config lowers.
    Comparable {
        schema: Box<Schema>,
        tolerated: Vec<Finding>,
    },
}

impl Validity {
    /// `in_baseline` is the `previous` version, if that is the same file before the change.
    pub(super) fn of(
        candidate: Loaded,
        previous: Option<&Loaded>,
        in_baseline: Option<&Loaded>,
        subject: &Subject,
        basis: Basis,
    ) -> Self {
        let untouched = in_baseline.filter(|earlier| earlier.version.same_main(&candidate.version));
        let (candidate, mut faults) = match candidate.schema {
            Ok(_) => (candidate, Vec::new()),
            Err(mut problems) => {
                if let Some(earlier) = untouched {
                    drop_known(
                        &mut problems,
                        &earlier.version.clone().load_as_candidate().schema.err().unwrap_or_default(),
                    );
                } else if let Some(earlier) = in_baseline.filter(|_| subject.settings.is_payload)
                    && let Some(not_checked) = still_invalid(&problems, earlier, subject)
                {
                    return Self::Invalid(vec![not_checked]);
                }
                if has_error(&problems, subject) {
                    return Self::Invalid(problems);
                }
                // What is refused only in a new schema can still be compared.
                (candidate.version.load_as_stored(), problems)
            }
        };
        if faults.is_empty() && in_baseline.is_some_and(|earlier| candidate.same_files(earlier)) {
            return Self::Unchanged;
        }
        let Ok(schema) = candidate.schema else {
            return match untouched {
                Some(earlier)
                    if faults.is_empty()
                        && same_texts(&earlier.version.files_read(), &candidate.version.files_read()) =>
                {
                    Self::Unchanged
                }
                Some(_) if faults.is_empty() => Self::AlreadyInvalid,
                _ => Self::Invalid(faults),
            };
        };
        let mut refusals = schema.refusals();
        if !refusals.is_empty()
            && let Some(Ok(earlier)) = previous.map(|previous| &previous.schema)
        {
            // A type from outside the repository is compared by its name, and is an error only where it is brought
            // in. A registry has to be told where it is, though.
            let is_outside_type =
                |refusal: &Finding| refusal.rule == rules::protobuf::UNKNOWN_TYPE && basis != Basis::Registry;
            let known = earlier.refusals();
            let outside: HashSet<&str> = known
                .iter()
                .filter(|known| is_outside_type(known))
                .map(|known| &*known.detail)
                .collect();
            refusals.retain(|refusal| !(is_outside_type(refusal) && outside.contains(&*refusal.detail)));
            if untouched.is_some() || subject.settings.is_payload {
                drop_known(&mut refusals, &known);
            }
        }
        faults.extend(refusals);
        if has_error(&faults, subject) {
            Self::Invalid(faults)
        } else {
            Self::Comparable { schema: Box::new(schema), tolerated: faults }
        }
    }
}

/// One document holds many payloads, so an edit of it is not blamed for the faults that one of them had before.
fn still_invalid(problems: &[Finding], earlier: &Loaded, subject: &Subject) -> Option<Finding> {
    let mut new = problems.to_vec();
    drop_known(&mut new, earlier.schema.as_ref().err()?);
    let first = problems
        .first()
        .filter(|first| new.is_empty() && first.rule != rules::workflow::NOT_CHECKED)?;
    let message = format!("`{}` was not compared, since it was invalid before too: {}", subject.name, first.message);
    Some(Finding { rule: rules::workflow::NOT_CHECKED, message, ..first.clone() })
}

pub(super) fn has_error(findings: &[Finding], subject: &Subject) -> bool {
    findings
        .iter()
        .any(|finding| subject.settings.level(finding.rule) == Level::Error)
}

fn drop_known(findings: &mut Vec<Finding>, known: &[Finding]) {
    let known: HashSet<_> = known.iter().map(|finding| (finding.identity(), &finding.message)).collect();
    findings.retain(|finding| !known.contains(&(finding.identity(), &finding.message)));
}
