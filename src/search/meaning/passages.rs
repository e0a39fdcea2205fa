//! Cuts an entry into passages that are embedded one by one.

use std::ops::Range;

/// Short enough that one fact is not drowned, and that a passage can be shown as the snippet.
const PASSAGE_BYTES: usize = 400;
/// Long enough to tell what an entry is about.
const OPENING_BYTES: usize = 1000;

/// Where to cut, the best kind of place first.
const BORDERS: [&[&str]; 4] =
    [&["\n\n#"], &["\n\n", "\n\r\n"], &["\n", ". ", "! ", "? ", "。"], &[" "]];

/// Ranges of similar length that cover `content`. There is always at least one.
pub fn split(content: &str) -> Vec<Range<usize>> {
    let mut passages = Vec::new();
    let mut start = 0;
    while content.len() - start > PASSAGE_BYTES {
        let rest = content.len() - start;
        // Far from the end the goal is fixed, so that appending leaves earlier passages, and with
        // them their vectors, as they are.
        let goal = if rest > 3 * PASSAGE_BYTES {
            PASSAGE_BYTES
        } else {
            rest / rest.div_ceil(PASSAGE_BYTES)
        };
        let end = start + border_near(&content[start..], goal);
        passages.push(start..end);
        start = end;
    }
    passages.push(start..content.len());
    passages
}

pub fn opening(content: &str) -> Range<usize> {
    0..if content.len() <= OPENING_BYTES * 4 / 3 {
        content.len()
    } else {
        border_near(content, OPENING_BYTES)
    }
}

fn border_near(text: &str, goal: usize) -> usize {
    let from = text.floor_char_boundary(goal * 2 / 3);
    let window = &text[from..text.floor_char_boundary(goal * 4 / 3)];
    let nearest = |marks: &[&str]| {
        // A heading belongs to the passage that it opens.
        let after = |(at, mark): (usize, &str)| from + at + mark.trim_end_matches('#').len();
        marks
            .iter()
            .flat_map(|mark| window.match_indices(mark))
            .map(after)
            .min_by_key(|at| at.abs_diff(goal))
    };
    BORDERS.into_iter().find_map(nearest).unwrap_or_else(|| text.floor_char_boundary(goal))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_heading_opens_its_passage() {
        let content = format!("{0}\n\n{0}\n\n# Next\n\n{0}{0}", "Some words. ".repeat(15));
        assert!(content[split(&content)[1].clone()].starts_with("# Next"));
    }

    #[test]
    fn appending_keeps_the_early_passages() {
        let content = "Ein Satz über nichts. ".repeat(500);
        assert_eq!(split(&content)[..7], split(&format!("{content} And one more."))[..7]);
    }

    proptest! {
        #![proptest_config(crate::entry::seeded())]

        #[test]
        fn passages_cover_any_text_and_stay_short(piece in "[aä漢😀#.\n ]{0,40}", times in 0..200_usize) {
            let content = piece.repeat(times);
            let passages = split(&content);
            prop_assert!(passages.iter().all(|passage| passage.len() <= PASSAGE_BYTES * 4 / 3));
            prop_assert_eq!(passages.into_iter().map(|passage| &content[passage]).collect::<String>(), content);
        }
    }
}
