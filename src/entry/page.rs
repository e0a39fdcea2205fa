//! How much of an entry one default `get` returns. The write decision needs the same answer, to
//! know whether an agent may have read only a part.

use super::Entry;

/// Some clients cut the middle out of a longer result.
pub const RESULT_CHARS: usize = 7_000;

/// Kept free for links, dates and the other short fields.
const OTHER_FIELDS: usize = 1_200;

/// The start of `content` that fits into a result beside the entry's other fields.
pub fn default_page<'a>(entry: &Entry, content: &'a str) -> &'a str {
    page_beside(entry, content, 0)
}

/// [`default_page`] where `reserved` characters of the result hold something else.
pub(crate) fn page_beside<'a>(entry: &Entry, content: &'a str, reserved: usize) -> &'a str {
    let labels = entry
        .tags
        .iter()
        .chain([&*entry.title, entry.slug.as_str()])
        .chain(entry.source.as_deref());
    let taken: usize = labels.map(|label| json_chars(label) + 3).sum();
    // Never so small that paging stalls.
    let room = (RESULT_CHARS - OTHER_FIELDS).saturating_sub(taken + reserved).max(200);
    let mut used = 0;
    let overflow = content.bytes().position(|byte| {
        used += usize::from(json_width(byte));
        used > room
    });
    overflow.map_or(content, |end| &content[..end])
}

/// The length of `text` as a JSON string, without its quotation marks.
pub(crate) fn json_chars(text: &str) -> usize {
    text.bytes().map(|byte| usize::from(json_width(byte))).sum()
}

/// In UTF-16 units, which is how JavaScript clients count. A character's first byte has them all.
fn json_width(byte: u8) -> u8 {
    const WIDTHS: [u8; 256] = {
        let (mut widths, mut byte) = ([0; 256], 0);
        while byte < widths.len() {
            widths[byte] = match byte as u8 {
                b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0xf0.. => 2,
                ..0x20 => 6,
                0x80..0xc0 => 0,
                _ => 1,
            };
            byte += 1;
        }
        widths
    };
    WIDTHS[usize::from(byte)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::entry::seeded())]

        #[test]
        fn text_is_counted_as_javascript_counts_its_json(text in "[a\"\\\\\n\t\u{1}\u{7f}ä漢😀]{0,20}") {
            let json = serde_json::to_string(&text).unwrap();
            prop_assert_eq!(json_chars(&text) + 2, json.encode_utf16().count());
        }
    }
}
