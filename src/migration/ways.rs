//! The ways to ship one change, best first.

use super::jsonata::Client;
use super::model::Model;
use super::propose::{Proposal, propose};
use super::{Migration, expand};
use crate::base::error::Result;
use crate::base::mode::{Direction, Mode, Reach};
use crate::base::{Both, RelPath, Side, Source, listed};
use crate::baseline::Requirements;
use crate::formats::in_memory::Files;
use crate::formats::{Format, Pair, Request, Schema};
use crate::rules::Level;

/// What is known of the subject that changes.
pub(crate) struct Setting {
    pub(crate) subject: String,
    pub(crate) requirements: Requirements,
    pub(crate) consumers: Vec<String>,
    /// Without a revision.
    pub(crate) new_file: String,
}

pub(crate) struct Plan {
    pub(crate) subject: String,
    pub(crate) mode: Mode,
    /// Why the change cannot simply be shipped. Empty if it can.
    pub(crate) obstacles: Vec<String>,
    pub(crate) consumers: Vec<String>,
    pub(crate) ways: Vec<Way>,
    /// Each with why it does not fit.
    pub(crate) ruled_out: Vec<(WayKind, String)>,
}

pub(crate) struct Way {
    pub(crate) kind: WayKind,
    pub(crate) steps: Vec<String>,
    /// The intermediate schema of [`WayKind::ExpandAndContract`].
    pub(crate) schema: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WayKind {
    AsItIs,
    ExpandAndContract,
    Upcast,
    SideBySide,
    CopyAndTransform,
}

impl WayKind {
    /// Scripts depend on these.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::AsItIs => "as-it-is",
            Self::ExpandAndContract => "expand-and-contract",
            Self::Upcast => "up-cast",
            Self::SideBySide => "side-by-side",
            Self::CopyAndTransform => "copy-and-transform",
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::AsItIs => "Ship it as it is",
            Self::ExpandAndContract => "Expand and contract",
            Self::Upcast => "Up-cast in the consumers",
            Self::SideBySide => "Publish both versions side by side",
            Self::CopyAndTransform => "Copy and transform",
        }
    }
}

pub(crate) fn plan<'a>(old: &'a Model<'a>, new: &'a Model<'a>, setting: Setting) -> Result<Plan> {
    let mode = setting.requirements.mode;
    let planner = Planner { old, new, proposal: propose(old, new)?, setting };
    let obstacles = planner.obstacles(old.schema, new.schema);
    let (mut ways, mut ruled_out) = (Vec::new(), Vec::new());
    let candidates = if obstacles.is_empty() {
        vec![(WayKind::AsItIs, Ok((planner.as_it_is(), None)))]
    } else {
        vec![
            (WayKind::ExpandAndContract, planner.expand_and_contract()),
            (WayKind::Upcast, planner.upcast()?.map(|steps| (steps, None))),
            (WayKind::SideBySide, Ok((planner.side_by_side(), None))),
            (WayKind::CopyAndTransform, Ok((planner.copy_and_transform(), None))),
        ]
    };
    for (kind, candidate) in candidates {
        match candidate {
            Ok((steps, schema)) => ways.push(Way { kind, steps, schema }),
            Err(why) => ruled_out.push((kind, why)),
        }
    }
    let Setting { subject, consumers, .. } = planner.setting;
    Ok(Plan { subject, mode, obstacles, consumers, ways, ruled_out })
}

struct Planner<'a> {
    old: &'a Model<'a>,
    new: &'a Model<'a>,
    proposal: Proposal,
    setting: Setting,
}

impl Planner<'_> {
    /// What the registry refuses under the mode, and what it accepts though a message is misread. Under NONE, which
    /// refuses nothing, it is what would fail a consumer of old messages.
    fn obstacles(&self, earlier: &Schema, later: &Schema) -> Vec<String> {
        let Requirements { mode, policy, profile, .. } = self.setting.requirements;
        let mode = if mode == Mode::None { Mode::Backward } else { mode };
        let mut obstacles = Vec::new();
        for direction in Direction::BOTH
            .into_iter()
            .filter(|&direction| mode.reach(direction) != Reach::Nothing)
        {
            let pair = match direction {
                Direction::Backward => Pair::new(Both { reader: later, writer: earlier }, Side::Reader),
                Direction::Forward => Pair::new(Both { reader: earlier, writer: later }, Side::Writer),
            };
            let pair = Pair { policy, profile, ..pair };
            match pair.rejections() {
                None => return vec![format!("the format changes from {} to {}", earlier.format(), later.format())],
                Some(Err(limit)) => obstacles.push(limit.message),
                Some(Ok(rejections)) if rejections.is_empty() => {
                    let hazards = pair.with_hazards(rejections).into_iter().map(|hazard| hazard.finding);
                    let harmful = hazards.filter(|hazard| crate::check::hazard_level(hazard) == Level::Error);
                    obstacles.extend(harmful.map(|hazard| hazard.message));
                }
                Some(Ok(rejections)) => {
                    obstacles.extend(rejections.into_iter().map(|rejection| rejection.finding.message))
                }
            }
        }
        obstacles
    }

    fn consumers(&self) -> String {
        match &self.setting.consumers[..] {
            [] => "the consumers".to_owned(),
            names => format!("the consumers ({})", listed(names)),
        }
    }

    fn upgrade_order(&self) -> String {
        let mode = self.setting.requirements.mode;
        match Direction::BOTH.map(|direction| mode.reach(direction) != Reach::Nothing) {
            [true, true] => format!("upgrade the producers and {} in either order", self.consumers()),
            [false, true] => format!("upgrade the producers, then {}", self.consumers()),
            [_, false] => format!("upgrade {}, then the producers", self.consumers()),
        }
    }

    fn as_it_is(&self) -> Vec<String> {
        // The mode lets a field go, which says nothing of the code that uses it.
        let leaving = self.old.paths_beyond(self.new);
        let release =
            (!leaving.is_empty()).then(|| format!("Make {} stop relying on {}.", self.consumers(), listed(leaving)));
        let shipping = [
            format!("Publish {} to `{}`.", self.new.label, self.setting.subject),
            format!("Then {}.", self.upgrade_order()),
        ];
        release.into_iter().chain(shipping).collect()
    }

    fn expand_and_contract(&self) -> Result<(Vec<String>, Option<String>), String> {
        let mode = self.setting.requirements.mode;
        if mode.is_transitive() {
            return Err(format!("{mode} also compares the last version with the first, whatever lies between"));
        }
        let (old, new) = (self.old.schema, self.new.schema);
        let obstacle = match (old.format(), new.format()) {
            (Format::Avro, Format::Avro) => None,
            (Format::Protobuf, Format::Protobuf) => Some(
                "a Protobuf number must never change its meaning; give what changes a new name and number instead, \
                 and reserve the old ones once no one reads them",
            ),
            (Format::Json, Format::Json) => Some(
                "validators fill in no defaults, so two safe steps add up to a safe change; keep the old property \
                 instead, and add the new one as optional",
            ),
            _ => Some("no schema is of both formats"),
        };
        if let Some(obstacle) = obstacle {
            return Err(obstacle.to_owned());
        }
        let loaded = expand::intermediate(old, new).and_then(|text| Some((self.load(&text)?, text)));
        let (middle, text) = loaded.ok_or("no schema was found that holds the fields of both")?;
        match [self.obstacles(old, &middle), self.obstacles(&middle, new)].concat().first() {
            Some(obstacle) => Err(format!("with the fields of both, a step still fails: {obstacle}")),
            None => Ok((self.two_steps(), Some(text))),
        }
    }

    fn load(&self, text: &str) -> Option<Schema> {
        let main = Source::new(RelPath::new("both.avsc"), text.to_owned());
        let (lookup, profile) = (Files(Vec::new()), self.setting.requirements.profile);
        let schema = Format::Avro
            .load(&Request { main: &main, member: None, lookup: &lookup, stored: false, profile })
            .ok()?;
        schema.refusals().is_empty().then_some(schema)
    }

    fn two_steps(&self) -> Vec<String> {
        let (subject, mode) = (&self.setting.subject, self.setting.requirements.mode);
        let [leaving, coming] = [[self.old, self.new], [self.new, self.old]].map(|[model, other]| {
            let paths = model.paths_beyond(other);
            if paths.is_empty() { None } else { Some(listed(paths)) }
        });
        let mut steps = vec![format!(
            "Publish the schema below to `{subject}` (checked: it passes {mode}), and {}.",
            self.upgrade_order()
        )];
        if let Some(coming) = &coming {
            let beside = leaving.as_ref().map(|leaving| format!(" beside {leaving}")).unwrap_or_default();
            steps.push(format!("Make the producers write {coming}{beside}. Older messages have no real value there."));
        }
        if let Some(leaving) = &leaving {
            steps.push(format!("Make {} stop relying on {leaving}.", self.consumers()));
        }
        steps.push(format!("Wait until every message of {} has expired or been compacted away.", self.old.label));
        steps.push(format!(
            "Publish {} (checked: it passes {mode} after the schema below), and upgrade in the same order.",
            self.new.label
        ));
        steps
    }

    fn write_migration(&self) -> String {
        let init = format!("`schemaward migrate init {} {} > migration.toml`", self.old.label, self.new.label);
        let undecided: Vec<String> = self
            .proposal
            .questions
            .iter()
            .filter_map(|question| question.answers.last())
            .map(|step| step.path.join("."))
            .collect();
        let decide = if undecided.is_empty() {
            "review it".to_owned()
        } else {
            format!("decide on {}", listed(undecided))
        };
        format!("Run {init}, {decide}, and make `schemaward migrate check migration.toml` pass.")
    }

    fn upcast(&self) -> Result<Result<Vec<String>, String>> {
        let migration = Migration::new(self.old, self.new, &self.proposal.steps)?;
        let (mut able, mut refusals) = (Vec::new(), Vec::new());
        for client in Client::ALL {
            match migration.jsonata(client) {
                Ok(_) => able.push(client.name().to_lowercase()),
                Err(refusal) => refusals.push((client.name(), refusal.0)),
            }
        }
        let (subject, file) = (&self.setting.subject, &self.setting.new_file);
        let limit = match &refusals[..] {
            [] => " For Python consumers, write `--for python`.".to_owned(),
            [(client, why)] => format!(" {client} cannot run it: {why}."),
            [(_, why), ..] => return Ok(Err(why.clone())),
        };
        Ok(Ok(vec![
            self.write_migration(),
            format!("Run `schemaward migrate export migration.toml --for {} > rules.json`.{limit}", able[0]),
            format!(
                "Set `compatibilityGroup` on `{subject}`, and give that key a new value under `metadata` in the config."
            ),
            format!("Run `schemaward publish {file} --rule-set rules.json`. Rules need Confluent Cloud or Enterprise."),
            format!(
                "Upgrade {} with `use.latest.with.metadata` set to that value, then the producers.",
                self.consumers()
            ),
        ]))
    }

    fn side_by_side(&self) -> Vec<String> {
        let subject = &self.setting.subject;
        vec![
            format!(
                "Keep {} as `{subject}`, and publish {} as a new subject with a topic of its own.",
                self.old.label, self.new.label
            ),
            "Make the producers write each event to both topics.".to_owned(),
            format!("Move {} to the new topic, one at a time.", self.consumers()),
            format!("Stop writing to the old topic, and retire `{subject}`."),
        ]
    }

    fn copy_and_transform(&self) -> Vec<String> {
        vec![
            self.write_migration(),
            format!("Publish {} as a new subject, and create its topic with as many partitions as the old one.", self.new.label),
            "Stop the producers, and capture the topic: `kcat -C -b BROKER -t OLD -J -e > old.jsonl`.".to_owned(),
            "Run `schemaward migrate run migration.toml old.jsonl --registry URL --output kcat=new.bin`, and the kcat command that it prints.".to_owned(),
            format!("Move {} and the producers to the new topic. Offsets do not carry over.", self.consumers()),
        ]
    }
}
