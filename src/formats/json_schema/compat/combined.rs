//! A combined node against a combined node: their members are matched one to one.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::conflict::{self, Conflict, Failure, FailureId, Outcome, Trigger};
use super::repeats::BLANK;
use super::tree::{Criterion, Kind, NodeRef};
use super::walk::{Comparison, Nodes};
use crate::base::Both;
use crate::rules::json::Code;

/// Up to this many pairs, all are tried, as the registry does. Beyond it only those that the matching needs.
const FEW_PAIRS: usize = 4_096;

#[derive(Clone, Copy)]
struct Member<'a> {
    node: NodeRef<'a>,
    /// Equal for members that repeat each other.
    digest: u64,
}

impl<'a> Comparison<'a> {
    pub(super) fn combined(&mut self, nodes: Nodes<'a>) -> Outcome {
        let (criteria, is_single) = (nodes.map(NodeRef::criterion), nodes.map(NodeRef::has_one_member));
        let may_differ = criteria.reader == Some(Criterion::Any)
            || is_single.writer && (is_single.reader || criteria.reader == Some(Criterion::One))
            || is_single.reader && criteria.writer == Some(Criterion::All);
        if criteria.writer != criteria.reader && !may_differ {
            return self.reject(Conflict::Combinator, &[Code::CombinedTypeChanged], nodes);
        }
        let lists = match (self.distinct(nodes.writer), self.distinct(nodes.reader)) {
            (Ok(writer), Ok(reader)) => Both { reader, writer },
            (Err(trigger), _) | (_, Err(trigger)) => return self.throw(trigger, nodes),
        };
        for writer in &lists.writer {
            for reader in &lists.reader {
                let outcome = self.match_members(nodes, Both { reader, writer }.map(Vec::as_slice));
                if !outcome.is_compatible() {
                    return outcome;
                }
            }
        }
        Outcome::Compatible
    }

    /// The node's members without repeats. The parts of a classic schema come in no fixed order, so where several
    /// repeat `{}` any may be the one that stays: there is a list for each, and all must pass.
    fn distinct(&mut self, combined: NodeRef<'a>) -> Result<Vec<Vec<Member<'a>>>, Trigger> {
        let (mut members, mut blanks, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for node in combined.members() {
            let member = Member { node, digest: self.repeats.digest(node)? };
            if seen.insert(member.digest) {
                members.push(member);
            } else if member.digest == BLANK && combined.node().is_implicit() && !combined.is_modern() {
                blanks.push(member);
            }
        }
        let keeping = |blank| {
            members
                .iter()
                .map(|&kept| if kept.digest == BLANK { blank } else { kept })
                .collect()
        };
        let mut lists: Vec<Vec<Member<'a>>> = blanks.into_iter().map(keeping).collect();
        lists.insert(0, members);
        Ok(lists)
    }

    fn match_members(&mut self, nodes: Nodes<'a>, members: Both<&[Member<'a>]>) -> Outcome {
        let counts = members.map(<[_]>::len);
        let mut codes = Vec::new();
        if counts.reader > counts.writer && is_product(nodes.reader) {
            codes.push(Code::ProductTypeExtended);
        }
        if counts.writer > counts.reader && !is_product(nodes.writer) {
            codes.push(Code::SumTypeNarrowed);
        }
        let tries_all = counts.writer * counts.reader <= FEW_PAIRS
            || self.repeats.can_throw(nodes.writer)
            || self.repeats.can_throw(nodes.reader);
        let mut matching = Matching::new(members, tries_all);
        if !matching.run(self) {
            codes.push(Code::CombinedTypeSubschemasChanged);
        }
        if codes.is_empty() || self.is_past_limit {
            return Outcome::Compatible;
        }
        match self.causes(nodes, &matching, &codes) {
            Outcome::Incompatible(cause) => self.record(Failure::Masked(codes, cause)),
            Outcome::Compatible => self.reject(Conflict::Combinator, &codes, nodes),
        }
    }

    /// The registry's codes say only that the members differ. This pairs off those left over to say how.
    fn causes(&mut self, nodes: Nodes<'a>, matching: &Matching<'_, 'a>, codes: &[Code]) -> Outcome {
        let mut left_over = matching.left_over();
        let (mut outcomes, mut unanswered) = (Vec::new(), Vec::new());
        for writer in left_over.writer {
            match self.nearest_failure(matching, writer, &left_over.reader) {
                Some((reader, failure)) => {
                    left_over.reader.retain(|&other| other != reader);
                    outcomes.push(Outcome::Incompatible(failure));
                }
                None => unanswered.push(writer),
            }
        }
        if let (&[writer], &[reader]) = (&unanswered[..], &left_over.reader[..])
            && nodes.all(is_product)
            && let Some(failure) = matching.failure(Both { reader, writer })
        {
            outcomes.push(Outcome::Incompatible(failure));
        } else if is_product(nodes.reader) {
            for reader in left_over.reader {
                let keyword = nodes.reader.keyword_of_part(matching.members.reader[reader].node);
                outcomes.push(self.reject(Conflict::PartAdded(keyword), codes, nodes));
            }
        } else if !is_product(nodes.writer) {
            // Where the matching stopped early, the rest were not shown to be unanswered.
            unanswered.retain(|&writer| matching.stopped_at.is_none_or(|stop| stop == writer));
            for writer in unanswered {
                let branch = Both { writer: matching.members.writer[writer].node, ..nodes };
                outcomes.push(self.reject(Conflict::AlternativeRemoved, codes, branch));
            }
        }
        self.all(outcomes)
    }

    /// Of the reader's `free` members, the one of the same kind that fails the writer's member least, and how.
    fn nearest_failure(
        &self,
        matching: &Matching<'_, 'a>,
        writer: usize,
        free: &[usize],
    ) -> Option<(usize, FailureId)> {
        if !matching.tries_all {
            return None;
        }
        let mut candidates = Vec::new();
        for &reader in free.iter().take(FEW_PAIRS.isqrt()) {
            let pair = Both { reader, writer };
            let kinds = matching.nodes(pair).map(|node| node.resolved().kind());
            // Two constants are two alternatives, not one that changed.
            let is_alike = kinds.writer.is_like(kinds.reader) && (kinds.writer != Kind::Const || free.len() == 1);
            if is_alike && let Some(failure) = matching.failure(pair) {
                let count = conflict::mismatches(&self.failures, failure).len();
                candidates.push((count, writer.abs_diff(reader), reader, failure));
            }
        }
        let (_, _, reader, failure) = candidates.into_iter().min()?;
        Some((reader, failure))
    }
}

fn is_product(node: NodeRef<'_>) -> bool {
    node.criterion() == Some(Criterion::All)
}

/// A maximum matching of the writer's members with the reader's, over the pairs whose trial passes. Members are
/// known by their positions.
struct Matching<'m, 'a> {
    members: Both<&'m [Member<'a>]>,
    tries_all: bool,
    trials: HashMap<Both<usize>, Outcome>,
    /// For each of the reader's members, the writer's that has it.
    partners: Vec<Option<usize>>,
    /// The writer's member that showed the matching to be incomplete, if the rest were not tried.
    stopped_at: Option<usize>,
}

impl<'m, 'a> Matching<'m, 'a> {
    fn new(members: Both<&'m [Member<'a>]>, tries_all: bool) -> Self {
        let partners = vec![None; members.reader.len()];
        Self { members, tries_all, trials: HashMap::default(), partners, stopped_at: None }
    }

    /// Whether every member of the smaller side finds a partner.
    fn run(&mut self, comparison: &mut Comparison<'a>) -> bool {
        let counts = self.members.map(<[_]>::len);
        if self.tries_all {
            for writer in 0..counts.writer {
                if comparison.is_past_limit {
                    return true;
                }
                for reader in 0..counts.reader {
                    self.passes(comparison, Both { reader, writer });
                }
            }
        }
        // Unchanged members first, then those that follow on from the last partner: mostly that is all it takes.
        let twins: HashMap<u64, usize> = self.members.reader.iter().map(|member| member.digest).zip(0..).collect();
        let mut waiting: Vec<usize> = (0..counts.writer).collect();
        waiting.retain(|&writer| {
            let twin = twins.get(&self.members.writer[writer].digest);
            !twin.is_some_and(|&reader| self.take(comparison, Both { reader, writer }))
        });
        let mut free = self.left_over().reader.into_iter();
        waiting.retain(|&writer| !free.next().is_some_and(|reader| self.take(comparison, Both { reader, writer })));
        let mut missing = counts.reader.min(counts.writer) - (counts.writer - waiting.len());
        let mut spare = waiting.len() - missing;
        for writer in waiting {
            if missing == 0 || comparison.is_past_limit {
                break;
            }
            if self.augment(comparison, writer) {
                missing -= 1;
            } else if spare == 0 && !self.tries_all {
                self.stopped_at = Some(writer);
                break;
            } else {
                spare = spare.saturating_sub(1);
            }
        }
        missing == 0
    }

    /// Makes partners of the two, if their trial passes.
    fn take(&mut self, comparison: &mut Comparison<'a>, pair: Both<usize>) -> bool {
        let passes = self.passes(comparison, pair);
        if passes {
            self.partners[pair.reader] = Some(pair.writer);
        }
        passes
    }

    /// Searches breadth first for a chain of swaps that frees a partner for the writer's member `start`.
    fn augment(&mut self, comparison: &mut Comparison<'a>, start: usize) -> bool {
        // For each of the reader's members that is reached: who wants it, and what that one would give up.
        let mut wanted = HashMap::<usize, (usize, Option<usize>)>::default();
        let mut queue = VecDeque::from([(start, None)]);
        while !comparison.is_past_limit
            && let Some((writer, held)) = queue.pop_front()
        {
            for reader in 0..self.members.reader.len() {
                if wanted.contains_key(&reader) || !self.passes(comparison, Both { reader, writer }) {
                    continue;
                }
                wanted.insert(reader, (writer, held));
                let Some(partner) = self.partners[reader] else {
                    for freed in std::iter::successors(Some(reader), |freed| wanted[freed].1) {
                        self.partners[freed] = Some(wanted[&freed].0);
                    }
                    return true;
                };
                queue.push_back((partner, Some(reader)));
            }
        }
        false
    }

    fn passes(&mut self, comparison: &mut Comparison<'a>, pair: Both<usize>) -> bool {
        let nodes = self.nodes(pair);
        self.trials
            .entry(pair)
            .or_insert_with(|| comparison.compare(nodes))
            .is_compatible()
    }

    /// Why their trial failed, if it was run and did.
    fn failure(&self, pair: Both<usize>) -> Option<FailureId> {
        self.trials.get(&pair)?.failure()
    }

    fn nodes(&self, pair: Both<usize>) -> Nodes<'a> {
        self.members.zip(pair).map(|(members, position)| members[position].node)
    }

    /// The members of each side that have no partner.
    fn left_over(&self) -> Both<Vec<usize>> {
        let taken: HashSet<usize> = self.partners.iter().flatten().copied().collect();
        Both {
            reader: (0..self.partners.len())
                .filter(|&reader| self.partners[reader].is_none())
                .collect(),
            writer: (0..self.members.writer.len())
                .filter(|writer| !taken.contains(writer))
                .collect(),
        }
    }
}
