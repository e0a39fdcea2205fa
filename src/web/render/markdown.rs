//! Markdown as HTML that runs nothing, loads nothing and hides nothing.
//!
//! An agent reads the source, so whoever checks an entry must see all of it. Raw HTML is shown as
//! text, images become links, and whatever the parser passes over (link definitions, surplus table
//! cells) is printed where it stood.

use std::fmt::Write;
use std::ops::Range;

use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd,
    TextMergeWithOffset,
};
use rustc_hash::FxHashMap;

use super::Html;
use super::text::{push_escaped, push_revealed};
use crate::entry::Slug;
use crate::entry::links::{self, Link};

/// A `[[link]]` passes through the parser as its number between these two noncharacters. The links
/// on the page are then exactly those that the memory knows.
const OPEN: char = '\u{FDD0}';
const CLOSE: char = '\u{FDD1}';

/// Where a `[[link]]` leads.
pub struct Destination {
    pub href: String,
    /// What to say about a link to nothing.
    pub dangling: Option<String>,
}

pub struct Style<'a> {
    /// A first heading that only repeats this is left out.
    pub title: &'a str,
    /// The element for the outermost headings: 2 for `<h2>`.
    pub top_level: usize,
    /// Only our own help may link to pages of this server by path.
    pub allow_relative_links: bool,
    pub resolve: &'a dyn Fn(&Link<'_>) -> Destination,
}

#[derive(Default)]
pub struct Rendered {
    pub html: Html,
    /// The id and text of the outermost headings.
    pub outline: Vec<(String, String)>,
    /// How many passages an ordinary Markdown viewer would have hidden.
    pub hidden: usize,
}

pub fn heading_id(heading: &str) -> String {
    format!("h-{}", Slug::derive(heading))
}

pub fn render(content: &str, style: &Style<'_>) -> Rendered {
    let links = links::parse(content);
    let source = with_placeholders(content, &links);
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let mut writer = Writer {
        style,
        content,
        links: &links,
        source: &source,
        out: String::with_capacity(content.len() * 3 / 2),
        shown_to: 0,
        hidden: 0,
        outline: Vec::new(),
        heading_levels: Vec::new(),
        heading: None,
        used_ids: FxHashMap::default(),
        open_links: Vec::new(),
        item_numbers: Vec::new(),
        columns: Vec::new(),
        column: 0,
        in_table_head: false,
        in_code: false,
    };
    for (event, range) in
        TextMergeWithOffset::new(Parser::new_ext(&source, options).into_offset_iter())
    {
        writer.event(event, range);
    }
    writer.skipped(source.len(), "div");
    Rendered { html: Html(writer.out), outline: writer.outline, hidden: writer.hidden }
}

fn with_placeholders(content: &str, links: &[Link<'_>]) -> String {
    let mut source = String::with_capacity(content.len());
    let mut end = 0;
    for (number, link) in links.iter().enumerate() {
        let _ = write!(source, "{}{OPEN}{number}{CLOSE}", &content[end..link.range.start]);
        end = link.range.end;
    }
    source + &content[end..]
}

struct OpenLink {
    is_anchor: bool,
    /// The address, unless the link's text is the address.
    address: Option<String>,
    title: String,
}

struct OpenHeading {
    starts_at: usize,
    text: String,
}

struct Writer<'a> {
    style: &'a Style<'a>,
    content: &'a str,
    links: &'a [Link<'a>],
    source: &'a str,
    out: String,
    /// Everything in `source` before this offset is on the page.
    shown_to: usize,
    hidden: usize,
    outline: Vec<(String, String)>,
    heading_levels: Vec<HeadingLevel>,
    heading: Option<OpenHeading>,
    used_ids: FxHashMap<String, usize>,
    open_links: Vec<OpenLink>,
    /// The number of the latest item of each open ordered list.
    item_numbers: Vec<Option<u32>>,
    columns: Vec<Alignment>,
    column: usize,
    in_table_head: bool,
    in_code: bool,
}

impl Writer<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => return self.start(tag, range),
            Event::End(tag) => return self.end(tag, range),
            _ => self.skipped(range.start, "span"),
        }
        self.shown_to = self.shown_to.max(range.end);
        if let (Some(heading), Event::Text(text) | Event::Code(text)) = (&mut self.heading, &event)
        {
            heading.text.push_str(text);
        }
        match event {
            Event::Text(text) if self.in_code || self.in_anchor() => self.text(&text),
            Event::Text(text) => self.prose(&text),
            Event::Code(code) => self.wrapped("<code>", &code, "</code>"),
            Event::Html(html) => self.text(&html),
            Event::InlineHtml(html) => {
                self.hidden += usize::from(html.starts_with("<!--"));
                self.wrapped("<span class=\"source\">", &html, "</span>");
            }
            Event::FootnoteReference(label) => self.wrapped("<sup>[", &label, "]</sup>"),
            Event::SoftBreak => self.out.push('\n'),
            Event::HardBreak => self.out.push_str("<br>"),
            Event::Rule => self.out.push_str("<hr>"),
            Event::TaskListMarker(done) => self.out.push_str(if done {
                "<span class=\"task done\" role=\"img\" aria-label=\"☑\"></span>"
            } else {
                "<span class=\"task\" role=\"img\" aria-label=\"☐\"></span>"
            }),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        if !matches!(tag, Tag::Item | Tag::TableHead | Tag::TableRow | Tag::TableCell) {
            self.skipped(range.start, "span");
        }
        match tag {
            Tag::Paragraph if self.is_alias_line(&range) => {
                self.out.push_str("<p class=\"aliases\">")
            }
            Tag::Paragraph => self.out.push_str("<p>"),
            Tag::Heading { .. } => {
                self.heading = Some(OpenHeading { starts_at: self.out.len(), text: String::new() });
            }
            Tag::BlockQuote(_) => self.out.push_str("<blockquote>"),
            Tag::CodeBlock(kind) => {
                self.in_code = true;
                self.out.push_str("<pre>");
                if let CodeBlockKind::Fenced(info) = kind {
                    let first_line = self.source[range.clone()].find('\n');
                    self.shown_to = first_line.map_or(range.end, |length| range.start + length);
                    if !info.is_empty() {
                        self.wrapped("<span class=\"language\">", &info, "</span>");
                    }
                }
                self.out.push_str("<code>");
            }
            Tag::HtmlBlock => {
                self.hidden += self.source[range].matches("<!--").count();
                self.out.push_str("<div class=\"source\">");
            }
            Tag::List(None) => self.out.push_str("<ul>"),
            Tag::List(Some(_)) => {
                self.item_numbers.push(None);
                self.out.push_str("<ol>");
            }
            Tag::Item => self.open_item(range),
            Tag::FootnoteDefinition(label) => {
                let marker = self.source[range.clone()].find("]:").map_or(0, |at| at + 2);
                self.shown_to = range.start + marker;
                self.wrapped("<div class=\"footnote\"><sup>[", &label, "]</sup>");
            }
            Tag::Table(columns) => {
                self.columns = columns;
                self.out.push_str("<div class=\"scroll\" tabindex=\"0\"><table>");
            }
            Tag::TableHead | Tag::TableRow => {
                (self.in_table_head, self.column) = (tag == Tag::TableHead, 0);
                self.out.push_str("<tr>");
            }
            Tag::TableCell => {
                self.out.push_str(if self.in_table_head { "<th" } else { "<td" });
                self.out.push_str(match self.columns.get(self.column) {
                    Some(Alignment::Center) => " class=\"center\">",
                    Some(Alignment::Right) => " class=\"number\">",
                    _ => ">",
                });
                self.column += 1;
            }
            Tag::Emphasis => self.out.push_str("<em>"),
            Tag::Strong => self.out.push_str("<strong>"),
            Tag::Strikethrough => self.out.push_str("<s>"),
            Tag::Link { link_type, dest_url, title, .. } => {
                self.open_link(link_type, &dest_url, &title)
            }
            Tag::Image { link_type, dest_url, title, .. } => {
                self.open_link(link_type, &dest_url, &title);
                self.out.push_str("<span class=\"image\" aria-hidden=\"true\">▣</span>");
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::TableHead | TagEnd::TableRow => self.skipped(range.end, "td"),
            TagEnd::Item | TagEnd::BlockQuote(_) => self.skipped(range.end, "div"),
            _ => {}
        }
        self.out.push_str(match tag {
            TagEnd::Paragraph => "</p>",
            TagEnd::BlockQuote(_) => "</blockquote>",
            TagEnd::CodeBlock => "</code></pre>",
            TagEnd::HtmlBlock | TagEnd::FootnoteDefinition => "</div>",
            TagEnd::List(true) => "</ol>",
            TagEnd::List(false) => "</ul>",
            TagEnd::Item => "</li>",
            TagEnd::Table => "</table></div>",
            TagEnd::TableHead | TagEnd::TableRow => "</tr>",
            TagEnd::TableCell if self.in_table_head => "</th>",
            TagEnd::TableCell => "</td>",
            TagEnd::Emphasis => "</em>",
            TagEnd::Strong => "</strong>",
            TagEnd::Strikethrough => "</s>",
            _ => "",
        });
        match tag {
            TagEnd::CodeBlock => self.in_code = false,
            TagEnd::List(true) => drop(self.item_numbers.pop()),
            TagEnd::Heading(level) => self.close_heading(level),
            TagEnd::Link | TagEnd::Image => {
                self.shown_to = self.shown_to.max(range.end);
                self.close_link();
            }
            _ => {}
        }
    }

    /// Prints the source up to `offset` that no event stood for, unless it is mere markup.
    fn skipped(&mut self, offset: usize, element: &str) {
        let Some(gap) = self.source.get(self.shown_to..offset) else { return };
        self.shown_to = offset;
        let is_markup = |c: char| c.is_ascii_whitespace() || "#*_~`>-+=|:.)[]!<\\".contains(c);
        if gap.contains("]:") || !gap.chars().all(is_markup) {
            self.hidden += 1;
            self.wrapped(
                &format!("<{element} class=\"source\">"),
                gap.trim(),
                &format!("</{element}>"),
            );
        }
    }

    /// An item shows the number that it has in the source, unless that only repeats the last one.
    fn open_item(&mut self, range: Range<usize>) {
        self.skipped(range.start, "li");
        let item = self.source[range.clone()].trim_start();
        let after_number = item.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = item[..item.len() - after_number.len()].parse::<u32>().ok();
        self.out.push_str("<li");
        if let (Some(number), Some(last)) = (number, self.item_numbers.last_mut()) {
            self.shown_to = range.end - after_number.len();
            if last.replace(number) != Some(number) {
                let _ = write!(self.out, " value=\"{number}\"");
            }
        }
        self.out.push('>');
    }

    fn is_alias_line(&self, range: &Range<usize>) -> bool {
        let paragraph = self.source[range.clone()].trim_end();
        !paragraph.contains('\n') && crate::entry::text::search_aliases(paragraph).next().is_some()
    }

    /// Levels are renumbered without gaps, so that a screen reader gets a sound outline.
    fn close_heading(&mut self, level: HeadingLevel) {
        let Some(OpenHeading { starts_at, text }) = self.heading.take() else { return };
        let inner = self.out.split_off(starts_at);
        let is_title = starts_at == 0 && text == self.style.title && !inner.contains("class=");
        if is_title || inner.is_empty() {
            return;
        }
        self.heading_levels.retain(|&outer| outer < level);
        let element = (self.style.top_level + self.heading_levels.len()).min(6);
        self.heading_levels.push(level);
        let mut id = heading_id(&text);
        let uses = self.used_ids.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if *uses > 1 {
            let _ = write!(id, ".{uses}");
        }
        let _ = write!(self.out, "<h{element} id=\"{id}\">{inner}</h{element}>");
        if self.heading_levels.len() == 1 && !text.contains(OPEN) {
            self.outline.push((id, text));
        }
    }

    fn in_anchor(&self) -> bool {
        !self.open_links.is_empty()
    }

    fn open_link(&mut self, kind: LinkType, address: &str, title: &str) {
        let href = match kind {
            LinkType::Email => Some(format!("mailto:{address}")),
            _ => self.vetted(address),
        };
        let href = href.filter(|_| !self.in_anchor());
        if let Some(href) = &href {
            self.open_anchor(href);
        }
        let is_own_text = matches!(kind, LinkType::Autolink | LinkType::Email);
        self.open_links.push(OpenLink {
            is_anchor: href.is_some(),
            address: (!is_own_text && !address.is_empty()).then(|| address.to_owned()),
            title: title.to_owned(),
        });
    }

    fn vetted(&self, address: &str) -> Option<String> {
        if let Some(heading) = address.strip_prefix('#') {
            let heading = percent_encoding::percent_decode_str(heading).decode_utf8_lossy();
            return Some(format!("#{}", heading_id(&heading)));
        }
        match url::Url::parse(address) {
            Ok(url) => matches!(url.scheme(), "http" | "https" | "mailto").then(|| url.into()),
            Err(_) => self.style.allow_relative_links.then(|| address.to_owned()),
        }
    }

    fn open_anchor(&mut self, href: &str) {
        self.out.push_str("<a rel=\"nofollow noreferrer\" href=\"");
        push_escaped(&mut self.out, href);
        self.out.push_str("\">");
    }

    fn close_link(&mut self) {
        let Some(OpenLink { is_anchor, address, title }) = self.open_links.pop() else { return };
        self.out.push_str(if is_anchor { "</a>" } else { "" });
        if let Some(address) = address {
            // The style sheet shows a working link's address only where someone checks the entry.
            let open =
                if is_anchor { "<span class=\"address\"> (" } else { "<span class=\"muted\"> (" };
            self.wrapped(open, &address, ")</span>");
        }
        if !title.is_empty() {
            self.hidden += 1;
            self.wrapped(" <span class=\"source\">", &title, "</span>");
        }
    }

    fn wrapped(&mut self, open: &str, text: &str, close: &str) {
        self.out.push_str(open);
        self.expand(text, |writer, link| {
            let source = &writer.content[link.range.clone()];
            writer.plain(source);
        });
        self.out.push_str(close);
    }

    /// Text in which no link can be followed.
    fn text(&mut self, text: &str) {
        self.wrapped("", text, "");
    }

    /// Running text, in which `[[links]]` and bare web addresses can be followed.
    fn prose(&mut self, mut text: &str) {
        while let Some(address) = find_web_address(text) {
            self.expand(&text[..address.start], Self::entry_link);
            self.open_anchor(&text[address.clone()]);
            self.wrapped("", &text[address.clone()], "</a>");
            text = &text[address.end..];
        }
        self.expand(text, Self::entry_link);
    }

    fn expand(&mut self, text: &str, write_link: impl Fn(&mut Self, &Link<'_>)) {
        let links = self.links;
        let mut parts = text.split(OPEN);
        self.plain(parts.next().unwrap_or_default());
        for part in parts {
            let placeholder = part
                .split_once(CLOSE)
                .and_then(|(number, rest)| Some((links.get(number.parse::<usize>().ok()?)?, rest)));
            match placeholder {
                Some((link, rest)) => {
                    write_link(self, link);
                    self.plain(rest);
                }
                None => self.plain(&format!("{OPEN}{part}")),
            }
        }
    }

    fn entry_link(&mut self, link: &Link<'_>) {
        let Destination { href, dangling } = (self.style.resolve)(link);
        self.out.push_str("<a href=\"");
        push_escaped(&mut self.out, &href);
        match dangling {
            Some(note) => {
                self.out.push_str("\" class=\"entry-link dangling\" title=\"");
                push_escaped(&mut self.out, &note);
            }
            None => self.out.push_str("\" class=\"entry-link"),
        }
        self.out.push_str("\">");
        self.plain(link.label.unwrap_or(link.target));
        self.out.push_str("</a>");
        if link.label.is_some() {
            self.wrapped("<span class=\"address\"> (", link.target, ")</span>");
        }
    }

    fn plain(&mut self, text: &str) {
        self.hidden += push_revealed(&mut self.out, text);
    }
}

fn find_web_address(text: &str) -> Option<Range<usize>> {
    text.match_indices("http").find_map(|(start, _)| {
        let host =
            ["https://", "http://"].iter().find_map(|scheme| text[start..].strip_prefix(scheme))?;
        let ends_it =
            |c: char| c.is_whitespace() || matches!(c, '<' | '>' | '"' | '“' | '”' | OPEN);
        let rest = host.split(ends_it).next()?.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        let rest = if rest.contains('(') { rest } else { rest.trim_end_matches(')') };
        (!rest.is_empty()).then(|| start..text.len() - host.len() + rest.len())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rendered(content: &str) -> Rendered {
        let resolve = |link: &Link<'_>| Destination {
            href: format!("/e/{}", link.slug()),
            dangling: (link.target == "nowhere").then(|| "missing".to_owned()),
        };
        render(
            content,
            &Style { title: "Title", top_level: 2, allow_relative_links: false, resolve: &resolve },
        )
    }

    #[track_caller]
    fn check(content: &str, expected: &str) {
        let html = rendered(content).html.0;
        assert!(html.contains(expected), "{html}");
    }

    #[test]
    fn entry_links_work_in_prose_and_tables_but_not_in_code() {
        check("[[Größe ändern|so]]", "<a href=\"/e/groesse-aendern\" class=\"entry-link\">so</a>");
        check("[[nowhere]]", "class=\"entry-link dangling\" title=\"missing\">nowhere");
        check("| a |\n|--:|\n| [[b|c]] |", "<td class=\"number\"><a href=\"/e/b\"");
        check("`[[ -f x ]]`", "<code>[[ -f x ]]</code>");
        check("see (https://example.com/a_b).", "href=\"https://example.com/a_b\">");
    }

    #[test]
    fn markup_and_unsafe_addresses_stay_text() {
        check("<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;");
        for content in
            ["[x](javascript:alert(1))", "[x](//example.com)", "<JavaScript:a>", "![x](data:,a)"]
        {
            assert!(!rendered(content).html.0.contains("href"), "{content}");
        }
        assert!(!rendered("![x](https://example.com/a.png)").html.0.contains("<img"));
    }

    #[test]
    fn what_a_viewer_hides_is_shown_and_counted() {
        for content in [
            "a <!-- needle -->",
            "<!--\nneedle\n-->",
            "[unused]: https://example.com \"needle\"",
            "- item\n\n  [//]: # (needle)",
            "[a](https://example.com 'needle')",
            "| a |\n|---|\n| b | needle |",
            "needle\u{200B}",
        ] {
            check(content, "needle");
            assert_eq!(rendered(content).hidden, 1, "{content}");
        }
        let ordinary = "# A\n\n1. **b** `c`\n2. [d](https://e.example)\n\n- [x] f\n\n```sh\ng\n```\n\n> h[^1]\n\n[^1]: i\n\n---\nj &amp; \\* <https://k.example>";
        assert_eq!(rendered(ordinary).hidden, 0, "{}", rendered(ordinary).html);
    }

    #[test]
    fn digits_are_text_too() {
        check("| host |\n|---|\n| prod | 10.6.6.6:22 |", "10.6.6.6:22");
        check("1. a\n1. b\n4711. c", "<li value=\"1\">a</li><li>b</li><li value=\"4711\">c");
        assert_eq!(rendered("> 1. a\n>    1) b\n>  2. c\n\n- 3. d").hidden, 0);
    }

    #[test]
    fn headings_form_an_outline_below_the_title() {
        let Rendered { html, outline, .. } = rendered("# Title\n### Über\n##### b\n### Über");
        assert_eq!(
            html.0,
            "<h2 id=\"h-ueber\">Über</h2><h3 id=\"h-b\">b</h3><h2 id=\"h-ueber.2\">Über</h2>"
        );
        assert_eq!(outline.len(), 2);
    }

    proptest! {
        #![proptest_config(crate::entry::seeded())]

        #[test]
        fn every_word_of_the_source_is_on_the_page(
            shape in r#"(\[\[|\]\]|\]: |\]\(|<!--|-->|```|\n\n|\n\|-\|\n|- |!\[|\[\^|W|W|[\[\]()|#`*"<>\\ \n]){0,40}"#
        ) {
            let parts: Vec<&str> = shape.split('W').collect();
            let words: Vec<String> = (0..parts.len()).map(|number| format!("w{number}q")).collect();
            let content: String = parts.iter().zip(&words).flat_map(|(part, word)| [*part, word]).collect();
            let html = rendered(&content).html.0;
            for word in words {
                prop_assert!(html.contains(&word), "{word} of {content:?} is not in {html}");
            }
        }
    }
}
