//! A combined node against a combined node: their members are matched one to one.

use foldhash::{HashMap, HashSet};

use super::breach::{self, Change, Code, Failure, Outcome};
use super::compare::Comparison;
use super::messages;
use super::repeats::BLANK;
use super::tree::{Criterion, Kind, NodeRef};

/// Up to this many pairs, all are tried, as the registry does. Beyond it only those that the matching needs.
const FEW_PAIRS: usize = 4_096;

/// The distinct members of one side, with their prints.
type Members<'a> = Vec<(NodeRef<'a>, u64)>;

impl<'a> Comparison<'a> {
    pub(super) fn combined(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>) -> Outcome {
        let (written, read) = (writer.criterion()?, reader.criterion()?);
        let [one_written, one_read] = [writer, reader].map(|side| side.node().members.len() == 1);
        let may_differ = read == Criterion::Any
            || one_written && (one_read || read == Criterion::One)
            || one_read && written == Criterion::All;
        if written != read && !may_differ {
            return self.breach(Change::Combinator, &["COMBINED_TYPE_CHANGED"], writer, reader);
        }
        let (ours, theirs) = (self.distinct(writer, reader, writer), self.distinct(writer, reader, reader));
        let mut choices = ours.iter().flat_map(|ours| theirs.iter().map(move |theirs| (ours, theirs)));
        choices.find_map(|(ours, theirs)| self.match_members(writer, reader, ours, theirs))
    }

    /// The members of `side` without repeats. The parts of a classic schema come in no fixed order, so where
    /// several repeat `{}` any may be the one that stays: there is a list for each, and all must pass.
    fn distinct(&mut self, writer: NodeRef<'a>, reader: NodeRef<'a>, side: NodeRef<'a>) -> Vec<Members<'a>> {
        let (mut members, mut blanks, mut seen) = (Members::new(), Vec::new(), HashSet::default());
        for member in side.members() {
            match self.repeats.print(member) {
                Ok(print) if seen.insert(print) => members.push((member, print)),
                Ok(BLANK) if side.node().is_implicit() && !side.is_modern() => blanks.push(member),
                Ok(_) => {}
                Err(trigger) => {
                    self.throw(trigger, writer, reader);
                    return Vec::new();
                }
            }
        }
        let keeping = |blank| {
            members
                .iter()
                .map(|&kept| if kept.1 == BLANK { (blank, BLANK) } else { kept })
                .collect()
        };
        let mut lists: Vec<Members<'a>> = blanks.into_iter().map(keeping).collect();
        lists.insert(0, members);
        lists
    }

    fn match_members(
        &mut self,
        writer: NodeRef<'a>,
        reader: NodeRef<'a>,
        ours: &Members<'a>,
        theirs: &Members<'a>,
    ) -> Outcome {
        let mut codes: Vec<Code> = Vec::new();
        let extended = theirs.len() > ours.len() && reader.criterion() == Some(Criterion::All);
        let narrowed = ours.len() > theirs.len() && writer.criterion() != Some(Criterion::All);
        codes.extend(extended.then_some("PRODUCT_TYPE_EXTENDED"));
        codes.extend(narrowed.then_some("SUM_TYPE_NARROWED"));
        let mut matching = Matching::new(ours, theirs);
        let thorough =
            ours.len() * theirs.len() <= FEW_PAIRS || self.repeats.can_throw(writer) || self.repeats.can_throw(reader);
        let complete = matching.run(self, thorough);
        codes.extend((!complete).then_some("COMBINED_TYPE_SUBSCHEMAS_CHANGED"));
        if codes.is_empty() || self.past_limit {
            return None;
        }
        let cause = self.causes(writer, reader, &matching, &codes, thorough);
        let cause = cause.or_else(|| self.breach(Change::Combinator, &codes, writer, reader))?;
        self.record(Failure::Masked(codes, cause))
    }

    /// The registry's codes say only that the members differ. This pairs off those left over to say how.
    fn causes(
        &mut self,
        writer: NodeRef<'a>,
        reader: NodeRef<'a>,
        matching: &Matching<'_, 'a>,
        codes: &[Code],
        thorough: bool,
    ) -> Outcome {
        let (ours, mut theirs) = matching.left_over();
        let (mut outcomes, mut unanswered) = (Vec::new(), Vec::new());
        for our in ours {
            let likeness = |their: usize| {
                let kinds = (matching.ours[our].0.resolved().kind(), matching.theirs[their].0.resolved().kind());
                let failure = (*matching.trials.get(&(our, their))?).filter(|_| kinds.0.is_like(kinds.1))?;
                // Two constants are two alternatives, not one that changed.
                let count = || breach::breaches(&self.failures, failure).len();
                (kinds.0 != Kind::Const || theirs.len() == 1).then(|| (count(), our.abs_diff(their), their, failure))
            };
            match theirs
                .iter()
                .copied()
                .take(if thorough { FEW_PAIRS.isqrt() } else { 0 })
                .filter_map(likeness)
                .min()
            {
                Some((_, _, their, failure)) => {
                    theirs.retain(|&other| other != their);
                    outcomes.push(Some(failure));
                }
                None => unanswered.push(our),
            }
        }
        let is_product = |side: NodeRef<'_>| side.criterion() == Some(Criterion::All);
        if let ([our], [their]) = (&unanswered[..], &theirs[..])
            && is_product(writer)
            && is_product(reader)
            && let Some(&Some(failure)) = matching.trials.get(&(*our, *their))
        {
            outcomes.push(Some(failure));
        } else if is_product(reader) {
            for their in theirs {
                let change = Change::PartAdded(messages::part_keyword(reader, matching.theirs[their].0));
                outcomes.push(self.breach(change, codes, writer, reader));
            }
        } else if !is_product(writer) {
            // Where the matching stopped early, the rest were not shown to be unanswered.
            let shown = unanswered
                .into_iter()
                .filter(|&our| matching.stopped_at.is_none_or(|stop| stop == our));
            for our in shown {
                outcomes.push(self.breach(Change::AlternativeRemoved, codes, matching.ours[our].0, reader));
            }
        }
        self.all(outcomes)
    }
}

/// A maximum matching of the writer's members with the reader's, over the pairs whose trial passes.
struct Matching<'m, 'a> {
    ours: &'m Members<'a>,
    theirs: &'m Members<'a>,
    trials: HashMap<(usize, usize), Outcome>,
    /// For each of the reader's members, the writer's that has it.
    holders: Vec<Option<usize>>,
    stopped_at: Option<usize>,
}

impl<'m, 'a> Matching<'m, 'a> {
    fn new(ours: &'m Members<'a>, theirs: &'m Members<'a>) -> Self {
        Self { ours, theirs, trials: HashMap::default(), holders: vec![None; theirs.len()], stopped_at: None }
    }

    /// Whether every member of the smaller side finds a partner.
    fn run(&mut self, comparison: &mut Comparison<'a>, thorough: bool) -> bool {
        for our in (0..self.ours.len()).filter(|_| thorough) {
            for their in 0..self.theirs.len() {
                self.passes(comparison, our, their);
            }
            if comparison.past_limit {
                return true;
            }
        }
        // Unchanged members first, then those that follow on from the last partner: mostly that is all it takes.
        let twins: HashMap<u64, usize> = self.theirs.iter().map(|member| member.1).zip(0..).collect();
        let mut waiting: Vec<usize> = (0..self.ours.len()).collect();
        waiting.retain(|&our| {
            !twins
                .get(&self.ours[our].1)
                .is_some_and(|&their| self.take(comparison, our, their))
        });
        let mut free = (0..self.theirs.len())
            .filter(|&their| self.holders[their].is_none())
            .collect::<Vec<_>>()
            .into_iter();
        waiting.retain(|&our| !free.next().is_some_and(|their| self.take(comparison, our, their)));
        let mut missing = self.theirs.len().min(self.ours.len()) - (self.ours.len() - waiting.len());
        let mut spare = waiting.len() - missing;
        for our in waiting {
            if missing == 0 || comparison.past_limit {
                break;
            }
            if self.augment(comparison, our) {
                missing -= 1;
            } else if spare == 0 && !thorough {
                self.stopped_at = Some(our);
                break;
            } else {
                spare = spare.saturating_sub(1);
            }
        }
        missing == 0
    }

    fn take(&mut self, comparison: &mut Comparison<'a>, our: usize, their: usize) -> bool {
        let passes = self.passes(comparison, our, their);
        self.holders[their] = self.holders[their].or(passes.then_some(our));
        passes
    }

    /// Searches breadth first for a chain of swaps that frees a partner for `start`.
    fn augment(&mut self, comparison: &mut Comparison<'a>, start: usize) -> bool {
        // For each of the reader's members that is reached: who wants it, and what that one would give up.
        let mut wanted = HashMap::<usize, (usize, Option<usize>)>::default();
        let mut queue = std::collections::VecDeque::from([(start, None)]);
        while let Some((our, held)) = queue.pop_front().filter(|_| !comparison.past_limit) {
            for their in 0..self.theirs.len() {
                if wanted.contains_key(&their) || !self.passes(comparison, our, their) {
                    continue;
                }
                wanted.insert(their, (our, held));
                let Some(holder) = self.holders[their] else {
                    for freed in std::iter::successors(Some(their), |freed| wanted[freed].1) {
                        self.holders[freed] = Some(wanted[&freed].0);
                    }
                    return true;
                };
                queue.push_back((holder, Some(their)));
            }
        }
        false
    }

    fn passes(&mut self, comparison: &mut Comparison<'a>, our: usize, their: usize) -> bool {
        let trial = || comparison.compare(self.ours[our].0, self.theirs[their].0);
        self.trials.entry((our, their)).or_insert_with(trial).is_none()
    }

    /// The members of each side that have no partner.
    fn left_over(&self) -> (Vec<usize>, Vec<usize>) {
        let held: HashSet<usize> = self.holders.iter().flatten().copied().collect();
        (
            (0..self.ours.len()).filter(|our| !held.contains(our)).collect(),
            (0..self.theirs.len()).filter(|&their| self.holders[their].is_none()).collect(),
        )
    }
}
