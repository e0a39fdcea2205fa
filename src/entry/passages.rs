//! Cuts an entry into passages: the pieces that search ranks, embeds and returns.
//!
//! A passage is a run of Markdown blocks under one heading. A code block, table row or list item is
//! cut only if it is very long.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::headings::{DIALECT, Heading, SHOWN_CHARS};

/// How long passages are, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Size {
    /// Blocks are joined up to this, and a longer paragraph is cut between sentences.
    pub usual: usize,
    /// A code block, table, table row or list item stays whole up to this.
    pub whole: usize,
}

/// Short enough that one fact is not drowned, long enough to be understood alone.
pub(crate) const PASSAGE: Size = Size { usual: 600, whole: 1_500 };

/// No passage is longer: a whole block with its lead-in and a short rest.
#[cfg(any(test, fuzzing))]
pub(crate) const MAX_BYTES: usize = PASSAGE.whole + PASSAGE.usual;

/// Where to cut a long block, the best kind of place first.
const PROSE_BORDERS: &[&[&str]] =
    &[&["\n\n", "\n\r\n"], &[". ", ".\n", ".\r\n", "! ", "? ", "。"], &["\n"], &[" "]];
const CODE_BORDERS: &[&[&str]] = &[&["\n\n", "\n\r\n"], &["\n"], &[" "]];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Passage {
    /// Bytes of the content, without blank lines around them.
    pub range: Range<usize>,
    /// The nearest heading above it, by index.
    pub heading: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub headings: Vec<Heading>,
    /// In the order of the content. There is always at least one.
    pub passages: Vec<Passage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading,
    Prose,
    Code,
    /// Fits into a passage, and is not cut.
    Whole,
    WholeCode,
}

impl Layout {
    pub fn of(content: &str, size: Size) -> Self {
        let (headings, starts) = block_starts(content, size);
        let mut joiner =
            Joiner { content, size, heading: None, blocks: Vec::new(), done: Vec::new() };
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([content.len()]);
        for (&(start, kind), end) in starts.iter().zip(ends) {
            joiner.add(start..end, kind);
            if kind == Kind::Heading
                && joiner.heading.is_some_and(|at| is_text(&headings, at, content))
            {
                joiner.add(start..end, Kind::Prose);
            }
        }
        joiner.end_section();
        let mut passages = joiner.done;
        if passages.is_empty() {
            let range = cut(content, 0..content.len(), size.usual, PROSE_BORDERS).swap_remove(0);
            passages.push(Passage { range, heading: None });
        }
        Self { headings, passages }
    }
}

/// Whether a heading is also a passage, since no other passage would show it: it has nothing under
/// it, or is too long for its label.
fn is_text(headings: &[Heading], at: usize, content: &str) -> bool {
    let (heading, next) = (&headings[at], headings.get(at + 1));
    let body = content.get(heading.range.end..next.map_or(content.len(), |next| next.range.start));
    let is_empty = body.is_none_or(|body| body.trim().is_empty());
    heading.text.chars().count() > SHOWN_CHARS
        || (is_empty && next.is_none_or(|next| next.level <= heading.level))
}

/// The headings, and where each block starts. A block runs up to the next one's start.
fn block_starts(content: &str, size: Size) -> (Vec<Heading>, Vec<(usize, Kind)>) {
    let (mut headings, mut starts) = (Vec::new(), vec![(0, Kind::Prose)]);
    let mut events = Parser::new_ext(content, DIALECT).into_offset_iter();
    let mut covered_to = 0;
    while let Some((event, range)) = events.next() {
        let Event::Start(tag) = event else { continue };
        let kind = match tag {
            Tag::Heading { level, .. } => {
                headings.push(Heading::read(&headings, level, range.clone(), &mut events));
                Kind::Heading
            }
            _ if range.start < covered_to => continue,
            Tag::CodeBlock(_) if range.len() <= size.whole => Kind::WholeCode,
            Tag::Item | Tag::Table(_) | Tag::TableHead | Tag::TableRow
                if range.len() <= size.whole =>
            {
                Kind::Whole
            }
            Tag::List(_) if range.len() <= size.usual => Kind::Whole,
            Tag::CodeBlock(_) | Tag::HtmlBlock => Kind::Code,
            Tag::Paragraph | Tag::TableRow => Kind::Prose,
            // The blocks inside come next, but a tight list's items have no paragraphs.
            Tag::Item => {
                start_block(&mut starts, line_start(content, range.start), Kind::Prose);
                continue;
            }
            _ => continue,
        };
        start_block(&mut starts, line_start(content, range.start), kind);
        // Text that the parser passes over, such as link definitions, is prose too.
        start_block(&mut starts, range.end, Kind::Prose);
        covered_to = covered_to.max(range.end);
    }
    (headings, starts)
}

/// Replaces what started at `at` or later, as a container does with its first block.
fn start_block(starts: &mut Vec<(usize, Kind)>, at: usize, kind: Kind) {
    while starts.pop_if(|(start, kind)| *start >= at && *kind != Kind::Heading).is_some() {}
    let after_heading = starts.last().map_or(0, |&(start, _)| start);
    starts.push((at.max(after_heading), kind));
}

/// Takes a block's indentation, bullets and quotation marks along.
fn line_start(content: &str, at: usize) -> usize {
    let is_marker = |byte: &&u8| b" \t>-+*.)0123456789".contains(byte);
    at - content.as_bytes()[..at].iter().rev().take(64).take_while(is_marker).count()
}

/// Joins the blocks of each section into passages.
struct Joiner<'a> {
    content: &'a str,
    size: Size,
    heading: Option<usize>,
    /// Of the current section.
    blocks: Vec<Range<usize>>,
    done: Vec<Passage>,
}

impl Joiner<'_> {
    fn add(&mut self, range: Range<usize>, kind: Kind) {
        let pieces = match kind {
            Kind::Heading => {
                self.end_section();
                self.heading = Some(self.heading.map_or(0, |last| last + 1));
                return;
            }
            Kind::Prose => cut(self.content, range, self.size.usual, PROSE_BORDERS),
            Kind::Code => cut(self.content, range, self.size.usual, CODE_BORDERS),
            Kind::Whole | Kind::WholeCode => vec![range],
        };
        for piece in pieces.into_iter().filter_map(|piece| trimmed(self.content, piece)) {
            // "Run this:" and its command say nothing without each other.
            let lead_in = self.blocks.last_mut().filter(|last| {
                let text = &self.content[(*last).clone()];
                piece.start - last.start <= self.size.usual / 2
                    && (text.ends_with(':') || (kind == Kind::WholeCode && !text.ends_with("```")))
            });
            match lead_in {
                Some(lead_in) => lead_in.end = piece.end,
                None => self.blocks.push(piece),
            }
        }
    }

    fn end_section(&mut self) {
        let first = self.done.len();
        let section_end = self.blocks.last().map_or(0, |last| last.end);
        let usual = self.size.usual;
        for block in self.blocks.drain(..) {
            let is_short_rest = section_end - block.start <= usual / 5;
            match self.done[first..].last_mut().map(|last| &mut last.range) {
                Some(last) if block.end - last.start <= usual => last.end = block.end,
                Some(last) if is_short_rest && block.start - last.end <= 4 => last.end = block.end,
                _ => self.done.push(Passage { range: block, heading: self.heading }),
            }
        }
    }
}

/// Without blank lines before and white space after; `None` if that leaves nothing to read.
fn trimmed(content: &str, range: Range<usize>) -> Option<Range<usize>> {
    let text = content[range.clone()].trim_end();
    let blank = &text[..text.len() - text.trim_start().len()];
    let indentation = blank.len() - blank.trim_end_matches([' ', '\t']).len();
    let start = range.start + blank.len() - indentation.min(16);
    (!text.chars().all(|c| c.is_whitespace() || c == '>'))
        .then_some(start..range.start + text.len())
}

/// Pieces of similar length that cover `range`. There is always at least one.
fn cut(content: &str, range: Range<usize>, most: usize, borders: &[&[&str]]) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), range.start);
    while range.end - start > most {
        let rest = range.end - start;
        // Far from the end the goal is fixed, so that appending leaves earlier passages, and with
        // them their vectors, as they are.
        let goal = if rest > 3 * most { most * 3 / 4 } else { rest / rest.div_ceil(most * 5 / 6) };
        let end = start + border_near(&content[start..range.end], goal, borders);
        pieces.push(start..end);
        start = end;
    }
    pieces.push(start..range.end);
    pieces
}

fn border_near(text: &str, goal: usize, borders: &[&[&str]]) -> usize {
    let from = text.floor_char_boundary(goal / 2);
    let window = &text[from..text.floor_char_boundary(goal * 3 / 2)];
    let nearest = |marks: &&[&str]| {
        // Most marks are absent, which `contains` tells much sooner.
        let present = marks.iter().filter(|mark| window.contains(**mark));
        let places = present.flat_map(|mark| window.match_indices(mark));
        places.map(|(at, mark)| from + at + mark.len()).min_by_key(|at| at.abs_diff(goal))
    };
    borders.iter().find_map(nearest).unwrap_or_else(|| text.floor_char_boundary(goal))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each passage with the text of its heading.
    fn passages(content: &str) -> Vec<(String, &str)> {
        let Layout { headings, passages } = Layout::of(content, PASSAGE);
        let heading = |at: Option<usize>| at.map(|at| headings[at].label()).unwrap_or_default();
        passages.into_iter().map(|it| (heading(it.heading), &content[it.range])).collect()
    }

    fn is_whole_in_one(content: &str, block: &str) -> bool {
        passages(content).iter().any(|(_, text)| text.contains(block.trim_end()))
    }

    #[test]
    fn a_passage_lies_under_one_heading_and_is_one_only_if_nothing_else_shows_it() {
        let content =
            "Intro.\r\n\r\n# One\r\n\r\na\r\n\r\nb\r\n## Empty\r\n## `Two`\r\n```\r\n# c\r\n```";
        let expected = [
            ("", "Intro."),
            ("One", "a\r\n\r\nb"),
            ("Empty", "## Empty"),
            ("Two", "```\r\n# c\r\n```"),
        ];
        assert_eq!(passages(content), expected.map(|(heading, text)| (heading.to_owned(), text)));
        assert_eq!(passages("# A\n## B\nb"), [("B".to_owned(), "b")]);
        let underlined = format!("{}The gate closes at eight.\n---", "Some words. ".repeat(20));
        assert!(is_whole_in_one(&format!("{underlined}\n\nLunch."), &underlined));
    }

    #[test]
    fn code_rows_and_items_stay_whole_wherever_they_fall() {
        let code = format!("Run this:\n\n```\n{}```", "step one. step two.\n\n".repeat(40));
        let item = |n| format!("- Item {n}. {}\n  - and more\n", "It goes on. ".repeat(20));
        let row = |n| format!("| row {n} | {} |\n", "A cell. ".repeat(20));
        let (list, rows): (String, String) =
            ((0..9).map(item).collect(), (0..20).map(row).collect());
        for lead in 0..12 {
            let lead = "A sentence of some length that only fills the room. ".repeat(lead);
            let content = format!("{lead}\n\n{code}\n\n{list}\n| a | b |\n|---|---|\n{rows}");
            assert!(is_whole_in_one(&content, &code));
            assert!((0..9).all(|n| is_whole_in_one(&content, &item(n))));
            assert!((0..20).all(|n| is_whole_in_one(&content, &row(n))));
        }
    }

    #[test]
    fn long_prose_is_cut_between_sentences_and_long_code_between_lines() {
        let prose = "One sentence that is\nwrapped by hand. ".repeat(90);
        assert!(passages(&prose).iter().all(|(_, text)| text.ends_with("hand.")));
        let code = format!("```\n{}```", "a. b. c. d. e;\n".repeat(300));
        let pieces = passages(&code);
        assert!(pieces.len() > 5 && pieces.iter().all(|(_, text)| text.ends_with([';', '`'])));
    }

    #[test]
    fn appending_keeps_the_early_passages() {
        let content = "Ein Satz über nichts. ".repeat(500);
        assert_eq!(passages(&content)[..15], passages(&format!("{content} And one more."))[..15]);
    }

    proptest! {
        #![proptest_config(crate::entry::seeded())]

        #[test]
        fn passages_are_short_in_order_and_lose_no_letter(
            piece in "([aä漢😀.: ]{0,9}|\n|\r\n|\r|\t|# |- |1\\. |> |```|\\||---|\\[a\\]: a|<p>){0,24}",
            times in 1..120_usize,
        ) {
            let content = piece.repeat(times);
            let Layout { headings, passages } = Layout::of(&content, PASSAGE);
            prop_assert!(passages.is_sorted_by(|a, b| a.range.end <= b.range.start));
            prop_assert!(passages.iter().all(|it| content[it.range.clone()].len() <= MAX_BYTES));
            let ranges = passages.iter().map(|it| &it.range).chain(headings.iter().map(|it| &it.range));
            let mut is_kept = vec![false; content.len()];
            ranges.for_each(|range| is_kept[range.clone()].fill(true));
            prop_assert!(content.char_indices().all(|(at, c)| is_kept[at] || !c.is_alphabetic()));
        }
    }
}
