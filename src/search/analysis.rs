//! From text to terms. Entries and questions pass through the same functions.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, TextAnalyzer};
use unicode_normalization::UnicodeNormalization;

/// Raise it with every change to the terms of a text: an index of another version is rebuilt.
pub const VERSION: u32 = 1;

/// Longer runs are hashes or encoded data, which their beginning identifies.
const MAX_WORD_CHARS: usize = 64;
const MAX_IDENTIFIER_CHARS: usize = 200;

const STOP_WORDS: &str = "
    aber alle als also am an auch auf aus bei beim bin bis da damit dann das dass dem den denn der des
    die dies diese diesem diesen dieser dieses doch dort du durch ein eine einem einen einer eines er es
    etwas für gibt habe haben hat hatte hier ich ihm ihn ihr ihre ihrem ihren ihrer im in ins ist ja kann
    können man mein meine meinem meinen meiner mich mir mit muss müssen nach nicht noch nur ob oder sein
    seine seinem seinen seiner sich sie sind so soll sollte um und uns unser unsere unter vom von vor
    wann war waren warum was welche welchem welchen welcher welches wem wen wenn wer werden weshalb wie
    wieso wir wird wo woher wohin womit wurde wurden zu zum zur über
    a about an and are as at be been but by can could did do does for from had has have he her his how i
    if into is it its me my no not of on or our she should than that the their them then there these they
    this to us was we were what when where which who whom whose why will with would you your";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Kind {
    /// A word's German stem.
    Stem = b's',
    /// Four letters of a word, which join compounds, inflections and spellings.
    Gram = b'g',
    /// A path, version or error code, whole.
    Identifier = b'i',
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A word such as "wie" or "the".
    StopWord(&'a str),
    Identifier(&'a str),
}

pub fn normalise(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // Soft hyphens and zero-width characters hide inside pasted words.
    let visible =
        text.chars().filter(|c| !matches!(c, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{feff}'));
    visible.nfkc().flat_map(char::to_lowercase).collect()
}

/// The tokens of [`normalise`]d text.
pub fn tokens(text: &str, emit: &mut impl FnMut(Token)) {
    let is_inside = |c: char| is_letter(c) || "-_./\\:+#@".contains(c);
    for chunk in text.split(|c| !is_inside(c)) {
        let chunk = chunk.trim_start_matches(|c| !is_letter(c));
        let core = chunk.trim_end_matches(|c| !is_letter(c));
        if core.contains(['_', '.', '/', '\\', ':', '@']) {
            emit(Token::Identifier(crate::entry::text::prefix(core, MAX_IDENTIFIER_CHARS)));
        }
        for compound in chunk.split(['_', '.', '/', '\\', ':', '@']) {
            compound.split('-').for_each(|part| words(part, emit));
            if compound.trim_matches('-').contains('-')
                && compound.chars().all(|c| c == '-' || (is_letter(c) && !is_unspaced(c)))
            {
                word(&compound.replace('-', ""), emit);
            }
        }
    }
}

fn words(part: &str, emit: &mut impl FnMut(Token)) {
    // `c++` and `c#` are words of their own.
    let stem = part.trim_end_matches(['+', '#']);
    if matches!(&part[stem.len()..], "++" | "#")
        && !stem.is_empty()
        && stem.bytes().all(|b| b.is_ascii_alphabetic())
    {
        return word(part, emit);
    }
    for mut rest in part.split(['+', '#']) {
        while let Some(first) = rest.chars().next() {
            let end = rest.find(|c| is_unspaced(c) != is_unspaced(first)).unwrap_or(rest.len());
            if is_unspaced(first) {
                characters_and_pairs(&rest[..end], emit)
            } else {
                word(&rest[..end], emit)
            }
            rest = &rest[end..];
        }
    }
}

fn word(word: &str, emit: &mut impl FnMut(Token)) {
    static STOP: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    let word = crate::entry::text::prefix(word, MAX_WORD_CHARS);
    emit(if STOP.contains(word) { Token::StopWord(word) } else { Token::Word(word) });
}

fn characters_and_pairs(run: &str, emit: &mut impl FnMut(Token)) {
    let mut previous = None;
    for (at, c) in run.char_indices() {
        let end = at + c.len_utf8();
        emit(Token::Word(&run[at..end]));
        if let Some(start) = previous.replace(at) {
            emit(Token::Word(&run[start..end]));
        }
    }
}

fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && unicode_normalization::char::is_combining_mark(c))
}

/// Scripts that put no spaces between words: Thai, Japanese, Chinese, and Korean with its particles.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{2fa1f}')
}

/// One spelling for `ü`, `ue` and `u`, likewise `ä` and `ö`, and for `ß` and `ss`.
pub fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    for c in word.chars() {
        match c {
            'e' if folded.ends_with(['a', 'o', 'u']) => {}
            'ß' => folded.push_str("ss"),
            'à'..='ž' => folded.extend(std::iter::once(c).nfd().next()),
            _ => folded.push(c),
        }
    }
    folded
}

/// The stem and the grams of a word.
pub fn terms(word: &str, emit: &mut impl FnMut(Kind, &str)) {
    thread_local! {
        static STEMMER: RefCell<TextAnalyzer> =
            RefCell::new(TextAnalyzer::builder(RawTokenizer::default()).filter(Stemmer::new(Language::German)).build());
    }
    let folded = fold(word);
    STEMMER.with_borrow_mut(|stemmer| {
        stemmer.token_stream(&folded).process(&mut |stem| emit(Kind::Stem, &stem.text))
    });
    if word.starts_with(is_unspaced) {
        return;
    }
    let padded = format!("_{folded}_");
    let starts = padded.char_indices().map(|(at, _)| at);
    for (start, end) in starts.clone().zip(starts.chain([padded.len()]).skip(4)) {
        emit(Kind::Gram, &padded[start..end]);
    }
}

/// Every term of a text. Stop words count only where they may be a name, as in a title.
pub fn analyse(text: &str, keep_stop_words: bool, emit: &mut impl FnMut(Kind, &str)) {
    tokens(&normalise(text), &mut |token| match token {
        Token::Word(word) => terms(word, emit),
        Token::StopWord(word) if keep_stop_words => emit(Kind::Identifier, word),
        Token::StopWord(_) => {}
        Token::Identifier(identifier) => emit(Kind::Identifier, identifier),
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn all_terms(text: &str) -> Vec<(Kind, String)> {
        let mut terms = Vec::new();
        analyse(text, false, &mut |kind, term| terms.push((kind, term.to_owned())));
        terms
    }

    #[test]
    fn compounds_come_in_parts_and_joined_and_identifiers_whole() {
        let mut found = Vec::new();
        tokens(&normalise("Der Release-Prozess (C++, `api/v2`)."), &mut |token| {
            found.push(format!("{token:?}"))
        });
        assert_eq!(
            found.join(" ").replace('"', ""),
            "StopWord(der) Word(release) Word(prozess) Word(releaseprozess) Word(c++) Identifier(api/v2) Word(api) Word(v2)"
        );
    }

    proptest! {
        #![proptest_config(crate::entry::seeded())]

        #[test]
        fn terms_are_short_and_hold_no_white_space(text in "(?s).{0,200}") {
            for (_, term) in all_terms(&text) {
                prop_assert!(!term.is_empty() && term.len() <= 4 * MAX_IDENTIFIER_CHARS);
                prop_assert!(!term.contains(char::is_whitespace));
            }
        }

        #[test]
        fn spellings_of_a_word_have_the_same_terms(word in "[b-df-h]{2}[a-zäöüß]{3,12}") {
            let spelt_out = word.replace('ä', "ae").replace('ö', "oe").replace('ü', "ue").replace('ß', "ss");
            for other in [spelt_out, word.nfd().collect(), word.to_uppercase()] {
                prop_assert_eq!(all_terms(&word), all_terms(&other));
            }
        }
    }
}
