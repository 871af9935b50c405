//! A labelled line of source, drawn by miette.

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents,
};

use super::Style;
use crate::base::{Location, defuse_log_commands, is_control_or_bidi, printable};

/// A line is cut to twice as many bytes, around the place, so that a minified file cannot flood the terminal.
const MARGIN: usize = 70;

/// The one line that miette is given, standing in for its whole file.
struct Line {
    title: String,
    text: String,
    number: usize,
    column: usize,
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (title, whole) = (self.title.clone(), (0, self.text.len()).into());
        Ok(Box::new(MietteSpanContents::new_named(
            title,
            self.text.as_bytes(),
            whole,
            self.number - 1,
            self.column - 1,
            1,
        )))
    }
}

/// The first line of `at` with `label` under it, headed by `title` and the position.
pub(super) fn draw(at: &Location, title: &str, label: &str, style: Style) -> String {
    let (text, line) = (&at.source.text, at.source.line(at.line()));
    let start = text.floor_char_boundary(at.span.start().min(line.end()));
    let from = text.floor_char_boundary(start.saturating_sub(MARGIN).max(line.start()));
    let to = text.floor_char_boundary((from + 2 * MARGIN).max(start + MARGIN).min(line.end()));
    let end = text.floor_char_boundary(at.span.end().clamp(start, to));
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let before = ellipsis(from > line.start()).to_owned() + &sanitize(&text[from..start]);
    let marked = sanitize(&text[start..end]);
    let line = Line {
        title: printable(title),
        text: format!("{before}{marked}{}{} ", sanitize(&text[end..to]), ellipsis(to < line.end())),
        number: at.line(),
        column: at.column(),
    };
    let label = LabeledSpan::new(Some(printable(label)), before.len(), marked.len().max(1));
    let diagnostic = miette::Report::new(MietteDiagnostic::new("").with_label(label)).with_source_code(line);
    let theme = if style.colour {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    let mut drawn = String::new();
    // Writing to a string cannot fail, and the line always answers.
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .render_report(&mut drawn, diagnostic.as_ref());
    let drawn = defuse_log_commands(&drawn, "\u{FFFD}");
    // The caller prints the message itself, so miette's empty heading goes.
    drawn
        .lines()
        .skip_while(|line| !line.contains('╭'))
        .map(|line| format!(" {}\n", line.trim_end()))
        .collect()
}

fn sanitize(text: &str) -> String {
    text.replace('\t', "    ").replace(is_control_or_bidi, "\u{FFFD}")
}
