//! Turns the registry's verdict into findings: one for each edit, at its innermost cause.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::renames::Unmatched;
use super::walk::{self, Codes, Failure, PastLimit, Problem};
use crate::base::finding::{Finding, Found, Side};
use crate::base::limits;
use crate::base::listed;
use crate::formats::avro::compat::wording::{at_path, by_candidate};
use crate::formats::avro::model::resolution::{self, Fault};
use crate::formats::avro::model::trail::{Step, Trail, Via};
use crate::formats::avro::model::{Kind, Primitive, Slot, Type};
use crate::formats::avro::{Reason, Versions, resolve};
use crate::rules::{Rule, avro as rules};

pub(crate) fn rejections(pair: Versions<'_>) -> Result<Vec<Found<Reason>>, Box<Finding>> {
    let verdict = walk::judge(pair).map_err(|PastLimit(at)| {
        let (steps, depth) = (limits::COMPARISON_STEPS, limits::COMPARISON_DEPTH);
        let message = format!("the comparison passes the limit of {steps} steps or {depth} levels");
        let at = if pair.candidate == Side::Reader {
            pair.reader.locate_type(at)
        } else {
            pair.writer.locate_type(pair.writer.root)
        };
        resolve::errors::over_limit(message, at)
    })?;
    let mut report = Report { pair, found: Vec::new(), positions: HashMap::default(), visited: HashSet::default() };
    if let Some(failure) = &verdict.failure {
        report.failure(&Trail::root(pair), failure, false);
    }
    for (reader, writer, field) in verdict.aborts {
        let trail = Arc::new(Trail { step: Step { via: Via::Root, reader, writer }, parent: None });
        report.add(&trail, &Fault::SeveralMatches(field), Codes::default(), None);
    }
    Ok(report.found)
}

struct Report<'a> {
    pair: Versions<'a>,
    found: Vec<Found<Reason>>,
    /// Where in `found` each problem is, by its identity.
    positions: HashMap<(Rule, String, String), usize>,
    visited: HashSet<(*const Failure, bool)>,
}

impl Report<'_> {
    /// `hidden` is whether a reader's union lies above, whose code the registry gives in place of all below.
    fn failure(&mut self, trail: &Arc<Trail>, failure: &Rc<Failure>, hidden: bool) {
        if !self.visited.insert((Rc::as_ptr(failure), hidden)) {
            return;
        }
        let shown = |codes| if hidden { Codes::BRANCH } else { codes };
        let Step { reader, writer, .. } = trail.step;
        let unmatched = Unmatched::between(self.pair, reader, writer);
        let is_replaced = matches!(failure.problems.first(), Some(Problem::Here(Fault::Name, _)))
            && !unmatched.unwritten.is_empty()
            && unmatched.unwritten.len() == self.pair.reader[reader].fields().len();
        // Another record that shares no field is one edit, and its fields are not news.
        if is_replaced {
            return self.add(trail, &Fault::Name, shown(failure.codes), None);
        }
        for problem in &failure.problems {
            match problem {
                Problem::Here(fault, codes) => {
                    let was = if let Fault::Field(field) = fault {
                        unmatched.renamed.get(field)
                    } else {
                        None
                    };
                    self.add(trail, fault, shown(*codes), was.copied());
                }
                Problem::Inside(step, inner) => {
                    self.failure(&trail.then(*step), inner, hidden || matches!(step.via, Via::ReaderBranch));
                }
            }
        }
    }

    fn add(&mut self, trail: &Arc<Trail>, fault: &Fault, codes: Codes, was: Option<usize>) {
        let finding = describe(self.pair, trail, fault, was).codes(codes.names());
        let identity = (finding.rule, finding.path.clone(), finding.detail.clone());
        let position = *self.positions.entry(identity).or_insert(self.found.len());
        match self.found.get_mut(position) {
            Some(known) => known.finding = known.finding.clone().codes(codes.names()),
            None => {
                let cause = Reason::Fault { trail: Arc::clone(trail), fault: fault.clone(), was };
                self.found.push(Found { finding, cause });
            }
        }
    }
}

/// `was` is the writer's field that a missing reader field seems to be.
pub(crate) fn describe(pair: Versions<'_>, trail: &Trail, fault: &Fault, was: Option<usize>) -> Finding {
    let Step { reader, writer, .. } = trail.step;
    let site = Site { pair, trail, reader, writer, ours: &pair.reader[reader], theirs: &pair.writer[writer] };
    match fault {
        Fault::Type | Fault::NoBranch => site.unreadable(&[writer]),
        Fault::Branches(strays) => {
            site.unreadable(&strays.iter().map(|&stray| site.theirs.branches()[stray]).collect::<Vec<_>>())
        }
        Fault::Name => site.other_name(),
        Fault::Size => site.other_size(),
        Fault::Symbols(missing) => site.missing_symbols(missing),
        Fault::Field(field) => site.missing_field(*field, was),
        Fault::SeveralMatches(field) => site.several_matches(*field),
    }
}

struct Site<'a> {
    pair: Versions<'a>,
    trail: &'a Trail,
    reader: Slot,
    writer: Slot,
    ours: &'a Type,
    theirs: &'a Type,
}

impl Site<'_> {
    /// `written` is the writer's type, or those of its branches that the reader has nothing for.
    fn unreadable(&self, written: &[Slot]) -> Finding {
        let Versions { reader, writer, .. } = self.pair;
        let path = self.trail.path(self.pair);
        let ours = reader.describe(self.reader);
        let theirs: Vec<String> = written.iter().map(|&slot| writer.describe(slot)).collect();
        let keys: Vec<&str> = written.iter().map(|&slot| writer[slot].key()).collect();
        let (shown, at) = (listed(&theirs), at_path(&path));
        let finding = if self.ours.is_union() && self.theirs.is_union() {
            let branch = if written.len() == 1 { "branch" } else { "branches" };
            let message = format!("reader missing writer union {branch} {shown}{at}");
            Finding::new(rules::READER_MISSING_UNION_BRANCH, path, message).detail(keys.join(", "))
        } else {
            let noun = if written.len() == 1 { "type" } else { "types" };
            let message = format!("reader type `{ours}` cannot read writer {noun} {shown}{at}");
            Finding::new(rules::TYPE_MISMATCH, path, message).detail(format!("{} -> {ours}", keys.join(", ")))
        };
        let only_null = matches!(written, &[only] if writer[only].is(Primitive::Null)) && self.theirs.is_union();
        let help = match (self.pair.candidate, only_null, self.theirs.is_union()) {
            (Side::Reader, true, _) => "keep it nullable: messages already written may hold null",
            (Side::Reader, false, true) => "keep the branch, or give its successor an alias if it was renamed",
            (Side::Reader, false, false) => "read both types with a union, or put the new type in a new field",
            (Side::Writer, true, _) => "old readers fail on null: add a new optional field instead",
            (Side::Writer, false, _) => "old readers fail on this type: put it in a new field with a default",
        };
        let first = written.first().copied().unwrap_or(self.writer);
        finding
            .reader(reader.locate_type(self.reader), format!("reads `{ours}`"))
            .writer(writer.locate_type(first), format!("writes {shown}"))
            .help(help)
    }

    fn other_name(&self) -> Finding {
        let (ours, theirs, base) = (self.ours.short_key(), self.theirs.short_key(), self.ours.base());
        let message = format!("reader {base} `{ours}` cannot read writer {base} `{theirs}`, whose name differs");
        let help = by_candidate(
            self.pair,
            format!("if it is the same {base} under a new name, give it the alias `{}`", self.theirs.key()),
            format!("keep the name `{ours}`: only a reader's aliases count, and old readers have none for this"),
        );
        Finding::new(rules::NAME_MISMATCH, self.trail.type_path(self.pair), message)
            .detail(format!("{} -> {}", self.theirs.key(), self.ours.key()))
            .reader(self.pair.reader.locate_type(self.reader), format!("reads `{ours}`"))
            .writer(self.pair.writer.locate_type(self.writer), format!("writes `{theirs}`"))
            .help(help)
    }

    fn other_size(&self) -> Finding {
        let [ours, theirs] =
            [self.ours, self.theirs].map(|own| if let Kind::Fixed(size) = own.kind { size } else { 0 });
        let name = self.ours.short_key();
        let message = format!("reader fixed `{name}` of size {ours} cannot read writer size {theirs}");
        Finding::new(rules::FIXED_SIZE_MISMATCH, self.trail.type_path(self.pair), message)
            .detail(format!("{theirs} -> {ours}"))
            .reader(self.pair.reader.locate(self.ours.name_place()), format!("size {ours}"))
            .writer(self.pair.writer.locate(self.theirs.name_place()), format!("size {theirs}"))
            .help("keep the size, and put the new one in a new field under another type name")
    }

    fn missing_symbols(&self, missing: &[usize]) -> Finding {
        let symbols: Vec<_> = missing.iter().map(|&position| &self.theirs.symbols()[position]).collect();
        let names: Vec<&str> = symbols.iter().map(|symbol| &*symbol.text).collect();
        let (noun, shown) = (if names.len() == 1 { "symbol" } else { "symbols" }, listed(&names));
        let first = symbols
            .first()
            .map_or(self.theirs.name_place(), |symbol| self.theirs.place.with(symbol.span));
        let help = by_candidate(
            self.pair,
            "keep the symbol, or give the enum a `default` symbol to read in its place",
            "first release a version that only gives the enum a `default` symbol, then add new symbols",
        );
        let message = format!("reader missing writer enum {noun} {shown}");
        Finding::new(rules::READER_MISSING_ENUM_SYMBOL, self.trail.type_path(self.pair), message)
            .detail(names.join(", "))
            .reader(self.pair.reader.locate(self.ours.name_place()), format!("lacks {shown}, and has no default"))
            .writer(self.pair.writer.locate(first), "may write this symbol")
            .help(help)
    }

    fn missing_field(&self, position: usize, was: Option<usize>) -> Finding {
        let field = &self.ours.fields()[position];
        let name = &field.name.text;
        let old = was.map(|old| &self.theirs.fields()[old]);
        let help = match (self.pair.candidate, old.map(|old| &old.name.text)) {
            (Side::Reader, Some(old)) => format!("if `{old}` was renamed, give `{name}` that alias; else a default"),
            (Side::Reader, None) => format!("give `{name}` a default, for messages that were written without it"),
            (Side::Writer, Some(_)) => format!("keep writing `{name}`: an alias does not help old readers"),
            (Side::Writer, None) => format!("first release a version that gives `{name}` a default, then remove it"),
        };
        let (written, label) = match old {
            Some(old) => (old.name_place(), format!("has `{}` in its place", old.name.text)),
            None => (self.theirs.name_place(), format!("has no `{name}`")),
        };
        let message = format!("writer missing reader field `{name}`, which has no default");
        Finding::new(rules::WRITER_MISSING_READER_FIELD, self.trail.field_path(self.pair, field), message)
            .reader(self.pair.reader.locate(field.name_place()), "needs this field")
            .writer(self.pair.writer.locate(written), label)
            .help(help)
    }

    fn several_matches(&self, position: usize) -> Finding {
        let field = &self.ours.fields()[position];
        let mut matched: Vec<usize> = match &self.theirs.kind {
            Kind::Record(record) => resolution::matches(field, record).collect(),
            _ => Vec::new(),
        };
        matched.dedup();
        let sources: Vec<_> = matched.iter().map(|&source| &self.theirs.fields()[source]).collect();
        let (name, shown) = (&field.name.text, listed(sources.iter().map(|source| &*source.name.text)));
        let message = if sources.len() == 1 {
            format!("reader field `{name}` matches writer field {shown} twice, by its name and by an alias")
        } else {
            format!("reader field `{name}` matches several writer fields: {shown}")
        };
        let help = by_candidate(
            self.pair,
            "remove aliases until only one name matches",
            "the earlier version's aliases allow only one match: first release a version without them",
        );
        let written = sources.last().map_or(self.theirs.name_place(), |source| source.name_place());
        Finding::new(rules::AMBIGUOUS_FIELD_ALIAS, self.trail.field_path(self.pair, field), message)
            .reader(self.pair.reader.locate(field.name_place()), "matches more than once")
            .writer(self.pair.writer.locate(written), "matched through an alias")
            .help(help)
    }
}
