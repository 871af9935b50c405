//! The output of `migrate`, for people and as JSON.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::human::{BOLD, CYAN, GREEN, Page, RED, YELLOW};
use super::{Style, excerpt, one_line, pretty_json};
use crate::base::{count, printable};
use crate::migration::problem::{Problem, Verdict};
use crate::migration::sink::LeftOut;
use crate::migration::stream::{Miss, Remarks, Tally};
use crate::migration::ways::Plan;
use crate::rules::Level;

const PROBLEMS_DRAWN: usize = 50;
const OBSTACLES_LISTED: usize = 5;

pub(crate) fn problems(problems: &[Problem], style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    for problem in problems.iter().take(PROBLEMS_DRAWN) {
        page.line(0, if problem.level == Level::Error { RED } else { YELLOW }, problem.level.name(), &problem.message);
        let side = if problem.is_in_old { "old schema" } else { "new schema" };
        page.text += &excerpt::draw(&problem.at, problem.at.source.path.as_str(), side, style);
        if let Some(witness) = &problem.witness {
            page.line(2, CYAN, "witness", &format!("the old message {}", witness.value));
        }
        page.line(2, CYAN, "help", &problem.help);
        page.text.push('\n');
    }
    if problems.len() > PROBLEMS_DRAWN {
        page.line(
            0,
            CYAN,
            "note",
            &format!("and {} more; `--output json` has them all", problems.len() - PROBLEMS_DRAWN),
        );
    }
    page.text
}

pub(crate) fn verdict(verdict: &Verdict, style: Style) -> String {
    let mut page = Page { text: problems(&verdict.problems, style), style };
    if let Some(tally) = &verdict.samples {
        if let Some(miss) = &tally.first_failed {
            page.line(
                0,
                RED,
                "error",
                &format!("the steps fail on {}; the first is {}", count(tally.failed, "sample"), describe(miss)),
            );
        }
        if let Some(miss) = &tally.first_unreadable {
            page.line(
                0,
                YELLOW,
                "warning",
                &format!("{} could not be read; the first is {}", count(tally.unreadable, "sample"), describe(miss)),
            );
        }
        remarks(&mut page, &tally.remarks);
        page.line(0, CYAN, "samples", &counts(tally));
    }
    let levels = [(Level::Error, "error"), (Level::Warning, "warning")].into_iter();
    let tallies: Vec<String> = levels
        .filter(|(level, _)| verdict.count(*level) > 0)
        .map(|(level, noun)| count(verdict.count(level), noun))
        .collect();
    let subject = verdict
        .type_name
        .as_ref()
        .map_or("message".to_owned(), |name| format!("`{name}`"));
    let Verdict { from, to, .. } = verdict;
    let details = match (verdict.passed(), tallies.is_empty()) {
        (true, true) => format!("every {subject} of {from} becomes a valid one of {to}"),
        (false, true) => format!("samples of {from} do not become messages of {to}"),
        (_, false) => format!("{} from {from} to {to}", tallies.join(", ")),
    };
    if verdict.passed() {
        page.line(0, GREEN, "passed", &details)
    } else {
        page.line(0, RED, "failed", &details)
    }
    page.text
}

pub(crate) fn verdict_json(verdict: &Verdict) -> String {
    let finding = |problem: &Problem| {
        let witness = problem.witness.as_ref();
        json!({
            "kind": problem.kind,
            "level": problem.level,
            "path": problem.path,
            "message": problem.message,
            "help": problem.help,
            "file": problem.at.source.path.as_str(),
            "line": problem.at.line(),
            "witness": witness.map(|witness| json!({"value": witness.value.to_json(), "base64": STANDARD.encode(&witness.bytes)})),
        })
    };
    let findings: Vec<_> = verdict.problems.iter().map(finding).collect();
    let mut report = json!({
        "version": 1,
        "passed": verdict.passed(),
        "from": verdict.from,
        "to": verdict.to,
        "type": verdict.type_name,
        "findings": findings,
    });
    if let Some(tally) = &verdict.samples {
        report["samples"] = json!({
            "total": tally.migrated + tally.tombstones + tally.misses(),
            "fine": tally.migrated,
            "fail": tally.failed,
            "tombstones": tally.tombstones,
            "unreadable": tally.unreadable,
            "first": tally.first_failed.as_ref().map(|miss| &miss.place),
        });
    }
    pretty_json(&report)
}

pub(crate) fn miss(miss: &Miss, style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    page.line(0, RED, "error", &format!("cannot transform {}", describe(miss)));
    page.text
}

/// What `migrate run` says when it ends.
pub(crate) fn run_summary(tally: &Tally, left_out: &LeftOut, style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    remarks(&mut page, &tally.remarks);
    let losses = [
        (
            left_out.prefixes,
            "message",
            "lost the schema id; for the new one, pass `--id`, `--snapshot` or `--registry`",
        ),
        (left_out.headers, "message", "lost the headers, which no output holds"),
        (left_out.key_ids, "key", "lost the schema id, which was in a header; no deserializer can read such a key"),
        (
            left_out.value_ids,
            "value",
            "lost the schema id, which was in a header; no deserializer can read such a value",
        ),
        (left_out.keys, "key", "left out: a container holds only values"),
        (left_out.tombstones, "tombstone", "left out: a container holds only values"),
    ];
    for (number, noun, what) in losses.into_iter().filter(|(number, ..)| *number > 0) {
        page.line(0, YELLOW, "warning", &format!("{} {what}", count(number, noun)));
    }
    if left_out.has_positions {
        page.line(0, CYAN, "note", "partitions, offsets and timestamps are not carried over");
    }
    if tally.misses() == 0 {
        page.line(0, GREEN, "done", &counts(tally))
    } else {
        page.line(0, RED, "failed", &counts(tally))
    }
    page.text
}

fn remarks(page: &mut Page, Remarks { notes, doubt }: &Remarks) {
    notes.iter().for_each(|note| page.line(0, CYAN, "note", note));
    doubt.iter().for_each(|doubt| page.line(0, YELLOW, "warning", doubt));
}

fn describe(miss: &Miss) -> String {
    let place = &miss.place;
    let whereabouts = if place.offset.is_some() || place.line.is_some() {
        format!(" ({place})")
    } else {
        String::new()
    };
    format!("message {}{whereabouts} of {}: {}", place.index, place.file, miss.reason)
}

fn counts(tally: &Tally) -> String {
    let mut parts = vec![format!("{} transformed", count(tally.migrated, "message"))];
    parts.extend((tally.tombstones > 0).then(|| count(tally.tombstones, "tombstone")));
    parts.extend((tally.failed > 0).then(|| format!("{} failed", tally.failed)));
    parts.extend((tally.unreadable > 0).then(|| format!("{} unreadable", tally.unreadable)));
    parts.join(", ")
}

pub(crate) fn plan(plan: &Plan, style: Style) -> String {
    let mut page = Page { text: String::new(), style };
    let status = if plan.obstacles.is_empty() { "is compatible" } else { "is a break" };
    page.text += &one_line(&format!("Under {}, this change to `{}` {status}.", plan.mode, plan.subject));
    page.text.push('\n');
    for obstacle in plan.obstacles.iter().take(OBSTACLES_LISTED) {
        page.text += &format!("  - {}\n", one_line(obstacle));
    }
    if plan.obstacles.len() > OBSTACLES_LISTED {
        page.text += &format!("  - and {} more\n", plan.obstacles.len() - OBSTACLES_LISTED);
    }
    for (way, letter) in plan.ways.iter().zip('A'..) {
        page.text += &format!("\n{}\n", page.paint(BOLD, &format!("{letter}. {}", way.kind.title())));
        for (step, number) in way.steps.iter().zip(1..) {
            page.text += &format!("  {number}. {}\n", printable(step));
        }
        if let Some(schema) = &way.schema {
            page.text.push('\n');
            page.text
                .extend(schema.lines().map(|line| format!("     {}\n", printable(line))));
        }
    }
    if !plan.ruled_out.is_empty() {
        page.text += &format!("\n{}\n", page.paint(BOLD, "Ruled out"));
    }
    for (kind, why) in &plan.ruled_out {
        page.line(2, CYAN, kind.title(), why);
    }
    page.text
}

pub(crate) fn plan_json(plan: &Plan) -> String {
    let ways: Vec<_> = plan
        .ways
        .iter()
        .map(|way| json!({"way": way.kind.name(), "steps": way.steps, "schema": way.schema}))
        .collect();
    let ruled_out: Vec<_> = plan
        .ruled_out
        .iter()
        .map(|(kind, why)| json!({"way": kind.name(), "reason": why}))
        .collect();
    pretty_json(&json!({
        "version": 1,
        "subject": plan.subject,
        "mode": plan.mode,
        "obstacles": plan.obstacles,
        "consumers": plan.consumers,
        "ways": ways,
        "ruled_out": ruled_out,
    }))
}
