//! Who upgrades first, in words that agree with the subject's status under its mode.

use super::consumer_report::ConsumerReport;
use super::report::{Status, SubjectReport};
use crate::base::finding::{Effect, Evidence};
use crate::base::listed;
use crate::base::mode::{Direction, Mode, Reach};
use crate::base::verdict::{Rollout, Verdicts};
use crate::rules::{Class, Level};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Advice {
    Order(Rollout),
    /// The verdicts allow this order, and it does not undo a hazard.
    HazardFirst(Rollout),
    /// The verdicts are no obstacle, and something else fails the subject.
    ErrorsFirst,
    /// The mode refuses the change, and the other direction alone would not.
    OnlyUnder(Direction),
    /// The previous version is no obstacle, and older ones are.
    OlderVersions,
    /// No message can fail, and the registry refuses the change all the same.
    RegistryOnly,
    /// The mode passes anything, and neither direction works.
    Unguarded,
}

impl SubjectReport {
    pub(crate) fn advice(&self) -> Option<Advice> {
        let verdicts = self.verdicts?;
        let rollout = verdicts.rollout(self.mode);
        if self.status == Status::Incompatible {
            return Some(match rollout {
                _ if fails_only_on_older_versions(verdicts, self.mode) => Advice::OlderVersions,
                Rollout::ConsumersFirst => Advice::OnlyUnder(Direction::Backward),
                Rollout::ProducersFirst => Advice::OnlyUnder(Direction::Forward),
                Rollout::NewSubject if self.is_only_strictness() => Advice::RegistryOnly,
                Rollout::NewSubject => Advice::Order(rollout),
                Rollout::Either => Advice::ErrorsFirst,
            });
        }
        let findings = self.findings.iter();
        let has_error = findings.clone().any(|finding| finding.level == Level::Error);
        let mut hazards =
            findings.filter(|finding| finding.rule.class == Class::Hazard && finding.level == Level::Warning);
        // An order is the cure for a dropped field, but not for a message on which the upgraded side fails.
        let has_hazard = hazards.any(|hazard| {
            let fails =
                matches!(&hazard.evidence, Some(Evidence::Witness(witness)) if witness.effect == Effect::Rejected);
            fails || rollout == Rollout::Either
        });
        Some(match rollout {
            _ if has_error => Advice::ErrorsFirst,
            Rollout::NewSubject => Advice::Unguarded,
            _ if has_hazard => Advice::HazardFirst(rollout),
            _ => Advice::Order(rollout),
        })
    }

    fn is_only_strictness(&self) -> bool {
        let mut rejections = self
            .findings
            .iter()
            .filter(|finding| finding.rule.class == Class::Rejection)
            .peekable();
        rejections.peek().is_some()
            && rejections.all(|finding| matches!(finding.evidence, Some(Evidence::Strictness(_))))
    }
}

fn fails_only_on_older_versions(verdicts: Verdicts, mode: Mode) -> bool {
    let passes_previous = |(direction, plain): (Direction, Mode)| {
        mode.reach(direction) == Reach::Nothing || verdicts.passes(plain) == Some(true)
    };
    let directions = [(Direction::Backward, Mode::Backward), (Direction::Forward, Mode::Forward)];
    verdicts.passes(mode) == Some(false) && directions.into_iter().all(passes_previous)
}

impl Advice {
    pub(crate) fn text(self) -> &'static str {
        match self {
            Self::Order(rollout) => rollout.advice(),
            Self::HazardFirst(Rollout::ConsumersFirst) => "upgrade consumers first, once the hazard is settled",
            Self::HazardFirst(Rollout::ProducersFirst) => "upgrade producers first, once the hazard is settled",
            Self::HazardFirst(_) => "either order, but settle the hazard first",
            Self::ErrorsFirst => "settle the errors before any upgrade",
            Self::OnlyUnder(Direction::Backward) => "it would pass BACKWARD, where consumers upgrade first",
            Self::OnlyUnder(Direction::Forward) => "it would pass FORWARD, where producers upgrade first",
            Self::OlderVersions => "it conflicts with older versions, which may still be in use",
            Self::RegistryOnly => "no message fails in this mode, but the registry refuses the change",
            Self::Unguarded => "this mode refuses nothing, and no upgrade order is safe",
        }
    }
}

impl SubjectReport {
    /// "upgrade `billing` first; `search` is not affected".
    pub(crate) fn consumer_advice(&self) -> Option<String> {
        let (affected, others): (Vec<_>, Vec<_>) = self.consumers.iter().partition(|consumer| consumer.is_affected());
        let names = |consumers: &[&ConsumerReport]| listed(consumers.iter().map(|consumer| &consumer.name));
        let unaffected = format!("{} {} not affected", names(&others), if others.len() == 1 { "is" } else { "are" });
        match (affected.is_empty(), others.is_empty()) {
            (true, true) => None,
            (true, false) => Some(unaffected),
            (false, true) => Some(format!("upgrade {} first", names(&affected))),
            (false, false) => Some(format!("upgrade {} first; {unaffected}", names(&affected))),
        }
    }

    /// The order that the verdicts allow, with the consumers that it means.
    pub(crate) fn rollout_advice(&self) -> Option<String> {
        let order = self.advice()?.text();
        let is_hit = self.consumers.iter().any(ConsumerReport::is_affected);
        Some(match self.consumer_advice() {
            None => order.to_owned(),
            Some(consumers) if is_hit && self.status == Status::Compatible => consumers,
            Some(consumers) => format!("{order}; {consumers}"),
        })
    }
}
