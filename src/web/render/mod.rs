//! Pure functions from users' text and figures to what a page shows.

pub mod chart;
pub mod diff;
pub mod graph;
pub mod markdown;
pub mod markup;
pub mod spreadsheet;
pub mod text;

use std::fmt;

/// Markup in which all foreign text is escaped. Only this module can make one, so no template
/// needs a `safe` filter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Html(String);

impl fmt::Display for Html {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl askama::filters::HtmlSafe for Html {}
