//! The cookies' names. The help page on stored data lists them too.

pub const SESSION: &str = "munin_session";
pub const LANGUAGE: &str = "munin_language";
pub const THEME: &str = "munin_theme";
pub const SHORTCUTS: &str = "munin_shortcuts";
/// Set by `static/app.js`.
pub const ZONE: &str = "munin_zone";
pub const NOTICE: &str = "munin_notice";
pub const PROBLEM: &str = "munin_problem";
